//! Finds and reads input. Every read has a limit, so that an endless file ends.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use walkdir::WalkDir;

use super::disk::{Disk, read_at_most};
use super::root::Confined;
use super::{Failure, Result};
use crate::base::json::Value;
use crate::base::limits::YAML_BYTES;
use crate::base::parallel;
use crate::base::source::{self, Loader};
use crate::k8s::yaml;

/// The argument that stands for standard input.
pub const STDIN: &str = "-";
pub const SPEC_SUFFIX: &str = ".pwc.toml";
pub const MANIFEST_SUFFIXES: &[&str] = &[".yaml", ".yml", ".json"];

/// The objects in a YAML or JSON file, or on standard input, with each `List` opened.
pub fn manifests(path: &Path) -> Result<Vec<Value>> {
    parse_manifests(&manifest_text(path)?, path)
}

pub fn manifest_text(path: &Path) -> Result<String> {
    let name = display_name(path);
    let bytes = read(path, YAML_BYTES + 1)?;
    if bytes.len() > YAML_BYTES {
        let message = format!("`{name}` is larger than {} MiB", YAML_BYTES >> 20);
        return Err(Failure::input(message));
    }
    let (text, is_malformed) = source::decode(&bytes);
    if is_malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next();
        let line = before.unwrap_or_default().split('\n').count();
        let message = format!("{name}:{line}: this file is not UTF-8");
        return Err(Failure::input(message).help("save the file as UTF-8"));
    }
    Ok(text)
}

pub fn parse_manifests(text: &str, path: &Path) -> Result<Vec<Value>> {
    let name = display_name(path);
    yaml::objects(text).map_err(|yaml::ReadError { position, message }| {
        let position = position.map(|(line, column)| format!(":{line}:{column}"));
        Failure::input(format!("{name}{}: {message}", position.unwrap_or_default()))
    })
}

/// The first `limit` bytes of a file, or of standard input.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let bytes = if path == Path::new(STDIN) { read_at_most(io::stdin().lock(), limit) } else { Disk.read(path, limit) };
    bytes.map_err(|error| Failure::io("read", display_name(path), &error))
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new(STDIN) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn is_named_as_manifest(path: &Path) -> bool {
    has_suffix(path, MANIFEST_SUFFIXES)
}

/// A manifest's suffix may be in either case, since Windows tools write `JOB.YAML` too.
fn has_suffix(path: &Path, suffixes: &[&str]) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let ends_in = |suffix: &&str| {
        let end = &name[name.len().saturating_sub(suffix.len())..];
        if *suffix == SPEC_SUFFIX { end == suffix.as_bytes() } else { end.eq_ignore_ascii_case(suffix.as_bytes()) }
    };
    suffixes.iter().any(ends_in)
}

pub struct FoundFile {
    pub path: PathBuf,
    /// The user named the file itself, and not only a folder above it.
    pub is_named: bool,
    /// Its path with every link resolved, if the search came to know that.
    pub identity: Option<Arc<Path>>,
}

/// The files named, and those with one of `suffixes` at any depth in the folders named. Each counts once.
pub fn find(arguments: &[PathBuf], suffixes: &[&str], disk: &Confined) -> Result<Vec<FoundFile>> {
    let (mut found, mut may_repeat) = (Vec::new(), arguments.len() > 1);
    for argument in arguments {
        disk.refuse_link_out(argument)?;
        if argument == Path::new(STDIN) || !argument.is_dir() {
            found.push(FoundFile { path: argument.clone(), is_named: true, identity: None });
            continue;
        }
        let (paths, has_links) = walk(argument, suffixes, disk)?;
        may_repeat |= has_links;
        // Without links, one look-up serves every file in the folder.
        let folder = if has_links { None } else { Disk.identity(argument).ok() };
        found.extend(paths.into_iter().map(|path| FoundFile {
            identity: folder.as_ref().and_then(|folder| Some(folder.join(path.strip_prefix(argument).ok()?).into())),
            path: path.strip_prefix(".").map(Path::to_owned).unwrap_or(path),
            is_named: false,
        }));
    }
    if may_repeat {
        found = parallel::map(found, |file| FoundFile {
            identity: file.identity.or_else(|| Disk.identity(&file.path).ok().map(Arc::from)),
            ..file
        });
        let mut seen = HashSet::new();
        found.retain(|file| seen.insert(file.identity.clone().unwrap_or_else(|| file.path.as_path().into())));
    }
    Ok(found)
}

/// Sorted by bytes, so that every machine gives the same order. Also tells whether it followed any link.
fn walk(folder: &Path, suffixes: &[&str], disk: &Confined) -> Result<(Vec<PathBuf>, bool)> {
    let is_wanted = |path: &Path| has_suffix(path, suffixes);
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|one, other| one.path().as_os_str().cmp(other.path().as_os_str()));
    let (mut paths, mut has_links) = (Vec::new(), false);
    for entry in entries.into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        if let Ok(entry) = &entry
            && entry.path_is_symlink()
            && (entry.file_type().is_dir() || is_wanted(entry.path()))
        {
            disk.refuse_link_out(entry.path())?;
            has_links = true;
        }
        match entry {
            Ok(entry) if !entry.file_type().is_dir() && is_wanted(entry.path()) => {
                if !entry.file_type().is_file() {
                    // Opening a pipe would wait for ever.
                    let message = format!("`{}` is not a regular file", entry.path().display());
                    return Err(Failure::usage(message));
                }
                paths.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let Some(cause) = error.io_error() else {
                    let message = format!("`{}` links back to a folder above it", path.display());
                    return Err(Failure::usage(message)
                        .help("remove the symbolic link, or name the files or folders beside it"));
                };
                // A broken link to something else hides nothing that was asked for.
                if cause.kind() != io::ErrorKind::NotFound || is_wanted(path) {
                    return Err(Failure::io("read", path.display(), cause));
                }
            }
        }
    }
    if paths.is_empty() {
        let patterns = suffixes.iter().map(|suffix| format!("*{suffix}"));
        let patterns = crate::base::wording::list(patterns, "or");
        let message = format!("`{}` holds no {patterns} file", folder.display());
        return Err(Failure::usage(message).help("a file with any other name must be named itself"));
    }
    Ok((paths, has_links))
}

/// How GitHub names a file: from the root of its repository, with symbolic links resolved.
pub fn path_in_repository(name: &str) -> String {
    let relative = fs::canonicalize(name).ok().and_then(|path| {
        let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(path.strip_prefix(root).ok()?.display().to_string())
    });
    let relative = relative.as_deref().unwrap_or(name.trim_start_matches("./"));
    relative.replace(std::path::MAIN_SEPARATOR, "/")
}
