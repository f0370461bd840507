//! `pwc logs`: which containers to show, and for how long.

mod lines;
mod readers;

use std::time::Duration;

use super::interrupt::{INTERRUPTED, Interrupt};
use super::kubectl::Kubectl;
use super::say;
use super::selection::{SPEC_FLAGS, Selection};
use super::watch::Watch;
use crate::base::wording::{counted, list, quoted, suggest};
use crate::cli::specs::Options;
use crate::cli::{Failure, Result};
use crate::status::{self, Diagnosis, Host, Resource, Summary, WorkloadStatus};
use readers::{Log, MOST_FOLLOWED, Readers};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc logs llama-pretrain -f
  pwc logs llama-pretrain --host 3 -c pathways-worker
  pwc logs sweep.pwc.toml --tail 5")]
pub struct Logs {
    /// The workload (`jobset/NAME` or `lws/NAME` if both exist), or a spec for all its runs
    name: String,
    /// Go on printing, across restarts, until the workload ends
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    wanted: Wanted,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten, next_help_heading = SPEC_FLAGS)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Wanted {
    /// The host to show, counted from 0 through all slices and replicas; a Pathways head comes first
    #[arg(long, value_name = "N")]
    host: Option<u64>,
    /// Show every host
    #[arg(long, conflicts_with = "host")]
    all: bool,
    /// The container to show [default: the main one]
    #[arg(short, long, value_name = "NAME")]
    container: Option<String>,
    /// Start this many lines before the end of each log
    #[arg(long, value_name = "LINES")]
    tail: Option<u32>,
}

/// When to stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// As soon as there has been a log to show.
    Shown,
    Ended,
    /// When `pwc wait` would.
    Settled,
}

impl Logs {
    pub fn run(self) -> Result {
        let mut selection = Selection::new(std::slice::from_ref(&self.name), &self.options, &self.kubectl)?;
        selection.kubectl.interrupt = Interrupt::catch();
        let until = if self.follow { Until::Ended } else { Until::Shown };
        let outcome = Watch::start(&selection, Duration::MAX).and_then(|mut it| show(&mut it, &self.wanted, until));
        if selection.kubectl.interrupt.has_come() {
            return Err(Failure::REPORTED.exiting(INTERRUPTED));
        }
        if outcome? {
            return Ok(());
        }
        Err(Failure::input(format!("{} has ended, and no pod with that log is left", quoted(&self.name)))
            .help("`pwc why` says how it ended; its output may be in the cluster's log store"))
    }
}

/// Prints logs, and the reason whenever there are none yet. Returns whether there was any log.
pub fn show(watch: &mut Watch, wanted: &Wanted, until: Until) -> Result<bool> {
    let hosts = watch.workloads.iter().fold(0, |sum: u64, workload| sum.saturating_add(workload.hosts_needed));
    let expected = if wanted.all { hosts } else { watch.workloads.len() as u64 };
    let mut readers = Readers::new(watch.kubectl.clone(), expected > 1, wanted.tail);
    loop {
        let pending = match until {
            Until::Settled => watch.pending(),
            _ => watch.workloads.iter().filter(|workload| !workload.has_ended()).cloned().collect(),
        };
        // The pods are read after the workloads, so that a workload which has ended has its last pods.
        watch.read_pods()?;
        let workloads = watch.workloads.clone();
        let mut logs = Vec::new();
        for (workload, diagnosis) in workloads.iter().zip(watch.diagnose(&workloads)) {
            logs.extend(wanted.logs(workload, &diagnosis, &status::hosts(workload, &watch.snapshot))?);
        }
        let is_over = pending.is_empty() && watch.snapshot.is_read(Resource::Pods);
        if is_over || watch.is_out_of_time() || (until == Until::Shown && !logs.is_empty()) {
            let absent = expected.saturating_sub(logs.len() as u64);
            if until == Until::Shown && absent > 0 && !logs.is_empty() {
                say(&format!("warning: no log is shown for {}; `pwc why` may say why", counted(absent, "host")));
            }
            return readers.finish(logs);
        }
        if logs.is_empty() || until == Until::Settled {
            watch.tell_progress(&pending);
        }
        readers.follow(logs, expected <= MOST_FOLLOWED as u64, watch.pause())?;
        if readers.is_stopped() {
            return Ok(true);
        }
        watch.refresh()?;
    }
}

impl Wanted {
    /// The containers of one workload that are wanted and have a log.
    fn logs(&self, workload: &Summary, diagnosis: &Diagnosis, hosts: &[Host]) -> Result<Vec<Log>> {
        if let Some(number) = self.host
            && number >= workload.hosts_needed
            && hosts.iter().all(|host| host.number != number)
        {
            let message = format!("`{}` has {}", workload.name, counted(workload.hosts_needed, "host"));
            return Err(Failure::usage(message).help("`--host` counts from 0"));
        }
        let chosen: Vec<_> = hosts.iter().filter(|host| self.all || host.number == self.host.unwrap_or(0)).collect();
        // Under `--all`, hosts that have no pod yet may have the container.
        if !self.all || hosts.len() as u64 >= workload.hosts_needed {
            self.check_container(&chosen)?;
        }
        let log = |host: &Host, usual: &str| Log::of(*host, self.container.as_deref().unwrap_or(usual));
        let usual: Vec<_> = chosen.iter().filter_map(|host| log(host, host.main_container())).collect();

        let is_default = !self.all && self.host.is_none();
        if is_default
            && (workload.status == WorkloadStatus::Failed || usual.is_empty())
            && let Some(failure) = &diagnosis.first_failure
            && let Some(host) = hosts.iter().find(|host| host.pod_name() == failure.pod)
            && let Some(first) = log(host, failure.container.as_deref().unwrap_or(host.main_container()))
        {
            return Ok(vec![Log { is_first_failure: true, ..first }]);
        }
        Ok(usual)
    }

    fn check_container(&self, hosts: &[&Host]) -> Result {
        let (Some(wanted), Some(first)) = (&self.container, hosts.first()) else {
            return Ok(());
        };
        if hosts.iter().any(|host| host.containers().any(|name| name == wanted)) {
            return Ok(());
        }
        let others = || format!("it has {}; `--host` chooses another pod", list(first.containers(), "and"));
        let help = suggest(wanted, first.containers()).map_or_else(others, String::from);
        Err(Failure::usage(format!("pod {} has no container {}", quoted(first.pod_name()), quoted(wanted))).help(help))
    }
}
