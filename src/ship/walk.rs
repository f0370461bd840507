//! Lists the files of an order, with their sizes. It opens none, so a data set in the way costs nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use glob::{MatchOptions, Pattern};

use super::selection::{Blame, Finding, Order};
use crate::base::diagnostic::{Code, codes};
use crate::base::limits;
use crate::base::source::{FileKind, Loader, io_reason};
use crate::base::wording::{byte_size, quoted, suggest};
use crate::document::Project;

const SELECT_LESS: &str = "name fewer files, or leave some out with `exclude`; data belongs in a bucket or the image";

#[derive(Default)]
pub struct Listing {
    /// By their paths in the mount.
    pub files: BTreeMap<String, ListedFile>,
    /// All are errors.
    pub findings: Vec<Finding>,
    pub sources: Vec<Arc<Path>>,
}

pub struct ListedFile {
    pub identity: Arc<Path>,
    pub bytes: u64,
    /// The path from the spec, for messages.
    pub name: String,
    pub blame: Blame,
}

pub fn list(order: &Order, loader: &dyn Loader) -> Listing {
    let mut listing = Listing::default();
    let patterns = patterns(&order.exclude, &mut listing.findings);
    if !listing.findings.is_empty() {
        return listing;
    }
    let project = &order.project;
    let mut walk = Walk { loader, project, patterns, listing, blame: Blame::List, open: Vec::new(), names_seen: 0 };
    for (index, (folder, written)) in order.files.iter().enumerate() {
        walk.blame = Blame::Path(index);
        walk.open.clear();
        if let Err(finding) = walk.add_written(folder, written) {
            let must_stop = finding.code == codes::LIMIT_EXCEEDED;
            walk.listing.findings.push(finding);
            if must_stop {
                return walk.listing;
            }
        }
    }
    let mut listing = walk.listing;
    if let Some(finding) = too_large(&listing.files, "") {
        listing.findings.push(finding);
    } else if listing.files.is_empty() && listing.findings.is_empty() {
        let help = "name a file; in folders, dot files, `__pycache__` and whatever `exclude` matches are left out";
        listing.findings.push(Finding::new(codes::INVALID_VALUE, Blame::List, "`files` selects no file".into(), help));
    }
    listing
}

/// Each pattern, with whether it is about a whole path, and not a name at any depth.
fn patterns(exclude: &[String], findings: &mut Vec<Finding>) -> Vec<(Pattern, bool)> {
    let mut patterns = Vec::new();
    for (index, written) in exclude.iter().enumerate() {
        let text = written.trim_end_matches('/');
        match Pattern::new(text.trim_start_matches("./").trim_start_matches('/')) {
            Ok(pattern) => patterns.push((pattern, text.contains('/'))),
            Err(error) => findings.push(Finding::new(
                codes::INVALID_VALUE,
                Blame::Pattern(index),
                format!("{} is not a pattern: {}", quoted(written), error.msg),
                "write a name or a path with `*`, `?`, `[a-z]` or `**/`, such as `\"*.ckpt\"`",
            )),
        }
    }
    patterns
}

/// `at_least` qualifies the total of a listing that was cut short.
fn too_large(files: &BTreeMap<String, ListedFile>, at_least: &str) -> Option<Finding> {
    const MOST_NAMED: usize = 3;
    let total = files.values().map(|file| file.bytes).fold(0, u64::saturating_add);
    if total <= limits::SHIPPED_BYTES as u64 {
        return None;
    }
    let mut largest = Vec::from_iter(files.values());
    largest.sort_by_key(|file| Reverse(file.bytes));
    let largest = largest.iter().take(MOST_NAMED).map(|it| format!("{} ({})", quoted(&it.name), byte_size(it.bytes)));
    let message = format!(
        "these files take {at_least}{}, and a ConfigMap holds at most {} MiB; largest first: {}",
        byte_size(total),
        limits::SHIPPED_BYTES >> 20,
        Vec::from_iter(largest).join(", ")
    );
    Some(Finding::new(codes::LIMIT_EXCEEDED, Blame::List, message, SELECT_LESS))
}

struct Walk<'a> {
    loader: &'a dyn Loader,
    project: &'a Project,
    patterns: Vec<(Pattern, bool)>,
    listing: Listing,
    /// The entry of `files` that is being followed.
    blame: Blame,
    /// The folders that lead to the current path.
    open: Vec<Arc<Path>>,
    names_seen: usize,
}

/// One path, as the loader, a message and the mount each know it.
struct Entry {
    path: PathBuf,
    name: String,
    /// Empty for the mount itself.
    target: String,
}

impl Walk<'_> {
    /// As with `cp -r`, a path arrives under its last name, and one that ends in `.` or `..` gives its contents.
    fn add_written(&mut self, folder: &Path, written: &str) -> Result<(), Finding> {
        let Some(last) = written.split(path::is_separator).rfind(|part| !part.is_empty()) else {
            let help = "name a file or a folder; `\".\"` gives the contents of the spec's own";
            return Err(self.error(codes::INVALID_VALUE, format!("{} names no file", quoted(written)), help));
        };
        let target = if matches!(last, "." | "..") { "" } else { last };
        self.add(&Entry { path: folder.join(written), name: written.to_owned(), target: target.to_owned() })
    }

    fn add(&mut self, entry: &Entry) -> Result<(), Finding> {
        if self.is_excluded(&entry.target) {
            return Ok(());
        }
        let identity: Arc<Path> = match self.loader.identity(&entry.path) {
            Ok(identity) => identity.into(),
            Err(error) => {
                self.listing.sources.push(entry.path.as_path().into());
                return Err(self.unreadable(entry, &error));
            }
        };
        if !self.project.holds(&identity) {
            let message = format!("{} leads outside {}", quoted(&entry.name), self.project.name());
            let help = if identity.iter().any(|name| name == ".git") {
                "nothing in `.git` is shipped; copy what you need out of it"
            } else {
                "copy it in, or pass `--root DIR` with a folder that holds both it and the spec"
            };
            return Err(self.error(codes::UNREADABLE_FILE, message, help));
        }
        self.listing.sources.push(Arc::clone(&identity));
        match self.loader.kind(&identity).map_err(|error| self.unreadable(entry, &error))? {
            FileKind::File { bytes } => self
                .add_file(&entry.target, ListedFile { identity, bytes, name: entry.name.clone(), blame: self.blame }),
            FileKind::Folder => self.add_folder(entry, identity),
            FileKind::Special => Err(self.unreadable(entry, &io::Error::other(FileKind::NOT_REGULAR))),
        }
    }

    fn is_excluded(&self, target: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let name = target.rsplit('/').next().unwrap_or(target);
        let matches =
            |(pattern, is_path): &(Pattern, bool)| pattern.matches_with(if *is_path { target } else { name }, options);
        !target.is_empty() && self.patterns.iter().any(matches)
    }

    fn add_file(&mut self, target: &str, file: ListedFile) -> Result<(), Finding> {
        if let Some((path, rival)) = self.rival(target) {
            if path == target && self.listing.files.get(target).is_some_and(|it| it.identity == file.identity) {
                return Ok(());
            }
            let message =
                format!("{} and {} both need {} in the mount", quoted(&rival.name), quoted(&file.name), quoted(path));
            let help = "a path arrives under its last name; name the folders that hold them, or use two mounts";
            return Err(self.error(codes::DUPLICATE_ENTRY, message, help));
        }
        self.listing.files.insert(target.to_owned(), file);
        if self.listing.files.len() > limits::SHIPPED_FILES {
            return Err(self.past_limit(format!("`files` selects more than {} files", limits::SHIPPED_FILES)));
        }
        Ok(())
    }

    /// A file that is at `target`, at a folder above it or below it, and the path that they would fight over.
    fn rival<'t>(&self, target: &'t str) -> Option<(&'t str, &ListedFile)> {
        let files = &self.listing.files;
        let mut paths = target.match_indices('/').map(|(end, _)| &target[..end]).chain([target]);
        paths.find_map(|path| Some((path, files.get(path)?))).or_else(|| {
            let folder = format!("{target}/");
            let (below, file) = files.range(folder.clone()..).next()?;
            below.starts_with(&folder).then_some((target, file))
        })
    }

    fn add_folder(&mut self, folder: &Entry, identity: Arc<Path>) -> Result<(), Finding> {
        if self.open.iter().any(|open| open.starts_with(&identity)) {
            let message = format!("{} links back to a folder above it", quoted(&folder.name));
            return Err(self.error(codes::CYCLE, message, "remove the link, or leave it out with `exclude`"));
        }
        if self.open.len() >= limits::NESTING {
            return Err(self.past_limit(format!("`files` goes more than {} folders deep", limits::NESTING)));
        }
        let room = limits::FOLDER_ENTRIES - self.names_seen;
        let mut names = self.loader.list(&identity, room + 1).map_err(|error| self.unreadable(folder, &error))?;
        if names.len() > room {
            let (name, limit) = (quoted(&folder.name), limits::FOLDER_ENTRIES);
            return Err(self.past_limit(format!("with {name}, these folders hold more than {limit} names")));
        }
        self.names_seen += names.len();
        names.retain(|name| !name.as_encoded_bytes().starts_with(b".") && name != "__pycache__");
        names.sort();

        self.open.push(Arc::clone(&identity));
        for name in names {
            let text = name.to_string_lossy();
            let entry = Entry {
                path: identity.join(&name),
                name: join(&folder.name, &text),
                target: join(&folder.target, &text),
            };
            if name.to_str().is_none() && !self.is_excluded(&entry.target) {
                let message = format!("the name {} is not UTF-8, as Kubernetes needs", quoted(&entry.name));
                return Err(self.error(codes::BAD_ENCODING, message, "rename it, or leave it out with `exclude`"));
            }
            self.add(&entry)?;
        }
        self.open.pop();
        Ok(())
    }

    fn unreadable(&self, entry: &Entry, error: &io::Error) -> Finding {
        let help = if !self.open.is_empty() {
            "mend it, or leave it out with `exclude`".to_owned()
        } else if error.kind() != io::ErrorKind::NotFound {
            "name a regular file or a folder that you may read".to_owned()
        } else if entry.name.contains(['*', '?']) {
            "`files` takes no patterns; name the folder, and leave files out with `exclude`".to_owned()
        } else {
            self.why_missing(entry).unwrap_or_else(|| "the path is relative to the file that names it".to_owned())
        };
        self.error(codes::UNREADABLE_FILE, format!("cannot read {}: {}", quoted(&entry.name), io_reason(error)), help)
    }

    /// Help for a path that does not exist, from the other names in its folder: a broken link, or a misspelling.
    fn why_missing(&self, entry: &Entry) -> Option<String> {
        let folder = self.loader.identity(Path::new(".").join(&entry.path).parent()?).ok()?;
        if !self.project.holds(&folder) {
            return None;
        }
        let mut names = self.loader.list(&folder, limits::SUGGESTIONS).ok()?;
        names.sort();
        if names.iter().any(|name| *name == *entry.target) {
            return Some("it is a symbolic link to a path that does not exist; mend the link".to_owned());
        }
        Some(suggest(&entry.target, names.iter().filter_map(|name| name.to_str()))?.text)
    }

    /// Reports the size instead if that is past its limit too, since that message names the largest files.
    fn past_limit(&self, message: String) -> Finding {
        too_large(&self.listing.files, "at least ")
            .unwrap_or_else(|| self.error(codes::LIMIT_EXCEEDED, message, SELECT_LESS))
    }

    fn error(&self, code: Code, message: String, help: impl Into<String>) -> Finding {
        Finding::new(code, self.blame, message, help)
    }
}

fn join(folder: &str, name: &str) -> String {
    match folder.trim_end_matches('/') {
        "" | "." => name.to_owned(),
        folder => format!("{folder}/{name}"),
    }
}
