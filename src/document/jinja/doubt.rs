//! Operations that have a result, but hardly the one that was meant. Most take text for something else, which happens
//! when a number has quotes in a file, or a value is mistyped after `--set`.

use minijinja::Value;

use super::value::{is_text, plain};
use crate::base::wording::{Invalid, quoted};

/// `left SYMBOL right`, where the operands are in the form that the engine gets.
pub fn about_operation(left: &Value, symbol: &str, right: &Value) -> Option<Invalid> {
    match symbol {
        "+" => {
            let (left, right) = (numeric_text(left)?, numeric_text(right)?);
            let message = format!("{} and {} are text, so `+` joins them", quoted(left), quoted(right));
            Some(Invalid::new(message, "convert each with `| int` or `| float` to add them, or join them with `~`"))
        }
        "==" | "!=" => about_equality(left, right),
        "in" | "not in" if !is_text(right) => {
            let items = Vec::from_iter(right.try_iter().ok()?);
            if items.contains(left) { None } else { items.iter().find_map(|item| about_equality(left, item)) }
        }
        _ => None,
    }
}

fn about_equality(left: &Value, right: &Value) -> Option<Invalid> {
    let (text, other) = if is_text(left) { (left.as_str()?, plain(right)) } else { (right.as_str()?, plain(left)) };
    let meant = match text {
        "true" | "false" => Value::from(text == "true"),
        _ => Value::from(text.parse::<f64>().ok()?),
    };
    if meant.kind() != other.kind() || meant != other {
        return None;
    }
    let message = format!("the text {} never equals the same value without quotes", quoted(text));
    Some(Invalid::new(message, "put both in quotes or neither, or convert one with `| string`"))
}

/// One side of `*`, which is not written in place. Repeating a `-` or a space is a fair use.
pub fn about_factor(value: &Value) -> Option<Invalid> {
    let text = value.as_str()?;
    if !text.is_empty() && !text.contains(char::is_alphanumeric) {
        return None;
    }
    let subject =
        if text.is_empty() { "this value is empty text".to_owned() } else { format!("{} is text", quoted(text)) };
    Some(Invalid::new(format!("{subject}, so `*` repeats it"), "give the variable a number"))
}

/// The condition of `if`, `not`, `and` or `or`.
pub fn about_condition(value: &Value) -> Option<Invalid> {
    let text = value.as_str().filter(|text| ["false", "no"].iter().any(|no| text.eq_ignore_ascii_case(no)))?;
    let help = "write `false`, in lower case and without quotes, or compare the text with `==`";
    Some(Invalid::new(format!("{} is text, which counts as true", quoted(text)), help))
}

/// What a filter is applied to.
pub fn about_subject(value: &Value, filter: &str) -> Option<Invalid> {
    if !matches!(filter, "join" | "max" | "min") {
        return None;
    }
    let text = value.as_str().filter(|text| text.chars().count() > 1)?;
    let message = format!("{} is text, so `{filter}` works on its characters", quoted(text));
    Some(Invalid::new(message, "give the variable a list, as in `--set 'vars.names=[\"a\", \"b\"]'`"))
}

fn numeric_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| text.parse().is_ok_and(f64::is_finite))
}
