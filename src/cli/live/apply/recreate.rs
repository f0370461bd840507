//! `--recreate`, from the deletion on. Stopping now would lose a workload, so failed calls are retried.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use super::judge::Plan;
use super::server::{Server, not_applied};
use crate::base::json::Value;
use crate::cli::live::kubectl::{Kubectl, KubectlError};
use crate::cli::live::objects::{LiveObjects, selector, title, titles};
use crate::cli::live::removal::{self, NotGone, PAUSE, with_retries};
use crate::cli::live::say;
use crate::cli::{Failure, Result, streams};
use crate::k8s::text;
use crate::k8s::view::{Cursor, pod_sets};
use crate::status::{WorkloadKind, is_being_deleted};

/// How long to wait for the old pods, beyond their grace period.
const LINGERING: Duration = Duration::from_secs(600);

const FINISH: &str = "run the same command again to finish";

pub fn run(kubectl: &Kubectl, server: &mut Server, plan: &Plan) -> Result {
    let doomed = &plan.doomed;
    let mut printed = Ok(());
    // Output that cannot be written is reported at the end.
    let mut print = |text: &str| {
        if printed.is_ok() {
            printed = streams::print(text);
        }
    };

    let deletion = with_retries(kubectl, || {
        let reply = server.show_warnings(removal::delete(kubectl, &["--dry-run=none"], doomed));
        print(&reply.stdout);
        reply.outcome
    });
    deletion.map_err(|error| stopped(error.exit_status(), &error.to_string(), &deleted(kubectl, doomed)))?;
    removal::confirm(kubectl, doomed).map_err(|fault| match &fault {
        NotGone::Untouched(_) => stopped(1, &fault.message(), &deleted(kubectl, doomed)),
        NotGone::Held(_) => stopped(1, &fault.message(), &lost(doomed)),
        NotGone::Unknown(error) => stopped(error.exit_status(), &fault.message(), &lost(doomed)),
    })?;
    wait_for_pods(kubectl, doomed)?;

    let mut stdout = String::new();
    let creation = with_retries(kubectl, || {
        let reply = server.write(&plan.objects);
        // Each try reports again what earlier ones applied.
        if reply.outcome.is_ok() || reply.stdout.len() > stdout.len() {
            stdout = reply.stdout;
        }
        reply.outcome
    });
    print(&stdout);
    creation.map_err(|error| stopped(error.exit_status(), &error.to_string(), &lost(not_applied(doomed, &stdout))))?;
    printed
}

fn stopped(status: u8, cause: &str, state: &str) -> Failure {
    Failure::with_status(status, format!("{cause}\n{state}")).help(format!("mend the cause, and {FINISH}"))
}

fn lost<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    match titles(objects) {
        none if none.is_empty() => "Nothing that pwc deleted is missing.".into(),
        some => format!("These were deleted, and have not been created again:{some}"),
    }
}

/// What a deletion that went wrong has done, as the cluster tells it.
fn deleted(kubectl: &Kubectl, doomed: &[Value]) -> String {
    let Ok(left) = kubectl.get(&[], doomed) else {
        return format!("These may have been deleted, and have not been created again:{}", titles(doomed));
    };
    let left = LiveObjects::new(&left);
    lost(doomed.iter().filter(|object| left.find(object).is_none_or(is_being_deleted)))
}

/// New Jobs and pods take the old ones' names and nodes, so those must be gone first.
fn wait_for_pods(kubectl: &Kubectl, doomed: &[Value]) -> Result {
    let mut families = BTreeMap::<_, Vec<&Value>>::new();
    for old in doomed {
        families.entry((text(&old["kind"]), text(&old["metadata"]["namespace"]))).or_default().push(old);
    }
    let pods = doomed.iter().flat_map(|old| pod_sets(Cursor::of(old)));
    let grace = pods.filter_map(|pods| pods.spec().get("terminationGracePeriodSeconds").value.as_u64()).max();
    let (start, limit) = (Instant::now(), LINGERING.saturating_add(Duration::from_secs(grace.unwrap_or(0))));
    let mut has_spoken = false;
    for family in families.values() {
        loop {
            let lingering = with_retries(kubectl, || first_with_children(kubectl, family))
                .map_err(|error| stopped(error.exit_status(), &error.to_string(), &lost(doomed)))?;
            let Some(old) = lingering else { break };
            if start.elapsed() > limit {
                return Err(stopped(1, &format!("the pods of {} will not go", title(old)), &lost(doomed)));
            }
            if !has_spoken {
                has_spoken = true;
                say(&format!("Waiting for the pods of {} to stop. If you interrupt this, {FINISH}.", title(old)));
            }
            thread::sleep(PAUSE);
        }
    }
    Ok(())
}

/// The first that still has pods or their owners, among workloads of one kind and namespace.
fn first_with_children<'a>(kubectl: &Kubectl, family: &[&'a Value]) -> Result<Option<&'a Value>, KubectlError> {
    let Some((kind, first)) = family.first().and_then(|first| Some((WorkloadKind::of(first)?, first))) else {
        return Ok(None);
    };
    let name = |workload: &&'a Value| text(&workload["metadata"]["name"]);
    let label = kind.name_label();
    let selector = selector(kind, &Vec::from_iter(family.iter().map(name)));
    let children = if kind == WorkloadKind::JobSet { "jobs,pods" } else { "statefulsets,pods" };
    let owners = format!("--output=jsonpath={{.items[*].metadata.labels.{}}}", label.replace('.', "\\."));
    let reply = kubectl.beside(first).call(&["get", children, &selector, &owners], &[]);
    let owners: BTreeSet<&str> = reply.stdout.split_whitespace().collect();
    let lingering = family.iter().find(|workload| owners.contains(name(workload))).copied();
    match reply.outcome {
        Err(error) if error.is_forbidden() && lingering.is_none() => {
            say(&format!("warning: you may not list all of {children} here, so the old ones may still be stopping"));
        }
        Err(error) if !error.is_forbidden() => return Err(error),
        _ => {}
    }
    Ok(lingering)
}
