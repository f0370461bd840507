//! `pwc delete`.

use std::io::{self, BufRead, Read};

use super::dependencies::Dependencies;
use super::kubectl::{Kubectl, KubectlError};
use super::objects::{reference, title};
use super::removal::{self, NotGone};
use super::selection::{SPEC_FLAGS, Selection};
use super::survey::{Filters, survey, survey_without_kueue};
use super::{FIELD_MANAGER, list, say};
use crate::base::json::Value;
use crate::base::wording::counted;
use crate::cli::specs::Options;
use crate::cli::{Failure, Result, streams};
use crate::k8s::{items, view};
use crate::status::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc delete llama-pretrain
  pwc delete --filter-by-status FINISHED
  pwc delete --filter-by-job sweep- --yes")]
pub struct Delete {
    /// The workloads (`jobset/NAME` or `lws/NAME` if both exist), or a spec for all its runs
    #[arg(value_name = "NAME", conflicts_with_all = ["filter_by_job", "filter_by_status"])]
    names: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten, next_help_heading = SPEC_FLAGS)]
    options: Options,
}

impl Delete {
    pub fn run(self) -> Result {
        let selection = Selection::new(&self.names, &self.options, &self.kubectl)?;
        let kubectl = &selection.kubectl;
        // Only the table and the filters need to know what Kueue says.
        let survey = if self.names.is_empty() { survey(kubectl)? } else { survey_without_kueue(kubectl)? };
        let selected: Vec<_> = if self.names.is_empty() {
            for gap in &survey.gaps {
                say(&format!("warning: {gap}"));
            }
            survey.workloads.iter().filter(|it| self.filters.matches(it)).collect()
        } else {
            selection.pick(&survey)?
        };
        let Some(first) = selected.first() else {
            say(survey.why_none());
            return Ok(());
        };
        let companions = companions(kubectl, &selected)?;
        if self.names.is_empty() {
            streams::eprint(&list::table(&selected));
            for companion in &companions {
                say(&format!("and {}", title(companion)));
            }
            let question =
                format!("Delete {} from namespace {}?", counted(selected.len(), "workload"), first.namespace);
            if !self.yes && !is_confirmed(&question) {
                return Err(Failure::input("nothing was deleted").help("answer `y` or `yes`, or pass `--yes`"));
            }
        }

        let workloads = survey.objects_of(&selected);
        let mut dependencies = Dependencies::of_workloads(kubectl, &workloads);
        if let Some(dependencies) = &mut dependencies {
            dependencies.protect(&workloads)?;
        }
        let workloads = selected.iter().map(|it| reference(it.kind.kind(), &it.namespace, &it.name));
        delete(kubectl, &Vec::from_iter(workloads.chain(companions)))?;
        dependencies.map_or(Ok(()), |dependencies| dependencies.settle("deleted"))
    }
}

/// Succeeds only if the objects are gone.
fn delete(kubectl: &Kubectl, objects: &[Value]) -> Result {
    let reply = removal::delete(kubectl, &["--dry-run=none"], objects);
    for warning in &reply.warnings {
        say(&format!("warning: the server says: {warning}"));
    }
    let printed = streams::print(&reply.stdout);
    reply.outcome?;
    removal::confirm(kubectl, objects).map_err(|fault| match &fault {
        NotGone::Untouched(_) => Failure::input(fault.message()).help("if a GitOps tool made it, remove it there"),
        NotGone::Held(_) => Failure::input(fault.message()).help("each goes once its finalizer's controller lets go"),
        NotGone::Unknown(error) => Failure::with_status(error.exit_status(), fault.message()),
    })?;
    printed
}

/// The Services and autoscalers that pwc applied for these workloads.
fn companions(kubectl: &Kubectl, workloads: &[&Summary]) -> Result<Vec<Value>> {
    let found = match kubectl.get(&["services,horizontalpodautoscalers", "--show-managed-fields"], &[]) {
        Err(KubectlError::Refused(_)) => {
            say("warning: Services and autoscalers cannot be listed here, so any that `[serve]` made will stay");
            Vec::new()
        }
        other => other?,
    };
    let is_companion = |object: &Value| {
        let managers = items(&object["metadata"]["managedFields"]);
        let points_at = |workload: &&Summary| view::target(object) == Some((workload.kind.kind(), &workload.name));
        managers.iter().any(|it| it["manager"] == FIELD_MANAGER) && workloads.iter().any(points_at)
    };
    Ok(found.into_iter().filter(is_companion).collect())
}

/// Anything but `y` or `yes` is no, and so is the end of input.
fn is_confirmed(question: &str) -> bool {
    streams::eprint(&format!("{question} [y/N] "));
    let mut answer = String::new();
    let read = io::stdin().lock().take(1024).read_line(&mut answer);
    if !answer.ends_with('\n') {
        streams::eprint("\n");
    }
    read.is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
