//! `${{ expr }}` in string values. The only home of minijinja.
//!
//! pwc finds the expressions itself and hands over only those, so that no shell syntax is ever read as a template.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use minijinja::value::ValueKind;
use minijinja::{Environment, ErrorKind, UndefinedBehavior, filters};

use super::{Node, Table, Value};
use crate::diagnostic::{Sink, codes};
use crate::limits;
use crate::source::{SourceMap, Span};
use crate::units::{Invalid, list, nearest, quoted};

const OPEN: &str = "${{";
const CLOSE: &str = "}}";
const FILTERS: [&str; 12] = [
    "abs", "default", "int", "join", "length", "lower", "max", "min", "replace", "string", "trim",
    "upper",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// A base, which may use variables that only its children define. The span is that of `partial`.
    Partial(Span),
}

/// Fills in every expression. One that fails leaves a broken value behind.
pub fn interpolate(
    document: &mut Node,
    completeness: Completeness,
    sources: &SourceMap,
    sink: &mut Sink,
) {
    let Some(table) = document.table_mut() else {
        return;
    };
    let mut scope = Table::new();
    let vars = table.get("vars").cloned();
    let vars = vars.unwrap_or_else(|| Node::new(Value::Table(Table::new()), Span::default()));
    warn_of_expressions(&vars, sink);
    scope.insert("vars".to_owned(), vars);
    let mut evaluator = Evaluator {
        scope,
        engine: OnceCell::new(),
        budget: limits::EXPANDED_BYTES,
        completeness,
        sources,
        sink,
    };
    if let Some(name) = table.get_mut("name") {
        evaluator.fill(name);
        evaluator.scope.insert("name".to_owned(), name.clone());
        evaluator.engine.take();
    }
    for (key, node) in table {
        if key != "vars" && key != "name" {
            evaluator.fill(node);
        }
    }
}

fn warn_of_expressions(node: &Node, sink: &mut Sink) {
    match &node.value {
        Value::Text(text) if text.contains(OPEN) => {
            sink.report(
                codes::NO_EFFECT,
                node.span,
                "expressions in `[vars]` are not evaluated",
            )
            .label("this stays as typed")
            .help("`[vars]` holds plain values; write the expression where the value is used");
        }
        Value::List(items) => items
            .iter()
            .for_each(|item| warn_of_expressions(item, sink)),
        Value::Table(table) => table
            .values()
            .for_each(|item| warn_of_expressions(item, sink)),
        _ => {}
    }
}

struct Evaluator<'a> {
    scope: Table,
    /// The environment and the scope in minijinja's terms. Most specs only look values up, and never need it.
    engine: OnceCell<(Environment<'static>, minijinja::Value)>,
    budget: usize,
    completeness: Completeness,
    sources: &'a SourceMap,
    sink: &'a mut Sink,
}

enum Failure {
    /// It names something that a child of this file could define.
    Undefined(Invalid),
    Invalid(Invalid),
    TooLarge,
    /// It uses a value that has been reported already.
    Echo,
}

impl Evaluator<'_> {
    fn fill(&mut self, node: &mut Node) {
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| self.fill(item)),
            Value::Table(table) => table.values_mut().for_each(|item| self.fill(item)),
            Value::Text(text) if text.contains(OPEN) => {
                let text = std::mem::take(text);
                node.value = self.render(&text, node.span);
                node.as_text = node
                    .value
                    .scalar_text()
                    .filter(|_| node.text().is_none())
                    .map(Into::into);
                if !matches!(node.value, Value::Text(_)) {
                    blame(node, node.span);
                }
            }
            _ => {}
        }
    }

    fn render(&mut self, text: &str, span: Span) -> Value {
        let mut rendered = Some(String::new());
        let mut rest = text;
        while let Some((before, from_open)) = rest.find(OPEN).map(|at| rest.split_at(at)) {
            let Some(length) = expression_length(from_open) else {
                let help =
                    "end it with `}}`, or write `${{ '${{' }}` for the characters themselves";
                let message =
                    match from_open.contains(CLOSE) && from_open.len() > limits::EXPRESSION_BYTES {
                        true => format!(
                            "this expression is not closed within {} bytes",
                            limits::EXPRESSION_BYTES
                        ),
                        false => "this expression is not closed".to_owned(),
                    };
                self.report(Failure::Invalid(Invalid::new(message, help)), OPEN, span);
                return Value::Broken;
            };
            let (written, after) = from_open.split_at(length);
            let expression = written
                .get(OPEN.len()..length - CLOSE.len())
                .unwrap_or_default();
            let result = self
                .evaluate(expression.trim())
                .and_then(|value| self.charge(value));
            let piece = match result {
                Ok(value) if written.len() == text.len() => return value,
                Ok(value) => value.scalar_text().ok_or_else(|| {
                    let help = "pick one item, or join a list: `${{ vars.flags | join(' ') }}`";
                    Failure::Invalid(Invalid::new(
                        format!("{} cannot be part of text", value.kind()),
                        help,
                    ))
                }),
                Err(failure) => Err(failure),
            };
            rendered = match piece {
                Ok(piece) => rendered.map(|so_far| so_far + before + &piece),
                Err(failure) => {
                    self.report(failure, written, span);
                    None
                }
            };
            rest = after;
        }
        rendered.map_or(Value::Broken, |so_far| Value::Text(so_far + rest))
    }

    fn charge(&mut self, value: Value) -> Result<Value, Failure> {
        let node = Node::new(value, Span::default());
        self.budget = self
            .budget
            .checked_sub(node.weight())
            .ok_or(Failure::TooLarge)?;
        Ok(node.value)
    }

    fn evaluate(&self, expression: &str) -> Result<Value, Failure> {
        if self.budget == 0 {
            return Err(Failure::Echo);
        }
        // A plain look-up keeps the value as typed, which arithmetic on `1.10` would not.
        match self.look_up(expression) {
            Ok(node) if node.is_broken() => return Err(Failure::Echo),
            Ok(node) => return Ok(node.value.clone()),
            Err(_) => {}
        }
        let (environment, scope) = self
            .engine
            .get_or_init(|| (environment(), table_to_engine(&self.scope)));
        let compiled = environment
            .compile_expression(expression)
            .map_err(|error| explain(&error))?;
        let result = compiled.eval(scope.clone());
        if let Ok(value) = &result
            && !value.is_undefined()
        {
            return from_engine(value, &mut { limits::VALUES }, 0);
        }
        let mut used = Vec::from_iter(compiled.undeclared_variables(true));
        // `vars.max-len` uses `len` too, but the first half explains it.
        used.sort_by(|a, b| {
            b.starts_with("vars.")
                .cmp(&a.starts_with("vars."))
                .then(a.cmp(b))
        });
        for path in &used {
            if self.look_up(path).map_err(Failure::Undefined)?.is_broken() {
                return Err(Failure::Echo);
            }
        }
        Err(result.map_or_else(|error| explain(&error), |_| undefined()))
    }

    fn look_up(&self, path: &str) -> Result<&Node, Invalid> {
        let mut table = Some(&self.scope);
        let mut found = None;
        for step in path.split('.') {
            found = table
                .and_then(|table| table.get(step))
                .filter(|_| !step.contains('-'));
            match found {
                Some(node) => table = node.table(),
                None => return Err(self.undefined_name(path, step, table)),
            }
        }
        found.ok_or_else(|| self.undefined_name(path, path, None))
    }

    fn undefined_name(&self, path: &str, step: &str, table: Option<&Table>) -> Invalid {
        let names = || table.into_iter().flat_map(Table::keys).map(String::as_str);
        let hyphenated = names().find(|name| name.split('-').next() == Some(step) && *name != step);
        let help = if let Some(name) = hyphenated {
            format!("`-` subtracts; write `vars['{name}']`")
        } else if self
            .scope
            .get("vars")
            .and_then(|vars| vars.get(path))
            .is_some()
        {
            format!("write `vars.{path}`")
        } else if let Some(name) = nearest(step, names()) {
            format!("did you mean `{name}`?")
        } else if path == "name" {
            "set `name`, which itself may use only `vars`".to_owned()
        } else if path.starts_with("vars.") {
            format!("define it under `[vars]`, or pass `--set {path}=VALUE`")
        } else {
            "an expression sees `name` and `vars.*`; write `${{ '${{' }}` for the characters themselves".to_owned()
        };
        Invalid::new(format!("{} is not defined", quoted(path)), help)
    }

    fn report(&mut self, failure: Failure, written: &str, string: Span) {
        let (code, invalid) = match failure {
            Failure::Undefined(_) if self.completeness != Completeness::Whole => return,
            Failure::Echo => return,
            Failure::Undefined(invalid) | Failure::Invalid(invalid) => {
                (codes::BAD_EXPRESSION, invalid)
            }
            Failure::TooLarge => {
                self.budget = 0;
                let help = "compute large values outside the spec";
                (
                    codes::LIMIT_EXCEEDED,
                    Invalid::new("this expression takes too much work or space", help),
                )
            }
        };
        let span = self
            .position(written, string)
            .map_or(string, |range| string.part(range));
        self.sink.invalid(code, span, invalid);
    }

    /// Where an expression stands in its string's source text, unless escapes have changed its spelling.
    fn position(&self, written: &str, string: Span) -> Option<Range<usize>> {
        let source = self.sources.get(string.source)?;
        let start = source.text.get(string.range())?.find(written)?;
        Some(start..start + written.len())
    }
}

/// The length of the expression that `text` starts with, delimiters included. Quotes and braces may hold `}}`.
fn expression_length(text: &str) -> Option<usize> {
    let (mut quote, mut depth) = (None, 0_usize);
    let mut bytes = text
        .bytes()
        .enumerate()
        .take(limits::EXPRESSION_BYTES)
        .skip(OPEN.len());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth > 0 => depth -= 1,
            (None, b'}') if text.as_bytes().get(at + 1) == Some(&b'}') => {
                return Some(at + CLOSE.len());
            }
            _ => {}
        }
    }
    None
}

/// What an expression made is blamed on the expression, down to its last item.
fn blame(node: &mut Node, span: Span) {
    let children: Vec<_> = match &mut node.value {
        Value::List(items) => items.iter_mut().collect(),
        Value::Table(table) => table.values_mut().collect(),
        _ => Vec::new(),
    };
    for child in children.into_iter().filter(|child| child.span.is_nowhere()) {
        (child.span, child.key) = (span, span);
        blame(child, span);
    }
}

/// Only filters whose results stay small: fuel counts instructions, not what a filter allocates.
fn environment() -> Environment<'static> {
    let mut environment = Environment::empty();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(limits::EXPRESSION_FUEL));
    environment.add_filter("abs", filters::abs);
    environment.add_filter("default", filters::default);
    environment.add_filter("int", filters::int);
    environment.add_filter("length", filters::length);
    environment.add_filter("lower", filters::lower);
    environment.add_filter("max", filters::max);
    environment.add_filter("min", filters::min);
    environment.add_filter("trim", filters::trim);
    environment.add_filter("upper", filters::upper);
    environment.add_filter("string", |value: minijinja::Value| scalar(&value));
    environment.add_filter("replace", |text: String, from: String, to: String| {
        within_limit(
            text.len()
                .saturating_add(text.matches(&from).count().saturating_mul(to.len())),
        )?;
        Ok(text.replace(&from, &to))
    });
    environment.add_filter(
        "join",
        |items: minijinja::Value, separator: Option<String>| {
            let mut joined = String::new();
            for (index, item) in items.try_iter()?.enumerate() {
                joined.extend(separator.as_deref().filter(|_| index > 0));
                joined += &scalar(&item)?;
                within_limit(joined.len() + index)?;
            }
            Ok(joined)
        },
    );
    environment.add_test("defined", minijinja::tests::is_defined);
    environment.add_test("undefined", minijinja::tests::is_undefined);
    environment
}

fn within_limit(bytes: usize) -> Result<(), minijinja::Error> {
    (bytes <= limits::FILE_BYTES)
        .then_some(())
        .ok_or_else(|| ErrorKind::OutOfFuel.into())
}

/// A scalar as TOML spells it, where minijinja would write Python's `True` and `4.0`.
fn scalar(value: &minijinja::Value) -> Result<String, minijinja::Error> {
    let text = from_engine(value, &mut 1, 0)
        .ok()
        .and_then(|value| value.scalar_text());
    text.ok_or_else(|| ErrorKind::InvalidOperation.into())
}

fn undefined() -> Failure {
    let help = "check the names and indexes in it, or give a fallback: `vars.x | default(1)`";
    Failure::Undefined(Invalid::new(
        "this expression uses something that is not defined",
        help,
    ))
}

fn explain(error: &minijinja::Error) -> Failure {
    let (message, help) = match error.kind() {
        ErrorKind::OutOfFuel => return Failure::TooLarge,
        ErrorKind::UndefinedError => return undefined(),
        ErrorKind::SyntaxError | ErrorKind::BadEscape => (
            "this is not a valid expression",
            "expressions look like `${{ vars.size * 2 }}`; write `${{ '${{' }}` for the characters themselves".to_owned(),
        ),
        ErrorKind::UnknownFilter | ErrorKind::UnknownFunction | ErrorKind::UnknownMethod | ErrorKind::UnknownTest => (
            "this expression calls something that does not exist",
            format!("the filters are {}, as in `name | upper`", list(FILTERS, "and")),
        ),
        _ => (
            "this expression cannot be worked out for these values",
            "arithmetic needs numbers that fit 64 bits and no division by zero; `~` joins text, and `| int` makes a number"
                .to_owned(),
        ),
    };
    Failure::Invalid(Invalid::new(message, help))
}

fn table_to_engine(table: &Table) -> minijinja::Value {
    let entries = table
        .iter()
        .map(|(key, node)| (key.clone(), to_engine(node)));
    entries.collect::<BTreeMap<_, _>>().into()
}

fn to_engine(node: &Node) -> minijinja::Value {
    match &node.value {
        Value::Text(text) => text.as_str().into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(text) => text.parse().unwrap_or(f64::NAN).into(),
        Value::Boolean(truth) => (*truth).into(),
        Value::List(items) => items.iter().map(to_engine).collect::<Vec<_>>().into(),
        Value::Table(table) => table_to_engine(table),
        Value::Broken => minijinja::Value::UNDEFINED,
    }
}

/// `room` counts down the values that may still be made, since a repeated list is lazy and has no size yet.
fn from_engine(value: &minijinja::Value, room: &mut usize, depth: usize) -> Result<Value, Failure> {
    let cost = 1 + value.as_str().map_or(0, |text| text.len() >> 10) * usize::from(depth > 0);
    *room = room
        .checked_sub(cost)
        .filter(|_| depth <= limits::NESTING)
        .ok_or(Failure::TooLarge)?;
    let mut node = |item: &minijinja::Value| {
        Ok(Node::new(
            from_engine(item, room, depth + 1)?,
            Span::default(),
        ))
    };
    let items = || value.try_iter().map_err(|error| explain(&error));
    Ok(match value.kind() {
        ValueKind::String => Value::Text(value.to_string()),
        ValueKind::Bool => Value::Boolean(value.is_true()),
        ValueKind::Number => match (i64::try_from(value.clone()), f64::try_from(value.clone())) {
            (Ok(number), _) => Value::Integer(number),
            (_, Ok(number)) if number.is_finite() && !value.is_integer() => {
                Value::Float(number.to_string())
            }
            _ => return Err(explain(&ErrorKind::InvalidOperation.into())),
        },
        ValueKind::Seq | ValueKind::Iterable => {
            Value::List(items()?.map(|item| node(&item)).collect::<Result<_, _>>()?)
        }
        ValueKind::Map => {
            let entry = |key: minijinja::Value| {
                Ok((
                    key.to_string(),
                    node(&value.get_item(&key).unwrap_or_default())?,
                ))
            };
            Value::Table(items()?.map(entry).collect::<Result<_, _>>()?)
        }
        _ => return Err(undefined()),
    })
}
