//! The command line: the only part of pwc that touches files, streams, the environment or other programs.
#![allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod accelerators;
mod build;
mod check;
mod diff;
mod disk;
mod explain;
mod failure;
mod files;
mod import;
mod init;
mod krm;
mod live;
mod lsp;
mod output;
mod plan;
mod root;
mod specs;
mod streams;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::spec::schema;
use failure::{Failure, Result};

/// Runs `pwc` with the arguments of this process.
pub fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.command.run(),
        Err(usage) if usage.use_stderr() => {
            usage.print().ok();
            // `wait` and `run` follow xpk's exit statuses, where wrong usage is 1.
            let is_wait = std::env::args_os().nth(1).is_some_and(|word| word == "wait" || word == "run");
            return ExitCode::from(if is_wait { 1 } else { 2 });
        }
        Err(help) => streams::written(help.print()),
    };
    let Err(failure) = outcome else {
        return ExitCode::SUCCESS;
    };
    if let Some(text) = failure.text(streams::colour()) {
        streams::eprint(&text);
    }
    failure.exit_code()
}

/// Compiles a TOML spec of a TPU, GPU or Pathways workload to JobSet, LeaderWorkerSet or Kueue YAML
#[derive(Parser)]
#[command(name = "pwc", bin_name = "pwc", version)]
#[command(after_help = "\
Examples:
  pwc init train
  pwc build train.pwc.toml | kubectl apply --server-side -f -
  pwc check specs/

Exit status: 0 fine, 1 errors in the input or drift, 2 wrong usage or an I/O failure.")]
struct Cli {
    #[command(subcommand)]
    command: PwcCommand,
}

// Only the chosen command has its arguments built, so the descriptions that `pwc --help` lists stand here.
#[derive(Subcommand)]
#[command(defer = true)]
enum PwcCommand {
    /// Compile specs to Kubernetes manifests
    Build(build::Build),
    /// Report the mistakes in specs, and fix those that have a fix
    Check(check::Check),
    /// Sum up what specs would run: hosts, chips, pods, addresses, restarts and prerequisites
    Plan(plan::Plan),
    /// Say what changes, and whether it applies in place, rolls or needs the object recreated
    Diff(diff::Diff),
    /// Write a starter spec
    Init(init::Init),
    /// List the hardware that `accelerator` can name
    Accelerators(accelerators::Accelerators),
    /// Describe a diagnostic code, a warning's rule or a key of the spec
    Explain(explain::Explain),
    /// Run as a kustomize generator: a ResourceList in, a ResourceList out
    Krm(krm::Krm),
    /// Print a spec for a JobSet or LWS manifest, for Kueue's objects, or for an xpk or gcluster command line
    ///
    /// The spec is compiled before it is printed. What it leaves out or changes is listed on standard error.
    Import(import::Import),
    /// Compile specs and apply them to a cluster, server-side
    Apply(live::Apply),
    /// Show the JobSets and LeaderWorkerSets of a namespace, and why they wait
    List(live::List),
    /// Wait until a JobSet ends, or a LeaderWorkerSet is available
    ///
    /// Given a spec, it waits for all its runs. Exits 0 on success, 124 when the time is up, 125 if a workload failed, and
    /// 1 for anything else.
    Wait(live::Wait),
    /// Delete workloads by name, by filter, or all of a namespace's
    ///
    /// The Services and autoscalers that `pwc apply` made for them go too, and so do
    /// shipped files, claim templates and ComputeDomains that nothing else uses. Without names, it shows what it
    /// would delete and asks first.
    Delete(live::Delete),
    /// Say why a workload is in its state, whether waiting will help, and what to do
    Why(live::Why),
    /// Print a workload's output, once it has started
    ///
    /// By default that is the main container of the first host or Pathways head, or in a failed job the one that failed first.
    Logs(live::Logs),
    /// Apply one workload under a fresh run id, say why it waits, and follow its logs to the end
    ///
    /// Exits as `pwc wait` does. Ctrl-C leaves the workload running.
    Run(live::Run),
    /// Run the language server for editors, on standard input and output
    Lsp(lsp::Lsp),
    /// Print the JSON Schema of a spec, for editors
    #[command(after_help = "\
Examples:
  pwc schema > pwc.schema.json    then open each spec with `#:schema ./pwc.schema.json`")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "\
Examples:
  source <(pwc completions bash)
  pwc completions fish > ~/.config/fish/completions/pwc.fish")]
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write a manual page for each command into a folder
    #[command(after_help = "\
Examples:
  pwc man ~/.local/share/man/man1    then try `man pwc-build`")]
    Man {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl PwcCommand {
    fn run(self) -> Result {
        match self {
            Self::Build(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Accelerators(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Krm(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Apply(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Wait(command) => command.run(),
            Self::Delete(command) => command.run(),
            Self::Why(command) => command.run(),
            Self::Logs(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Schema => streams::print(&format!("{:#}\n", schema::editor_schema())),
            Self::Completions { shell } => {
                // clap_complete panics if a write fails, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "pwc", &mut script);
                streams::print(&String::from_utf8_lossy(&script))
            }
            Self::Man { folder } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .map_err(|error| Failure::io("write to", folder.display(), &error)),
        }
    }
}
