//! Links from the names in expressions to the values that they stand for.

use std::ops::Range;

use super::{OPEN, expression_length};
use crate::base::limits;
use crate::base::source::SourceMap;
use crate::document::{Link, LinkKind, Node};

/// A use of `name` or `vars`, with the keys that follow it.
struct Use<'a> {
    range: Range<usize>,
    path: Vec<&'a str>,
}

/// `document` must still hold its expressions. They are read in the source, where escapes have not moved them.
pub fn variable_links(document: &Node, sources: &SourceMap) -> Vec<Link> {
    let mut links = Vec::new();
    for node in with_expressions(document) {
        for Use { range, path } in uses(sources.text(node.span).unwrap_or_default()) {
            if let Some(definition) = document.at(&path) {
                let (to, value) = (definition.key, Some(definition.span));
                links.push(Link { kind: LinkKind::Variable, from: node.span.part(range), to, value });
            }
        }
    }
    links
}

/// The path of each name that an expression reads, as far as it is written out: of `vars[name]`, only `vars`.
pub fn variables_read(document: &Node) -> Vec<Vec<&str>> {
    let texts = with_expressions(document).into_iter().filter_map(Node::text);
    texts.flat_map(uses).map(|found| found.path).collect()
}

fn with_expressions(document: &Node) -> Vec<&Node> {
    let mut nodes = Vec::new();
    document.visit(&mut |path, node| {
        if !matches!(path, ["vars" | "sweep", ..]) && node.text().is_some_and(|text| text.contains(OPEN)) {
            nodes.push(node);
        }
    });
    nodes
}

fn uses(text: &str) -> Vec<Use<'_>> {
    let (mut uses, mut end) = (Vec::new(), 0);
    while let Some(mut at) = text[end..].find(OPEN).map(|at| end + at) {
        // One that is not closed yet runs to the end of the text.
        end = at + expression_length(&text[at..]).unwrap_or(text.len() - at);
        while let Some(first) = text[at..end].chars().next() {
            let rest = &text[at..end];
            at += match (first, identifier(rest)) {
                ('"' | '\'', _) => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
                ('.', _) => 1 + identifier(&rest[1..]).len(),
                (_, "") => first.len_utf8(),
                (_, root @ ("vars" | "name")) => {
                    let (path, length) = follow(rest, root);
                    uses.push(Use { range: at..at + length, path });
                    length
                }
                (_, other) => other.len(),
            };
        }
    }
    uses
}

/// The name at the start of `text` with each `.key` and `['key']` after it, and the length of all that.
fn follow<'a>(text: &'a str, root: &'a str) -> (Vec<&'a str>, usize) {
    let (mut path, mut length) = (vec![root], root.len());
    while path.len() < limits::NESTING
        && let Some((key, step_length)) = step(&text[length..])
    {
        path.push(key);
        length += step_length;
    }
    (path, length)
}

fn step(text: &str) -> Option<(&str, usize)> {
    if let Some(rest) = text.strip_prefix('.') {
        let key = identifier(rest);
        return Some((key, 1 + key.len()));
    }
    let (index, _) = text.strip_prefix('[')?.split_once(']')?;
    let key = index.trim().trim_matches(['\\', '"', '\'']);
    let is_literal = index.trim().starts_with(['\\', '"', '\'']) && !key.contains(['"', '\'']);
    is_literal.then_some((key, index.len() + 2))
}

pub fn identifier(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}
