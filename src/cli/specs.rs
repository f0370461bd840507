//! The arguments that every compiling command takes, and the way from them to a compilation.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::Disk;
use super::files::{self, FoundFile, MANIFEST_SUFFIXES, SPEC_SUFFIX, STDIN};
use super::root::{Confined, RootFlag};
use super::{Failure, Result, streams};
use crate::base::diagnostic::{Severity, Sink, codes};
use crate::base::limits;
use crate::base::source::Loader;
use crate::base::wording::counted;
use crate::compile::{Compilation, Input, Purpose, Request, Root, Targets, compile};
use crate::ir::choices::Target;
use crate::render::diagnostics::{self, Report};
use crate::verify::crds::Crds;

#[derive(clap::Args)]
pub struct Specs {
    /// A file, `-` for standard input, or a folder (its *.pwc.toml files, at any depth)
    #[arg(value_name = "SPEC", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, Default, clap::Args)]
pub struct Options {
    /// Override a key, after every file; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
    /// Compile every spec with this file's [cluster], which no spec and no --set may change
    #[arg(long, value_name = "FILE")]
    pub cluster: Option<PathBuf>,
    /// What to emit: one target, or kueue with one other [default: each spec's `target`]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    pub target: Vec<TargetName>,
    /// Also validate against these CRDs: a file, a folder, or `-`; may be repeated
    #[arg(long, value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub root: RootFlag,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TargetName {
    Jobset,
    Lws,
    Kueue,
}

pub fn assignment(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("write KEY=VALUE, such as `slices=4`") }
}

impl Specs {
    /// Compiles, prints every diagnostic, and fails unless there are objects to use.
    pub fn build(&self) -> Result<Compilation> {
        let compiled = self.compile(Purpose::Build)?;
        compiled.tell(false);
        compiled.verdict()?;
        // An empty manifest would make a GitOps tool prune everything.
        if compiled.compilation.objects().next().is_none() {
            return Err(Failure::input("these specs give no objects").help(
                "files marked `partial = true` and unmanaged clusters are only bases; name a spec that extends one",
            ));
        }
        Ok(compiled.compilation)
    }

    /// Whether the file with this identity is one of the inputs of `compilation`, or holds its CRDs.
    pub fn has_read(&self, compilation: &Compilation, identity: &Path) -> bool {
        let crds = self.options.root.open().and_then(|disk| files::find(&self.options.crds, MANIFEST_SUFFIXES, &disk));
        let crds = crds.unwrap_or_default();
        compilation.has_read(identity) || crds.iter().any(|it| Disk.identity(&it.path).is_ok_and(|it| it == identity))
    }

    pub fn compile(&self, purpose: Purpose) -> Result<Compiled> {
        self.compile_with(purpose, |loader, request| compile(loader, request))
    }

    pub fn compile_with(
        &self,
        purpose: Purpose,
        compile: impl FnOnce(&dyn Loader, &mut Request) -> Compilation,
    ) -> Result<Compiled> {
        let targets = self.options.targets()?;
        if [&self.paths, &self.options.crds].iter().all(|paths| paths.contains(&STDIN.into())) {
            return Err(Failure::usage("standard input can hold a spec or CRDs, but not both"));
        }
        let disk = self.options.root.open()?;
        let found = files::find(&self.paths, &[SPEC_SUFFIX], &disk)?;
        let first_file = found.iter().find(|found| found.path != Path::new(STDIN));
        let first_file = first_file.map(|found| files::display_name(&found.path));
        let mut sink = Sink::default();
        let is_cluster_outside = self.options.cluster.as_deref().is_some_and(|file| disk.is_named_outside(file));
        let mut request = Request {
            inputs: found.into_iter().map(input).collect::<Result<_>>()?,
            overrides: self.options.set.clone(),
            cluster: self.options.cluster.clone().map(Root::File),
            cluster_loader: if is_cluster_outside { Some(Arc::new(Disk)) } else { None },
            targets,
            purpose,
            crds: self.options.crds(&disk, &mut sink)?,
        };
        let compilation = if sink.has_errors() {
            Compilation { diagnostics: sink.finish(), ..Compilation::default() }
        } else {
            compile(&disk, &mut request)
        };
        Ok(Compiled {
            compilation,
            files: request.inputs.len(),
            first_file,
            denies_warnings: self.options.deny_warnings,
        })
    }
}

impl Options {
    fn crds(&self, disk: &Confined, sink: &mut Sink) -> Result<Option<Crds>> {
        let mut documents = Vec::new();
        for FoundFile { path, .. } in files::find(&self.crds, MANIFEST_SUFFIXES, disk)? {
            match files::manifests(&path) {
                Ok(objects) => documents.push((files::display_name(&path), objects)),
                Err(failure) => failure.into_diagnostic(codes::BAD_CRD, sink)?,
            }
        }
        let is_read = !documents.is_empty() && !sink.has_errors();
        Ok(is_read.then(|| Crds::parse(documents, sink)))
    }

    fn targets(&self) -> Result<Targets> {
        let has = |name| self.target.contains(&name);
        let workload = match (has(TargetName::Jobset), has(TargetName::Lws)) {
            (true, true) => {
                return Err(Failure::usage("the targets `jobset` and `lws` would run each workload twice")
                    .help("choose one, with or without `kueue`"));
            }
            (true, false) => Some(Target::JobSet),
            (false, true) => Some(Target::Lws),
            (false, false) => None,
        };
        let kueue = has(TargetName::Kueue);
        Ok(Targets { workload, kueue })
    }
}

fn input(FoundFile { path, is_named, identity }: FoundFile) -> Result<Input> {
    let root = if path == Path::new(STDIN) {
        Root::Bytes { name: files::display_name(&path), bytes: files::read(&path, limits::FILE_BYTES + 1)? }
    } else {
        Root::File(path)
    };
    let is_discovered = !is_named;
    Ok(Input { root, is_discovered, identity })
}

/// A compilation that has not been reported yet.
pub struct Compiled {
    pub compilation: Compilation,
    files: usize,
    first_file: Option<String>,
    denies_warnings: bool,
}

impl Compiled {
    pub fn report(&self) -> Report<'_> {
        Report {
            diagnostics: &self.compilation.diagnostics,
            sources: &self.compilation.sources,
            spec: self.first_file.as_deref(),
            has_several_specs: self.files > 1,
        }
    }

    /// Prints the diagnostics for people, and for several files a line of totals.
    pub fn tell(&self, even_if_clean: bool) {
        let report = self.report();
        if report.diagnostics.is_empty() && !even_if_clean {
            return;
        }
        let mut text = diagnostics::human(&report, streams::colour());
        if self.files > 1 {
            text += &format!("checked {} files: {}\n", self.files, report.totals());
        } else if text.ends_with("\n\n") {
            text.pop();
        }
        streams::eprint(&text);
    }

    pub fn verdict(&self) -> Result {
        let warnings = self.report().count(Severity::Warning);
        if self.compilation.is_unreadable {
            Err(Failure::REPORTED_IO)
        } else if self.compilation.has_errors() {
            Err(Failure::REPORTED)
        } else if self.denies_warnings && warnings > 0 {
            let warnings = counted(warnings, "warning");
            Err(Failure::input(format!("`--deny-warnings` refuses {warnings}"))
                .help("mend the spec, or accept a warning there with `allow = [\"RULE\"]`"))
        } else {
            Ok(())
        }
    }
}
