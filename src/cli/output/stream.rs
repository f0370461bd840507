//! Output that is added to and never replaced: devices, pipes, and files that the shell has opened for pwc.

use std::fs::{self, File};
use std::io::{self, Write};
use std::iter;
use std::path::{Path, PathBuf};

use crate::cli::disk::MOST_LINKS;
use crate::cli::{Failure, Result, streams};

pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_dir() && (!found.is_file() || descriptor(path).is_some()))
}

pub fn write(path: &Path, text: &str) -> Result {
    // Opened again, a stream would have a position of its own, and the shell's next write would overwrite this one.
    let written = match descriptor(path) {
        Some(1) => return streams::print(text),
        Some(2) => io::stderr().write_all(text.as_bytes()),
        _ => File::options().append(true).open(path).and_then(|mut file| file.write_all(text.as_bytes())),
    };
    written.map_err(|error| Failure::io("write", path.display(), &error))
}

/// The open file of this process that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut chain = iter::successors(Some(Path::new(".").join(path)), follow).take(MOST_LINKS);
    let is_descriptors = |folder: &Path| fs::canonicalize(folder).is_ok_and(|folder| folder == descriptors);
    chain.find(|path| path.parent().is_some_and(is_descriptors))?.file_name()?.to_str()?.parse().ok()
}
