//! A diff for programs, and for a pull request.

use super::display::totals;
use super::{Diff, Effect, FieldChange, ObjectChange, ObjectDiff};
use crate::base::json::{Value, json};

impl Diff {
    pub fn to_json(&self) -> Value {
        let change = |change: &FieldChange| {
            let FieldChange { path, old, new, effect, is_order, .. } = change;
            json!({ "path": path.to_string(), "old": old, "new": new, "is_order": is_order, "effect": word(*effect) })
        };
        let object = |object: &ObjectDiff| {
            json!({
                "kind": object.id.kind,
                "namespace": object.id.namespace,
                "name": object.id.name,
                "status": status(object),
                "effect": object.effect().map(word),
                "files": object.files.iter().map(|file| file.path.as_str()).collect::<Value>(),
                "changes": object.changes.iter().map(change).collect::<Value>(),
            })
        };
        json!({ "objects": self.objects.iter().map(object).collect::<Value>() })
    }

    /// GitHub's Markdown: a table of the objects, and then each one's changes, folded.
    pub fn to_markdown(&self) -> String {
        if self.is_empty() {
            return self.to_string();
        }
        let mut text = format!("{}\n\n| Object | Change |\n|---|---|\n", totals(self));
        for object in &self.objects {
            let change = object.effect().map_or(status(object), word);
            let emphasis = if object.is_disruptive() { "**" } else { "" };
            text += &format!("| {} | {emphasis}{change}{emphasis} |\n", code(&object.id.to_string()));
        }
        for object in self.objects.iter().filter(|object| object.status == ObjectChange::Changed) {
            let body = object.to_string();
            // No run of backticks in the user's text may end the block.
            let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            let title = code(&object.id.to_string());
            text += &format!("\n<details><summary>{title}</summary>\n\n{fence}text\n{body}{fence}\n\n</details>\n");
        }
        text
    }
}

fn status(object: &ObjectDiff) -> &'static str {
    match object.status {
        ObjectChange::Added => "added",
        ObjectChange::Removed => "removed",
        ObjectChange::Changed => "changed",
    }
}

fn word(effect: Effect) -> &'static str {
    match effect {
        Effect::InPlace => "in-place",
        Effect::Rolling => "rolling",
        Effect::Recreate => "recreate",
    }
}

/// Text that neither Markdown nor HTML interprets.
fn code(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " -./".contains(c);
    let escaped = text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("&#{};", u32::from(c)) });
    format!("<code>{}</code>", escaped.collect::<String>())
}
