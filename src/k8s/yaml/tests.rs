use std::io::{Seek, Write};
use std::process::Command;

use super::*;
use crate::base::json::{Value, json};

const CHOSEN: &[&str] = &[
    "",
    " ",
    "on",
    "Off",
    "yes",
    "NO",
    "y",
    "n",
    "true",
    "null",
    "~",
    "=",
    "0755",
    "0o7",
    "08",
    "0x4",
    "4x4",
    "1e3",
    "1_000",
    "1.10",
    ".5",
    "+1",
    "-",
    "--",
    "---",
    "...",
    ".inf",
    ".NaN",
    "12:30",
    "2026-01-01",
    "0b1",
    "a: b",
    "a #b",
    "#a",
    "*a",
    "&a",
    "!a",
    "|",
    ">",
    "%a",
    "@a",
    "`a`",
    "[a",
    "{a",
    "? a",
    "- a",
    "'",
    "\"",
    "\\",
    "$$",
    "${#a[@]}",
    "$(A)",
    " a",
    "a ",
    "a\n",
    "a\n\n",
    "\n",
    "\na",
    "a\nb",
    " a\nb",
    "a \nb",
    "a\n\tb",
    "\ta\nb",
    "\n\ta",
    "a\n---\nb",
    "a\r\nb",
    "\u{0}",
    "\u{1b}[0m",
    "\u{a0}",
    "\u{feff}a",
    "a\u{2028}b",
    "a\n\u{2029}b",
    "é",
    "日本語",
    "🦀",
];

/// The chosen strings, and seeded joinings of them.
fn corpus() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let joined = (0..2500).map(|_| {
        let pieces = 0..random.usize(2..5);
        pieces.map(|_| *random.choice(CHOSEN).unwrap()).collect()
    });
    CHOSEN.iter().map(|text| text.to_string()).chain(joined).collect()
}

fn holder(data: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Holder", "metadata": {"name": "a"}, "data": data})
}

/// Each string as a value, a list item and a key.
fn corpus_document() -> Value {
    let uses = |text: &String| json!({"value": text, "list": [text], "keys": {text: 1}});
    holder(corpus().iter().map(uses).collect())
}

#[track_caller]
fn assert_same_data(got: &Value, expected: &Value) {
    let (got, expected) = (got["data"].as_array().unwrap(), expected["data"].as_array().unwrap());
    assert_eq!(got.len(), expected.len());
    let wrong: Vec<_> = got.iter().zip(expected).filter(|(got, expected)| got != expected).collect();
    assert!(wrong.is_empty(), "{} misread: {:?}", wrong.len(), &wrong[..wrong.len().min(8)]);
}

fn kubectl_reads(text: &str) -> Value {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.rewind().unwrap();
    let arguments = ["label", "--local", "-f", "-", "-o", "json", "a=b"];
    let output = Command::new("kubectl").args(arguments).stdin(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn every_string_reads_back_as_written() {
    let mut document = corpus_document();
    // pwc takes such a key for pasted indentation, and no Kubernetes key is like that.
    for entry in document["data"].as_array_mut().unwrap() {
        entry["keys"].as_object_mut().unwrap().retain(|key, _| !key.starts_with('\u{a0}'));
    }
    assert_same_data(&read(&write(&document)).unwrap()[0], &document);
}

#[test]
#[ignore = "needs kubectl"]
fn every_string_survives_kubectl() {
    let mut document = corpus_document();
    let text = "<<\u{7f}\u{85}";
    document["data"].as_array_mut().unwrap().push(json!([text, "<<", {text: 1}]));
    assert_same_data(&kubectl_reads(&write(&document)), &document);
}

#[test]
#[ignore = "needs kubectl and kustomize"]
fn every_string_survives_kustomize() {
    let document = corpus_document();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.yaml"), write(&document)).unwrap();
    std::fs::write(folder.path().join("kustomization.yaml"), "resources: [a.yaml]").unwrap();
    let output = Command::new("kustomize").arg("build").arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_same_data(&kubectl_reads(&String::from_utf8(output.stdout).unwrap()), &document);
}

#[test]
fn scripts_are_literal_blocks_and_long_lines_stay_whole() {
    let long = "word ".repeat(60) + "end";
    let written = write(&json!({"args": ["set -e\n\trun # now\n", long]}));
    assert_eq!(written, format!("args:\n- |\n  set -e\n  \trun # now\n- {long}\n"));
}

const OLD_YAML: &str = "
apiVersion: example.com/v1
kind: Holder
metadata: {name: a}
data:
- [yes, 'yes', \"no\", Off, y, !!str on, 0755, '0755', -0755, 08, 1_000, 0X1f, 2.0, 1e3, 1.5, 12:30, 2026-01-01, 4x4, -, 1_0.5]
- {1: a, on: b, 'on': c}
- &first {a: 1, b: 1}
- &second {b: 2, c: 2}
- {<<: *first, a: 3}
- {a: 3, <<: *first}
- {<<: [*first, *second]}
";

#[test]
fn unquoted_words_and_merge_keys_follow_yaml_1_1() {
    let expected = json!([
        [true, "yes", "no", false, true, "on", 493, "0755", -493, 8, 1000, 31, 2, 1000, 1.5, "12:30", "2026-01-01", "4x4", "-", 10.5],
        {"1": "a", "true": "b", "on": "c"},
        {"a": 1, "b": 1}, {"b": 2, "c": 2},
        {"a": 3, "b": 1}, {"a": 1, "b": 1}, {"a": 1, "b": 1, "c": 2},
    ]);
    assert_same_data(&read(OLD_YAML).unwrap()[0], &holder(expected));
}

#[test]
#[ignore = "needs kubectl"]
fn pwc_reads_what_kubectl_reads() {
    assert_same_data(&read(OLD_YAML).unwrap()[0], &kubectl_reads(OLD_YAML));
}

#[test]
fn documents_lists_and_json() {
    assert_eq!(read("[&a 1, *a]\n---\n[&a 2, *a]").unwrap(), [json!([1, 1]), json!([2, 2])]);
    assert_eq!(read("").unwrap(), Vec::<Value>::new());
    assert_eq!(read("---\n# nothing\n---\na: 1\n---\nb: 2").unwrap(), [json!({"a": 1}), json!({"b": 2})]);
    assert_eq!(read("{\n\t\"a\": [\"\\ud83e\\udd80\", \"on\"]}").unwrap(), [json!({"a": ["🦀", "on"]})]);
    assert_eq!(objects("kind: List\nitems: [{a: 1}, {b: 2}]").unwrap().len(), 2);
}

#[test]
fn refusals_give_the_line_and_the_cause() {
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000));
    let deep = format!("a: 1\nb: {}{}", "[".repeat(200), "]".repeat(200));
    let endless = "[".repeat(1 << 20);
    for (text, line, cause) in [
        ("a: 1\nb: 2\na: 3", 3, "the key `a` appears twice"),
        ("{\"a\": 1,\n\"a\": 3}", 2, "the key `a` appears twice"),
        ("a:\n\tb: 1", 2, "spaces"),
        ("a: 1\nb: c: d", 2, "a `:` is out of place"),
        ("a: 1\n---\nb: *x", 3, "no anchor"),
        ("a: 1\nb: {{ x }}", 2, "templates"),
        ("a: 1\nb: !Ref x", 2, "tags"),
        ("a: 1\nb: .inf", 2, "finite"),
        ("a: 1\n~: 2", 2, "null"),
        ("a:\n  <<: 1", 2, "`<<` takes"),
        ("a: [1, 2\nb: 3", 2, "lacks a comma"),
        ("a: \"x\n", 2, "never closed"),
        ("a: &a [*a]", 1, "nested more than"),
        ("a: &a 1\nb: &a 2\nc: *a\nd: &d 3", 3, "defined twice"),
        ("a:\n  b:\u{a0}1\n  c: 2", 2, "non-breaking space"),
        ("a:\n\u{a0}\u{a0}b: 1", 2, "non-breaking space"),
        ("a: 1\nb: “c: d”", 2, "curly quote"),
        ("```yaml\na: 1\n```\n", 1, "Markdown fence"),
        ("a: 1\n```\n", 2, "Markdown fence"),
        (&"- ".repeat(600_000), 1, "keys and list items"),
        (&wide, 1, "aliases expanded"),
        (&deep, 2, "nested more than"),
        (&endless, 1, "nested more than"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.message.contains(cause), "{text:.60}: {error}");
        assert_eq!(error.position.unwrap().0, line, "{text:.60}: {error}");
    }
}

#[test]
fn an_alias_bomb_is_refused() {
    let mut text = String::from("a0: &a0 [x, x]\n");
    for level in 1..40 {
        text += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    assert!(read(&text).unwrap_err().message.contains("aliases"));
}
