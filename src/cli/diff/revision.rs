//! The files of a Git repository as they were at one revision, read through the user's `git`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::base::limits;
use crate::base::source::{FileKind, Loader, io_reason};
use crate::base::wording::quoted;
use crate::cli::disk::MOST_LINKS;
use crate::cli::{Failure, Result};

pub struct Revision {
    here: PathBuf,
    /// The work tree, or the narrower `--root`.
    root: PathBuf,
    /// By absolute path, as if the revision were checked out.
    entries: BTreeMap<PathBuf, Entry>,
    /// The contents of the specs and links, by object id. One call to Git reads them all.
    prefetched: HashMap<String, Vec<u8>>,
}

enum Entry {
    Folder,
    File { id: String, bytes: u64 },
    Link { id: String },
}

impl Revision {
    pub fn open(revision: &str, root: Option<&Path>) -> Result<Self> {
        let here =
            env::current_dir().and_then(fs::canonicalize).map_err(|it| Failure::io("find", "this folder", &it))?;
        let failed = |error: io::Error| Failure::usage(format!("`--base` cannot use git: {}", io_reason(&error)));
        let top = git(&["rev-parse", "--show-cdup"], Stdio::null()).map_err(|error| {
            failed(error).help("run it in a Git work tree, with git installed; or give `pwc diff` two folders")
        })?;
        let top = fs::canonicalize(here.join(String::from_utf8_lossy(&top).trim())).map_err(failed)?;
        let tree = git(
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")],
            Stdio::null(),
        );
        let tree = tree.map_err(|_| {
            Failure::usage(format!("Git has no revision {}", quoted(revision)))
                .help("name a branch, a tag or a commit; in a shallow clone, `git fetch` it first")
        })?;
        let tree = String::from_utf8_lossy(&tree);
        let listing =
            git(&["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", tree.trim()], Stdio::null()).map_err(failed)?;

        let mut entries = BTreeMap::from([(top.clone(), Entry::Folder)]);
        let listing = String::from_utf8_lossy(&listing);
        entries.extend(listing.split('\0').filter_map(entry).map(|(path, entry)| (top.join(path), entry)));
        let prefetched = prefetch(&entries).map_err(failed)?;
        let root = root.filter(|root| root.starts_with(&top)).map_or(top, Path::to_owned);
        Ok(Self { here, root, entries, prefetched })
    }

    /// The files below a folder whose names end in `suffix`, sorted. Links to folders are followed, as they are on disk.
    pub fn find(&self, folder: &Path, suffix: &str) -> Vec<PathBuf> {
        let (mut files, mut folders, mut seen) = (Vec::new(), vec![folder.to_owned()], HashSet::new());
        while let Some(folder) = folders.pop() {
            let Ok(identity) = self.identity(&folder) else { continue };
            if !seen.insert(identity.clone()) {
                continue;
            }
            for (path, entry) in self.below(&identity) {
                let named = folder.join(path.strip_prefix(&identity).unwrap_or(path));
                match entry {
                    Entry::Folder => {}
                    Entry::Link { .. } if matches!(self.entry(path), Ok(Entry::Folder)) => folders.push(named),
                    _ if path.to_string_lossy().ends_with(suffix) => files.push(named),
                    _ => {}
                }
            }
        }
        files.sort();
        files
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
        self.entries.range(folder.to_owned()..).skip(1).take_while(move |(path, _)| path.starts_with(folder))
    }

    fn entry(&self, path: &Path) -> io::Result<&Entry> {
        self.entries.get(&self.identity(path)?).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Follows `..` and the revision's own links.
    fn resolve(&self, mut reached: PathBuf, path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
        for step in path.components() {
            if step == Component::ParentDir {
                reached.pop();
            } else if step != Component::CurDir {
                reached.push(step);
            }
            if let Some(Entry::Link { id }) = self.entries.get(&reached) {
                *links_left = links_left.checked_sub(1).ok_or_else(|| io::Error::other("its links form a loop"))?;
                let target = String::from_utf8_lossy(self.prefetched.get(id).map_or(&[], Vec::as_slice));
                reached.pop();
                reached = self.resolve(reached, Path::new(&*target), links_left)?;
            }
        }
        Ok(reached)
    }
}

impl Loader for Revision {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let Entry::File { id, bytes } = self.entry(path)? else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        // The caller refuses a file that reaches its limit, so the real bytes need not be fetched.
        if *bytes >= limit as u64 {
            return Ok(vec![b' '; limit]);
        }
        self.prefetched.get(id).cloned().map_or_else(|| git(&["cat-file", "blob", id], Stdio::null()), Ok)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        let mut links_left = MOST_LINKS;
        let identity = self.resolve(self.here.clone(), path, &mut links_left)?;
        if !identity.starts_with(&self.root) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it lies outside the repository or the root"));
        }
        if self.entries.contains_key(&identity) { Ok(identity) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match self.entry(path)? {
            Entry::File { bytes, .. } => FileKind::File { bytes: *bytes },
            Entry::Folder | Entry::Link { .. } => FileKind::Folder,
        })
    }

    fn list(&self, folder: &Path, limit: usize) -> io::Result<Vec<OsString>> {
        let folder = self.identity(folder)?;
        let children = self.below(&folder).filter(|(path, _)| path.parent() == Some(&folder));
        Ok(children.filter_map(|(path, _)| Some(path.file_name()?.to_owned())).take(limit).collect())
    }

    fn root(&self) -> Option<&Path> {
        Some(&self.root)
    }

    fn shortest_name(&self, identity: &Path) -> PathBuf {
        identity.strip_prefix(&self.here).unwrap_or(identity).to_owned()
    }
}

/// One line of `git ls-tree -l`. A submodule is left out, since its files are in another repository.
fn entry(line: &str) -> Option<(&str, Entry)> {
    let (fields, path) = line.split_once('\t')?;
    let entry = match fields.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "tree", ..] => Entry::Folder,
        ["120000", _, id, _] => Entry::Link { id: id.to_owned() },
        [_, "blob", id, bytes] => Entry::File { id: id.to_owned(), bytes: bytes.parse().ok()? },
        _ => return None,
    };
    Some((path, entry))
}

fn prefetch(entries: &BTreeMap<PathBuf, Entry>) -> io::Result<HashMap<String, Vec<u8>>> {
    let mut ids = tempfile::tempfile()?;
    for (path, entry) in entries {
        let is_spec = |bytes| path.extension().is_some_and(|it| it == "toml") && bytes <= limits::FILE_BYTES as u64;
        match entry {
            Entry::File { id, bytes } if is_spec(*bytes) => writeln!(ids, "{id}")?,
            Entry::Link { id } => writeln!(ids, "{id}")?,
            _ => {}
        }
    }
    ids.rewind()?;
    let output = git(&["cat-file", "--batch"], ids.into())?;
    let mut rest = output.as_slice();
    // Each object is a line `ID blob SIZE`, its bytes, and a newline.
    let objects = std::iter::from_fn(|| {
        let (header, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
        let (id, size) = str::from_utf8(header).ok()?.trim_end().split_once(" blob ")?;
        let (content, after) = after.split_at_checked(size.parse().ok()?)?;
        rest = after.get(1..)?;
        Some((id.to_owned(), content.to_vec()))
    });
    Ok(objects.collect())
}

fn git(arguments: &[&str], input: Stdio) -> io::Result<Vec<u8>> {
    let output = Command::new("git").args(arguments).stdin(input).output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(said.lines().next().unwrap_or_default().trim_start_matches("fatal: ").to_owned()))
}
