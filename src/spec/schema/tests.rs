//! The files that are generated from the source, and the schema's agreement with the reader.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Reference, editor_schema, strict_schema};
use crate::base::diagnostic::codes::{self, Page};
use crate::base::diagnostic::{Severity, Sink};
use crate::base::source::{SourceMap, Span};
use crate::document::{self, Level, Node};
use crate::spec;

fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn assert_fresh(path: &str, expected: &str) {
    if std::env::var_os("PWC_BLESS").is_some() {
        std::fs::write(repo(path), expected).unwrap();
    }
    let committed = std::fs::read_to_string(repo(path)).unwrap_or_default();
    assert!(committed == expected, "{path} is stale; PWC_BLESS=1 cargo test rewrites it");
}

#[test]
fn the_committed_schema_is_fresh() {
    assert_fresh("schemas/pwc.schema.json", &format!("{:#}\n", editor_schema()));
}

#[test]
fn the_key_reference_is_fresh() {
    let mut page = "# Keys\n\n<!-- Generated from src/spec. PWC_BLESS=1 cargo test rewrites it. -->\n\n\
        A key that several tables take is listed once. [The language](language.md#roles) says which tables share which keys,\n\
        and `pwc explain KEY` prints an entry. `NAME` stands for a name that you choose.\n"
        .to_owned();
    let reference = Reference::new();
    let mut keys = reference.listed();
    let table = |path: &str| path.rsplit_once('.').map_or(String::new(), |(table, _)| table.to_owned());
    keys.sort_by_key(|key| table(&key.path));
    for group in keys.chunk_by(|a, b| table(&a.path) == table(&b.path)) {
        let heading = table(&group[0].path);
        let heading = if heading.is_empty() { "Top level".to_owned() } else { format!("`{heading}`") };
        writeln!(page, "\n## {heading}\n\n| Key | Takes | Meaning |\n|---|---|---|").unwrap();
        for key in group {
            assert!(!key.description.is_empty(), "{} has no doc comment", key.path);
            writeln!(page, "| `{}` | {} | {} |", key.name(), key.takes(), key.description.replace('|', "\\|")).unwrap();
        }
    }
    assert_fresh("docs/keys.md", &page);
}

#[test]
fn the_list_of_diagnostics_is_fresh() {
    let mut page = "# Diagnostics\n\n<!-- Generated from src/base/diagnostic/codes. PWC_BLESS=1 cargo test rewrites it. -->\n\n\
        Every diagnostic has a code. A warning also has a rule, which names the one check that found it. Neither name ever\n\
        changes, and `pwc explain` prints the entry of either.\n\n\
        In a spec, `allow = [\"suspicious-value/tiny-memory\"]` silences that rule, and `allow = [\"suspicious-value\"]` every rule\n\
        of that code. Errors cannot be silenced.\n\n\
        Each example draws its diagnostic with the lines marked `-`, and is clean with those marked `+`.\n"
        .to_owned();
    let entry = |entry: &Page| {
        let example = entry.example().map(|example| format!("\n```diff\n{}\n```\n", example.diff.join("\n")));
        format!("`{}`\n\n{}\n{}", entry.name, entry.explanation(), example.unwrap_or_default())
    };
    for (heading, severity) in [("Errors", Severity::Error), ("Warnings", Severity::Warning)] {
        writeln!(page, "\n## {heading}").unwrap();
        let mut codes: Vec<_> = codes::all().filter(|code| code.severity == severity).collect();
        codes.sort_by_key(|code| code.name);
        for code in codes {
            write!(page, "\n### {}", entry(code)).unwrap();
            match code.rules {
                [only] => writeln!(page, "\nIts rule is `{}`.", only.name).unwrap(),
                rules => rules.iter().for_each(|rule| write!(page, "\n#### {}", entry(rule)).unwrap()),
            }
        }
    }
    assert_fresh("docs/diagnostics.md", &page);
}

#[test]
fn a_key_is_found_at_each_place_that_takes_it() {
    let reference = Reference::new();
    let path = |parts: &[&str]| reference.at(parts).map(|key| key.path.as_str());
    assert_eq!(path(&["groups", "train", "pull-policy"]), Some("groups.NAME.pull_policy"));
    assert_eq!(
        path(&["groups", "a", "sidecars", "b", "env", "C", "key"]),
        Some("groups.NAME.sidecars.NAME.env.NAME.key")
    );
    assert_eq!(path(&["tolerations", "effect"]), Some("tolerations.effect"));
    for nowhere in [&[][..], &["groups", "slices"], &["sidecars", "b", "slices"], &["name", "name"]] {
        assert_eq!(path(nowhere), None, "{nowhere:?}");
    }
    assert_eq!(reference.at(&["target"]).unwrap().choices, ["jobset", "lws"]);

    let children = |table: &[&str]| Vec::from_iter(reference.children(table).iter().map(|key| key.name()));
    assert_eq!(children(&["groups", "train", "place"]), ["required", "preferred"]);
    assert!(children(&["mounts"]).is_empty() && children(&["mounts", "data"]).contains(&"bucket"));
}

/// Layering folds hyphens by its own list of the tables whose keys are names.
#[test]
fn layering_and_the_schema_agree_on_who_chose_each_key() {
    fn walk(schema: &Value, level: Level, path: &str, root: &Value) {
        if let Some(reference) = schema["$ref"].as_str() {
            return walk(root.pointer(&reference[1..]).unwrap(), level, path, root);
        }
        let forms = schema["anyOf"].as_array().into_iter().flatten().chain(schema.get("items"));
        forms.for_each(|form| walk(form, level, path, root));
        if let Some(properties) = schema["properties"].as_object() {
            assert!(level == Level::Keys || path.ends_with(".patch"), "{path}");
            for (key, schema) in properties {
                walk(schema, level.below(key), &format!("{path}.{key}"), root);
            }
        } else if schema["type"] == "object" {
            assert_ne!(level, Level::Keys, "{path}");
            walk(&schema["additionalProperties"], level.below("NAME"), &format!("{path}.NAME"), root);
        }
    }
    let root = strict_schema();
    walk(&root, Level::Keys, "", &root);
}

/// Every example, and each with one key renamed or retyped, gets one verdict from the reader and the schema.
#[test]
fn the_reader_and_the_schema_give_one_verdict() {
    let validator = jsonschema::validator_for(&editor_schema()).unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for entry in std::fs::read_dir(repo("examples")).unwrap() {
        let path = entry.unwrap().path();
        if !path.to_str().unwrap().ends_with(".pwc.toml") {
            continue;
        }
        let mut example =
            serde_json::to_value(toml::from_str::<toml::Table>(&std::fs::read_to_string(&path).unwrap()).unwrap())
                .unwrap();
        assert!(validator.is_valid(&example), "{}", path.display());
        // Expressions are gone before the reader starts.
        prune(&mut example);
        for variant in std::iter::once(example.clone()).chain(variants(&example)) {
            let mut sink = Sink::default();
            let (mut document, sources) = (node(&variant, Level::Keys), SourceMap::default());
            spec::read(&mut document, &sources, &mut sink);
            if let Some(cluster) = document.get("cluster") {
                spec::read_cluster(cluster.clone(), &sources, &mut sink);
            }
            assert_eq!(!sink.has_errors(), validator.is_valid(&variant), "{variant}\n{:?}", sink.finish());
            *(if sink.has_errors() { &mut refused } else { &mut accepted }) += 1;
        }
    }
    assert!(accepted > 100 && refused > 1000, "{accepted} accepted, {refused} refused");
}

#[test]
fn the_schema_takes_a_choice_in_each_spelling_that_the_reader_takes() {
    let validator = jsonschema::validator_for(&editor_schema()).unwrap();
    let taken = ["Spot", " SPOT ", "on_demand", "OnDemand", "flexstart"].map(|word| (word, true));
    for (word, is_taken) in taken.into_iter().chain(["spott", "on demand", "a spot", ""].map(|word| (word, false))) {
        let spec = serde_json::json!({ "capacity": word });
        let mut sink = Sink::default();
        spec::read(&mut node(&spec, Level::Keys), &SourceMap::default(), &mut sink);
        assert_eq!((!sink.has_errors(), validator.is_valid(&spec)), (is_taken, is_taken), "{word:?}");
    }
}

#[test]
fn the_schema_suggests_accelerators_and_refuses_none() {
    let schema = editor_schema();
    let suggested = schema["definitions"]["Accelerator"]["anyOf"][0]["enum"].as_array().unwrap();
    assert!(["v6e", "v6e-16", "a3-megagpu-8g", "gpu"].iter().all(|name| suggested.contains(&(*name).into())));
    assert!(jsonschema::is_valid(&schema, &serde_json::json!({ "accelerator": "v5litepod-16" })));
}

/// Drops expressions, and patches, whose fields the schema leaves open.
fn prune(value: &mut Value) {
    if let Value::Object(table) = value {
        table.retain(|key, value| key != "patch" && !value.as_str().is_some_and(|text| text.contains("${{")));
        table.values_mut().for_each(prune);
    }
}

fn variants(value: &Value) -> Vec<Value> {
    let entries = value.as_object().into_iter().flatten();
    let each = entries.flat_map(|(key, inner)| {
        let with = |key: &str, inner: Value| serde_json::json!({ key: inner });
        let retyped = [true.into(), (-1).into(), serde_json::json!([[]])].into_iter().chain(variants(inner));
        Vec::from_iter(retyped.map(|other| with(key, other)).chain([with(&format!("{key}x"), inner.clone())]))
    });
    each.collect()
}

fn node(value: &Value, level: Level) -> Node {
    let value = match value {
        Value::Bool(truth) => document::Value::Boolean(*truth),
        Value::Number(number) => {
            number.as_i64().map_or(document::Value::Float(number.to_string()), document::Value::Integer)
        }
        Value::Array(items) => document::Value::List(items.iter().map(|item| node(item, level)).collect()),
        Value::Object(table) => {
            let folded = table.iter().map(|(key, value)| (level.fold(key), value));
            document::Table::from_iter(folded.map(|(key, value)| (key.clone(), node(value, level.below(&key))))).into()
        }
        other => document::Value::Text(other.as_str().unwrap().into()),
    };
    Node::new(value, Span::default())
}

#[test]
fn every_top_level_key_is_known_as_one() {
    let schema = super::editor_schema();
    for key in schema["properties"].as_object().unwrap().keys() {
        assert!(crate::spec::is_top_level_key(&key.replace('-', "_")), "{key}");
    }
}
