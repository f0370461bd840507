//! `pwc wait`, with xpk's exit statuses.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::time::Duration;

use super::kubectl::Kubectl;
use super::objects::indented;
use super::selection::{SPEC_FLAGS, Selection};
use super::watch::{Watch, deleted};
use crate::base::units;
use crate::cli::specs::Options;
use crate::cli::{Failure, Result, streams};
use crate::status::{Summary, WorkloadStatus};

pub const OTHER: u8 = 1;
const TIMED_OUT: u8 = 124;
const FAILED: u8 = 125;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc wait llama-pretrain
  pwc wait sweep.pwc.toml --timeout 2h30m
  pwc wait lws/chat --timeout 0")]
pub struct Wait {
    /// The workload (`jobset/NAME` or `lws/NAME` if both exist), or a spec for all its runs
    name: String,
    /// Seconds, or a duration such as 90m; 0 looks once
    #[arg(long, value_name = "T", default_value = "7d")]
    timeout: units::Duration,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten, next_help_heading = SPEC_FLAGS)]
    options: Options,
}

impl Wait {
    pub fn run(self) -> Result {
        let mut watch = self.watch().map_err(|failure| failure.exiting(OTHER))?;
        conclude(&mut watch, self.timeout, |line| streams::print(&format!("{line}\n")))
    }

    fn watch(&self) -> Result<Watch> {
        let selection = Selection::new(std::slice::from_ref(&self.name), &self.options, &self.kubectl)?;
        let mut watch = Watch::start(&selection, Duration::from_secs(self.timeout.seconds().into()))?;
        watch.until_settled(io::stderr().is_terminal())?;
        Ok(watch)
    }
}

/// Announces each success, and fails with the reason for each workload that is none.
pub fn conclude(watch: &mut Watch, timeout: units::Duration, announce: impl Fn(&str) -> Result) -> Result {
    let pending = watch.pending();
    let awaited: HashSet<_> = pending.iter().map(Summary::id).collect();
    let mut failed = Vec::new();
    for workload in watch.workloads.iter().filter(|workload| !awaited.contains(&workload.id())) {
        match workload.status {
            WorkloadStatus::Failed => failed.push(workload.clone()),
            WorkloadStatus::Succeeded => announce(&format!("{} succeeded", workload.name))?,
            _ => announce(&format!("{} is available", workload.name))?,
        }
    }
    let diagnoses = watch.diagnose(&[&failed[..], &pending].concat());
    let causes =
        failed.iter().zip(diagnoses).map(|(it, diagnosis)| format!("`{}` failed: {}", it.name, diagnosis.sentence()));
    let causes: Vec<_> = causes.collect();
    if !pending.is_empty() {
        let message =
            format!("timed out after {timeout} waiting for {}{}", watch.describe(&pending), indented(&causes));
        return Err(Failure::with_status(TIMED_OUT, message));
    }
    match &causes[..] {
        [] => watch.deleted.first().map_or(Ok(()), |first| Err(deleted(first).exiting(OTHER))),
        [only] => Err(Failure::with_status(FAILED, only)),
        _ => Err(Failure::with_status(FAILED, format!("{} workloads failed:{}", causes.len(), indented(&causes)))),
    }
}
