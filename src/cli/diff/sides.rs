//! Reads the old objects and the new.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::revision::Revision;
use crate::base::json::Value;
use crate::base::source::{FileKind, Loader};
use crate::base::wording::quoted;
use crate::cli::disk::Disk;
use crate::cli::files::{self, MANIFEST_SUFFIXES, SPEC_SUFFIX, STDIN};
use crate::cli::root::Confined;
use crate::cli::specs::{Options, Specs};
use crate::cli::{Failure, Result, streams};
use crate::compile::{Compilation, Input, Purpose, Root, compile};
use crate::diff::ObjectId;
use crate::k8s::Versions;
use crate::render::plan::queue_quotas;

pub fn of_paths(old: &Path, new: &Path, options: Options) -> Result<[Side; 2]> {
    if old == Path::new(STDIN) && new == Path::new(STDIN) {
        return Err(Failure::usage("standard input can be only one of OLD and NEW"));
    }
    let disk = options.root.open()?;
    let (old, new) = (Operand::of(old.to_owned(), &disk)?, Operand::of(new.to_owned(), &disk)?);
    if matches!(new, Operand::Manifests(_)) && !options.set.is_empty() {
        return Err(Failure::usage("`--set` changes NEW, which is a manifest and not a spec"));
    }
    Ok([old.read(for_old(&options))?, new.read(options)?])
}

/// The specs at `paths` as they were at the revision `base`, and as they are. Either may lack a path.
pub fn since(base: &str, paths: &[PathBuf], options: Options) -> Result<[Side; 2]> {
    let disk = options.root.open()?;
    let revision = Arc::new(Revision::open(base, disk.root())?);
    let mut inputs = IndexMap::new();
    for path in paths {
        let (found, is_discovered) = match revision.kind(path) {
            Ok(FileKind::Folder) => (revision.find(path, SPEC_SUFFIX), true),
            Ok(_) => (vec![path.clone()], false),
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::io("compare", path.display(), &error));
            }
            Err(_) if path.exists() => continue,
            Err(_) => {
                return Err(Failure::usage(format!("`{}` is neither here nor in {}", path.display(), quoted(base))));
            }
        };
        for file in found {
            let identity = revision.identity(&file).unwrap_or(file.clone());
            inputs.entry(identity).or_insert(Input { root: Root::File(file), is_discovered, identity: None });
        }
    }

    let mut old = Side::default();
    if !inputs.is_empty() {
        let mut options = for_old(&options);
        let mut cluster_loader = None;
        if let Some(file) = options.cluster.take() {
            cluster_loader = old_cluster_loader(&file, base, &revision, &disk)?;
            options.cluster = cluster_loader.is_some().then_some(file);
        }
        let compiled = Specs { paths: Vec::new(), options }.compile_with(Purpose::Build, |_, request| {
            request.inputs = inputs.into_values().collect();
            request.cluster_loader = cluster_loader;
            compile(revision.as_ref(), request)
        })?;
        // A change that mends a broken spec is worth reviewing too.
        if compiled.verdict().is_err() {
            let base = quoted(base);
            streams::eprint(&format!(
                "note: the specs have errors at {base}; any that gave no objects counts as added\n"
            ));
        }
        old = Side::of(&compiled.compilation);
    }
    let paths: Vec<_> = paths.iter().filter(|path| path.exists()).cloned().collect();
    let new = if paths.is_empty() { Side::default() } else { Side::of(&Specs { paths, options }.build()?) };
    Ok([old, new])
}

/// What reads the `--cluster` file for the old side. `None` if the file is new since `base`.
fn old_cluster_loader(
    file: &Path,
    base: &str,
    revision: &Arc<Revision>,
    disk: &Confined,
) -> Result<Option<Arc<dyn Loader + Send>>> {
    let is_outside_root = disk.is_named_outside(file);
    let revision = if is_outside_root { Arc::new(Revision::open(base, None)?) } else { Arc::clone(revision) };
    Ok(match revision.kind(file) {
        Ok(_) => Some(revision),
        // A file outside the repository has no history, so it is the same for both sides.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            if is_outside_root {
                Some(Arc::new(Disk))
            } else {
                Some(Arc::new(disk.clone()))
            }
        }
        Err(_) => {
            if file.exists() {
                let (file, base) = (file.display(), quoted(base));
                streams::eprint(&format!("note: `{file}` is not in {base}, so the old specs are built without it\n"));
            }
            None
        }
    })
}

/// `--set` and the stricter checks apply only to the new side.
fn for_old(options: &Options) -> Options {
    Options { set: Vec::new(), crds: Vec::new(), deny_warnings: false, ..options.clone() }
}

/// The objects of one operand, and what its specs say of the cluster. Manifests say nothing of it.
#[derive(Default)]
pub struct Side {
    pub objects: Vec<Value>,
    pub versions: Versions,
    /// By queue and pool, in the units that they were written in.
    pub quotas: IndexMap<(String, String), String>,
    /// The workloads that Kueue queues even if they name no queue.
    pub in_default_queue: HashSet<ObjectId>,
}

impl Side {
    fn of(compilation: &Compilation) -> Self {
        let queued = compilation.workloads.iter().filter(|built| built.workload.has_default_queue);
        Self {
            objects: compilation.objects().map(|object| object.value.clone()).collect(),
            versions: compilation.versions,
            quotas: queue_quotas(compilation),
            in_default_queue: queued.flat_map(|built| &built.objects).map(|it| ObjectId::of(&it.value)).collect(),
        }
    }
}

enum Operand {
    Specs(PathBuf),
    Manifests(Vec<PathBuf>),
}

impl Operand {
    /// A folder that holds both counts as its specs. A pipe, as from `<(git show ...)`, has no telling name, and
    /// counts as a manifest, as standard input does.
    fn of(path: PathBuf, disk: &Confined) -> Result<Self> {
        let is_stream = path == Path::new(STDIN) || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        let suffixes = [&[SPEC_SUFFIX], MANIFEST_SUFFIXES].concat();
        let found = files::find(std::slice::from_ref(&path), &suffixes, disk)?;
        let found: Vec<_> = found.into_iter().map(|found| found.path).collect();
        if is_stream || found.iter().all(|file| files::is_named_as_manifest(file)) {
            Ok(Self::Manifests(found))
        } else {
            Ok(Self::Specs(path))
        }
    }

    fn read(self, options: Options) -> Result<Side> {
        match self {
            Self::Specs(path) => Ok(Side::of(&Specs { paths: vec![path], options }.build()?)),
            Self::Manifests(paths) => {
                let files = paths.iter().map(|path| manifest(path)).collect::<Result<Vec<_>>>()?;
                Ok(Side { objects: without_repeats(files.into_iter().flatten()), ..Side::default() })
            }
        }
    }
}

/// Of two objects with one name, kubectl leaves the later one in the cluster.
fn without_repeats(objects: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut by_id = IndexMap::new();
    for object in objects {
        if let Some(earlier) = by_id.insert(ObjectId::of(&object), object) {
            let id = ObjectId::of(&earlier);
            streams::eprint(&format!("note: the manifests hold {id} more than once; the last one is compared\n"));
        }
    }
    by_id.into_values().collect()
}

fn manifest(path: &Path) -> Result<Vec<Value>> {
    let mut objects = files::manifests(path)?;
    objects
        .retain(|object| !object["apiVersion"].as_str().is_some_and(|it| it.starts_with("kustomize.config.k8s.io/")));
    if objects.iter().all(|object| object["kind"].is_string() && object["metadata"]["name"].is_string()) {
        return Ok(objects);
    }
    let name = files::display_name(path);
    Err(Failure::input(format!("`{name}` holds a document without a `kind` and a `metadata.name`"))
        .help("give Kubernetes manifests; to pipe a spec in, pipe it through `pwc build -` first"))
}
