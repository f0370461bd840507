//! `${{ expr }}` in string values.
//!
//! pwc finds the expressions itself and hands only those to the engine, so that no shell syntax is ever read as a template.

mod links;
mod unfilled;

use std::cell::OnceCell;
use std::sync::Arc;

pub use links::{variable_links, variables_read};

use compact_str::CompactString;

use super::jinja::{self, ExpressionError, Notes};
use super::{Node, Table, Value};
use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::limits;
use crate::base::source::{SourceMap, Span};
use crate::base::wording::{Extent, Invalid, quoted, suggest};

pub const OPEN: &str = "${{";
const CLOSE: &str = "}}";

/// A use of a name that the spec does not define. It is a mistake unless a part of the spec is unknown.
#[derive(Clone)]
pub struct Undefined {
    /// The first step that leads nowhere, such as `size` in `vars.size`, if that is known.
    pub name: Option<String>,
    /// Only a warning, if the expression has a value without the name.
    pub error: Diagnostic,
}

/// Fills in every expression. One that fails leaves a broken value behind.
pub fn interpolate(
    document: &mut Node,
    is_cluster_plain: bool,
    sources: &SourceMap,
    sink: &mut Sink,
) -> Vec<Undefined> {
    let Some(table) = document.table_mut() else {
        return Vec::new();
    };
    let mut scope = Table::default();
    let vars = table.get("vars").cloned();
    let vars = vars.unwrap_or_else(|| Node::new(Value::from(Table::default()), Span::default()));
    unfilled::warn_in_vars(&vars, sink);
    scope.insert("vars".into(), vars);
    let mut evaluator = Evaluator {
        scope,
        engine: OnceCell::new(),
        budget: limits::EXPANDED_BYTES,
        undefined: Vec::new(),
        sources,
        sink,
    };
    for key in ["name", "run_id"] {
        if let Some(node) = table.get_mut(key) {
            evaluator.fill(node);
        }
    }
    if let Some(name) = full_name(table) {
        evaluator.scope.insert("name".into(), name);
        evaluator.engine.take();
    }
    for (key, node) in table.iter_mut() {
        match key.as_str() {
            "vars" | "name" | "run_id" => {}
            "cluster" if is_cluster_plain => {}
            _ => evaluator.fill(node),
        }
    }
    evaluator.undefined
}

/// What `${{ name }}` stands for: `NAME`, or `NAME-RUN_ID`. It is blamed on the last of those keys.
pub fn full_name(document: &Table) -> Option<Node> {
    let name = document.get("name")?;
    let Some(id) = document.get("run_id") else { return Some(name.clone()) };
    let parts = name.value.scalar_text().zip(id.value.scalar_text());
    Some(Node::new(parts.map_or(Value::Broken, |(name, id)| Value::Text(format!("{name}-{id}").into())), id.span))
}

/// What a dotted name leads to.
enum Lookup<'a> {
    Value(&'a Node),
    Broken,
    /// `step` is the first that leads nowhere, from `table`.
    Nothing {
        step: &'a str,
        table: Option<&'a Table>,
    },
}

struct Evaluator<'a> {
    scope: Table,
    /// `scope` for the engine, which most specs never need.
    engine: OnceCell<jinja::Scope>,
    budget: usize,
    undefined: Vec<Undefined>,
    sources: &'a SourceMap,
    sink: &'a mut Sink,
}

impl Evaluator<'_> {
    fn fill(&mut self, node: &mut Node) {
        // A table that is left alone stays shared with its base.
        if !may_use_variables(node) {
            return;
        }
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| self.fill(item)),
            Value::Table(table) => Arc::make_mut(table).values_mut().for_each(|item| self.fill(item)),
            Value::Text(text) => {
                if let Some(near_miss) = self.scope.get("vars").and_then(|vars| unfilled::near_miss(text, vars)) {
                    self.sink.invalid(codes::UNFILLED_VARIABLE, node.span, near_miss);
                }
                if !text.contains(OPEN) {
                    return;
                }
                let text = std::mem::take(text);
                node.value = self.render(&text, node.span);
                node.as_text = if node.text().is_some() { None } else { node.value.scalar_text().map(Into::into) };
            }
            _ => {}
        }
    }

    fn render(&mut self, text: &str, span: Span) -> Value {
        let mut rendered = Some(CompactString::default());
        let mut rest = text;
        while let Some((before, from_open)) = rest.find(OPEN).map(|at| rest.split_at(at)) {
            let Some(length) = expression_length(from_open) else {
                let help = "end it with `}}`, or write `${{ '${{' }}` for the characters themselves";
                let message = if from_open.contains(CLOSE) && from_open.len() > limits::EXPRESSION_BYTES {
                    format!("this expression is not closed within {} bytes", limits::EXPRESSION_BYTES)
                } else {
                    "this expression is not closed".to_owned()
                };
                self.report(ExpressionError::Invalid(Invalid::new(message, help)), OPEN, span);
                return Value::Broken;
            };
            let (written, after) = from_open.split_at(length);
            let expression = written.get(OPEN.len()..length - CLOSE.len()).unwrap_or_default();
            let mut notes = Notes::default();
            let result = self.evaluate(expression.trim(), span, &mut notes).and_then(|value| self.charge(value));
            if result.is_ok() {
                self.warn(notes, written, span);
            }
            let piece = match result {
                Ok(value) if written.len() == text.len() => return value,
                Ok(value) => value.scalar_text().ok_or_else(|| {
                    let help = "pick one item, or join a list: `${{ vars.flags | join(' ') }}`";
                    ExpressionError::Invalid(Invalid::new(format!("{} cannot be part of text", value.kind()), help))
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

    fn charge(&mut self, value: Value) -> Result<Value, ExpressionError> {
        let node = Node::new(value, Span::default());
        self.spend(node.weight())?;
        Ok(node.value)
    }

    fn spend(&mut self, weight: usize) -> Result<(), ExpressionError> {
        self.budget = self.budget.checked_sub(weight).ok_or(ExpressionError::TooLarge)?;
        Ok(())
    }

    fn evaluate(&mut self, expression: &str, span: Span, notes: &mut Notes) -> Result<Value, ExpressionError> {
        if self.budget == 0 {
            return Err(ExpressionError::AlreadyReported);
        }
        // A plain look-up needs no engine.
        match self.find(expression) {
            Lookup::Value(node) => return Ok(node.value.clone()),
            Lookup::Broken => return Err(ExpressionError::AlreadyReported),
            Lookup::Nothing { .. } => {}
        }
        self.spend(limits::EXPRESSION_WEIGHT)?;
        let mut budget = self.budget;
        let engine = self.engine.get_or_init(|| jinja::Scope::new(&self.scope));
        let result = engine.evaluate(expression, span, &mut budget, notes, &|path| self.fault(path));
        self.budget = budget;
        result
    }

    fn find<'a>(&'a self, path: &'a str) -> Lookup<'a> {
        let mut table = Some(&self.scope);
        let mut found = Lookup::Nothing { step: path, table: None };
        for step in path.split('.') {
            let node = if step.contains('-') { None } else { table.and_then(|table| table.get(step)) };
            match node {
                Some(node) if node.is_broken() => return Lookup::Broken,
                Some(node) => (found, table) = (Lookup::Value(node), node.table()),
                None => return Lookup::Nothing { step, table },
            }
        }
        found
    }

    /// What is wrong with a dotted name, if anything is.
    fn fault(&self, path: &str) -> Option<ExpressionError> {
        match self.find(path) {
            Lookup::Value(_) => None,
            Lookup::Broken => Some(ExpressionError::AlreadyReported),
            Lookup::Nothing { step, table } => {
                Some(ExpressionError::Undefined(Some(step.to_owned()), self.undefined_name(path, step, table)))
            }
        }
    }

    fn undefined_name(&self, path: &str, step: &str, table: Option<&Table>) -> Invalid {
        let names = || table.into_iter().flat_map(Table::keys).map(CompactString::as_str);
        let message = format!("{} is not defined", quoted(path));
        let hyphenated = names().find(|name| name.split('-').next() == Some(step) && *name != step);
        let help = if let Some(name) = hyphenated {
            format!("`-` subtracts; write `vars['{name}']`")
        } else if self.scope.get("vars").and_then(|vars| vars.get(path)).is_some() {
            format!("write `vars.{path}`")
        } else if let Some(similar) = suggest(step, names()) {
            return Invalid::new(message, similar.extent(Extent::Identifier));
        } else if path == "name" {
            "set `name`; it and `run_id` may themselves use only `vars`".to_owned()
        } else if path.starts_with("vars.") {
            format!("define it under `[vars]`, or pass `--set {path}=VALUE`")
        } else {
            "an expression sees `name` and `vars.*`; write `${{ '${{' }}` for the characters themselves".to_owned()
        };
        Invalid::new(message, help)
    }

    fn warn(&mut self, notes: Notes, written: &str, string: Span) {
        if let Some(doubt) = notes.doubt {
            self.sink.invalid(codes::TEXT_IN_EXPRESSION, self.position(written, string), doubt);
        }
        for path in notes.passed_over {
            if let Some(ExpressionError::Undefined(name, invalid)) = self.fault(&path) {
                let mut error = Diagnostic::invalid(codes::UNDEFINED_AS_EMPTY, self.position(written, string), invalid);
                error.label("it counts as empty; `| default(...)` says that this is meant");
                self.undefined.push(Undefined { name, error });
            }
        }
    }

    fn report(&mut self, failure: ExpressionError, written: &str, string: Span) {
        let span = self.position(written, string);
        match failure {
            ExpressionError::AlreadyReported => {}
            ExpressionError::Undefined(name, invalid) => {
                let error = Diagnostic::invalid(codes::BAD_EXPRESSION, span, invalid);
                self.undefined.push(Undefined { name, error });
            }
            ExpressionError::Invalid(invalid) => {
                self.sink.invalid(codes::BAD_EXPRESSION, span, invalid);
            }
            ExpressionError::TooLarge => {
                self.budget = 0;
                let help = format!(
                    "one operation may take {} steps, and a spec's expressions {} MiB; compute large values outside the spec",
                    limits::EXPRESSION_FUEL,
                    limits::EXPANDED_BYTES >> 20
                );
                self.sink
                    .report(codes::LIMIT_EXCEEDED, span, "this expression takes too much work or space")
                    .help(help);
            }
        }
    }

    /// Where an expression stands in its string, or all of the string if escapes have changed its spelling.
    fn position(&self, written: &str, string: Span) -> Span {
        let range = self.sources.get(string.source).and_then(|source| source.find(written, string.range()));
        range.map_or(string, |range| string.part(range))
    }
}

/// Every expression has one of these characters, and so has every [`unfilled::near_miss`].
pub fn may_use_variables(node: &Node) -> bool {
    match &node.value {
        Value::Text(text) => memchr::memchr2(b'$', b'{', text.as_bytes()).is_some(),
        Value::List(items) => items.iter().any(may_use_variables),
        Value::Table(table) => table.values().any(may_use_variables),
        _ => false,
    }
}

/// The length of the expression that `text` starts with, delimiters included. Quotes and braces may hold `}}`.
fn expression_length(text: &str) -> Option<usize> {
    let (mut quote, mut depth) = (None, 0_usize);
    let mut bytes = text.bytes().enumerate().take(limits::EXPRESSION_BYTES).skip(OPEN.len());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => {
                bytes.next();
            }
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
