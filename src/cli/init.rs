//! `pwc init`: a first spec.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use super::files::{SPEC_SUFFIX, STDIN};
use super::{Failure, Result, streams};
use crate::base::wording::printable;
use crate::k8s::names;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwc init train                            writes train.pwc.toml
  pwc init specs/llama --template pathways  writes specs/llama.pwc.toml
  pwc init --template gpu                   prints the spec")]
pub struct Init {
    /// The workload's name, with a folder before it if you like; or `-` for standard output
    #[arg(default_value = STDIN)]
    name: PathBuf,
    /// The kind of workload
    #[arg(long, value_enum, ignore_case = true, default_value = "tpu")]
    template: Starter,
}

const DEFAULT_NAME: &str = "train";
/// Short enough for every name that a controller derives from it, in every template.
const LONGEST_NAME: usize = 30;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// JAX on TPU slices
    Tpu,
    /// torchrun on GPU hosts
    Gpu,
    /// One JAX program that drives TPU slices through Pathways
    Pathways,
    /// A model server behind a Service, as a LeaderWorkerSet
    Serve,
    /// One TPU job for each combination of some values
    Sweep,
}

impl Starter {
    fn text(self, name: &str) -> String {
        let body = match self {
            Self::Tpu => include_str!("init/tpu.toml"),
            Self::Gpu => include_str!("init/gpu.toml"),
            Self::Pathways => include_str!("init/pathways.toml"),
            Self::Serve => include_str!("init/serve.toml"),
            Self::Sweep => include_str!("init/sweep.toml"),
        };
        format!("# `pwc explain KEY` describes any key.\nname = \"{name}\"\n{body}")
    }
}

impl Init {
    pub fn run(self) -> Result {
        if self.name.as_os_str() == STDIN {
            return streams::print(&self.template.text(DEFAULT_NAME));
        }
        let is_folder =
            self.name.file_name().is_none() || self.name.to_string_lossy().ends_with(std::path::is_separator);
        let given = if is_folder { self.name.join(DEFAULT_NAME) } else { self.name };
        let name = given.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(SPEC_SUFFIX).trim_end_matches(".toml");
        names::dns_1035_label(name).map_err(|invalid| {
            Failure::usage(invalid.message).help(invalid.help.unwrap_or("use a name such as `train`".into()))
        })?;
        if name.len() > LONGEST_NAME {
            let message = format!("`{name}` leaves too little room for the names of its pods");
            return Err(Failure::usage(message).help(format!("start with {LONGEST_NAME} characters or fewer")));
        }

        let path = given.with_file_name(format!("{name}{SPEC_SUFFIX}"));
        let failed = |error: io::Error| Failure::io("write", path.display(), &error);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(failed)?;
        }
        let mut file = File::create_new(&path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Failure::usage(format!("`{}` already exists", path.display()))
                .help("choose another name: `pwc init NAME`"),
            _ => failed(error),
        })?;
        file.write_all(self.template.text(name).as_bytes()).map_err(|error| {
            fs::remove_file(&path).ok();
            failed(error)
        })?;
        let shown = printable(&path.display().to_string());
        let argument = shlex::try_quote(&shown).unwrap_or_default();
        streams::eprint(&format!("wrote {shown}; edit it, then run `pwc build {argument}`\n"));
        Ok(())
    }
}
