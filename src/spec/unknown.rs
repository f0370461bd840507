//! The keys whose values are unknown after an error. Diagnostics that depend on them are not reported.

use super::hints;
use crate::base::diagnostic::{Diagnostic, codes};
use crate::base::limits;
use crate::base::wording::nearest;
use crate::document::{Node, Undefined};

/// Keys that decide which layers there are, and what is left of them.
const LAYERING: [&str; 3] = ["extends", "partial", "unset"];
/// Tables that may hold any key of a pod.
const ROLES: [&str; 3] = ["groups", "leader", "head"];

#[derive(Default)]
pub struct Unknown {
    holes: Vec<Hole>,
    /// Any key at all may be missing: the spec is a base, or a part of it is lost.
    is_open: bool,
    /// A whole group, leader or head is unknown.
    lacks_role: bool,
}

/// One unknown key.
struct Hole {
    /// The steps that lead to its group, leader or head.
    role: Vec<String>,
    /// The steps after `role`. They are kept apart, since a group inherits the key of the same path at the top level.
    path: Vec<String>,
    /// Whether the last step is misspelt or half-typed, and so stands for the keys that it resembles.
    is_garbled: bool,
    /// Whether it is a table that lacks some key, and whose other keys are known.
    is_incomplete: bool,
}

impl Unknown {
    /// What is unknown after these diagnostics.
    pub fn after(document: &Node, diagnostics: &[Diagnostic]) -> Self {
        let mut unknown = Self::default();
        unknown.learn(document, diagnostics);
        unknown
    }

    /// Makes every key that is not written unknown, as it is in a base.
    pub fn open(&mut self) {
        self.is_open = true;
    }

    /// Whatever an error points at is unknown from then on, and so is each value that is broken.
    pub fn learn(&mut self, document: &Node, diagnostics: &[Diagnostic]) {
        // `missing-key` points at a table or a name that is itself sound.
        let mut errors = diagnostics.iter().filter(|found| found.is_error() && found.code != codes::MISSING_KEY);
        for error in errors.by_ref().take(limits::MISTAKES) {
            let places = document.find(error.primary.span);
            self.is_open |= places.is_empty();
            for place in places {
                self.add(&place.path, place.node.is_malformed || error.code == codes::UNKNOWN_KEY);
            }
        }
        self.is_open |= errors.next().is_some();
    }

    /// Adds the values that are broken with no error of their own, as when they use a variable that has one.
    pub fn learn_broken(&mut self, document: &Node) {
        document.visit(&mut |path, node| {
            if node.is_broken() {
                self.add(path, node.is_malformed);
            }
        });
    }

    fn add(&mut self, path: &[&str], is_garbled: bool) {
        // A key of which nothing is typed yet stands for its table.
        let is_incomplete = path.last() == Some(&"");
        let path = path.strip_suffix(&[""]).unwrap_or(path);
        let owned = |steps: &[&str]| steps.iter().map(ToString::to_string).collect();
        let (role, path) = split_role(path);
        let hole = Hole { role: owned(role), path: owned(path), is_garbled, is_incomplete };
        let is_one_of = |keys: [&str; 3]| hole.path.len() == 1 && keys.iter().any(|key| hole.ends_in(key));
        self.is_open |= is_one_of(LAYERING);
        self.lacks_role |= hole.path.is_empty() || is_one_of(ROLES);
        self.holes.push(hole);
    }

    /// Whether some key of this name is unknown, or holds something that is.
    pub fn touches(&self, key: &str) -> bool {
        self.is_open() || self.holes.iter().any(|hole| hole.touches(key))
    }

    /// Whether `node`, which is at `path`, is unknown, or a part of it, or the table that holds it.
    pub fn overlaps(&self, path: &[&str], node: &Node) -> bool {
        let (role, path) = split_role(path);
        // Tables merge from role to role, and all else is replaced whole.
        let is_within_reach = |hole: &Hole| !hole.path.is_empty() && (node.table().is_some() || hole.role == role);
        let overlaps = |hole: &Hole| {
            let is_known_entry = hole.is_incomplete && path.len() > hole.path.len();
            !is_known_entry && hole.path.iter().zip(path).all(|(one, other)| one == other)
        };
        !path.is_empty() && self.holes.iter().any(|hole| is_within_reach(hole) && overlaps(hole))
    }

    /// Whether what is unknown may define a name that an expression lacks.
    pub fn may_define(&self, undefined: &Undefined) -> bool {
        let is_variables = |hole: &Hole| hole.ends_in("vars") || hole.ends_in("sweep");
        let may_define = |hole: &Hole| match (hole.path.as_slice(), undefined.name.as_deref()) {
            ([_], name) => is_variables(hole) || (name == Some("name") && hole.ends_in("name")),
            (_, None) => hole.touches("vars") || hole.touches("sweep"),
            (_, Some(name)) => is_variables(hole) || hole.ends_in(name),
        };
        self.is_open || self.holes.iter().any(may_define)
    }

    /// Whether any table may have keys that are not in the tree.
    pub fn is_open(&self) -> bool {
        self.is_open || self.lacks_role
    }
}

impl Hole {
    fn touches(&self, key: &str) -> bool {
        self.ends_in(key) || self.path.iter().any(|step| step == key)
    }

    fn ends_in(&self, key: &str) -> bool {
        let Some(last) = self.path.last() else {
            return false;
        };
        let resembles = || key.starts_with(last) || nearest(last, [key]).is_some() || hints::may_mean(last, key);
        last == key || (self.is_garbled && resembles())
    }
}

/// The steps of a path that lead to a group, a leader or the head, and the rest.
pub fn split_role<'a>(path: &'a [&'a str]) -> (&'a [&'a str], &'a [&'a str]) {
    path.split_at(match path {
        ["groups", _, "leader", ..] => 3,
        ["groups", _, ..] => 2,
        ["leader" | "head", ..] => 1,
        _ => 0,
    })
}
