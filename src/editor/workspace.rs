//! The open buffers, each with its latest compilation.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::position::{Columns, Lines, Point};
use crate::base::source::{Loader, SourceId, Span};
use crate::compile::{Analysis, Compilation, Input, Purpose, Request, Root, compile};
use crate::document::Node;
use crate::fix::{Overlay, identity};
use crate::spec::schema::Reference;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// An open file has the path that the editor gave.
    Path(PathBuf),
    /// A buffer that has no file, by the editor's name for it.
    Untitled(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: File,
    pub range: Range<Point>,
}

pub struct Workspace<'a> {
    disk: &'a dyn Loader,
    pub columns: Columns,
    buffers: IndexMap<File, Buffer>,
    reference: OnceCell<Reference>,
}

struct Buffer {
    text: String,
    /// As [`Loader::identity`] has it, which is how other specs know the file.
    identity: Option<PathBuf>,
    /// Empty if the compiler panicked on this text.
    compilation: Compilation,
    /// Whether the text, or a file that it uses, has changed since then.
    is_stale: bool,
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a dyn Loader, columns: Columns) -> Self {
        Self { disk, columns, buffers: IndexMap::new(), reference: OnceCell::new() }
    }

    /// Opens or changes a buffer. Like the next two, this takes effect at the next [`Self::check`].
    pub fn edit(&mut self, file: File, text: String) {
        let identity = self.identity(&file);
        self.outdate_users(identity.as_deref());
        self.buffers.insert(file, Buffer { text, identity, compilation: Compilation::default(), is_stale: true });
    }

    /// The specs that use the buffer go back to what is on disk.
    pub fn close(&mut self, file: &File) {
        if let Some(closed) = self.buffers.shift_remove(file) {
            self.outdate_users(closed.identity.as_deref());
        }
    }

    /// Outdates every buffer, because files may have changed on disk.
    pub fn refresh(&mut self) {
        for index in 0..self.buffers.len() {
            self.buffers[index].identity = self.identity(&self.buffers.keys()[index]);
            self.buffers[index].is_stale = true;
        }
    }

    /// Compiles the buffers that are out of date, each once however often it was edited.
    pub fn check(&mut self) {
        if !self.buffers.values().any(|buffer| buffer.is_stale) {
            return;
        }
        let loader = self.loader();
        for (file, buffer) in self.buffers.iter_mut().filter(|(_, buffer)| buffer.is_stale) {
            // Reset first, so that a panic is not repeated, and leaves no spans into an older text.
            buffer.is_stale = false;
            buffer.compilation = Compilation::default();
            buffer.compilation = compile(&loader, &request(file, &buffer.text, Purpose::Analyze));
        }
    }

    pub fn view(&self, file: &File) -> Option<View<'_>> {
        let (file, buffer) = self.buffers.get_key_value(file)?;
        Some(View { workspace: self, file, text: &buffer.text, compilation: &buffer.compilation })
    }

    pub(super) fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.buffers.keys().filter_map(|file| self.view(file))
    }

    /// The disk, with the buffers in front of it.
    pub(super) fn loader(&self) -> Overlay<'a> {
        let mut overlay = Overlay::new(self.disk);
        for buffer in self.buffers.values() {
            if let Some(identity) = &buffer.identity {
                overlay.replace(identity, &buffer.text);
            }
        }
        overlay
    }

    /// The buffer that holds the file at a path, or else the file itself.
    pub(super) fn file_at(&self, path: &Path) -> File {
        let identity = identity(self.disk, path);
        let open = self.buffers.iter().find(|(_, buffer)| buffer.identity.as_ref() == Some(&identity));
        open.map_or(File::Path(identity), |(file, _)| file.clone())
    }

    fn identity(&self, file: &File) -> Option<PathBuf> {
        match file {
            File::Path(path) => Some(identity(self.disk, path)),
            File::Untitled(_) => None,
        }
    }

    fn outdate_users(&mut self, changed: Option<&Path>) {
        let Some(changed) = changed else { return };
        // A file that was missing is listed by its path as written, and not by its identity.
        let is_changed = |file: &Path| file.file_name() == changed.file_name() && identity(self.disk, file) == changed;
        for buffer in self.buffers.values_mut() {
            buffer.is_stale |=
                buffer.compilation.specs.iter().flat_map(|spec| &spec.files).any(|file| is_changed(file));
        }
    }
}

pub(super) fn request(file: &File, text: &str, purpose: Purpose) -> Request {
    let root = match file {
        File::Path(path) => Root::File(path.clone()),
        File::Untitled(name) => Root::Bytes { name: name.clone(), bytes: text.into() },
    };
    Request { inputs: vec![Input::named(root)], purpose, ..Request::default() }
}

impl File {
    /// The last part of its path.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Self::Untitled(name) => name.clone(),
        }
    }
}

/// One open buffer, and what the compiler made of it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    pub file: &'a File,
    pub text: &'a str,
    pub(super) compilation: &'a Compilation,
}

impl<'a> View<'a> {
    pub fn lines(self) -> Lines<'a> {
        Lines::new(self.text, self.workspace.columns)
    }

    pub(super) fn disk(self) -> &'a dyn Loader {
        self.workspace.disk
    }

    pub(super) fn reference(self) -> &'a Reference {
        self.workspace.reference.get_or_init(Reference::new)
    }

    /// `None` if the text is nothing like TOML.
    pub(super) fn analysis(self) -> Option<&'a Analysis> {
        self.compilation.specs.first()?.analysis.as_deref()
    }

    /// A value of the merged tree, by its keys as they are typed.
    pub(super) fn node(self, path: &[&str]) -> Option<&'a Node> {
        let step = |node: &'a Node, key: &&str| node.get(key).or_else(|| node.get(&key.replace('-', "_")));
        path.iter().try_fold(&self.analysis()?.document, step)
    }

    /// An offset in this buffer, as a span of its compilation.
    pub(super) fn cursor(self, offset: usize) -> Span {
        let source = self.analysis().map(|analysis| analysis.document.span.source);
        Span::new(source.unwrap_or_default(), offset..offset)
    }

    pub(super) fn holds(self, span: Span) -> bool {
        !span.is_nowhere() && span.source == self.cursor(0).source
    }

    /// What the paths in this buffer start from.
    pub(super) fn folder(self) -> &'a Path {
        match self.file {
            File::Path(path) => path.parent().unwrap_or(Path::new(".")),
            File::Untitled(_) => Path::new("."),
        }
    }

    /// The file of one of the compilation's sources, with its lines.
    pub(super) fn source(self, id: SourceId) -> Option<(File, Lines<'a>)> {
        let source = self.compilation.sources.get(id)?;
        let file = match (&source.path, self.file) {
            (Some(path), File::Path(own)) if path == own => self.file.clone(),
            (Some(path), _) => self.workspace.file_at(path),
            (None, _) => self.file.clone(),
        };
        let lines = if self.workspace.buffers.contains_key(&file) { Lines::new } else { Lines::of_saved };
        Some((file, lines(&source.text, self.workspace.columns)))
    }

    pub(super) fn place(self, span: Span) -> Option<Place> {
        let (file, lines) = self.source(span.source)?;
        Some(Place { file, range: lines.points(span.range()) })
    }
}
