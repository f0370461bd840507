//! Texts in memory that stand in front of the disk: files as they would be once fixed, or an editor's buffers.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::limits;
use crate::base::source::{FileKind, Loader};

pub struct Overlay<'a> {
    loader: &'a dyn Loader,
    /// By identity.
    files: HashMap<PathBuf, Vec<u8>>,
}

impl<'a> Overlay<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        Self { loader, files: HashMap::new() }
    }

    /// Reads a file for every pass to come, since a pipe can be read only once. The compiler reports a failure.
    pub fn keep(&mut self, path: &Path) {
        if let Ok(bytes) = self.loader.read(path, limits::FILE_BYTES + 1) {
            self.files.insert(identity(self.loader, path), bytes);
        }
    }

    pub fn replace(&mut self, identity: &Path, text: &str) {
        self.files.insert(identity.to_owned(), text.into());
    }

    /// The identity and the text of a file that exists only in memory.
    fn unsaved(&self, path: &Path) -> Option<(&PathBuf, &Vec<u8>)> {
        self.files.get_key_value(&identity_once_saved(self.loader, path)?)
    }
}

impl Loader for Overlay<'_> {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.files.get(&identity(self.loader, path)) {
            Some(bytes) => Ok(bytes[..limit.min(bytes.len())].to_vec()),
            None => self.loader.read(path, limit),
        }
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.loader
            .identity(path)
            .or_else(|error| self.unsaved(path).map(|(identity, _)| identity.clone()).ok_or(error))
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let unsaved = || self.unsaved(path).map(|(_, bytes)| FileKind::File { bytes: bytes.len() as u64 });
        self.loader.kind(path).or_else(|error| unsaved().ok_or(error))
    }

    fn list(&self, folder: &Path, limit: usize) -> io::Result<Vec<OsString>> {
        self.loader.list(folder, limit)
    }

    fn root(&self) -> Option<&Path> {
        self.loader.root()
    }

    fn shortest_name(&self, identity: &Path) -> PathBuf {
        self.loader.shortest_name(identity)
    }
}

/// A missing file goes by the identity that it would have. A pipe has none, and goes by its path.
pub fn identity(loader: &dyn Loader, path: &Path) -> PathBuf {
    loader.identity(path).ok().or_else(|| identity_once_saved(loader, path)).unwrap_or_else(|| path.to_owned())
}

/// `None` unless the file is missing, and its folder is there.
fn identity_once_saved(loader: &dyn Loader, path: &Path) -> Option<PathBuf> {
    if loader.kind(path).err()?.kind() != io::ErrorKind::NotFound {
        return None;
    }
    let folder = loader.identity(&Path::new(".").join(path.parent()?)).ok()?;
    Some(folder.join(path.file_name()?))
}
