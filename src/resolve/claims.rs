//! Resource claims: those that the user writes, and those that a network or a ComputeDomain needs.

use std::collections::HashMap;

use super::context::{NamedTable, SpecContext, key_of};
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::quoted;
use crate::ir::{Claim, Container, Pod};
use crate::k8s::{names, since};
use crate::spec::{ClaimKeys, Named};

/// A claim replaces pwc's of the same name.
pub fn apply(container: &mut Container, claims: &Named<ClaimKeys>, cx: &mut SpecContext<'_>) {
    for (name, keys) in claims.iter() {
        require_support("a resource claim", name.span, "ask for the devices in `resources`", cx);
        if let Err(invalid) = names::dns_label(name) {
            cx.sink.invalid(codes::INVALID_NAME, name.span, invalid);
        } else if let Some(claim) = resolve(name, keys, cx) {
            container.claims.insert(name.value.clone(), claim);
        }
    }
}

fn resolve(name: &At<String>, keys: &ClaimKeys, cx: &mut SpecContext<'_>) -> Option<At<Claim>> {
    let table = NamedTable::at("claim", name);
    cx.exactly_one(&[("class", key_of(&keys.class)), ("template", key_of(&keys.template))], &table)?;
    cx.only_with(("count", key_of(&keys.count)), "`class`", keys.class.is_some());
    let Some(class) = &keys.class else {
        return keys.template.as_ref().map(|template| template.with(Claim::Existing(template.value.clone())));
    };
    if let Err(invalid) = names::dns_subdomain(class) {
        cx.sink.invalid(codes::INVALID_NAME, class.span, invalid);
    }
    Some(name.with(Claim::Devices { class: class.value.clone(), count: keys.count.map_or(1, |count| count.0) }))
}

/// `instead` says what an older cluster can do.
pub fn require_support(what: &str, span: Span, instead: &str, cx: &mut SpecContext<'_>) {
    let (running, needed) = (cx.cluster.versions.kubernetes, since::kubernetes::CLAIMS);
    if *running < needed {
        cx.sink
            .report(codes::VERSION_TOO_OLD, span, format!("{what} needs Kubernetes {needed} or later"))
            .also(running.span(), format!("the cluster has {running}"))
            .help(format!("upgrade Kubernetes and its key in `[cluster]`, or {instead}"));
    }
}

/// Containers that use the same name share one claim, so they must agree on it.
pub fn check_shared(pod: &Pod, cx: &mut SpecContext<'_>) {
    let mut seen = HashMap::new();
    for (name, claim) in pod.containers.iter().flat_map(|container| &container.claims) {
        let first = *seen.entry(name).or_insert(claim);
        if first != claim {
            cx.sink
                .report(codes::CONFLICTING_KEYS, claim.span, format!("the pod has two claims called {}", quoted(name)))
                .also(first.span, "the other one")
                .help("make them equal to share the devices, or rename one");
        }
    }
}
