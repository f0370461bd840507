//! `--root`: confines a run to one folder, for pipelines that compile what other people wrote.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use super::disk::Disk;
use super::{Failure, Result};
use crate::base::source::{FileKind, Loader};

#[derive(Clone, Default, clap::Args)]
pub struct RootFlag {
    /// Read no spec, base or shipped file outside DIR, and follow no link out of it [default: $PWC_ROOT]
    // A hook sets it, and its user may then set it again.
    #[arg(long, value_name = "DIR", overrides_with = "root")]
    root: Option<PathBuf>,
}

impl RootFlag {
    pub fn open(&self) -> Result<Confined> {
        let from_environment = || env::var_os("PWC_ROOT").filter(|path| !path.is_empty()).map(PathBuf::from);
        let Some(path) = self.root.clone().or_else(from_environment) else {
            return Ok(Confined { root: None });
        };
        let refuse = |error: io::Error| {
            Failure::io("use the root", path.display(), &error).help("`--root` and `PWC_ROOT` take a folder")
        };
        let root = fs::canonicalize(&path).map_err(refuse)?;
        if !root.is_dir() {
            return Err(refuse(io::ErrorKind::NotADirectory.into()));
        }
        Ok(Confined { root: Some(root) })
    }
}

/// As much of the file system as lies in the root, or all of it if there is none.
#[derive(Clone)]
pub struct Confined {
    root: Option<PathBuf>,
}

impl Confined {
    /// Refuses a path that follows a link from inside the root to outside it. Whoever runs pwc may name any path, but
    /// the links in the root are other people's.
    pub fn refuse_link_out(&self, path: &Path) -> Result {
        let Some(root) = &self.root else { return Ok(()) };
        let is_inside = |path: &Path| destination(path).starts_with(root);
        // A trailing slash would make the test for a link follow it.
        let path: PathBuf = path.components().collect();
        let leads_out = |step: &&Path| step.is_symlink() && step.parent().is_some_and(is_inside) && !is_inside(step);
        match path.ancestors().find(leads_out) {
            Some(link) => Err(Failure::usage(format!("`{}` is a link that leads out of the root", link.display()))
                .help("remove the link, or give `--root` or `PWC_ROOT` a folder that holds its target too")),
            None => Ok(()),
        }
    }

    /// Whether whoever runs pwc has named a path outside the root, rather than one that a link leads out of it.
    pub fn is_named_outside(&self, path: &Path) -> bool {
        self.admit(path).is_err() && self.refuse_link_out(path).is_ok()
    }

    /// A path outside is refused in the same words whether or not it exists.
    fn admit(&self, path: &Path) -> io::Result<()> {
        match &self.root {
            Some(root) if !destination(path).starts_with(root) => {
                Err(io::Error::new(io::ErrorKind::PermissionDenied, "it lies outside the root"))
            }
            _ => Ok(()),
        }
    }
}

impl Loader for Confined {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.admit(path)?;
        Disk.read(path, limit)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.admit(path)?;
        Disk.identity(path)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.admit(path)?;
        Disk.kind(path)
    }

    fn list(&self, folder: &Path, limit: usize) -> io::Result<Vec<OsString>> {
        self.admit(folder)?;
        Disk.list(folder, limit)
    }

    fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The working directory may lie outside the root.
    fn shortest_name(&self, identity: &Path) -> PathBuf {
        Disk.shortest_name(identity)
    }
}

/// Where a path leads, though its end may not exist. It is empty, and so in no root, if that cannot be told.
fn destination(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    if let Ok(identity) = fs::canonicalize(&path) {
        return identity;
    }
    // A pipe behind `/dev/fd`, or a file whose full name is too long, can be opened though it has no identity.
    if path.exists() {
        return PathBuf::new();
    }
    let mut reached = PathBuf::new();
    for step in path.components() {
        if step == Component::ParentDir {
            reached.pop();
        } else {
            reached.push(step);
            reached = fs::canonicalize(&reached).unwrap_or(reached);
        }
    }
    reached
}
