//! Compiles, mends and compiles again until no fix is left, since one mistake can hide another.

use std::collections::HashSet;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::batch;
use super::overlay::{Overlay, identity};
use super::repair::{Repair, Repairs};
use crate::base::limits;
use crate::base::source::{Encoding, Loader, Source, SourceKind};
use crate::compile::{Compilation, Request, Root, compile};

/// Which fixes to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boldness {
    Safe,
    GuessesToo,
}

/// What mending would do. Nothing has been written.
#[derive(Default)]
pub struct Fixing {
    pub files: Vec<FixedFile>,
    /// How many fixes were left, by the name of their source and the reason.
    pub skipped: IndexMap<(String, Skip), usize>,
}

pub struct FixedFile {
    pub name: String,
    /// `None` for the input that is in no file.
    pub path: Option<PathBuf>,
    pub before: String,
    pub after: String,
    pub fixes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Skip {
    Flag,
    /// A base that is not itself among the inputs.
    NotNamed,
    NotUtf8,
    /// It would bring an error to specs that have none, or make the file invalid TOML.
    Harmful,
    /// [`limits::FIX_PASSES`] were not enough.
    OutOfPasses,
}

/// How many diagnostics have a fix in the request's own inputs.
#[derive(Clone, Copy, Default)]
pub struct Fixable {
    pub safe: usize,
    pub guesses: usize,
}

impl Fixable {
    /// Those that a run of this boldness has not tried.
    pub fn beyond(self, boldness: Boldness) -> Self {
        match boldness {
            Boldness::Safe => Self { safe: 0, ..self },
            Boldness::GuessesToo => Self::default(),
        }
    }
}

pub fn fixable(loader: &dyn Loader, request: &Request, compilation: &Compilation) -> Fixable {
    if compilation.diagnostics.iter().all(|diagnostic| diagnostic.fix.is_none()) {
        return Fixable::default();
    }
    let fixer = Fixer::new(loader, request, Boldness::GuessesToo);
    let mut repairs = fixer.repairs(compilation);
    repairs.retain(|repair| fixer.home(repair.source).is_ok());
    let safe = repairs.iter().filter(|repair| repair.is_safe).count();
    Fixable { safe, guesses: repairs.len() - safe }
}

/// Mends the request's own inputs, and no file that they merely extend. Gives the compilation of the mended texts.
/// An input that is bytes is mended in `request` as well.
pub fn fix_all(loader: &dyn Loader, request: &mut Request, boldness: Boldness) -> (Compilation, Fixing) {
    let mut fixer = Fixer::new(loader, request, boldness);
    for input in &request.inputs {
        if let Root::File(path) = &input.root {
            fixer.overlay.keep(path);
        }
    }
    let mut files: IndexMap<Home, FixedFile> = IndexMap::new();
    let mut compilation = compile(&fixer.overlay, request);
    let mut why_left = Skip::OutOfPasses;
    for _ in 0..limits::FIX_PASSES {
        let pass = fixer.pass(&compilation);
        if pass.is_empty() {
            why_left = Skip::Harmful;
            break;
        }
        for (home, file) in &pass {
            fixer.store(home, &file.after, request);
        }
        let next = compile(&fixer.overlay, request);
        if next.has_errors() && !compilation.has_errors() {
            for (home, file) in &pass {
                fixer.store(home, &file.before, request);
            }
            why_left = Skip::Harmful;
            break;
        }
        compilation = next;
        for (home, file) in pass {
            if let Some(earlier) = files.get_mut(&home) {
                earlier.after = file.after;
                earlier.fixes += file.fixes;
            } else {
                files.insert(home, file);
            }
        }
    }
    let mut skipped = IndexMap::new();
    for repair in fixer.repairs(&compilation) {
        let reason = fixer.home(repair.source).err().unwrap_or(why_left);
        *skipped.entry((repair.source.name.clone(), reason)).or_default() += 1;
    }
    (compilation, Fixing { files: files.into_values().collect(), skipped })
}

/// A file's identity, or `None` for the input that is in no file.
type Home = Option<PathBuf>;

struct Fixer<'a> {
    overlay: Overlay<'a>,
    named: HashSet<Home>,
    boldness: Boldness,
}

impl<'a> Fixer<'a> {
    fn new(loader: &'a dyn Loader, request: &Request, boldness: Boldness) -> Self {
        let named = request.inputs.iter().map(|input| match &input.root {
            Root::File(path) => Some(identity(loader, path)),
            Root::Bytes { .. } => None,
        });
        Self { named: named.collect(), overlay: Overlay::new(loader), boldness }
    }

    /// The files that one pass changes.
    fn pass(&self, compilation: &Compilation) -> Vec<(Home, FixedFile)> {
        let mut by_file: IndexMap<Home, Vec<_>> = IndexMap::new();
        for repair in self.repairs(compilation) {
            if let Ok(home) = self.home(repair.source) {
                by_file.entry(home).or_default().push(repair);
            }
        }
        let mend = |(home, repairs): (Home, Vec<Repair<'_>>)| {
            let Source { name, path, text, .. } = repairs.first()?.source;
            let (after, fixes) = batch::apply(text, repairs);
            (after != *text).then(|| {
                (home, FixedFile { name: name.clone(), path: path.clone(), before: text.clone(), after, fixes })
            })
        };
        by_file.into_iter().filter_map(mend).collect()
    }

    /// The fixes that are wanted at this boldness.
    fn repairs<'c>(&self, compilation: &'c Compilation) -> Vec<Repair<'c>> {
        let mut repairs = Repairs::new(&compilation.sources, &compilation.diagnostics);
        let all = compilation.diagnostics.iter().filter_map(|diagnostic| repairs.anywhere(diagnostic));
        all.filter(|repair| repair.is_safe || self.boldness == Boldness::GuessesToo).collect()
    }

    /// Which input a source is, or why it may not be edited.
    fn home(&self, source: &Source) -> Result<Home, Skip> {
        let home = source.path.as_deref().map(|path| identity(&self.overlay, path));
        if source.kind == SourceKind::Flag {
            Err(Skip::Flag)
        } else if source.encoding != Encoding::Utf8 {
            Err(Skip::NotUtf8)
        } else if !self.named.contains(&home) {
            Err(Skip::NotNamed)
        } else {
            Ok(home)
        }
    }

    fn store(&mut self, home: &Home, text: &str, request: &mut Request) {
        if let Some(identity) = home {
            self.overlay.replace(identity, text);
            return;
        }
        for input in &mut request.inputs {
            if let Root::Bytes { bytes, .. } = &mut input.root {
                *bytes = text.into();
            }
        }
    }
}
