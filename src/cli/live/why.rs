//! `pwc why`.

use std::path::{Path, PathBuf};

use super::kubectl::Kubectl;
use super::list::Format;
use super::observe::{self, Depth};
use super::selection::{SPEC_FLAGS, Selection, is_spec};
use super::survey::{Survey, survey, survey_of_name};
use crate::base::limits::SNAPSHOT_BYTES;
use crate::base::source;
use crate::base::wording::list;

use crate::cli::specs::Options;
use crate::cli::{Failure, Result, files, streams};
use crate::render::status::{Answer, human, json};
use crate::status::{self, Snapshot, Summary};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc why llama-pretrain
  pwc why train.pwc.toml                 also points at the key to change
  pwc why train --from objects.json      without a cluster")]
pub struct Why {
    /// The workload (`jobset/NAME` or `lws/NAME` if both exist), or a spec for all its runs
    name: String,
    /// Read what `kubectl get -o json` printed, in place of a cluster; `-` for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "context")]
    from: Option<PathBuf>,
    /// Sentences, or a JSON array
    #[arg(long, default_value = "human", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten, next_help_heading = SPEC_FLAGS)]
    options: Options,
}

impl Why {
    pub fn run(self) -> Result {
        let selection = Selection::new(std::slice::from_ref(&self.name), &self.options, &self.kubectl)?;
        let kubectl = &selection.kubectl;
        let mut survey = match &self.from {
            Some(path) => survey_of_file(path, kubectl.namespace.as_deref())?,
            None if is_spec(&self.name) => survey(kubectl)?,
            None => survey_of_name(kubectl, &self.name)?,
        };
        let workloads: Vec<Summary> = selection.pick(&survey)?.into_iter().cloned().collect();
        let diagnoses = match self.from {
            Some(_) => workloads.iter().map(|workload| status::diagnose(workload, &survey.snapshot)).collect(),
            None => observe::diagnose(kubectl, &mut survey.snapshot, &workloads, Depth::Full),
        };
        let answers = workloads.iter().zip(&diagnoses).map(|(workload, diagnosis)| {
            let key = selection
                .built(workload)
                .and_then(|(object, sources)| Some((diagnosis.blame.as_ref()?.span(object)?, sources)));
            Answer { workload, diagnosis, snapshot: &survey.snapshot, key }
        });
        let answers: Vec<_> = answers.collect();
        match self.format {
            Format::Human => streams::print_for_people(&human(&answers)),
            Format::Json => streams::print_verbatim(json(&answers).as_bytes()),
        }
    }
}

fn survey_of_file(path: &Path, namespace: Option<&str>) -> Result<Survey> {
    let name = files::display_name(path);
    let bytes = files::read(path, SNAPSHOT_BYTES + 1)?;
    if bytes.len() > SNAPSHOT_BYTES {
        let message = format!("`{name}` is larger than {} MiB", SNAPSHOT_BYTES >> 20);
        return Err(Failure::input(message).help("save one namespace, or only the pods of one workload"));
    }
    let (text, _) = source::decode(&bytes);
    // They may be hundreds of megabytes, so free them before parsing.
    drop(bytes);
    let help = "`--from` takes what `kubectl get -o json` prints";
    // An editor adds a final line break, which would hide that the file stops within a string.
    let objects = status::read(text.trim_end()).map_err(|error| {
        if error.is_eof() {
            Failure::input(format!("`{name}` is cut short: its JSON stops at line {}", error.line()))
                .help("save it again")
        } else {
            Failure::input(format!("`{name}` is not Kubernetes objects in JSON: {error}")).help(help)
        }
    })?;
    let snapshot = Snapshot::of_file(objects);
    let mut workloads = status::workloads(&snapshot);
    if workloads.is_empty() {
        return Err(Failure::input(format!("`{name}` holds no JobSet or LeaderWorkerSet")).help(help));
    }
    workloads.retain(|workload| namespace.is_none_or(|namespace| workload.namespace == namespace));
    if workloads.windows(2).any(|pair| pair[0].namespace != pair[1].namespace) {
        return Err(
            Failure::usage(format!("`{name}` holds workloads of several namespaces")).help("pass `--namespace`")
        );
    }
    let names = workloads.iter().take(5).map(|workload| workload.name.as_str());
    let gaps = vec![match list(names, "and").as_str() {
        "" => format!("`{name}` holds only workloads of other namespaces"),
        names => format!("`{name}` holds {names}"),
    }];
    Ok(Survey { workloads, gaps, snapshot })
}
