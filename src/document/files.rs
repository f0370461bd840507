//! The files of a run. Each is read once, and each base is parsed once, however many specs use it.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::layer::Layer;
use super::parse;
use super::project::Project;
use crate::base::diagnostic::{Code, Diagnostic, Sink, codes};
use crate::base::source::{self, At, Encoding, FileKind, Loader, Source, SourceId, SourceMap, Span};
use crate::base::wording::quoted;
use crate::base::{limits, parallel};

/// Where a spec starts.
#[derive(Clone, Debug)]
pub enum Root {
    File(PathBuf),
    /// Text that is in no file, such as standard input. It extends paths from the working directory.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
}

/// Why a file cannot be read, in words for a message.
pub type Unreadable = String;

pub struct Files<'a> {
    pub sources: SourceMap,
    pub(super) loader: &'a dyn Loader,
    /// Whether a spec may have this key at its top level.
    pub(super) is_spec_key: fn(&str) -> bool,
    /// By the path that an `extends` leads to, as bytes, which are quicker to hash than a `Path`.
    identities: HashMap<OsString, Result<Arc<Path>, Unreadable>>,
    /// By identity.
    opened: HashMap<OsString, Result<OpenFile, Unreadable>>,
    /// Only files that something extends: keeping every spec's tree would cost memory for nothing.
    bases: HashMap<SourceId, Parsed<Arc<Layer>>>,
}

/// How a spec reaches its bases.
pub enum Access<'a, 'loader> {
    /// Only those that are parsed already, which many threads may do at once. Any other gives `None`.
    Known(&'a Files<'loader>),
    Any(&'a mut Files<'loader>),
}

/// A spec's own file, read but not yet parsed.
pub struct OpenedRoot<'a> {
    pub root: &'a Root,
    pub identity: Option<Arc<Path>>,
    pub file: Result<OpenFile, Unreadable>,
}

/// A file whose text is in the source map.
#[derive(Clone, Copy)]
pub struct OpenFile {
    source: SourceId,
    /// If so, its text is left empty.
    is_too_large: bool,
}

/// A file that has been parsed.
#[derive(Clone)]
pub struct Parsed<L> {
    pub layer: Option<L>,
    pub diagnostics: Vec<Diagnostic>,
    /// The first sign that it is no spec at all.
    doubt: Option<(Code, Span)>,
}

/// A file that is not in the source map yet.
struct Decoded {
    source: Source,
    is_too_large: bool,
}

impl Root {
    /// How messages name it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.to_string_lossy().into_owned(),
            Self::Bytes { name, .. } => name.clone(),
        }
    }

    /// What its `extends` starts from.
    pub fn folder(&self) -> &Path {
        match self {
            Self::File(path) => path.parent().unwrap_or(Path::new("")),
            Self::Bytes { .. } => Path::new(""),
        }
    }
}

impl<'a> Files<'a> {
    pub fn new(loader: &'a dyn Loader, is_spec_key: fn(&str) -> bool) -> Self {
        let sources = SourceMap::default();
        Self { sources, loader, is_spec_key, identities: HashMap::new(), opened: HashMap::new(), bases: HashMap::new() }
    }

    /// Reads all the roots before any base, so that a file which is both has the name that the user gave it.
    /// Each comes with its identity, if that is known.
    pub fn open_roots<'r>(
        &mut self,
        roots: impl IntoIterator<Item = (&'r Root, Option<Arc<Path>>)>,
    ) -> Vec<OpenedRoot<'r>> {
        let loader = self.loader;
        let decoded = parallel::map(roots, |(root, known)| match root {
            // A pipe has no identity, and nothing can extend it.
            Root::File(path) => (root, known.or_else(|| loader.identity(path).ok().map(Arc::from)), read(loader, path)),
            Root::Bytes { name, bytes } => (root, None, Ok(decode(bytes, |bytes| Source::stdin(name, bytes)))),
        });
        let mut opened = Vec::with_capacity(decoded.len());
        self.opened.reserve(decoded.len());
        self.sources.reserve(decoded.len());
        for (root, identity, decoded) in decoded {
            let file = decoded.map(|decoded| self.add(decoded));
            if let Some(identity) = &identity {
                self.opened.insert(identity.as_os_str().into(), file.clone());
            }
            opened.push(OpenedRoot { root, identity, file });
        }
        opened
    }

    fn identity(&mut self, path: &Path) -> Result<Arc<Path>, Unreadable> {
        if let Some(known) = self.identities.get(path.as_os_str()) {
            return known.clone();
        }
        let identity = self.loader.identity(path).map(Arc::from).map_err(|error| source::io_reason(&error));
        self.identities.insert(path.into(), identity.clone());
        identity
    }

    /// The base with this identity. Its mistakes go to every spec that asks.
    fn base(&mut self, identity: &Path) -> Result<Parsed<Arc<Layer>>, Unreadable> {
        let file = self.open(identity)?;
        let parse = || {
            let Parsed { layer, diagnostics, doubt } = file.parse(&self.sources, self.is_spec_key);
            Parsed { layer: layer.map(Arc::new), diagnostics, doubt }
        };
        Ok(self.bases.entry(file.source).or_insert_with(parse).clone())
    }

    /// An error that quotes nothing, to replace all others about a file that `spec` leads to, if that file may hold
    /// secrets. It may if it does not read as a spec, and either lies outside the project or is not named `*.toml`, like
    /// a `.env` or the key that a pipeline saves beside its checkout. `name` is the file's path as the user wrote it.
    pub fn withhold<L>(&self, file: &Parsed<L>, identity: &Path, name: At<&str>, spec: &Root) -> Option<Diagnostic> {
        let (code, place) = file.doubt?;
        let project = Project::of(self.loader, spec.folder(), [Path::new(".")]);
        let is_named_by_user = matches!(spec, Root::File(path) if self.is_itself(path, identity));
        let reason = if !project.holds(identity) {
            format!("it lies outside {}", project.name())
        } else if is_named_by_user || identity.extension().is_some_and(|extension| extension == "toml") {
            return None;
        } else {
            "it is not a `.toml` file".to_owned()
        };
        let line = self.sources.get(place.source).map_or(1, |source| source.position(place.range().start).line);
        let message = format!("{} is not a spec, or has a mistake on line {line}", quoted(name.value));
        let mut error = Diagnostic::new(code, name.span, message);
        error.help(format!("{reason}, so pwc does not quote it; to see the mistake, give `pwc check` its real path"));
        Some(error)
    }

    /// Whether `path` is the file with this identity, and not a link to it under another name.
    fn is_itself(&self, path: &Path, identity: &Path) -> bool {
        path.file_name() == identity.file_name() && self.loader.identity(path).is_ok_and(|it| it == identity)
    }

    /// The text of the file with this identity, if it has been read.
    pub fn source_of(&self, identity: &Path) -> Option<SourceId> {
        Some(self.opened.get(identity.as_os_str())?.as_ref().ok()?.source)
    }

    fn open(&mut self, identity: &Path) -> Result<OpenFile, Unreadable> {
        if let Some(file) = self.opened.get(identity.as_os_str()) {
            return file.clone();
        }
        let file = match self.loader.kind(identity) {
            Ok(FileKind::Special) => Err(FileKind::NOT_REGULAR.to_owned()),
            _ => read(self.loader, &self.loader.shortest_name(identity)).map(|decoded| self.add(decoded)),
        };
        self.opened.insert(identity.as_os_str().into(), file.clone());
        file
    }

    fn add(&mut self, decoded: Decoded) -> OpenFile {
        OpenFile { source: self.sources.add(decoded.source), is_too_large: decoded.is_too_large }
    }
}

impl Access<'_, '_> {
    pub fn identity(&mut self, path: &Path) -> Option<Result<Arc<Path>, Unreadable>> {
        match self {
            Self::Known(files) => files.identities.get(path.as_os_str()).cloned(),
            Self::Any(files) => Some(files.identity(path)),
        }
    }

    pub fn base(&mut self, identity: &Path) -> Option<Result<Parsed<Arc<Layer>>, Unreadable>> {
        match self {
            Self::Known(files) => files.bases.get(&files.source_of(identity)?).cloned().map(Ok),
            Self::Any(files) => Some(files.base(identity)),
        }
    }
}

impl<'loader> Deref for Access<'_, 'loader> {
    type Target = Files<'loader>;

    fn deref(&self) -> &Files<'loader> {
        match self {
            Self::Known(files) => files,
            Self::Any(files) => files,
        }
    }
}

impl OpenFile {
    pub fn parse(self, sources: &SourceMap, is_spec_key: fn(&str) -> bool) -> Parsed<Layer> {
        let mut sink = Sink::default();
        let layer = self.layer(sources, &mut sink);
        let diagnostics = sink.finish();
        let error = diagnostics.iter().find(|found| found.is_error()).map(|error| (error.code, error.primary.span));
        let doubt = error.or_else(|| Some((codes::UNKNOWN_KEY, layer.as_ref()?.foreign_key(is_spec_key)?)));
        Parsed { layer, diagnostics, doubt }
    }

    fn layer(self, sources: &SourceMap, sink: &mut Sink) -> Option<Layer> {
        let source = sources.get(self.source)?;
        if self.is_too_large {
            let message = format!("`{}` is larger than {} MiB", source.name, limits::FILE_BYTES >> 20);
            sink.report(codes::LIMIT_EXCEEDED, Span::new(self.source, 0..0), message)
                .help("move the data into the image or a ConfigMap");
            return None;
        }
        if source.encoding == Encoding::Malformed {
            let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            let span = Span::new(self.source, start..start + char::REPLACEMENT_CHARACTER.len_utf8());
            sink.report(codes::BAD_ENCODING, span, "this file is not UTF-8")
                .label("a byte of another encoding, such as Latin-1")
                .help("save the file as UTF-8");
            return None;
        }
        Layer::of_file(parse::file(&source.text, self.source, sink)?, sink)
    }
}

fn read(loader: &dyn Loader, path: &Path) -> Result<Decoded, Unreadable> {
    let bytes = loader.read(path, limits::FILE_BYTES + 1).map_err(|error| source::io_reason(&error))?;
    Ok(decode(&bytes, |bytes| Source::file(path, bytes)))
}

fn decode(bytes: &[u8], to_source: impl FnOnce(&[u8]) -> Source) -> Decoded {
    let is_too_large = bytes.len() > limits::FILE_BYTES;
    Decoded { source: to_source(if is_too_large { &[] } else { bytes }), is_too_large }
}
