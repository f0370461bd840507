//! Every field in which pwc differs from a peer is explained in `differences.txt`, and every
//! explanation there is still needed.

use std::collections::{BTreeMap, BTreeSet};

use crate::fields::fields;
use crate::inputs::{self, Input};
use crate::support::*;

const ABSENT: &str = "-";

#[test]
#[ignore = "needs ../shared"]
fn pwc_differs_from_its_peers_only_as_explained() {
    let listing = read(repo("tests/peers/differences.txt"));
    let explanations = explanations(&listing);
    let mut unused: BTreeSet<_> = explanations.iter().collect();
    let mut unexplained = BTreeMap::<String, Vec<&str>>::new();
    let mut failures = Vec::new();
    let mut agreements = 0;

    let inputs = inputs::all();
    for Input { peer, spec } in &inputs {
        let outcome = try_build(spec, &[]);
        if outcome.code != 0 {
            failures.push(format!("{peer}:\n{spec}{}", outcome.stderr));
            continue;
        }
        let theirs = fields(&parse_yaml(&read(shared(&format!("peers/{peer}.yaml")))));
        let ours = fields(&outcome.objects());
        for path in theirs.keys().chain(ours.keys()).collect::<BTreeSet<_>>() {
            let [their, our] =
                [&theirs, &ours].map(|it| it.get(path).map_or(ABSENT, String::as_str));
            if their == our {
                agreements += 1;
                continue;
            }
            match explanations
                .iter()
                .find(|it| covers(it, [peer, path, their, our]))
            {
                Some(explanation) => drop(unused.remove(explanation)),
                None => unexplained
                    .entry(format!("{path} | {their} | {our}"))
                    .or_default()
                    .push(peer),
            }
        }
    }
    println!("{} manifests, {agreements} fields alike", inputs.len());
    failures.extend(
        unexplained
            .iter()
            .map(|(it, peers)| format!("{it}\n  in {}", peers.join(" "))),
    );
    failures.extend(
        unused
            .iter()
            .map(|it| format!("no longer differs: {}", it.join(" | "))),
    );
    assert_none(&failures);
}

/// Patterns for the manifest, the field, the peer's value and pwc's.
type Explanation<'a> = [&'a str; 4];

fn explanations(listing: &str) -> Vec<Explanation<'_>> {
    let mut found = Vec::new();
    for paragraph in listing.split("\n\n") {
        assert!(
            paragraph.starts_with("# "),
            "no reason is given for {paragraph}"
        );
        for line in paragraph.lines().filter(|line| !line.starts_with('#')) {
            let columns: Vec<_> = line.split(" | ").collect();
            found.push(
                columns
                    .try_into()
                    .unwrap_or_else(|_| panic!("not four columns: {line}")),
            );
        }
    }
    found
}

fn covers(explanation: &Explanation, difference: [&str; 4]) -> bool {
    let fits = |(pattern, text): (&&str, &str)| {
        (text == ABSENT) == (*pattern == ABSENT) && matches(pattern, text)
    };
    explanation.iter().zip(difference).all(fits)
}

/// `*` is any text, and `{a,b}` either.
fn matches(pattern: &str, text: &str) -> bool {
    let Some(at) = pattern.find(['*', '{']) else {
        return pattern == text;
    };
    let Some(text) = text.strip_prefix(&pattern[..at]) else {
        return false;
    };
    let (special, rest) = pattern[at..].split_at(1);
    if special == "*" {
        return (0..=text.len())
            .filter_map(|skip| text.get(skip..))
            .any(|tail| matches(rest, tail));
    }
    let (choices, rest) = rest.split_once('}').unwrap();
    choices
        .split(',')
        .any(|choice| matches(&format!("{choice}{rest}"), text))
}
