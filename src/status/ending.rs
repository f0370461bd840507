//! Why a JobSet has failed.

use super::blame::Blame;
use super::crash::{self, first_failed_job};
use super::diagnosis::{Cause, Diagnosis, Outlook, brief};
use super::fields::{condition, label, name, words};
use super::hosts::pods_in_order;
use super::resource::Resource;
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::units::Duration;
use crate::base::wording::{counted, quoted};
use crate::k8s::labels::{JOB_NAME, jobset};

pub fn failed(subject: &Subject) -> Diagnosis {
    let verdict = condition(subject.object, "Failed", true).unwrap_or_default();
    let job_name = first_failed_job(verdict.message);
    let job = subject.parts(Resource::Jobs).into_iter().find(|job| Some(name(job)) == job_name);
    let of_job = job.and_then(|job| condition(job, "Failed", true)).unwrap_or_default();

    let mut diagnosis = match job {
        Some(job) if of_job.reason == "DeadlineExceeded" => timeout(job),
        _ => first_failure(subject, job_name, of_job.message).unwrap_or_else(|| no_pod(job_name, verdict.message)),
    };
    let allowed = subject.object["spec"]["failurePolicy"]["maxRestarts"].as_u64().unwrap_or(0);
    if verdict.reason == "ReachedMaxRestarts" && allowed > 0 {
        let reason = format!("it used up its {}", counted(allowed, "restart"));
        let last = format!("the last time, {}", diagnosis.reason);
        diagnosis = Diagnosis { cause: Cause::RestartsSpent, reason, ..diagnosis }.detail(last);
        diagnosis.blame.get_or_insert(Blame::workload(&["spec", "failurePolicy", "maxRestarts"]));
    }
    if let Some(job) = job {
        diagnosis = diagnosis.citing(job, of_job.message);
    }
    Diagnosis { outlook: Some(Outlook::No), ..diagnosis }.citing(subject.object, verdict.message)
}

fn timeout(job: &Value) -> Diagnosis {
    let seconds = job["spec"]["activeDeadlineSeconds"].as_u64().and_then(|seconds| u32::try_from(seconds).ok());
    let limit = seconds.map_or(String::new(), |seconds| format!(" of {}", Duration::from_seconds(seconds)));
    let set = label(job, jobset::REPLICATED_JOB);
    Diagnosis::new(Cause::Timeout, Outlook::No, format!("its timeout{limit} ran out"))
        .cure("raise `timeout`, and apply with `--recreate`")
        .blame(Blame::workload(&["spec", "replicatedJobs", set, "template", "spec", "activeDeadlineSeconds"]))
}

fn first_failure(subject: &Subject, job_name: Option<&str>, job_message: &str) -> Option<Diagnosis> {
    let mut pods = pods_in_order(subject);
    // JobSet stops the pods of the other Jobs, so a failure among them is no cause.
    if let Some(job_name) = job_name {
        pods.retain(|pod| label(pod, JOB_NAME) == job_name);
    }
    crash::first(&pods).or_else(|| {
        // A failure policy's message outlives the pod.
        let [container, path, code] = words(job_message, "Container {} for pod {} failed with exit code {} ")?;
        Some(crash::exited(path.rsplit('/').next()?, container, code.parse().ok()?).cure(GONE))
    })
}

const GONE: &str = "pwc does not see the pod that failed; look for its output in the cluster's log store";

fn no_pod(job_name: Option<&str>, message: &str) -> Diagnosis {
    let reason = match job_name {
        Some(job) => format!("Job {} failed", quoted(job)),
        None if message.is_empty() => "the JobSet failed".to_owned(),
        None => brief(message),
    };
    Diagnosis::new(Cause::Failed, Outlook::No, reason).cure(GONE)
}
