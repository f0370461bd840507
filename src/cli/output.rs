//! `-o` and `--fix`: works out what must change on disk, then changes all of it or none.

mod stream;
mod turn;

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub use turn::Turn;

use super::disk::read_at_most;
use super::{Failure, Result};
use crate::render::manifests;

pub struct FileChange {
    pub path: PathBuf,
    action: Action,
}

enum Action {
    Create(String),
    /// Holds the new text, and the old file's mode and owner.
    Replace(String, Box<Metadata>),
    /// Adds to a device, a pipe or an open file, which a rename would destroy.
    Stream(String),
    Remove,
}

impl FileChange {
    /// What is wrong with the file while this change is still to be made.
    pub fn drift(&self) -> &'static str {
        match self.action {
            Action::Create(_) => "is missing",
            Action::Replace(..) => "is out of date",
            Action::Stream(_) => "is not a regular file",
            Action::Remove => "comes from no spec",
        }
    }
}

/// The folder in which `-o FILE` makes its temporary file. A stream needs none.
pub fn folder_of_file(path: &Path) -> Option<PathBuf> {
    if stream::is_stream(path) {
        return None;
    }
    Some(folder_of(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())).to_owned())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

pub fn plan_file(path: &Path, text: String, is_input: impl Fn(&Path) -> bool) -> Result<Vec<FileChange>> {
    let name = path.display();
    let identity = fs::canonicalize(path).ok();
    let is_toml = |path: &Path| path.extension().is_some_and(|extension| extension == "toml");
    if is_toml(path) || identity.as_ref().is_some_and(|it| is_toml(it) || is_input(it)) {
        return Err(Failure::usage(format!("`{name}` is an input, or is named like a spec"))
            .help("`-o` takes the file to write, such as `-o job.yaml`; if `files` ships it, add it to `exclude`"));
    }
    let action = match fs::metadata(path) {
        Ok(found) if found.is_dir() => {
            return Err(Failure::usage(format!("`{name}` is a folder"))
                .help(format!("write `-o {name}/` for a file per object")));
        }
        Ok(_) if stream::is_stream(path) => {
            let (path, action) = (path.to_owned(), Action::Stream(text));
            return Ok(vec![FileChange { path, action }]);
        }
        Ok(found) => replacement(path, text, found)?,
        Err(_) if path.is_symlink() => {
            return Err(Failure::usage(format!("`{name}` is a broken symbolic link")));
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Action::Create(text)),
        Err(error) => return Err(Failure::io("write", name, &error)),
    };
    // Writing through a link keeps the link.
    let path = match identity {
        Some(target) if path.is_symlink() => target,
        _ => path.to_owned(),
    };
    let Some(action) = action else { return Ok(Vec::new()) };
    Ok(vec![FileChange { path, action }])
}

/// Replaces a spec's text, unless something else has done so since it was read. Writing through a link keeps the link.
pub fn plan_edit(path: &Path, before: &str, after: &str) -> Result<FileChange> {
    let failure = |error: io::Error| Failure::io("write", path.display(), &error);
    let found = fs::metadata(path).map_err(failure)?;
    if !found.is_file() {
        return Err(failure(io::Error::other("it is not a regular file")).help("`--diff` prints the fixes"));
    }
    if File::open(path).and_then(|file| read_at_most(file, before.len() + 1)).map_err(failure)? != before.as_bytes() {
        return Err(failure(io::Error::other("it has changed since it was read")).help("run pwc again"));
    }
    let path = if path.is_symlink() { fs::canonicalize(path).map_err(failure)? } else { path.to_owned() };
    Ok(FileChange { path, action: Action::Replace(after.to_owned(), Box::new(found)) })
}

pub fn plan_folder(
    folder: &Path,
    files: Vec<manifests::File>,
    is_input: impl Fn(&Path) -> bool,
) -> Result<Vec<FileChange>> {
    // Each build would ship the output of the one before, and so never give the same twice.
    if fs::canonicalize(folder.join(manifests::KUSTOMIZATION)).is_ok_and(|identity| is_input(&identity)) {
        return Err(Failure::usage(format!("`files` ships `{}`, which is this build's output", folder.display()))
            .help("add it to the mount's `exclude`, or write to another folder"));
    }
    let mut present = HashSet::new();
    let unreadable = |error| Failure::io("write to", folder.display(), &error);
    match fs::read_dir(folder) {
        Ok(entries) => {
            for entry in entries {
                present.insert(entry.map_err(unreadable)?.path());
            }
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(unreadable(error)),
    }

    let mut changes = Vec::new();
    for manifests::File { name, text } in files {
        let path = folder.join(name);
        let action = if !present.remove(&path) {
            Some(Action::Create(text))
        } else if let Some(found) = written_by_pwc(&path) {
            replacement(&path, text, found)?
        } else {
            let message = format!("`{}` exists, and pwc did not write it", path.display());
            return Err(Failure::usage(message)
                .help("move it away, or give pwc a folder of its own and list that under `resources`"));
        };
        if let Some(action) = action {
            changes.push(FileChange { path, action });
        }
    }
    let mut stale: Vec<_> = present.into_iter().filter(|path| written_by_pwc(path).is_some()).collect();
    stale.sort();
    changes.extend(stale.into_iter().map(|path| FileChange { path, action: Action::Remove }));
    Ok(changes)
}

/// The metadata of a regular file that opens with its own signature.
fn written_by_pwc(path: &Path) -> Option<Metadata> {
    let found = fs::symlink_metadata(path).ok().filter(|found| found.is_file())?;
    let signature = manifests::signature(path.file_name()?.to_str()?);
    let start = read_at_most(File::open(path).ok()?, signature.len()).ok()?;
    (start == signature.as_bytes()).then_some(found)
}

/// `None` if the file holds this text already.
fn replacement(path: &Path, text: String, found: Metadata) -> Result<Option<Action>> {
    let old = File::open(path).and_then(|file| read_at_most(file, text.len() + 1));
    let old = old.map_err(|error| Failure::io("read", path.display(), &error))?;
    Ok((old != text.as_bytes()).then_some(Action::Replace(text, Box::new(found))))
}

/// Makes a build's changes, during its [`Turn`].
pub fn apply_build(changes: &[FileChange]) -> Result {
    apply(changes, turn::TEMPORARY_SUFFIX)
}

/// Fixes take no turn, so their temporary files have a name that no build clears.
pub fn apply_fixes(changes: &[FileChange]) -> Result {
    apply(changes, ".fix")
}

/// Writes every new text beside its file first, so that a full disk stops the run before any file has changed.
fn apply(changes: &[FileChange], suffix: &str) -> Result {
    let staged = changes
        .iter()
        .map(|change| stage(change, suffix).map_err(|error| Failure::io("write", change.path.display(), &error)));
    for (FileChange { path, action }, staged) in changes.iter().zip(staged.collect::<Result<Vec<_>>>()?) {
        let failure = |verb, error| Failure::io(verb, path.display(), &error);
        match (action, staged) {
            (_, Some(staged)) => staged.persist(path).map_err(|failed| failure("write", failed.error))?,
            (Action::Stream(text), None) => stream::write(path, text)?,
            (_, None) => fs::remove_file(path).map_err(|error| failure("remove", error))?,
        }
    }
    Ok(())
}

fn stage(change: &FileChange, suffix: &str) -> io::Result<Option<TempPath>> {
    let (text, old) = match &change.action {
        Action::Replace(_, old) if old.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        Action::Replace(text, old) => (text, Some(old)),
        Action::Create(text) => (text, None),
        Action::Stream(_) | Action::Remove => return Ok(None),
    };
    // Made as any new file is, so that the umask decides who may read it.
    let staged = tempfile::Builder::new()
        .prefix(turn::TEMPORARY_PREFIX)
        .suffix(suffix)
        .make_in(folder_of(&change.path), |path| File::create_new(path))?;
    let (mut file, path) = staged.into_parts();
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(&file, old);
        file.set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(Some(path))
}

/// Keeps a user's file theirs when pwc runs as root, as it does in most containers. Others may keep only the group,
/// and only one that they belong to, so a refusal is no failure.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    fchown(file, None, Some(old.gid())).ok();
    fchown(file, Some(old.uid()), None).ok();
}
