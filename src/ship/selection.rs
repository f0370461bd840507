//! The files that a mount asks to have shipped, and the problems found in them.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::base::diagnostic::Code;
use crate::base::source::{At, SourceId};
use crate::document::Project;

/// All that one spec asks for.
#[derive(Clone, Default)]
pub struct Wanted {
    /// How the names of its ConfigMaps begin.
    pub prefix: String,
    pub selections: IndexSet<Selection>,
}

/// The `files` and `exclude` of one mount, as written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Each with the source that names it.
    files: Vec<(SourceId, String)>,
    exclude: Vec<String>,
}

/// A selection with its folders filled in, so that specs that ask for the same files have equal orders.
#[derive(PartialEq, Eq, Hash)]
pub struct Order {
    /// Each with the folder that it starts from.
    pub files: Vec<(PathBuf, String)>,
    pub exclude: Vec<String>,
    pub project: Project,
}

impl Selection {
    pub fn new(files: &[At<String>], exclude: &[At<String>]) -> Self {
        Self {
            files: files.iter().map(|path| (path.span.source, path.value.clone())).collect(),
            exclude: exclude.iter().map(|pattern| pattern.value.clone()).collect(),
        }
    }

    /// A path from a flag is in no file, and starts from the working directory.
    pub(super) fn order(&self, folders: &[(SourceId, PathBuf)], project: Project) -> Order {
        let folder = |source| folders.iter().find(|(it, _)| it == source).map_or(Path::new(""), |(_, folder)| folder);
        let files = self.files.iter().map(|(source, path)| (folder(source).to_owned(), path.clone()));
        Order { files: files.collect(), exclude: self.exclude.clone(), project }
    }
}

/// A diagnostic without spans, since specs that share a shipment each have their own.
#[derive(Debug)]
pub struct Finding {
    pub code: Code,
    pub blame: Blame,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Copy, Debug)]
pub enum Blame {
    /// `files` as a whole.
    List,
    /// An index in `files`.
    Path(usize),
    /// An index in `exclude`.
    Pattern(usize),
}

impl Finding {
    pub(super) fn new(code: Code, blame: Blame, message: String, help: impl Into<String>) -> Self {
        Self { code, blame, message, help: help.into() }
    }
}
