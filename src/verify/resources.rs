//! Requests and limits.

use super::duplicates::{repeats, report_repeat};
use super::quantities::check_quantity;
use super::report::{Blame, report_name};
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Quantity;
use crate::base::wording::{did_you_mean, quoted, suggest_keyword};
use crate::ir::{HUGE_PAGES_PREFIX, STANDARD_RESOURCES};
use crate::k8s::names::label_key;
use crate::k8s::view::{Cursor, PodSet, amounts, peak_requests};

pub fn check_container(container: Cursor, pod: Cursor, sink: &mut Sink) {
    check_amounts(container, sink);
    let claims = container.at(&["resources", "claims"]);
    for claim in claims.items() {
        claim.get("name").check_reference(sink, "resource claim", pod.get("resourceClaims").names());
    }
    for (first, again) in repeats(claims.items(), |claim| Some(claim.get("name").text())) {
        report_repeat(first, again, "name", "the container uses this resource claim twice".into(), sink);
    }
}

/// The amounts that a pod may state for all its containers together.
pub fn check_pod(pods: &PodSet, sink: &mut Sink) {
    let resources = pods.spec().get("resources");
    if !resources.exists() {
        return;
    }
    if resources.get("claims").exists() {
        resources.get("claims").refuse(sink, "belongs in a container's resources, not the pod's");
    }
    check_amounts(pods.spec(), sink);
    let peaks = peak_requests(pods);
    for amount in amounts(pods.spec()) {
        if !matches!(amount.name, "cpu" | "memory") && !amount.name.starts_with(HUGE_PAGES_PREFIX) {
            let message = format!("{} cannot be set for a whole pod", quoted(amount.name));
            sink.report(codes::INVALID_RESOURCES, amount.key(), message).help("only cpu, memory and huge pages can");
        }
        let Some(shared) = amount.quantity() else {
            continue;
        };
        let mut needed = peaks.get(amount.name).copied().unwrap_or_default();
        if amount.parent == "limits" {
            let limit = |container: Cursor| container.at(&["resources", "limits", amount.name]).quantity();
            needed = pods.spec().get("containers").items().filter_map(limit).fold(needed, Quantity::max);
        }
        if needed > shared {
            let message = format!("the pod has {shared} of `{}`, and its containers ask for {needed}", amount.name);
            amount.report(sink, codes::INVALID_RESOURCES, message);
        }
    }
}

/// `owner` is a container or a pod.
fn check_amounts(owner: Cursor, sink: &mut Sink) {
    let resources = owner.get("resources");
    for amount in amounts(owner) {
        check_name(amount, sink);
        let Some(quantity) = check_quantity(amount, sink) else {
            continue;
        };
        if is_device(amount.name) && !quantity.is_whole() {
            let message = format!("{} comes in whole numbers, not {quantity}", quoted(amount.name));
            amount.report(sink, codes::INVALID_RESOURCES, message);
        }
        if let Some(page) = amount.name.strip_prefix(HUGE_PAGES_PREFIX) {
            let page = page.parse::<Quantity>().ok().filter(|page| page.is_whole() && !page.is_zero());
            if !page.is_some_and(|page| quantity.units().is_multiple_of(page.units())) {
                let message = format!("{quantity} is not a whole number of {} pages", quoted(amount.name));
                amount.report(sink, codes::INVALID_RESOURCES, message);
            } else if !amounts(owner).any(|other| matches!(other.name, "cpu" | "memory")) {
                amount
                    .report(sink, codes::INVALID_RESOURCES, "huge pages cannot be the only resource")
                    .help("ask for `cpu` or `memory` too");
            }
        }
    }
    for request in resources.get("requests").entries() {
        check_against_limit(request, resources.at(&["limits", request.name]), sink);
    }
}

/// Kubernetes' "extended resources".
fn is_device(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn check_name(amount: Cursor, sink: &mut Sink) {
    let name = amount.name;
    if STANDARD_RESOURCES.contains(&name) {
        return;
    }
    if let Err(invalid) = label_key(name) {
        report_name(sink, amount.key(), invalid);
    } else if !name.contains('/') && !name.starts_with(HUGE_PAGES_PREFIX)
        || is_device(name) && name.starts_with("requests.")
    {
        let help = match (name.to_ascii_lowercase().as_str(), suggest_keyword(name, STANDARD_RESOURCES)) {
            ("gpu" | "gpus" | "tpu" | "tpus", _) => "set `accelerator`, and pwc asks for its chips".into(),
            ("disk" | "storage", _) => "a container's disk is `ephemeral-storage`".into(),
            ("ram", _) => did_you_mean(name, &["memory"]),
            (_, Some(similar)) => similar,
            (_, None) => {
                "use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a device's `DOMAIN/NAME`".into()
            }
        };
        sink.report(codes::INVALID_RESOURCES, amount.key(), format!("{} is not a resource", quoted(name))).help(help);
    }
}

fn check_against_limit(request: Cursor, limit: Cursor, sink: &mut Sink) {
    let Some(asked) = request.quantity() else {
        return;
    };
    let name = || quoted(request.name);
    let is_exact = is_device(request.name) || request.name.starts_with(HUGE_PAGES_PREFIX);
    let message = match limit.quantity() {
        Some(most) if is_exact && asked != most => {
            format!("the request for {}, {asked}, must equal its limit, {most}", name())
        }
        Some(most) if asked > most => {
            format!("the request for {}, {asked}, is above its limit, {most}", name())
        }
        None if is_exact && !limit.exists() => format!("a request for {} needs an equal limit", name()),
        _ => return,
    };
    // When a patch replaced only the limit, that is the cause.
    let is_patched = limit.is_replaced() && !request.is_replaced();
    let (cause, other, label) =
        if is_patched { (limit, request, "the request") } else { (request, limit, "the limit") };
    let diagnostic = cause.report(sink, codes::INVALID_RESOURCES, message);
    diagnostic.help("in `resources`, one value sets both the request and the limit");
    if other.exists() {
        diagnostic.also(other.span(), label);
    }
}
