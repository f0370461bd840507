//! `--set KEY=VALUE` as a layer.

use super::{Level, Node, Table, Value, dotted_key, parse};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::{Source, SourceMap, Span};

pub fn parse(assignment: &str, sources: &mut SourceMap, sink: &mut Sink) -> Option<Table> {
    let source = sources.add(Source::flag(assignment));
    if assignment.len() > limits::LINE_BYTES {
        let message = format!("this flag is longer than {} KiB", limits::LINE_BYTES >> 10);
        sink.report(codes::LIMIT_EXCEEDED, Span::new(source, 0..0), message)
            .help("move the data into the image or a ConfigMap");
        return None;
    }
    // A quoted part of the key may hold `=` too.
    let split = assignment.match_indices('=').take(limits::NESTING).find_map(|(at, _)| {
        let (key, rest) = assignment.split_at(at);
        Some((dotted_key(key)?, rest.strip_prefix('=')?))
    });
    let Some((path, text)) = split else {
        let key = assignment.split('=').next().unwrap_or_default();
        let span = Span::new(source, 0..key.len());
        if key.split('.').count() > limits::NESTING {
            let message = format!("this key goes more than {} tables deep", limits::NESTING);
            sink.report(codes::LIMIT_EXCEEDED, span, message).help("flatten the data");
        } else {
            sink.report(codes::SYNTAX, span, "expected a dotted key, then `=` and a value")
                .help("write `--set slices=4`, and quote odd parts of a key: `--set 'labels.\"acme.com/team\"=ml'`");
        }
        return None;
    };

    let mut level = Level::Keys;
    let mut keys = Vec::new();
    for (key, range) in path {
        let key = level.fold(&key);
        level = level.below(&key);
        keys.push((key, Span::new(source, range)));
    }

    let offset = assignment.len() - text.len();
    let span = Span::new(source, offset..assignment.len());
    let typed = may_be_toml(text).then(|| parse::value(text, source, offset, level, sink));
    let mut node = match typed.flatten() {
        Some(node) if node.text().is_some() => node,
        Some(node) => Node { as_text: Some(text.into()), ..node },
        None => Node::new(Value::Text(text.into()), span),
    };
    for (key, span) in keys.into_iter().rev() {
        node.key = span;
        node = Node::new(Value::from(Table::from_iter([(key, node)])), span);
    }
    node.table_mut().map(std::mem::take)
}

/// Floats, dates and integers in other spellings stay text, so that `1.10` and `007` survive. `flag_variables`
/// makes numbers of those that set a variable.
fn may_be_toml(text: &str) -> bool {
    let is_plain_integer = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    is_plain_integer || matches!(text, "true" | "false") || text.starts_with(['"', '\'', '[', '{'])
}
