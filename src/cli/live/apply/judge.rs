//! Compares the objects with the cluster's, and decides which can be updated and which must be replaced.

use super::{admission, finalizers};
use crate::base::json::Value;
use crate::cli::live::kubectl::Kubectl;
use crate::cli::live::objects::{LiveObjects, indented, title};
use crate::cli::live::owners::{other_owner, own_fields};
use crate::cli::live::say;
use crate::cli::{Failure, Result};
use crate::diff::{self, Effect};
use crate::k8s::{Kind, Versions};
use crate::status::is_being_deleted;

#[derive(Default)]
pub struct Plan {
    /// Everything to apply, in order.
    pub objects: Vec<Value>,
    /// The live objects to delete first.
    pub doomed: Vec<Value>,
}

/// What stands in the way of updating one object. Each entry is a line of a message.
#[derive(Default)]
struct Obstacles {
    /// Changes that the cluster would refuse or ignore.
    frozen: Vec<String>,
    /// Fields that the spec lacks, and that another manager would keep.
    left_behind: Vec<String>,
    /// Whether another manager holds a field that changes.
    is_contested: bool,
}

pub fn plan(kubectl: &Kubectl, built: Vec<Value>, live: &[Value], versions: &Versions, recreate: bool) -> Result<Plan> {
    let by_name = LiveObjects::new(live);
    // With `--recreate` every workload goes, whatever has changed.
    let originals = admission::Originals::read(kubectl, if recreate { &[] } else { live })?;
    let mut plan = Plan::default();
    let (mut frozen, mut left_behind) = (Vec::new(), Vec::new());
    for object in &built {
        let mut object = object.clone();
        if let Some(old) = by_name.find(&object) {
            let mut obstacles = compare(old, &object, [live, &built], versions);
            obstacles.frozen.append(&mut originals.removals(old, &object));
            let is_workload = Kind::of(old).is_some_and(Kind::is_workload);
            let is_companion = Kind::of(old).is_some_and(Kind::is_companion);
            if is_being_deleted(old) && (is_workload || is_companion || Kind::of(old).is_some_and(Kind::is_dependency))
            {
                obstacles.frozen.push(format!("{}: it is being deleted", title(old)));
            } else if is_being_deleted(old) {
                say(&format!("warning: {} is being deleted, and will go once nothing uses it", title(old)));
            }
            let starts_anew = recreate && (is_workload || is_companion && obstacles.is_contested);
            if starts_anew || !obstacles.frozen.is_empty() {
                frozen.append(&mut obstacles.frozen);
                plan.doomed.push(old.clone());
            } else {
                left_behind.append(&mut obstacles.left_behind);
                admission::keep(old, &mut object);
                keep_count(old, &mut object, &built);
                keep_description(old, &mut object);
            }
        }
        plan.objects.push(object);
    }

    finalizers::check_unused(kubectl, &plan.doomed, &frozen)?;
    if !recreate {
        refuse_frozen(&frozen)?;
    }
    finalizers::check_known(&plan.doomed)?;
    refuse_left_behind(&left_behind)?;
    Ok(plan)
}

fn refuse_frozen(fields: &[String]) -> Result {
    if fields.is_empty() {
        return Ok(());
    }
    let message = format!("nothing was applied, as these fields cannot change in place:{}", indented(fields));
    Err(Failure::input(message).help("pass `--recreate` to delete it and start again, or give it a new `name`"))
}

fn refuse_left_behind(fields: &[String]) -> Result {
    if fields.is_empty() {
        return Ok(());
    }
    let message = format!(
        "nothing was applied, as the spec lacks these fields and another manager would keep them:{}",
        indented(fields)
    );
    let help = "add them to the spec, or remove them with `kubectl edit`; \
                `--recreate` replaces a workload, its Service and its autoscaler";
    Err(Failure::input(message).help(help))
}

fn compare(old: &Value, new: &Value, sides: [&[Value]; 2], versions: &Versions) -> Obstacles {
    let mut obstacles = Obstacles::default();
    for change in diff::changes(old, new, sides, versions) {
        let line = format!("{}: {}", title(new), change.path);
        if change.effect == Effect::Recreate {
            obstacles.frozen.push(line);
        } else if let Some(owner) = other_owner(old, &change.path.0)
            && change.old.is_some()
            && !change.is_handover
        {
            obstacles.is_contested = true;
            if change.new.is_none() {
                obstacles.left_behind.push(format!("{line}, set by {owner}"));
            }
        }
    }
    obstacles
}

/// The server resets a field that its only manager lets go, so pwc restates `replicas` until the autoscaler takes it.
fn keep_count(live: &Value, object: &mut Value, neighbours: &[Value]) {
    if diff::is_autoscaled(object, neighbours)
        && !own_fields(live)["f:spec"]["f:replicas"].is_null()
        && let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut)
    {
        spec.entry("replicas".into()).or_insert_with(|| live["spec"]["replicas"].clone());
    }
}

/// kubectl drops what a client-side apply set and a server-side one omits, such as xpk's PriorityClass description.
fn keep_description(live: &Value, object: &mut Value) {
    if live["kind"] == Kind::PriorityClass
        && let (Some(description), Some(fields)) = (live.get("description"), object.as_object_mut())
    {
        fields.entry("description".into()).or_insert_with(|| description.clone());
    }
}
