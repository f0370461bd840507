//! Manifests that are kept as templates, with `${NAME}` or `$NAME` for envsubst to fill in.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::base::json::Value;
use crate::base::limits;
use crate::base::wording::{Invalid, list, quoted, suggest};
use crate::k8s::{text, yaml};

enum Piece<'a> {
    Text(&'a str),
    Variable { name: &'a str, written: &'a str },
}

pub fn is_variable_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let (piece, length) = if let Some((name, length)) = variable_at(text) {
            (Piece::Variable { name, written: &text[..length] }, length)
        } else {
            let rest = &text[first.len_utf8()..];
            let length = first.len_utf8() + rest.find('$').unwrap_or(rest.len());
            (Piece::Text(&text[..length]), length)
        };
        text = &text[length..];
        Some(piece)
    })
}

/// The name of the variable that `text` starts with, and the length of the reference to it.
fn variable_at(text: &str) -> Option<(&str, usize)> {
    let (rest, close) = match text.strip_prefix("${") {
        Some(rest) => (rest, "}"),
        None => (text.strip_prefix('$')?, ""),
    };
    let (name, after) = rest.split_at(name_length(rest));
    let after = after.strip_prefix(close)?;
    (!name.is_empty()).then_some((name, text.len() - after.len()))
}

/// Fills in the given variables as envsubst would. Every other dollar stays.
pub fn fill(template: &str, values: &[(String, String)]) -> Result<String, Invalid> {
    let mut unused: IndexSet<&str> = values.iter().map(|(name, _)| name.as_str()).collect();
    let values: HashMap<&str, &str> = values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let (mut filled, mut present) = (String::new(), IndexSet::new());
    for piece in pieces(template) {
        match piece {
            Piece::Text(text) => filled += text,
            Piece::Variable { name, written } => {
                present.insert(name);
                filled += values.get(name).unwrap_or(&written);
            }
        }
        if filled.len() > limits::YAML_BYTES {
            let message =
                format!("with its placeholders filled in, it is larger than {} MiB", limits::YAML_BYTES >> 20);
            return Err(Invalid::new(message, "give `--var` shorter values"));
        }
    }
    unused.retain(|name| !present.contains(name));
    let Some(name) = unused.first() else {
        return Ok(filled);
    };
    let help = suggest(name, present.iter().copied())
        .map_or("leave that `--var` out, or check that this is the right file".into(), |help| help.text);
    Err(Invalid::new(format!("`--var` sets {}, and there is no such placeholder", quoted(name)), help))
}

/// The placeholders that are still in a manifest.
#[derive(Default)]
pub struct Placeholders {
    /// Outside any command, where no shell could expand them.
    certain: IndexSet<String>,
    /// Only in commands, and not defined by the manifest.
    possible: IndexSet<String>,
    defined: IndexSet<String>,
}

impl Placeholders {
    /// `None` if nothing is certain to be a placeholder.
    pub fn find(manifest: &str) -> Option<Self> {
        let mut found = Self::default();
        // Without its braces a placeholder is a plain word, and so valid wherever a value is.
        let unbraced = pieces(manifest).map(|piece| match piece {
            Piece::Variable { name, written } if written.ends_with('}') => format!("${name}{BRACED}"),
            Piece::Variable { written: text, .. } | Piece::Text(text) => text.to_owned(),
        });
        match yaml::objects(&unbraced.collect::<String>()) {
            Ok(objects) => objects.iter().for_each(|object| found.visit(object, "")),
            Err(_) => {
                for piece in manifest.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(pieces) {
                    if let Piece::Variable { name, written } = piece
                        && written.ends_with('}')
                    {
                        found.certain.insert(name.to_owned());
                    }
                }
            }
        }
        found.possible.retain(|name| !found.certain.contains(name) && !found.defined.contains(name));
        (!found.certain.is_empty()).then_some(found)
    }

    fn visit(&mut self, value: &Value, field: &str) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.visit(item, field)),
            Value::Object(table) => {
                if let ("env", Some(name)) = (field, value["name"].as_str()) {
                    self.defined.insert(name.to_owned());
                    // `PATH: ${PATH}:/more` is meant for a shell that never sees it, and the compiler warns of that.
                    let folders: Vec<_> = text(&value["value"]).split(':').collect();
                    if name.ends_with("PATH") && folders.len() > 1 {
                        let own = format!("${name}{BRACED}");
                        for folder in folders.into_iter().filter(|folder| *folder != own) {
                            self.scan(folder, "value");
                        }
                        return;
                    }
                }
                // A ConfigMap's files are often scripts.
                let child_field = |key| if field == "data" { "command" } else { key };
                table.iter().for_each(|(key, child)| self.visit(child, child_field(key.as_str())));
            }
            Value::String(text) => self.scan(text, field),
            _ => {}
        }
    }

    fn scan(&mut self, text: &str, field: &str) {
        let is_script = matches!(field, "command" | "args");
        if is_script {
            let assigned = text.split_whitespace().filter_map(|word| word.split_once('='));
            self.defined.extend(assigned.map(|(name, _)| name.to_owned()));
        }
        let mut pieces = pieces(text).peekable();
        while let Some(piece) = pieces.next() {
            let Piece::Variable { name, .. } = piece else { continue };
            let is_braced = matches!(pieces.peek(), Some(Piece::Text(next)) if next.starts_with(BRACED));
            // In a variable's value, `$PATH` is more often a mistake than a placeholder.
            if is_script || (field == "value" && !is_braced) {
                self.possible.insert(name.to_owned());
            } else {
                self.certain.insert(name.to_owned());
            }
        }
    }

    /// Names them, with the command that fills them in. `command` is what the user ran.
    pub fn describe(&self, command: &str) -> Invalid {
        let flags: String = self.certain.iter().map(|name| format!(" --var {name}=...")).collect();
        let mut help = format!("fill them in: {command}{flags}");
        if !self.possible.is_empty() {
            help += &format!(
                "\nits commands also use {}; add those that are not the shell's own",
                list(&self.possible, "and")
            );
        }
        let noun = if self.certain.len() == 1 { "placeholder" } else { "placeholders" };
        Invalid::new(format!("this is a template, with the {noun} {}", list(&self.certain, "and")), help)
    }
}

/// Ends a name that had braces. It is a character for private use, which YAML takes anywhere.
const BRACED: char = '\u{e000}';
