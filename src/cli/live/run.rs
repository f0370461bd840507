//! `pwc run`: `apply`, `why`, `logs` and `wait` in one.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::apply::apply;
use super::interrupt::{INTERRUPTED, Interrupt};
use super::kubectl::Kubectl;
use super::logs::{self, Until, Wanted};
use super::selection::{Selection, run_of};
use super::wait::{OTHER, conclude};
use super::watch::Watch;
use super::{connect, say};
use crate::base::units;
use crate::base::wording::counted;
use crate::cli::specs::{Options, Specs};
use crate::cli::{Failure, Result};
use crate::compile::{Compilation, Purpose, compile};
use crate::k8s::Object;
use crate::status::WorkloadKind;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pwc run train.pwc.toml
  pwc run train.pwc.toml --set slices=1 --all
  pwc run sweep.pwc.toml --set vars.lr=3e-4 --timeout 1h")]
pub struct Run {
    /// A spec of one workload, or `-` for standard input
    spec: PathBuf,
    /// Seconds, or a duration such as 90m, after which pwc stops watching
    #[arg(long, value_name = "T", default_value = "7d")]
    timeout: units::Duration,
    #[command(flatten)]
    wanted: Wanted,
    #[command(flatten)]
    kubectl: Kubectl,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn run(self) -> Result {
        let (compilation, name, mut selection) = self.prepare().map_err(|failure| failure.exiting(OTHER))?;
        let flags = connect::flags(&selection.kubectl);
        let left_running = format!("`pwc logs -f {name}{flags}` follows it, and `pwc delete {name}{flags}` stops it");

        let interrupt = Interrupt::catch();
        selection.kubectl.interrupt = interrupt.clone();
        // `apply` takes only the flag's namespace, since Kueue's objects may have others than the workload's.
        let kubectl = Kubectl { namespace: self.kubectl.namespace.clone(), ..selection.kubectl.clone() };
        if let Err(failure) = apply(&compilation, &kubectl, false) {
            if !interrupt.has_come() {
                return Err(failure.exiting(OTHER));
            }
            say(&format!("\n{name} may have been applied. If so, {left_running}."));
            return Err(Failure::REPORTED.exiting(INTERRUPTED));
        }
        let watched = self.follow(&selection);
        if interrupt.has_come() {
            say(&format!("\n{name} is left running: {left_running}."));
            return Err(Failure::REPORTED.exiting(INTERRUPTED));
        }
        let mut watch = watched.map_err(|failure| failure.exiting(OTHER))?;
        let has_ended = watch.workloads.iter().all(|workload| workload.has_ended());
        let help = if has_ended {
            format!("`pwc why {name}{flags}` says more")
        } else {
            format!("it is left running: {left_running}")
        };
        let announce = |line: &str| {
            say(line);
            Ok(())
        };
        conclude(&mut watch, self.timeout, announce).map_err(|failure| failure.help(help))
    }

    /// What to apply, the workload's name, and the way to find it.
    fn prepare(&self) -> Result<(Compilation, String, Selection)> {
        let compilation = self.compile_fresh_run()?;
        let (kind, workload) = only_workload(&compilation)?;
        let name = workload.name().to_owned();
        let kubectl = self.kubectl.for_specs(&compilation)?.beside(&workload.value);
        let selection = Selection::new(&[format!("{}/{name}", kind.short())], &Options::default(), &kubectl)?;
        Ok((compilation, name, selection))
    }

    /// The spec is judged as it is written first. Under one `run_id` the runs of a sweep would seem to clash, and a
    /// variable that only the spec's own `run_id` reads would seem unused.
    fn compile_fresh_run(&self) -> Result<Compilation> {
        let specs = Specs { paths: vec![self.spec.clone()], options: self.options.clone() };
        let mut fresh = Compilation::default();
        let mut compiled = specs.compile_with(Purpose::Build, |loader, request| {
            let written = compile(loader, request);
            if only_workload(&written).is_ok() {
                // It comes first, so that the user's own `--set run_id` wins.
                request.overrides.insert(0, format!("run_id='{}'", fresh_run_id()));
                fresh = compile(loader, request);
            }
            written
        })?;
        compiled.tell(false);
        compiled.verdict()?;
        only_workload(&compiled.compilation)?;
        compiled.compilation = fresh;
        if compiled.compilation.has_errors() {
            compiled.tell(false);
            return Err(Failure::REPORTED);
        }
        Ok(compiled.compilation)
    }

    /// The workload's own end decides the exit status, so logs that cannot be read, or have no reader, do not end the wait.
    fn follow(&self, selection: &Selection) -> Result<Watch> {
        let mut watch = Watch::start(selection, Duration::from_secs(self.timeout.seconds().into()))?;
        if let Err(failure) = logs::show(&mut watch, &self.wanted, Until::Settled)
            && !selection.kubectl.interrupt.has_come()
        {
            say(&format!("warning: no more logs are shown: {}", failure.message()));
        }
        watch.until_settled(true)?;
        Ok(watch)
    }
}

fn only_workload(compilation: &Compilation) -> Result<(WorkloadKind, &Object)> {
    let workloads: Vec<_> = compilation.objects().filter_map(|it| Some((WorkloadKind::of(&it.value)?, it))).collect();
    let [only] = workloads[..] else {
        let message = format!("`pwc run` takes one workload, and this gives {}", counted(workloads.len(), "workload"));
        let help = if workloads.iter().any(|(_, workload)| run_of(workload).is_some()) {
            "pin each axis of a sweep with `--set vars.NAME=VALUE`, or start all its runs with `pwc apply`"
        } else {
            "`pwc apply` takes any number"
        };
        return Err(Failure::usage(message).help(help));
    };
    Ok(only)
}

/// Six hexadecimal digits.
fn fresh_run_id() -> String {
    format!("{:06x}", RandomState::new().hash_one(SystemTime::now()) & 0xff_ffff)
}
