//! Looks at some workloads again and again, and rides out a server that goes away for a while.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use super::kubectl::{Kubectl, KubectlError};
use super::observe::{self, Depth};
use super::say;
use super::selection::Selection;
use super::survey::survey;
use crate::base::units;
use crate::cli::{Failure, Result};
use crate::status::{self, Cause, Diagnosis, Outlook, Resource, Snapshot, Summary, WorkloadKind, WorkloadStatus};

/// How long a server that has answered before may stay away.
const OUTAGE: Duration = Duration::from_secs(300);
/// The least and the most time that one call of kubectl may take.
const CALL_TIMEOUT: (Duration, Duration) = (Duration::from_secs(10), Duration::from_secs(60));
/// The least and the most time between polls. It grows with the wait.
const PAUSE: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));
/// How long an LWS controller that does not say which spec it has seen is given to notice an edit.
const NOTICE: Duration = Duration::from_secs(5);

pub struct Watch {
    pub kubectl: Kubectl,
    /// As last seen. One that has ended stays so, even once its `ttl` has removed it.
    pub workloads: Vec<Summary>,
    /// Those that were deleted before their end was seen.
    pub deleted: Vec<Summary>,
    pub snapshot: Snapshot,
    start: Instant,
    timeout: Duration,
    last_look: Instant,
    lost_since: Option<Instant>,
    pods_lost_since: Option<Instant>,
    last_progress: String,
}

impl Watch {
    pub fn start(selection: &Selection, timeout: Duration) -> Result<Self> {
        let start = Instant::now();
        let kubectl = Kubectl { timeout: Some(call_timeout(timeout)), ..selection.kubectl.clone() };
        let survey = survey(&kubectl)?;
        let workloads = selection.pick(&survey)?.into_iter().cloned().collect();
        let (snapshot, last_progress) = (survey.snapshot, String::new());
        Ok(Self {
            kubectl,
            workloads,
            deleted: Vec::new(),
            snapshot,
            start,
            timeout,
            last_look: start,
            lost_since: None,
            pods_lost_since: None,
            last_progress,
        })
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_left().is_zero()
    }

    fn time_left(&self) -> Duration {
        self.timeout.saturating_sub(self.start.elapsed())
    }

    /// How long to leave the server alone before the next look.
    pub fn pause(&self) -> Duration {
        (self.start.elapsed() / 20).clamp(PAUSE.0, PAUSE.1).min(self.time_left())
    }

    pub fn diagnose(&mut self, workloads: &[Summary]) -> Vec<Diagnosis> {
        observe::diagnose(&self.kubectl, &mut self.snapshot, workloads, Depth::Reason)
    }

    /// The JobSets that have not ended, and the LWSs that do not yet serve their current spec in full.
    pub fn pending(&mut self) -> Vec<Summary> {
        let is_trusted = self.last_look - self.start >= NOTICE || self.is_out_of_time();
        let unfinished = self.workloads.iter().filter(|workload| !workload.has_ended()).cloned();
        let (available, mut pending): (Vec<_>, Vec<_>) =
            unfinished.partition(|workload| workload.available && (is_trusted || !workload.may_be_stale));
        let diagnoses = self.diagnose(&available);
        let short = available.into_iter().zip(diagnoses).filter(|(_, diagnosis)| diagnosis.cause != Cause::Running);
        pending.extend(short.map(|(workload, _)| workload));
        pending
    }

    /// The state of the first of some workloads, and the cure if waiting will not help.
    pub fn describe(&mut self, workloads: &[Summary]) -> String {
        let diagnoses = if self.lost_since.is_some() { Vec::new() } else { self.diagnose(workloads) };
        let Some(Summary { name, status, hosts_needed, hosts_running, hosts_done, .. }) = workloads.first() else {
            return String::new();
        };
        let others = if workloads.len() > 1 { format!(", the first of {}", workloads.len()) } else { String::new() };
        let Some(diagnosis) = diagnoses.first() else {
            return format!("`{name}`{others}: the cluster does not answer");
        };
        let mut state =
            format!("`{name}`{others}: {status}, {hosts_running} of {hosts_needed} hosts running, {hosts_done} done");
        if diagnosis.complaint().is_some() {
            state += &format!(" ({})", diagnosis.sentence());
        }
        if let (Some(Outlook::No), Some(cure)) = (diagnosis.outlook, &diagnosis.cure) {
            state += &format!(". Waiting will not help: {cure}");
        }
        state
    }

    /// Prints the state of the first of some workloads, if that has changed.
    pub fn tell_progress(&mut self, workloads: &[Summary]) {
        let state = self.describe(workloads);
        if !state.is_empty() && state != self.last_progress && !self.kubectl.interrupt.has_come() {
            let elapsed = u32::try_from(self.start.elapsed().as_secs()).unwrap_or(u32::MAX);
            say(&format!("[{}] {state}", units::Duration::from_seconds(elapsed)));
            self.last_progress = state;
        }
    }

    /// Watches until nothing is pending, the time is up, or Ctrl-C has come.
    pub fn until_settled(&mut self, tells_progress: bool) -> Result {
        while !self.kubectl.interrupt.has_come() {
            let pending = self.pending();
            if pending.is_empty() || self.is_out_of_time() {
                break;
            }
            if tells_progress {
                self.tell_progress(&pending);
            }
            self.kubectl.interrupt.sleep(self.pause());
            self.refresh()?;
        }
        Ok(())
    }

    /// Adds the workloads' pods to the snapshot, unless the server is away.
    pub fn read_pods(&mut self) -> Result {
        match observe::read(&self.kubectl, Resource::Pods, &self.workloads) {
            Ok(pods) => {
                self.snapshot.add(Resource::Pods, pods);
                self.pods_lost_since = None;
            }
            Err(error) if error.is_forbidden() => return Err(error.into()),
            Err(error) => ride_out(&mut self.pods_lost_since, error)?,
        }
        Ok(())
    }

    /// Looks again. It fails once every workload has been deleted before its end was seen.
    pub fn refresh(&mut self) -> Result {
        self.kubectl.timeout = Some(call_timeout(self.time_left()));
        let now = Instant::now();
        self.snapshot = match self.look() {
            Ok(snapshot) => snapshot,
            Err(error) => return ride_out(&mut self.lost_since, error),
        };
        (self.last_look, self.lost_since) = (now, None);
        let found = status::workloads(&self.snapshot);
        let found: HashMap<_, _> = found.iter().map(|workload| (workload.id(), workload)).collect();
        let mut gone = Vec::new();
        for workload in mem::take(&mut self.workloads) {
            if workload.has_ended() {
                self.workloads.push(workload);
            } else if let Some(&now) = found.get(&workload.id()) {
                self.workloads.push(now.clone());
            } else {
                gone.push(workload);
            }
        }
        if let Some(first) = gone.first() {
            if self.workloads.is_empty() {
                return Err(deleted(first));
            }
            // Stopping the hopeless runs of a sweep should not end the wait for the others.
            for workload in &gone {
                say(&format!("warning: `{}` was deleted; pwc goes on with the other runs", workload.name));
            }
        }
        self.deleted.append(&mut gone);
        Ok(())
    }

    fn look(&self) -> Result<Snapshot, KubectlError> {
        let [only] = &self.workloads[..] else {
            return Ok(survey(&self.kubectl)?.snapshot);
        };
        let (mut snapshot, resource) = (Snapshot::default(), only.kind.listed_as());
        snapshot.add(resource, observe::get(&self.kubectl, &[&resource.api_name(), &only.name])?);
        // Only Kueue's Workloads show that an LWS is queued.
        if only.queue.is_some() && only.status != WorkloadStatus::Running {
            observe::record(
                &mut snapshot,
                Resource::Admissions,
                observe::read(&self.kubectl, Resource::Admissions, &[]),
            );
        }
        Ok(snapshot)
    }
}

/// A server that is starting refuses in many ways, so every error is retried for a while.
fn ride_out(since: &mut Option<Instant>, error: KubectlError) -> Result {
    if since.get_or_insert_with(Instant::now).elapsed() > OUTAGE { Err(error.into()) } else { Ok(()) }
}

fn call_timeout(time_left: Duration) -> Duration {
    time_left.clamp(CALL_TIMEOUT.0, CALL_TIMEOUT.1)
}

pub fn deleted(workload: &Summary) -> Failure {
    let failure = Failure::input(format!("`{}` was deleted before pwc saw it end", workload.name));
    match workload.kind {
        WorkloadKind::JobSet => failure.help("if its `ttl` did that, raise it to a minute or more"),
        WorkloadKind::LeaderWorkerSet => failure,
    }
}
