//! A diff, for people.

use std::fmt::{self, Display, Formatter};

use super::{Diff, Effect, FieldChange, FieldPath, ObjectChange, ObjectDiff, ObjectId, PathSegment, ShippedChange};
use crate::base::json::Value;
use crate::base::wording::{byte_size, printable};
use crate::k8s::{Kind, view};

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "No changes.");
        }
        for object in &self.objects {
            writeln!(f, "{object}")?;
        }
        writeln!(f, "{}", totals(self))
    }
}

pub fn totals(diff: &Diff) -> String {
    let with_status = |status| diff.objects.iter().filter(|object| object.status == status).count();
    let with_effect = |effect| diff.objects.iter().filter(|object| object.effect() == Some(effect)).count();
    let counts = [
        (with_status(ObjectChange::Added), "added"),
        (with_effect(Effect::InPlace), "changed in place"),
        (with_effect(Effect::Rolling), "rolling"),
        (with_effect(Effect::Recreate), "to recreate"),
        (with_status(ObjectChange::Removed), "removed"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|(count, what)| format!("{count} {what}")).collect();
    format!("Objects: {}.", counts.join(", "))
}

impl Display for ObjectDiff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_renamed = (self.changes.iter())
            .any(|change| matches!(&*change.path.to_string(), "metadata.name" | "metadata.namespace"));
        let (sign, verdict) = match (self.status, self.effect()) {
            (ObjectChange::Added, _) => ('+', "added"),
            (ObjectChange::Removed, _) => ('-', "removed; applying does not delete it"),
            _ if !self.files.is_empty() => ('~', "new files; `pwc apply` removes the old ones once nothing uses them"),
            _ if is_renamed => ('~', "a new object; applying does not delete the old one"),
            (_, Some(Effect::Recreate)) if Kind::named(&self.id.kind).and_then(view::user_kind).is_some() => {
                ('~', "needs recreating, which Kueue prevents while it is in use; give the pool a new name")
            }
            (_, Some(Effect::Recreate)) => ('~', "needs recreating, which stops whatever it runs"),
            (_, Some(Effect::Rolling)) => ('~', "rolls, a few replicas at a time"),
            (_, _) => ('~', "applies in place"),
        };
        writeln!(f, "{sign} {}: {verdict}", self.id)?;
        self.changes.iter().try_for_each(|change| write_change(f, change))?;
        self.files.iter().try_for_each(|file| write_file(f, file))
    }
}

fn write_file(f: &mut Formatter<'_>, file: &ShippedChange) -> fmt::Result {
    let what = match file.bytes.map(|bytes| bytes.map(|bytes| byte_size(bytes as u64))) {
        [None, Some(size)] => format!("added, {size}"),
        [Some(old), Some(new)] => format!("changed, {old} to {new}"),
        [_, None] => "removed".to_owned(),
    };
    writeln!(f, "    file {} ({what})", printable(&file.path))?;
    // `lines` would hide a carriage return, which may be all that changed.
    file.hunks.split_terminator('\n').try_for_each(|line| writeln!(f, "      {}", printable(line)))
}

fn write_change(f: &mut Formatter<'_>, change: &FieldChange) -> fmt::Result {
    let subject = if change.is_order { "the order of " } else { "" };
    writeln!(f, "    {subject}{} ({})", change.path, change.effect)?;
    if change.is_handover {
        writeln!(
            f,
            "      handed over to the autoscaler: `pwc apply` keeps the count, but `kubectl apply` resets it to 1"
        )?;
    }
    let [old, new] = [&change.old, &change.new].map(|value| value.as_ref().map_or_else(Vec::new, lines));
    // Of a script or a long list, only the lines between the first change and the last.
    let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let [old, new] = [&old, &new].map(|lines| lines.get(same_start..).unwrap_or_default());
    let same_end = (old.iter().rev().zip(new.iter().rev())).take_while(|(old, new)| old == new).count();
    for (sign, lines) in [('-', old), ('+', new)] {
        for line in lines.iter().take(lines.len() - same_end) {
            writeln!(f, "      {sign} {}", printable(line))?;
        }
    }
    Ok(())
}

/// A value as JSON, but text of several lines as it reads, and a long list an item to a line.
fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if text.contains('\n') => text.split('\n').map(str::to_owned).collect(),
        Value::Array(items) if value.to_string().len() > 80 => items.iter().map(Value::to_string).collect(),
        _ => vec![value.to_string()],
    }
}

impl Display for ObjectId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let namespace = self.namespace.as_ref().map_or(String::new(), |namespace| format!("{namespace}/"));
        f.write_str(&printable(&format!("{} {namespace}{}", self.kind, self.name)))
    }
}

/// `spec.replicatedJobs[worker].replicas`, with a key that is not one word in quotes.
impl Display for FieldPath {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            let dot = if index == 0 { "" } else { "." };
            match step {
                PathSegment::Field(name) if name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) => {
                    write!(f, "{dot}{name}")?
                }
                PathSegment::Field(name) => write!(f, "{dot}{name:?}")?,
                PathSegment::Item(name) => write!(f, "[{}]", printable(name))?,
            }
        }
        Ok(())
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InPlace => "in place",
            Self::Rolling => "rolling",
            Self::Recreate => "recreate",
        })
    }
}
