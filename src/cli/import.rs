//! `pwc import`.

use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::files;
use super::live::{Kubectl, inventory};
use super::{Failure, Result, streams};
use crate::base::limits;
use crate::base::source::{self, Loader, io_reason};
use crate::base::wording::{Invalid, printable, quoted};
use crate::import::template::{self, Placeholders};
use crate::import::{self, Imported, Surroundings};
use crate::render::diagnostics::{self, Report};

#[derive(clap::Args)]
#[command(
    override_usage = "pwc import <FILE>\n       pwc import --from-cluster\n       pwc import <--xpk|--gcluster> -- <ARGUMENT>..."
)]
#[command(after_help = "Examples:
  pwc import jobset.yaml > train.pwc.toml
  pwc import template.yaml --var IMAGE=python:3.12 --var NODES=4
  kubectl get jobset train -o yaml | pwc import -
  pwc import --from-cluster > cluster.pwc.toml
  pwc import --xpk -- workload create --workload demo --tpu-type v6e-16 \\
      --docker-image IMAGE --command 'python3 train.py'
  pwc import --gcluster -- job submit --name demo --compute-type v6e-16 \\
      --image IMAGE --command 'python3 train.py'")]
pub struct Import {
    /// A YAML or JSON file, or `-` for standard input
    #[arg(required_unless_present_any = ["xpk", "gcluster", "from_cluster"], conflicts_with_all = ["xpk", "gcluster", "arguments"])]
    file: Option<PathBuf>,
    /// Fill in the placeholders `${NAME}` and `$NAME`, as envsubst would; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = placeholder_value, requires = "file")]
    var: Vec<(String, String)>,
    /// What to make of the file [default: a workload if it holds one, and else a cluster]
    #[arg(long = "as", value_name = "WHAT", requires = "file")]
    subject: Option<Subject>,
    /// Read Kueue's objects, Nodes, Namespaces and PriorityClasses through kubectl
    #[arg(long, conflicts_with_all = ["file", "xpk", "gcluster", "arguments"])]
    from_cluster: bool,
    #[command(flatten)]
    kubectl: Kubectl,
    /// Read an xpk command line, given after `--`
    #[arg(long, requires = "arguments")]
    xpk: bool,
    /// Read a command line of Cluster Toolkit's gcluster, given after `--`
    #[arg(long, requires = "arguments", conflicts_with = "xpk")]
    gcluster: bool,
    /// xpk's `workload create` or `workload create-pathways`, or gcluster's `job submit`, and its flags
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Subject {
    Workload,
    Cluster,
}

impl Import {
    pub fn run(self) -> Result {
        if !self.from_cluster && (self.kubectl.flags().next().is_some() || self.kubectl.request_timeout.is_some()) {
            return Err(Failure::usage(
                "`--context`, `--namespace` and `--request-timeout` go only with `--from-cluster`",
            )
            .help("leave them out, or pass `--from-cluster` in place of the input"));
        }
        let imported = match &self.file {
            Some(path) => from_file(path, &self.var, self.subject)?,
            None if self.from_cluster => from_cluster(&self.kubectl)?,
            None if self.gcluster => {
                import::from_gcluster(&self.arguments).map_err(|invalid| refusal(None, invalid))?
            }
            None => import::from_xpk(&self.arguments, &UserEnvironment).map_err(|invalid| refusal(None, invalid))?,
        };
        let input = self.file.as_deref().map(files::display_name);
        for note in &imported.notes {
            let lines: Vec<_> = note.lines().map(printable).collect();
            streams::eprint(&format!("note: {}\n", lines.join("\n")));
        }
        let compilation = &imported.compilation;
        let report = Report {
            diagnostics: &compilation.diagnostics,
            sources: &compilation.sources,
            spec: None,
            has_several_specs: false,
        };
        streams::eprint(&diagnostics::human(&report, streams::colour()));
        if compilation.has_errors() {
            let otherwise = if self.from_cluster { "this cluster's set-up" } else { "this command" };
            let input = input.map_or(otherwise.to_owned(), |name| format!("`{name}`"));
            return Err(Failure::input(format!("{input} would not run as it is"))
                .help("the errors above show its values under pwc's keys; mend them in the input, and import again"));
        }
        streams::print(&imported.spec)
    }
}

fn from_cluster(kubectl: &Kubectl) -> Result<Imported> {
    let found = inventory(kubectl)?;
    if !import::is_cluster(&found.objects) {
        return Err(Failure::input("Kueue is installed on this cluster, but has no queues or flavors yet")
            .help("check `--context`, or describe pools and queues in a `[cluster]` table and apply that"));
    }
    let mut imported =
        import::from_cluster(found.objects, &found.unlisted).map_err(|invalid| refusal(None, invalid))?;
    imported.notes.splice(0..0, found.notes);
    Ok(imported)
}

fn from_file(path: &Path, values: &[(String, String)], subject: Option<Subject>) -> Result<Imported> {
    let name = files::display_name(path);
    let refuse = |invalid| refusal(Some(&name), invalid);
    let text = template::fill(&files::manifest_text(path)?, values).map_err(refuse)?;
    let imported = files::parse_manifests(&text, path).and_then(|objects| {
        let is_cluster = subject.map_or_else(|| import::is_cluster(&objects), |subject| subject == Subject::Cluster);
        if is_cluster { import::from_cluster(objects, &[]) } else { import::from_manifests(objects, &text) }
            .map_err(refuse)
    });
    if imported.is_err()
        && let Some(script) = import::launch_script(&text)
    {
        return Err(refuse(script));
    }
    let Some(placeholders) = Placeholders::find(&text) else {
        return imported;
    };
    let given: String = values.iter().map(|(name, _)| format!(" --var {name}=...")).collect();
    let file = path.to_string_lossy();
    let file = shlex::try_quote(&file).unwrap_or_default();
    let template = placeholders.describe(&format!("pwc import {file}{given}"));
    match imported {
        Ok(mut imported) if !imported.compilation.has_errors() => {
            imported.notes.insert(0, format!("{}\n  {}", template.message, template.help.unwrap_or_default()));
            Ok(imported)
        }
        // Whatever else was found probably follows from the placeholders.
        _ => Err(refuse(template)),
    }
}

fn refusal(input: Option<&str>, Invalid { message, help, .. }: Invalid) -> Failure {
    let failure = Failure::input(match input {
        Some(name) => format!("{name}: {message}"),
        None => message,
    });
    match help {
        Some(help) => failure.help(help),
        None => failure,
    }
}

fn placeholder_value(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if template::is_variable_name(name) => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write NAME=VALUE, such as `IMAGE=python:3.12`, with no `$` or braces around the name"),
    }
}

/// The user's files and environment.
struct UserEnvironment;

impl Surroundings for UserEnvironment {
    fn file(&self, path: &str) -> Result<String, Invalid> {
        let refuse = |why: &str, help| Invalid::new(format!("cannot read `--env-file` {}: {why}", quoted(path)), help);
        let bytes = Disk.read(Path::new(path), limits::FILE_BYTES + 1);
        let bytes = bytes.map_err(|error| refuse(&io_reason(&error), "its path starts at the working directory"))?;
        if bytes.len() > limits::FILE_BYTES {
            return Err(refuse("it is too large", "put data in a ConfigMap"));
        }
        let (text, is_malformed) = source::decode(&bytes);
        if is_malformed {
            return Err(refuse("it is not UTF-8", "save it as UTF-8"));
        }
        Ok(text)
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}
