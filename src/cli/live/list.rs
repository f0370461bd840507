//! `pwc list`.

use std::collections::BTreeSet;
use std::time::SystemTime;

use k8s_openapi::jiff::Timestamp;

use super::kubectl::Kubectl;
use super::observe::{Depth, diagnose};
use super::say;
use super::selection::{SPEC_FLAGS, Selection};
use super::survey::{Filters, survey};
use crate::base::wording::{columns, printable};
use crate::cli::specs::Options;
use crate::cli::{Result, streams};
use crate::status::{Resource, Summary};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc list
  pwc list sweep.pwc.toml
  pwc list --filter-by-job llama --filter-by-status QUEUED
  pwc list --namespace research --format json")]
pub struct List {
    /// Only these workloads; a spec stands for all its runs
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// A table, or a JSON array
    #[arg(long, alias = "output-format", default_value = "human", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten, next_help_heading = SPEC_FLAGS)]
    options: Options,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum Format {
    Human,
    Json,
}

impl List {
    pub fn run(self) -> Result {
        let selection = Selection::new(&self.names, &self.options, &self.kubectl)?;
        let mut survey = survey(&selection.kubectl)?;
        for gap in &survey.gaps {
            say(&format!("warning: {gap}"));
        }
        let picked = if self.names.is_empty() { survey.workloads.iter().collect() } else { selection.pick(&survey)? };
        let mut workloads: Vec<_> = picked.into_iter().filter(|it| self.filters.matches(it)).cloned().collect();
        let diagnoses = diagnose(&selection.kubectl, &mut survey.snapshot, &workloads, Depth::Reason);
        for (workload, diagnosis) in workloads.iter_mut().zip(&diagnoses) {
            workload.reason = diagnosis.complaint();
        }
        let consulted: BTreeSet<_> = diagnoses.iter().flat_map(|diagnosis| &diagnosis.consulted).collect();
        // If Kueue's Workloads are hidden, the survey's gaps have said so already.
        for &resource in consulted.into_iter().filter(|&&resource| resource != Resource::Admissions) {
            if let Some(why) = survey.snapshot.why_hidden(resource) {
                say(&format!("warning: the reasons are given without {} ({why})", resource.noun()));
            }
        }
        let shown: Vec<_> = workloads.iter().collect();
        match self.format {
            Format::Json => streams::print_verbatim(format!("{:#}\n", serde_json::json!(shown)).as_bytes()),
            Format::Human if shown.is_empty() => {
                say(survey.why_none());
                Ok(())
            }
            Format::Human => streams::print(&table(&shown)),
        }
    }
}

pub fn table(workloads: &[&Summary]) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed());
    let header = ["NAME", "KIND", "AGE", "PRIORITY", "HOSTS", "RUNNING", "DONE", "STATUS", "REASON"];
    let row = |workload: &&Summary| {
        let created = workload.created.parse::<Timestamp>().ok();
        let reason: Vec<_> = workload.reason.iter().flat_map(|it| it.split_whitespace()).collect();
        [
            printable(&workload.name),
            workload.kind.short().to_owned(),
            created.map_or("-".into(), |created| age(now.saturating_sub(created.as_second()))),
            workload.priority.as_deref().map_or("-".into(), printable),
            workload.hosts_needed.to_string(),
            workload.hosts_running.to_string(),
            workload.hosts_done.to_string(),
            workload.status.to_string(),
            printable(&reason.join(" ")),
        ]
    };
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(workloads.iter().map(row)).collect();
    columns(&rows)
}

/// In the largest unit of which there are at least two.
fn age(seconds: i64) -> String {
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, 's'));
    format!("{}{unit}", seconds.max(0) / length)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ages_are_short_and_never_negative() {
        assert_eq!([-5, 119, 120, 7_199, 7_200, 200_000].map(super::age), ["0s", "119s", "2m", "119m", "2h", "2d"]);
    }
}
