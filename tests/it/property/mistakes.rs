//! Mistakes planted in valid specs are all reported in one run, and nothing else is.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{accepted_samples, seed};
use crate::support::*;

/// A way to spoil one `key = value` line: the new line, and the code that it must draw.
type Plant = fn(&str, &str, &mut Rng) -> Option<(String, &'static str)>;

const PLANTS: [(&str, Plant); 9] = [
    ("half-typed key", |key, _, rng| Some((key[..rng.usize(1..=key.len())].to_owned(), "syntax"))),
    ("half-typed value", |key, value, rng| {
        let is_delimited = value.starts_with(['"', '[', '{']) && value.is_ascii();
        let typed = if is_delimited { &value[..rng.usize(..value.len())] } else { "" };
        Some((format!("{key} = {typed}"), "syntax"))
    }),
    ("misspelt key", |key, value, _| {
        let table = key.rsplit('.').nth(1).unwrap_or_default();
        let is_ours = table.is_empty() || ["pathways", "serve", "autoscale", "lws", "leader", "debug"].contains(&table);
        is_ours.then(|| (format!("{key}x = {value}"), "unknown-key"))
    }),
    // A sweep's values may be lists.
    ("wrong type", |key, _, _| (!key.starts_with("sweep.")).then(|| (format!("{key} = [[[1]]]"), "wrong-type"))),
    ("bad expression", |key, _, _| Some((format!("{key} = \"${{{{ vars.undefined }}}}\""), "bad-expression"))),
    ("bad name", |key, _, _| {
        let is_name = ["name", "namespace"].contains(&key);
        is_name.then(|| (format!("{key} = \"Bad_Name\""), "invalid-name"))
    }),
    ("impossible accelerator", |key, _, _| {
        // A JobSet has no leader, and does not look at its hardware.
        (key.ends_with("accelerator") && !key.contains("leader"))
            .then(|| (format!("{key} = \"v6e-17\""), "unknown-accelerator"))
    }),
    ("impossible topology", |key, _, _| {
        key.ends_with("topology").then(|| (format!("{key} = \"3x3\""), "invalid-hardware"))
    }),
    ("unknown priority", |key, _, _| {
        (key == "priority").then(|| (format!("{key} = \"unheard-of\""), "unknown-reference"))
    }),
];

/// Whether the mistake in `line` can be judged only once the line `other` is mended.
fn rests_on(line: &str, other: &str) -> bool {
    let key = line.split(" =").next().unwrap();
    let other_key = other.split(" =").next().unwrap();
    let may_be = |name: &str| other_key.split('.').any(|step| name.starts_with(step) || step.starts_with(name));
    let is_half_typed = !other.contains('=');
    let is_whole_group = other_key.strip_prefix("groups.").is_some_and(|rest| !rest.contains('.'));
    // Half of `version` is one letter from `vars`.
    let resembles_vars =
        other_key.ends_with(".vers") || ["vars", "sweep", "extends", "partial", "unset"].into_iter().any(may_be);
    let may_lose_vars = is_half_typed && resembles_vars;
    (line.contains("vars.undefined") && may_lose_vars)
        || (key.ends_with("topology") && may_be("accelerator"))
        // The only group that inherits it may be the one that is lost.
        || (["accelerator", "topology"].contains(&key) && (is_whole_group || (is_half_typed && may_be("groups"))))
        || (key == "priority" && (is_half_typed || ["cluster", "groups", "leader", "head"].into_iter().any(may_be)))
}

#[test]
fn up_to_four_mistakes_are_each_reported_once_and_alone() {
    let mut rng = Rng::with_seed(seed() + 3);
    let (mut failures, mut used) = (Vec::new(), BTreeSet::new());
    for sample in accepted_samples(3) {
        let valid = one_key_a_line(&sample.spec);
        for _ in 0..2 {
            let mut lines = valid.clone();
            let planted = plant(&mut lines, rng.usize(1..=4), &mut rng, &mut used);
            let spec = lines.join("\n") + "\n";
            let found = diagnostics(&spec, &["--target", &sample.targets]);
            let mut errors: Vec<_> =
                found.iter().filter(|it| it.is_error()).map(|it| (it.line.unwrap(), kind_of(&it.code))).collect();
            errors.sort_unstable();
            if errors != planted {
                let said: Vec<_> =
                    found.iter().map(|it| format!("{:?} {}: {}", it.line, it.code, it.message)).collect();
                failures.push(format!("planted {planted:?}\n{}\n{spec}", said.join("\n")));
            }
        }
    }
    assert_none(&failures);
    assert_eq!(used.len(), PLANTS.len(), "only these were planted: {used:?}");
}

/// A key that takes a few words calls any other value invalid, whatever its type.
fn kind_of(code: &str) -> &str {
    if code == "invalid-value" { "wrong-type" } else { code }
}

/// Spoils `count` lines. Returns the number of each and the code that it must draw, in order.
fn plant(lines: &mut [String], count: usize, rng: &mut Rng, used: &mut BTreeSet<&str>) -> Vec<(usize, &'static str)> {
    let mut planted = Vec::new();
    let mut spoilt = Vec::new();
    for _ in 0..50 {
        if planted.len() == count {
            break;
        }
        let (name, plant) = PLANTS[rng.usize(..PLANTS.len())];
        let mut unspoilt: Vec<_> = (0..lines.len()).filter(|index| !spoilt.contains(&lines[*index])).collect();
        rng.shuffle(&mut unspoilt);
        let Some((index, (line, code))) = unspoilt.into_iter().find_map(|index| {
            let (key, value) = lines[index].split_once(" = ").unwrap();
            Some((index, plant(key, value, rng)?))
        }) else {
            continue;
        };
        if !spoilt.iter().any(|other: &String| rests_on(&line, other) || rests_on(other, &line)) {
            spoilt.push(line.clone());
            used.insert(name);
            planted.push((index + 1, code));
            lines[index] = line;
        }
    }
    planted.sort_unstable();
    planted
}

/// The spec with dotted keys, so that each value is on a line of its own.
fn one_key_a_line(table: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in table.as_object().unwrap() {
        let is_bare = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let key = if is_bare { key.clone() } else { format!("{key:?}") };
        if value.as_object().is_some_and(|table| !table.is_empty()) {
            lines.extend(one_key_a_line(value).iter().map(|line| format!("{key}.{line}")));
        } else {
            let line = to_toml(&json!({ "": value }));
            lines.push(format!("{key}{}", line.trim_start_matches('"').trim_end_matches('\n')));
        }
    }
    lines
}
