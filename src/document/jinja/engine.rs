//! minijinja, with only the filters whose results stay in proportion to their input.

use std::collections::BTreeMap;

use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value, filters};

use super::error::ExpressionError;
use super::value;
use crate::base::limits;
use crate::base::source::Span;

pub struct Engine(Environment<'static>);

impl Engine {
    pub fn new() -> Self {
        let mut environment = Environment::empty();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(limits::EXPRESSION_FUEL));
        environment.add_filter("abs", filters::abs);
        environment.add_filter("default", filters::default);
        environment.add_filter("float", filters::float);
        environment.add_filter("int", filters::int);
        environment.add_filter("join", join);
        environment.add_filter("length", filters::length);
        environment.add_filter("lower", filters::lower);
        environment.add_filter("max", filters::max);
        environment.add_filter("min", filters::min);
        environment.add_filter("replace", replace);
        environment.add_filter("slug", slug);
        environment.add_filter("string", |value: Value| scalar(&value));
        environment.add_filter("trim", filters::trim);
        environment.add_filter("upper", filters::upper);
        environment.add_test("defined", minijinja::tests::is_defined);
        environment.add_test("undefined", minijinja::tests::is_undefined);
        Self(environment)
    }

    /// Carries out one operation, such as `x0 + x1`, in which `x0` is the first operand.
    pub fn run(&self, operation: &str, operands: &[Value]) -> Result<Value, ExpressionError> {
        let named = operands.iter().enumerate().map(|(index, operand)| (format!("x{index}"), operand.clone()));
        let result = self.0.compile_expression(operation)?.eval(Value::from(BTreeMap::from_iter(named)))?;
        Ok(value::respell(result))
    }

    /// Carries out `left SYMBOL right`. The commonest arithmetic takes far less time than compiling it would.
    pub fn operate(&self, symbol: &str, operands: &[Value; 2]) -> Result<Value, ExpressionError> {
        let whole = match (operands.each_ref().map(|it| it.as_i64().filter(|_| it.is_integer())), symbol) {
            ([Some(left), Some(right)], "+") => left.checked_add(right),
            ([Some(left), Some(right)], "-") => left.checked_sub(right),
            ([Some(left), Some(right)], "*") => left.checked_mul(right),
            _ => None,
        };
        whole.map_or_else(|| self.run(&format!("x0 {symbol} x1"), operands), |number| Ok(number.into()))
    }
}

fn replace(text: String, from: String, to: String) -> Result<String, Error> {
    within_limit(text.len().saturating_add(text.matches(&from).count().saturating_mul(to.len())))?;
    Ok(text.replace(&from, &to))
}

fn join(items: Value, separator: Option<String>) -> Result<String, Error> {
    let mut joined = String::new();
    for (index, item) in items.try_iter()?.enumerate() {
        if index > 0 {
            joined += separator.as_deref().unwrap_or_default();
        }
        joined += &scalar(&item)?;
        within_limit(joined.len() + index)?;
    }
    Ok(joined)
}

/// The ASCII letters and digits of any value, in lower case, with one `-` for whatever stood between them.
fn slug(value: Value) -> Result<String, Error> {
    if value.is_undefined() {
        return Err(ErrorKind::UndefinedError.into());
    }
    let text = value.to_string().to_ascii_lowercase();
    let mut words = Vec::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    // Otherwise -1 and 1 would share a name.
    if text.starts_with('-') && text.parse::<f64>().is_ok() {
        words.insert(0, "minus");
    }
    Ok(if words.is_empty() { "none".to_owned() } else { words.join("-") })
}

fn within_limit(bytes: usize) -> Result<(), Error> {
    if bytes <= limits::FILE_BYTES { Ok(()) } else { Err(ErrorKind::OutOfFuel.into()) }
}

fn scalar(value: &Value) -> Result<String, Error> {
    let text = value::from_engine(value, Span::default(), &mut 1, 0).ok().and_then(|value| value.scalar_text());
    text.ok_or_else(|| ErrorKind::InvalidOperation.into())
}
