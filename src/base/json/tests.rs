//! serde_json's own tree is the model.

use std::hash::BuildHasher;

use k8s_openapi::api::core::v1::PodSpec;
use serde::Deserialize;

use super::{Value, json, to_value};

/// With every kind of value, a key that is repeated, and an object that is large enough for a hash table.
fn sample() -> String {
    let many = Vec::from_iter((0..40).rev().map(|number| format!("\"key {number}\": {number}"))).join(", ");
    let numbers = "[0, -1, 1.0, 2.5e-7, 18446744073709551615]";
    format!(r#"{{"z": 1, "b": [null, true, "é\n", {{}}, []], "z": {numbers}, "a": {{ {many} }} }}"#)
}

fn both(text: &str) -> (Value, serde_json::Value) {
    (serde_json::from_str(text).unwrap(), serde_json::from_str(text).unwrap())
}

#[test]
fn it_reads_prints_and_sorts_as_the_model_does() {
    let (mut ours, mut theirs) = both(&sample());
    assert_eq!(format!("{ours} {ours:#}"), format!("{theirs} {theirs:#}"));
    assert_eq!(to_value(&theirs), ours);
    assert_eq!(serde_json::Value::deserialize(&ours).unwrap(), theirs);
    ours.sort_all_objects();
    theirs.sort_all_objects();
    assert_eq!(ours.to_string(), theirs.to_string());
}

#[test]
fn paths_lead_where_the_models_do() {
    let (mut ours, theirs) = both(&sample());
    for path in ["", "/a", "/a/key 7", "/a/7", "/b/2", "/b/5", "/b/x", "/b/1/x", "/z/4", "/missing/0"] {
        let expected = theirs.pointer(path).map(ToString::to_string);
        assert_eq!(ours.pointer(path).map(ToString::to_string), expected, "{path}");
        assert_eq!(ours.pointer_mut(path).map(|value| value.to_string()), expected, "{path}");
    }
    assert!(ours["b"][1] == true && ours["b"][9].is_null() && ours["b"]["x"].is_null() && ours[0].is_null());
}

#[test]
fn assigning_makes_the_objects_on_the_way() {
    let mut value = json!({ "text": "x" });
    value["new"]["inner"] = 1.into();
    value["text"]["inner"] = 2.into();
    assert_eq!(value.to_string(), r#"{"text":{"inner":2},"new":{"inner":1}}"#);
}

#[test]
fn a_kubernetes_type_goes_in_and_out_as_with_the_model() {
    let (ours, theirs) = both(
        r#"{ "hostNetwork": true, "priority": -5, "nodeName": null, "nodeSelector": { "b": "1", "a": "2" },
             "containers": [{ "name": "main", "resources": { "limits": { "cpu": "2" } },
                              "readinessProbe": { "tcpSocket": { "port": 80 } } }] }"#,
    );
    let pod = PodSpec::deserialize(&ours).unwrap();
    assert_eq!(pod, PodSpec::deserialize(&theirs).unwrap());
    assert_eq!(to_value(&pod).to_string(), serde_json::to_string(&pod).unwrap());
}

#[test]
fn a_misfit_is_refused_in_the_models_words() {
    for text in [r#"{"priority": "high"}"#, r#"{"priority": 1.5}"#, r#"{"containers": [null]}"#, "[]"] {
        let (ours, theirs) = both(text);
        let (ours, theirs) = (PodSpec::deserialize(&ours).unwrap_err(), PodSpec::deserialize(&theirs).unwrap_err());
        assert_eq!(ours.to_string(), theirs.to_string());
    }
}

#[test]
fn an_enum_is_a_word_and_its_rust_name_is_never_shown() {
    #[derive(Debug, Deserialize, PartialEq)]
    enum Policy {
        Hold,
    }
    assert_eq!(Policy::deserialize(&json!("Hold")).unwrap(), Policy::Hold);
    let error = Policy::deserialize(&json!(1)).unwrap_err();
    assert_eq!(error.to_string(), "invalid type: integer `1`, expected a string");
}

#[test]
fn the_hash_follows_the_content_and_not_the_order_of_fields() {
    let state = std::hash::RandomState::new();
    let hash = |value: Value| state.hash_one(value);
    assert_eq!(hash(json!({ "a": 1, "b": [2, 3] })), hash(json!({ "b": [2, 3], "a": 1 })));
    assert_ne!(hash(json!({ "a": 1, "b": [2, 3] })), hash(json!({ "a": 1, "b": [3, 2] })));
    assert_ne!(hash(json!({ "a": 1, "b": 2 })), hash(json!({ "a": 2, "b": 1 })));
}
