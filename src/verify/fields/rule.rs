//! The forms that a rule about fields can take, and how each is applied.

use crate::base::diagnostic::{Sink, codes};
use crate::base::json::Map;
use crate::base::wording::{Invalid, list, quoted, suggest_keyword};
use crate::k8s::view::Cursor;
use crate::verify::quantities;
use crate::verify::report::Blame;

pub const INT32: i64 = i32::MAX as i64;
pub const PORT: i64 = 65_535;

/// A rule on a list applies to each of its items. Only the first three report an absent field.
pub enum Rule {
    Required(&'static [&'static str]),
    /// Required, but it may be empty.
    Present(&'static str),
    /// Exactly one of these is set.
    OneOf(&'static [&'static str]),
    AtMostOneOf(&'static [&'static str]),
    /// One of these words, or empty for the default.
    Choice(&'static str, &'static [&'static str]),
    /// The field may be left out, but not be empty.
    NotEmpty(&'static [&'static str]),
    Range(&'static str, i64, i64),
    /// Text with the syntax of a name.
    Name(&'static str, fn(&str) -> Result<(), Invalid>),
    /// Text with another syntax.
    Text(&'static str, fn(&str) -> Result<(), Invalid>),
    /// The most items that a list holds.
    Most(&'static str, usize),
    Amount(&'static str),
    /// A function of the whole table.
    Check(fn(Cursor, &mut Sink)),
}

pub fn apply(rule: &Rule, table: Cursor, sink: &mut Sink) {
    match *rule {
        Rule::Required(fields) => require(table, fields, sink),
        Rule::Present(field) if !table.get(field).exists() => require(table, &[field], sink),
        Rule::Present(_) => {}
        Rule::OneOf(fields) => choose(table, fields, true, sink),
        Rule::AtMostOneOf(fields) => choose(table, fields, false, sink),
        Rule::Choice(field, words) => for_each_value(table, field, |value| check_word(value, words, sink)),
        Rule::NotEmpty(fields) => {
            for field in fields.iter().filter(|field| table.value[field] == "") {
                table.get(field).refuse(sink, "cannot be empty").help("give it a value, or leave it out");
            }
        }
        Rule::Range(field, least, most) => for_each_value(table, field, |value| check_range(value, least, most, sink)),
        Rule::Name(field, syntax) => for_each_value(table, field, |value| value.check_name(sink, syntax)),
        Rule::Text(field, syntax) => for_each_value(table, field, |value| {
            if let Err(invalid) = syntax(value.text()) {
                sink.invalid(codes::INVALID_VALUE, value.span(), invalid);
            }
        }),
        Rule::Most(field, most) => {
            let count = table.get(field).count();
            if count > most {
                table.get(field).refuse(sink, &format!("has {count} entries, and the limit is {most}"));
            }
        }
        Rule::Amount(field) => {
            if table.get(field).exists() {
                quantities::check_quantity(table.get(field), sink);
            }
        }
        Rule::Check(check) => check(table, sink),
    }
}

/// Checks the value of a field that is set, or each item of a list.
fn for_each_value<'a>(table: Cursor<'a>, field: &'a str, mut check: impl FnMut(Cursor<'a>)) {
    match table.get_if_set(field) {
        Some(list) if list.value.is_array() => list.items().for_each(check),
        Some(value) => check(value),
        None => {}
    }
}

/// How a message names a table: `httpGet`, or an entry of `env`.
fn subject(table: Cursor) -> String {
    let is_plural = table.name.ends_with('s') && !matches!(table.name, "nfs" | "cephfs" | "glusterfs" | "os" | "pods");
    if is_plural && !table.name.starts_with("on") || matches!(table.name, "env" | "envFrom" | "dependsOn") {
        format!("an entry of `{}`", table.name)
    } else {
        format!("`{}`", table.name)
    }
}

fn require(table: Cursor, fields: &[&'static str], sink: &mut Sink) {
    let missing: Vec<Cursor> = fields.iter().map(|field| table.get(field)).filter(|field| !field.is_set()).collect();
    match missing.as_slice() {
        [] => {}
        [only] if only.exists() => {
            only.report(sink, codes::INVALID_VALUE, format!("the `{}` of {} is empty", only.name, subject(table)));
        }
        [first, ..] => {
            let names = list(missing.iter().map(|field| field.name), "and");
            first.report(sink, codes::MISSING_KEY, format!("{} needs {names}", subject(table)));
        }
    }
}

fn choose(table: Cursor, fields: &[&'static str], is_required: bool, sink: &mut Sink) {
    let names = table.value.as_object().into_iter().flat_map(Map::keys);
    let mut chosen = names.filter(|name| fields.contains(&name.as_str())).filter_map(|name| table.get_if_set(name));
    match (chosen.next(), chosen.next()) {
        (Some(first), Some(second)) => {
            let message = format!("{} cannot have both `{}` and `{}`", subject(table), first.name, second.name);
            second.conflict(first, sink, message).help("keep one");
        }
        (None, _) if is_required => {
            table.report(sink, codes::MISSING_KEY, format!("{} needs one of {}", subject(table), list(fields, "or")));
        }
        _ => {}
    }
}

fn check_word(value: Cursor, words: &[&str], sink: &mut Sink) {
    if !words.contains(&value.text()) {
        let help = suggest_keyword(value.text(), words.iter().copied())
            .unwrap_or_else(|| format!("use {}", list(words, "or")).into());
        value.refuse(sink, &format!("cannot be {}", quoted(value.text()))).help(help);
    }
}

pub fn check_range(value: Cursor, least: i64, most: i64, sink: &mut Sink) {
    let Some(number) = value.int().filter(|number| !(least..=most).contains(number)) else {
        return;
    };
    let range =
        if number < least && most >= INT32 { format!("at least {least}") } else { format!("from {least} to {most}") };
    if most == PORT {
        value.report(sink, codes::INVALID_VALUE, format!("{number} is not a port: they run from 1 to {PORT}"));
    } else {
        value.refuse(sink, &format!("must be {range}, not {number}"));
    }
}
