//! `pwc apply`: everything is judged before anything changes. However many objects there are, each step is one call.

mod admission;
mod finalizers;
mod judge;
mod recreate;
mod server;

use super::dependencies::Dependencies;
use super::kubectl::Kubectl;
use super::objects::{LiveObjects, title};
use super::{connect, say};
use crate::base::json::Value;
use crate::cli::specs::Specs;
use crate::cli::{Failure, Result, streams};
use crate::compile::Compilation;
use crate::k8s::Kind;
use crate::status::{Summary, WorkloadKind, WorkloadStatus};
use judge::Plan;
use server::Server;

/// With more workloads than this, the commands that follow each one's logs would bury the rest.
const MOST_NEXT_STEPS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc apply train.pwc.toml
  pwc apply train.pwc.toml --set slices=8 --recreate
  pwc apply cluster.pwc.toml --context prod")]
pub struct Apply {
    #[command(flatten)]
    specs: Specs,
    /// Validate, delete the workloads that exist, wait for their pods to go, and create them anew
    #[arg(long)]
    recreate: bool,
    #[command(flatten)]
    kubectl: Kubectl,
}

impl Apply {
    pub fn run(self) -> Result {
        let compilation = self.specs.build()?;
        let kubectl = &self.kubectl.for_specs(&compilation)?;
        let workloads = apply(&compilation, kubectl, self.recreate)?;
        if workloads.len() > MOST_NEXT_STEPS {
            return streams::print(&format!("\n`pwc list` shows how the {} workloads are doing.\n", workloads.len()));
        }
        let steps = workloads.iter().filter_map(|it| Some(connect::next_steps(WorkloadKind::of(it)?, it, kubectl)));
        streams::print(&steps.collect::<String>())
    }
}

/// Applies objects, and prints what kubectl did. Returns the workloads among them that are running or will run.
pub fn apply(compilation: &Compilation, kubectl: &Kubectl, recreate: bool) -> Result<Vec<Value>> {
    let mut objects = Vec::from_iter(compilation.objects().map(|object| object.value.clone()));
    if objects.is_empty() {
        return Ok(objects);
    }
    if let Some(namespace) = &kubectl.namespace {
        settle_namespaces(&mut objects, namespace)?;
    }
    // Kueue's objects may span namespaces, which kubectl refuses beside `--namespace`.
    let kubectl = Kubectl { namespace: None, ..kubectl.clone() };
    let live = kubectl.get(&["--show-managed-fields"], &objects)?;
    let plan = judge::plan(&kubectl, objects, &live, &compilation.versions, recreate)?;

    let mut server = Server::new(&kubectl);
    server.validate(&plan)?;
    let mut dependencies = Dependencies::of_apply(&kubectl, &plan.objects, &live);
    if plan.doomed.is_empty() {
        server.apply(&plan.objects)?;
    } else {
        for in_namespace in &mut dependencies {
            in_namespace.protect(&plan.doomed)?;
        }
        recreate::run(&kubectl, &mut server, &plan)?;
    }
    for in_namespace in dependencies {
        in_namespace.settle("applied").map_err(|failure| failure.help("run the same command again"))?;
    }
    Ok(runnable_workloads(plan, &live))
}

/// Writes `--namespace` into the objects of each workload.
fn settle_namespaces(objects: &mut [Value], flag: &str) -> Result {
    for object in objects {
        if !Kind::of(object).is_some_and(|kind| kind.is_workload() || kind.is_companion() || kind.is_dependency()) {
            continue;
        }
        if let Some(own) = object["metadata"]["namespace"].as_str()
            && own != flag
        {
            let message = format!("{} is in namespace `{own}`, but `--namespace` says `{flag}`", title(object));
            return Err(Failure::usage(message).help(format!("drop the flag, or pass `--set namespace={flag}`")));
        }
        object["metadata"]["namespace"] = flag.into();
    }
    Ok(())
}

/// Warns of each workload that was left in place although it has ended, and returns the others.
fn runnable_workloads(plan: Plan, live: &[Value]) -> Vec<Value> {
    let (live, doomed) = (LiveObjects::new(live), LiveObjects::new(&plan.doomed));
    let mut runnable = Vec::new();
    for object in plan.objects {
        let Some(kind) = WorkloadKind::of(&object) else { continue };
        let left_in_place = if doomed.find(&object).is_some() { None } else { live.find(&object) };
        let how = match left_in_place.map(|old| Summary::new(kind, old, &[]).status) {
            Some(WorkloadStatus::Succeeded) => "finished",
            Some(WorkloadStatus::Failed) => "failed",
            _ => {
                runnable.push(object);
                continue;
            }
        };
        say(&format!(
            "warning: {} has already {how}, and will not run again; `--recreate` restarts it",
            title(&object)
        ));
    }
    runnable
}
