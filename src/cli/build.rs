//! `pwc build`: specs in, manifests out.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::files::STDIN;
use super::output::{self, FileChange, Turn};
use super::specs::Specs;
use super::{Failure, Result, streams};
use crate::k8s::Object;
use crate::render::manifests;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwc build train.pwc.toml | kubectl apply --server-side -f -
  pwc build train.pwc.toml --set slices=4 --set env.SEED=7
  pwc build specs/ --target jobset,kueue -o rendered/
  pwc build specs/ --target jobset,kueue -o rendered/ --check")]
pub struct Build {
    #[command(flatten)]
    specs: Specs,
    /// Write to FILE, or to DIR/ a file per object and a kustomization.yaml
    #[arg(short, long, value_name = "FILE|DIR/")]
    output: Option<PathBuf>,
    /// Write nothing, and fail if the output is out of date
    #[arg(long, requires = "output")]
    check: bool,
    /// A YAML stream, or one JSON List
    #[arg(long, value_name = "FORMAT", value_enum, ignore_case = true, default_value = "yaml")]
    output_format: ManifestFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ManifestFormat {
    Yaml,
    Json,
}

enum Destination<'a> {
    Stdout,
    File(&'a Path),
    Folder(&'a Path),
}

impl Build {
    pub fn run(self) -> Result {
        let destination = self.destination()?;
        // The process ends next, and freeing every field one by one would only delay that.
        let compilation = ManuallyDrop::new(self.specs.build()?);
        let objects: Vec<_> = compilation.objects().collect();
        let is_input = |file: &Path| self.specs.has_read(&compilation, file);
        match destination {
            Destination::Stdout => streams::print(&self.text(&objects)),
            Destination::File(path) => {
                let text = self.text(&objects);
                let plan = || output::plan_file(path, text, is_input);
                self.write(path, output::folder_of_file(path).as_deref(), plan)
            }
            Destination::Folder(path) => {
                let files = manifests::files(&objects);
                self.write(path, Some(path), || output::plan_folder(path, files, is_input))
            }
        }
    }

    /// Plans and writes in one turn at `folder`, so that the plan still holds when it is carried out.
    fn write(&self, path: &Path, folder: Option<&Path>, plan: impl FnOnce() -> Result<Vec<FileChange>>) -> Result {
        self.specs.options.root.open()?.refuse_link_out(path)?;
        let _turn = folder.map(if self.check { Turn::to_read } else { Turn::to_write }).transpose()?;
        let changes = plan()?;
        if self.check { refuse_drift(&changes) } else { output::apply_build(&changes) }
    }

    fn destination(&self) -> Result<Destination<'_>> {
        match self.output.as_deref().filter(|path| path.as_os_str() != STDIN) {
            None if self.check => Err(Failure::usage("`--check` needs a file or folder to compare with")),
            None => Ok(Destination::Stdout),
            Some(path) if !path.to_string_lossy().ends_with(std::path::is_separator) => Ok(Destination::File(path)),
            Some(_) if self.output_format == ManifestFormat::Json => {
                Err(Failure::usage("a folder of output holds YAML, whose comments mark the files as pwc's")
                    .help("write JSON to one file: `-o manifests.json`"))
            }
            Some(path) => Ok(Destination::Folder(path)),
        }
    }

    fn text(&self, objects: &[&Object]) -> String {
        match self.output_format {
            ManifestFormat::Yaml => manifests::yaml(objects),
            ManifestFormat::Json => manifests::json(objects),
        }
    }
}

fn refuse_drift(changes: &[FileChange]) -> Result {
    if changes.is_empty() {
        return Ok(());
    }
    let mut message = "the output differs from the specs".to_owned();
    message.extend(changes.iter().map(|change| format!("\n{} {}", change.path.display(), change.drift())));
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--check");
    let arguments: Vec<_> = arguments.map(|argument| argument.to_string_lossy().into_owned()).collect();
    let command = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
    Err(Failure::input(message).help(format!("run `pwc {command}`")))
}
