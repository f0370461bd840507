//! Operations that the engine would carry out, with a result that is always wrong.

use minijinja::Value;

use super::error::{self, ExpressionError};
use super::value::{is_list, plain};
use crate::base::wording::quoted;

const MAKE_A_NUMBER: &str = "write the number without quotes, or convert it with `| int` or `| float`";

/// `*` repeats text and lists. Text such as `0.003` or `8Gi` was meant to be multiplied, unless it is written in place.
pub fn check_factor(value: &Value, is_literal: bool) -> Result<(), ExpressionError> {
    // The engine repeats a list lazily, and charges no fuel for searching or printing the result.
    if is_list(value) {
        return Err(error::invalid("a list cannot be multiplied", "`*` multiplies numbers, and `+` joins lists"));
    }
    if let Some(text) = value.as_str()
        && text.trim_start_matches([' ', '-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
        && !is_literal
    {
        return Err(error::invalid(format!("{} is text, which `*` would repeat", quoted(text)), MAKE_A_NUMBER));
    }
    Ok(())
}

/// The engine puts every number before every text, whatever they say.
pub fn check_order(values: &[Value]) -> Result<(), ExpressionError> {
    let number = values.iter().find(|value| plain(value).is_number());
    if let (Some(text), Some(number)) = (values.iter().find_map(Value::as_str), number) {
        let message = format!("the text {} cannot be ordered against the number {number}", quoted(text));
        return Err(error::invalid(message, MAKE_A_NUMBER));
    }
    if let [left, right] = values
        && is_list(left)
        && is_list(right)
    {
        return left.try_iter()?.zip(right.try_iter()?).try_for_each(|pair| check_order(&<[Value; 2]>::from(pair)));
    }
    Ok(())
}
