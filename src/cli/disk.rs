//! The file system, as the compiler sees it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::source::{FileKind, Loader};

/// As many symbolic links as Linux follows in one path.
pub const MOST_LINKS: usize = 40;

pub struct Disk;

impl Loader for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        read_at_most(File::open(path)?, limit)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match fs::metadata(path)? {
            found if found.is_file() => FileKind::File { bytes: found.len() },
            found if found.is_dir() => FileKind::Folder,
            _ => FileKind::Special,
        })
    }

    fn list(&self, folder: &Path, limit: usize) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.take(limit).map(|entry| Ok(entry?.file_name())).collect()
    }
}

pub fn read_at_most(reader: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    // Room for a whole spec saves a system call for each doubling.
    let mut bytes = Vec::with_capacity(limit.min(4096));
    reader.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
