//! Finds the workloads of a namespace, and picks among them.

use std::collections::HashSet;

use super::kubectl::{Kubectl, KubectlError, in_parallel};
use super::observe::{get, read, record};
use crate::base::json::Value;
use crate::base::wording::{quoted, suggest};
use crate::k8s::text;
use crate::status::{self, Resource, Snapshot, Summary, WorkloadKind, WorkloadStatus};

const WORKLOADS: [Resource; 2] = [Resource::JobSets, Resource::LeaderWorkerSets];
const WITH_KUEUE: [Resource; 3] = [Resource::JobSets, Resource::LeaderWorkerSets, Resource::Admissions];

#[derive(clap::Args, Debug)]
pub struct Filters {
    /// Only workloads whose names start with this
    #[arg(long, value_name = "PREFIX")]
    filter_by_job: Option<String>,
    /// Only workloads in this state [default: EVERYTHING]
    #[arg(long, value_name = "STATUS", ignore_case = true)]
    filter_by_status: Option<StatusFilter>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
#[value(rename_all = "UPPER")]
enum StatusFilter {
    Everything,
    /// Succeeded or failed
    Finished,
    Running,
    /// Not running yet: queued, suspended or starting
    Queued,
    Failed,
    Successful,
}

impl Filters {
    pub fn matches(&self, workload: &Summary) -> bool {
        let by_status = match self.filter_by_status.unwrap_or(StatusFilter::Everything) {
            StatusFilter::Everything => true,
            StatusFilter::Finished => workload.has_ended(),
            StatusFilter::Running => workload.status == WorkloadStatus::Running,
            StatusFilter::Queued => {
                matches!(workload.status, WorkloadStatus::Queued | WorkloadStatus::Suspended | WorkloadStatus::Starting)
            }
            StatusFilter::Failed => workload.status == WorkloadStatus::Failed,
            StatusFilter::Successful => workload.status == WorkloadStatus::Succeeded,
        };
        by_status && workload.name.starts_with(self.filter_by_job.as_deref().unwrap_or_default())
    }
}

pub struct Survey {
    /// Sorted by name.
    pub workloads: Vec<Summary>,
    /// A warning for each kind of object that the user may not list.
    pub gaps: Vec<String>,
    pub snapshot: Snapshot,
}

pub fn survey(kubectl: &Kubectl) -> Result<Survey, KubectlError> {
    survey_where(kubectl, &WITH_KUEUE, None)
}

/// Saves a call where the workloads' states do not matter.
pub fn survey_without_kueue(kubectl: &Kubectl) -> Result<Survey, KubectlError> {
    survey_where(kubectl, &WORKLOADS, None)
}

/// Only the workloads of this name. If there is none it is all of them, so that a near one can be suggested.
pub fn survey_of_name(kubectl: &Kubectl, wanted: &str) -> Result<Survey, KubectlError> {
    let name = wanted.rsplit('/').next().unwrap_or(wanted);
    if !name.contains([',', '=', '\\']) {
        let narrow = survey_where(kubectl, &WITH_KUEUE, Some(&format!("--field-selector=metadata.name={name}")))?;
        if !narrow.workloads.is_empty() {
            return Ok(narrow);
        }
    }
    survey(kubectl)
}

/// Any of JobSet, LeaderWorkerSet and Kueue may be absent, but one kind of workload must be there.
fn survey_where(kubectl: &Kubectl, resources: &[Resource], selector: Option<&str>) -> Result<Survey, KubectlError> {
    let mut found = in_parallel(resources, |&resource| match selector {
        Some(selector) if resource != Resource::Admissions => get(kubectl, &[&resource.api_name(), selector]),
        _ => read(kubectl, resource, &[]),
    });
    if let [Err(first), Err(second), ..] = &found[..] {
        // A missing CRD says less than any other error.
        let is_missing = |error: &KubectlError| matches!(error, KubectlError::NoSuchKind(_));
        let telling = usize::from(is_missing(first) && !is_missing(second));
        found.swap_remove(telling)?;
    }
    let (mut snapshot, mut gaps) = (Snapshot::default(), Vec::new());
    for (&resource, found) in resources.iter().zip(found) {
        match found {
            Err(ref error) if error.is_forbidden() => {
                gaps.push(format!("you may not list {} here, so they are left out", resource.noun()));
            }
            Ok(_) | Err(KubectlError::NoSuchKind(_)) => {}
            Err(error) => return Err(error),
        }
        record(&mut snapshot, resource, found);
    }
    Ok(Survey { workloads: status::workloads(&snapshot), gaps, snapshot })
}

impl Survey {
    /// What to say when the filters leave nothing.
    pub fn why_none(&self) -> &'static str {
        if self.workloads.is_empty() { "This namespace has no workloads." } else { "No workload matches the filters." }
    }

    /// These workloads as the cluster holds them.
    pub fn objects_of(&self, workloads: &[&Summary]) -> Vec<Value> {
        let ids: HashSet<_> = workloads.iter().map(|workload| workload.id()).collect();
        let is_wanted = |object: &&Value| {
            WorkloadKind::of(object).is_some_and(|kind| ids.contains(&(kind, text(&object["metadata"]["name"]))))
        };
        WORKLOADS.into_iter().flat_map(|resource| self.snapshot.all(resource)).filter(is_wanted).cloned().collect()
    }

    pub fn find(&self, name: &str) -> Result<&Summary, String> {
        let mut found = self.workloads.iter().filter(|workload| workload.is_called(name));
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => {
                Err(format!("`{name}` is both a JobSet and a LeaderWorkerSet; write `jobset/{name}` or `lws/{name}`"))
            }
            (None, _) => {
                let near = suggest(name, self.workloads.iter().map(|workload| workload.name.as_str()));
                let hint = near.map(|near| near.text).or(self.gaps.first().cloned());
                let hint = hint.unwrap_or_else(|| "see `pwc list`, or pass `--namespace`".into());
                Err(format!("this namespace has no workload called {}; {hint}", quoted(name)))
            }
        }
    }
}
