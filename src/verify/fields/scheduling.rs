//! The fields of tolerations, affinities, selectors and spread constraints.

use super::rule::INT32;
use super::rule::Rule::{self, *};
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::names::{dns_label, dns_subdomain, label_key, label_value};
use crate::k8s::view::{Cursor, REQUIRED_AFFINITY};
use crate::verify::labels;
use crate::verify::report::Blame;

pub const TAINT_EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];
const PREFERRED_AFFINITY: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn rules(table: Cursor) -> &'static [Rule] {
    match (table.parent, table.name) {
        (_, "tolerations") => &[
            Name("key", label_key),
            Choice("operator", &["Equal", "Exists"]),
            Choice("effect", TAINT_EFFECTS),
            Check(check_toleration),
        ],
        (_, "schedulingGates") => &[Required(&["name"]), Name("name", label_key)],
        ("nodeAffinity", REQUIRED_AFFINITY) => &[Required(&["nodeSelectorTerms"])],
        ("nodeAffinity", PREFERRED_AFFINITY) => &[Required(&["weight", "preference"]), Range("weight", 1, 100)],
        ("podAffinity" | "podAntiAffinity", PREFERRED_AFFINITY) => {
            &[Required(&["weight", "podAffinityTerm"]), Range("weight", 1, 100)]
        }
        ("podAffinity" | "podAntiAffinity", REQUIRED_AFFINITY) | (_, "podAffinityTerm") => &[
            Required(&["topologyKey"]),
            Name("topologyKey", label_key),
            Name("namespaces", dns_label),
            Check(check_label_keys),
        ],
        (_, "topologySpreadConstraints") => &[
            Required(&["maxSkew", "topologyKey", "whenUnsatisfiable"]),
            Range("maxSkew", 1, INT32),
            Range("minDomains", 1, INT32),
            Choice("whenUnsatisfiable", &["DoNotSchedule", "ScheduleAnyway"]),
            Choice("nodeAffinityPolicy", &["Honor", "Ignore"]),
            Choice("nodeTaintsPolicy", &["Honor", "Ignore"]),
            NotEmpty(&["nodeAffinityPolicy", "nodeTaintsPolicy"]),
            Check(check_label_keys),
            Check(check_domains),
        ],
        (_, "matchLabels") => &[Check(labels::check_labels)],
        ("nodeSelectorTerms" | "preference", "matchExpressions") => &[
            Required(&["key", "operator"]),
            Name("key", label_key),
            Choice("operator", &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
            Check(check_operands),
        ],
        (_, "matchExpressions") => &[
            Required(&["key", "operator"]),
            Name("key", label_key),
            Choice("operator", &["In", "NotIn", "Exists", "DoesNotExist"]),
            Check(check_operands),
        ],
        (_, "matchFields") => &[
            Required(&["key", "operator", "values"]),
            Choice("key", &["metadata.name"]),
            Choice("operator", &["In", "NotIn"]),
            Most("values", 1),
            Name("values", dns_subdomain),
        ],
        _ => &[],
    }
}

fn check_toleration(toleration: Cursor, sink: &mut Sink) {
    let (operator, value) = (toleration.get("operator"), toleration.get("value"));
    match operator.text_or("Equal") {
        "Exists" if value.is_set() => {
            value
                .conflict(operator, sink, "a toleration with the operator `Exists` takes no `value`")
                .help("remove the value, or use `Equal`");
        }
        "Equal" if !toleration.get("key").is_set() => {
            toleration
                .report(sink, codes::MISSING_KEY, "a toleration needs a `key`")
                .help("only `operator = \"Exists\"` goes without one, and tolerates every taint");
        }
        _ => value.check_name(sink, label_value),
    }
    let (seconds, effect) = (toleration.get("tolerationSeconds"), toleration.get("effect"));
    if seconds.exists() && effect.text() != "NoExecute" {
        seconds.conflict(effect, sink, "`tolerationSeconds` needs `effect = \"NoExecute\"`");
    }
}

fn check_operands(expression: Cursor, sink: &mut Sink) {
    let (operator, values) = (expression.get("operator").text(), expression.get("values"));
    let needs = match (operator, values.count()) {
        ("In" | "NotIn", 0) => "at least one value",
        ("Exists" | "DoesNotExist", 1..) => "no values",
        ("Gt" | "Lt", 0 | 2..) => "exactly one value",
        // The server lets a mere preference hold values that no label can have.
        _ if expression.parent == "preference" => return,
        _ => {
            return values.items().for_each(|value| value.check_name(sink, label_value));
        }
    };
    values.report(sink, codes::INVALID_VALUE, format!("the operator `{operator}` takes {needs}"));
}

fn check_label_keys(term: Cursor, sink: &mut Sink) {
    let (matching, differing) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    for keys in [matching, differing].into_iter().filter(|keys| keys.is_set()) {
        keys.items().for_each(|key| key.check_name(sink, label_key));
        if !term.get("labelSelector").exists() {
            keys.refuse(sink, "needs a `labelSelector` beside it");
        }
    }
    for key in matching.items().filter(|key| differing.items().any(|other| other.value == key.value)) {
        key.conflict(differing, sink, format!("the label {} cannot both match and differ", quoted(key.text())));
    }
}

fn check_domains(spread: Cursor, sink: &mut Sink) {
    let (domains, otherwise) = (spread.get("minDomains"), spread.get("whenUnsatisfiable"));
    if domains.exists() && otherwise.text() == "ScheduleAnyway" {
        domains.conflict(otherwise, sink, "`minDomains` needs `whenUnsatisfiable = \"DoNotSchedule\"`");
    }
}
