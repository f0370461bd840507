//! The names of objects, and the room that controllers need for the names they derive.

use super::report::{Blame, report_name};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::Span;
use crate::base::wording::quoted;
use crate::ir::Workload;
use crate::k8s::labels::gke;
use crate::k8s::names::{dns_1035_label, dns_label, dns_subdomain};
use crate::k8s::since;
use crate::k8s::view::{Cursor, PodSet, peak_replicas, queue};
use crate::k8s::{Kind, Object, Versions};

const LABEL: i64 = 63;
/// What the kernel holds.
const HOSTNAME: i64 = 64;
const SUPER_SLICED: i64 = 28;

/// How long an object's name may be, and why.
struct Limit {
    longest: i64,
    /// Completes "the name is too long: ...".
    reason: String,
    /// Another setting that takes up room.
    other: Option<(Span, &'static str)>,
}

/// The longest name allowed is given in terms of what the user typed, before any suffix. `pod_sets` has those of
/// each object.
pub fn check(objects: &[Object], pod_sets: &[Vec<PodSet>], resolved: &Workload, sink: &mut Sink) {
    let (typed, versions) = (&resolved.typed_name(), &resolved.versions);
    if !objects.iter().any(is_workload) {
        return objects.iter().for_each(|object| check_syntax(object, sink));
    }
    // The length is judged below, since the controllers allow less than the syntax does.
    if let Err(invalid) = dns_1035_label(&abridged(typed)) {
        report_name(sink, typed.span, dns_1035_label(typed).err().unwrap_or(invalid));
        return;
    }
    for workload in objects.iter().filter(|object| is_workload(object)) {
        check_parts(workload, sink);
    }
    if sink.has_errors() {
        return;
    }

    let limits = objects.iter().zip(pod_sets).flat_map(|(object, pod_sets)| {
        let limits = limits(object, pod_sets, objects, versions).into_iter();
        limits.map(move |limit| (length(object.name()) - limit.longest, object, limit))
    });
    match limits.filter(|(excess, ..)| *excess > 0).max_by_key(|(excess, ..)| *excess) {
        Some((excess, object, limit)) => report_length(resolved, excess, object, &limit, sink),
        None => objects.iter().for_each(|object| check_syntax(object, sink)),
    }
}

fn is_workload(object: &Object) -> bool {
    Kind::of(&object.value).is_some_and(Kind::is_workload)
}

/// A name of at most 63 characters with the same faults as `name`, other than its length.
fn abridged(name: &str) -> String {
    if length(name) <= LABEL {
        return name.to_owned();
    }
    let stray = name.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-'));
    name.chars().next().into_iter().chain(stray).chain(name.chars().next_back()).collect()
}

/// Checks the names from which those of a workload's Jobs and pods are made, before the length of the whole is judged.
fn check_parts(workload: &Object, sink: &mut Sink) {
    // The typed name has passed, so the fault is in what follows it: the group's name, which is this field's key.
    if dns_1035_label(&abridged(workload.name())).is_err()
        && let Err(invalid) = dns_1035_label(workload.name())
    {
        report_name(sink, Cursor::root(workload).at(&["metadata", "name"]).key(), invalid);
    }
    for job in Cursor::root(workload).at(&["spec", "replicatedJobs"]).items() {
        job.get("name").check_name(sink, dns_label);
    }
}

fn check_syntax(object: &Object, sink: &mut Sink) {
    let is_label = is_workload(object) || object.is(Kind::Service);
    let syntax = if is_label { dns_1035_label } else { dns_subdomain };
    Cursor::root(object).at(&["metadata", "name"]).check_name(sink, syntax);
}

fn limits(object: &Object, pod_sets: &[PodSet], objects: &[Object], versions: &Versions) -> Vec<Limit> {
    let root = Cursor::root(object);
    let mut limits = match root.kind() {
        Some(Kind::JobSet) => pod_sets.iter().filter_map(job_limit).chain(coordinator_limit(root)).collect(),
        Some(Kind::LeaderWorkerSet) => lws_limits(object, objects, versions),
        Some(Kind::Service) => vec![Limit {
            longest: LABEL,
            reason: format!("its Service would be called {}, past {LABEL} characters", quoted(object.name())),
            other: None,
        }],
        _ => Vec::new(),
    };
    limits.extend(pod_sets.iter().filter_map(|pods| full_hostname_limit(pods, root, objects)));
    if let Some(limit) = pod_sets.iter().find_map(super_slice_limit) {
        limits.push(limit);
    }
    limits
}

fn job_limit(pods: &PodSet) -> Option<Limit> {
    let job = pods.job?;
    let spec = job.at(&["template", "spec"]);

    let last_job = last_index(pods.copies);
    let (child, suffix) = if pods.is_indexed() {
        let last_pod = last_index(spec.get("completions").int().unwrap_or(1));
        ("pods", format!("-{}-{last_job}-{last_pod}-xxxxx", pods.name))
    } else {
        ("Jobs", format!("-{}-{last_job}", pods.name))
    };
    Some(Limit {
        longest: LABEL - length(&suffix),
        reason: format!("JobSet names its {child} `NAME{suffix}`, in at most {LABEL} characters"),
        other: Some((job.get("name").span(), "this goes into the name too")),
    })
}

fn coordinator_limit(jobset: Cursor) -> Option<Limit> {
    let coordinator = jobset.at(&["spec", "coordinator"]);
    if !coordinator.exists() {
        return None;
    }
    let index = |field| coordinator.get(field).int().unwrap_or(0);
    let job = coordinator.get("replicatedJob").text();
    let middle = format!("-{job}-{}-{}.", index("jobIndex"), index("podIndex"));
    let subdomain = jobset.at(&["spec", "network", "subdomain"]);
    let room = LABEL - length(&middle);
    Some(Limit {
        longest: if subdomain.is_set() { room - length(subdomain.text()) } else { room / 2 },
        reason: format!(
            "the coordinator's address, `NAME{middle}{}`, goes in a label of at most {LABEL} characters",
            subdomain.text_or("NAME")
        ),
        other: Some((coordinator.span(), "the coordinator")),
    })
}

/// The kubelet refuses to start a pod whose full DNS name cannot be its host name.
fn full_hostname_limit(pods: &PodSet, workload: Cursor, objects: &[Object]) -> Option<Limit> {
    let is_full = pods.spec().get("setHostnameAsFQDN");
    let has_dns_name = || pods.is_indexed() && workload.at(&["spec", "network", "enableDNSHostnames"]).value != false;
    if !is_full.is_true() || !has_dns_name() || pods.spec().get("hostNetwork").is_true() {
        return None;
    }
    let indexes = if pods.job.is_some() {
        format!("-{}-{}-{}", pods.name, last_index(pods.copies), last_index(pods.size))
    } else {
        let replica = last_index(peak_replicas(workload, objects));
        let worker = last_index(workload.at(&["spec", "leaderWorkerTemplate", "size"]).int().unwrap_or(1));
        if pods.name == "leader" || worker == 0 { format!("-{replica}") } else { format!("-{replica}-{worker}") }
    };
    let (subdomain, namespace) =
        (workload.at(&["spec", "network", "subdomain"]), workload.at(&["metadata", "namespace"]));
    // A namespace that is chosen later has at least one character.
    let room = HOSTNAME - length(&format!("{indexes}..{}.svc.cluster.local", namespace.text_or("n")));
    Some(Limit {
        longest: if subdomain.is_set() { room - length(subdomain.text()) } else { room / 2 },
        reason: format!(
            "a pod's host name, `NAME{indexes}.{}.{}.svc.cluster.local`, holds at most {HOSTNAME} characters",
            subdomain.text_or("NAME"),
            namespace.text_or("NAMESPACE")
        ),
        other: Some((is_full.span(), "this makes the full DNS name the host name")),
    })
}

fn lws_limits(object: &Object, objects: &[Object], versions: &Versions) -> Vec<Limit> {
    let root = Cursor::root(object);
    let index = format!("-{}", last_index(peak_replicas(root, objects)));
    let has_workers = root.at(&["spec", "leaderWorkerTemplate", "size"]).int() > Some(1);
    let suffix = format!("{}-xxxxxxxxxx", if has_workers { &index } else { "" });
    let mut limits = vec![Limit {
        longest: LABEL - length(&suffix),
        reason: format!("its pods get the label `NAME{suffix}`, of at most {LABEL} characters"),
        other: None,
    }];
    if queue(root).is_set() && *versions.kueue < since::kueue::LONG_WORKLOAD_NAMES {
        let label = format!("leaderworkerset-NAME{index}-xxxxx");
        limits.push(Limit {
            longest: LABEL - length(&label) + length("NAME"),
            reason: format!("before 0.18, Kueue gives its pods the label `{label}`, of at most {LABEL} characters"),
            other: Some((versions.kueue.span(), "the cluster's Kueue")),
        });
    }
    limits
}

/// Only super-slices are asked for by annotation in three dimensions.
fn super_slice_limit(pods: &PodSet) -> Option<Limit> {
    let shape = pods.annotation(gke::SLICE_TOPOLOGY);
    (shape.text().split('x').count() == 3).then(|| Limit {
        longest: SUPER_SLICED,
        reason: format!("a super-sliced workload's name holds at most {SUPER_SLICED} characters"),
        other: Some((shape.span(), "super-sliced because of this")),
    })
}

fn report_length(resolved: &Workload, excess: i64, object: &Object, limit: &Limit, sink: &mut Sink) {
    let typed = resolved.typed_name();
    // A patch can replace the name altogether.
    let (name, span) = if object.name().starts_with(typed.as_str()) {
        (typed.as_str(), typed.span)
    } else {
        (object.name(), Cursor::root(object).at(&["metadata", "name"]).span())
    };
    let longest = length(name) - excess;
    let mut help = if longest > 0 {
        format!("the longest name allowed here has {longest} characters")
    } else {
        let part = if resolved.run_id.is_some() { "`run_id` or the group's name" } else { "the group's name" };
        format!("no name is short enough: shorten {part} by {} characters or more", 1 - longest)
    };
    let suffix = object.name().strip_prefix(name).unwrap_or_default();
    if is_workload(object) && !suffix.is_empty() {
        help += &format!(", since NAME also holds {}", quoted(suffix));
    }
    let (other, label) = limit.other.unwrap_or_default();
    sink.report(codes::NAME_TOO_LONG, span, format!("the name is too long: {}", limit.reason))
        .label(format!("{} characters", length(name)))
        .also(other, label)
        .also(resolved.run_id.as_ref().map(|id| id.span).unwrap_or_default(), "this adds the run id")
        .help(help);
}

fn last_index(count: i64) -> i64 {
    count.saturating_sub(1).max(0)
}

fn length(text: &str) -> i64 {
    i64::try_from(text.len()).unwrap_or(i64::MAX)
}
