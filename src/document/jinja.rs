//! Works out one expression. The only home of minijinja.
//!
//! minijinja parses the expression and carries out each operation. pwc walks the tree between those, because the
//! engine's own walk forgets how a number was spelt, and lets text pass for a number.

mod doubt;
mod engine;
mod error;
mod refuse;
mod value;
mod walk;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use error::ExpressionError;
pub use walk::Notes;

use super::{Table, Value};
use crate::base::limits;
use crate::base::source::Span;
use engine::Engine;

static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new);

/// The names that expressions see, in the engine's form. One serves all the expressions of a spec.
pub struct Scope {
    names: BTreeMap<String, minijinja::Value>,
}

impl Scope {
    pub fn new(names: &Table) -> Self {
        Self { names: value::table_to_engine(names) }
    }

    /// The result has `span` throughout, and the work is taken from `budget`. `fault` says what is wrong with a dotted
    /// name, if anything is, since minijinja does not tell which one was undefined.
    pub fn evaluate(
        &self,
        expression: &str,
        span: Span,
        budget: &mut usize,
        notes: &mut Notes,
        fault: &dyn Fn(&str) -> Option<ExpressionError>,
    ) -> Result<Value, ExpressionError> {
        let result = walk::evaluate(expression, &self.names, &ENGINE, budget, notes);
        let used = &mut notes.used;
        // `default` would pass over a broken variable, and give a value that was not meant.
        if used.iter().any(|path| matches!(fault(path), Some(ExpressionError::AlreadyReported))) {
            return Err(ExpressionError::AlreadyReported);
        }
        let failure = match result {
            Ok(value) if value.is_undefined() => error::undefined(),
            Ok(value) => return value::from_engine(&value, span, &mut { limits::VALUES }, 0),
            Err(ExpressionError::TooLarge) => return Err(ExpressionError::TooLarge),
            Err(failure) => failure,
        };
        // `vars.max-len` uses `len` too, but the first half explains it.
        used.sort_by_key(|path| (!path.starts_with("vars."), path.clone()));
        Err(used.iter().find_map(|path| fault(path)).unwrap_or(failure))
    }
}
