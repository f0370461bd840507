//! Why an expression has no value.

use minijinja::ErrorKind;

use crate::base::wording::{Invalid, list};

const FILTERS: [&str; 14] = [
    "abs", "default", "float", "int", "join", "length", "lower", "max", "min", "replace", "slug", "string", "trim",
    "upper",
];

pub enum ExpressionError {
    /// It names something that is not defined: this, if it is known.
    Undefined(Option<String>, Invalid),
    Invalid(Invalid),
    TooLarge,
    /// It uses a value that has been reported already.
    AlreadyReported,
}

pub fn invalid(message: impl Into<String>, help: &str) -> ExpressionError {
    ExpressionError::Invalid(Invalid::new(message.into(), help))
}

pub fn undefined() -> ExpressionError {
    let help = "check the names and indexes in it, or give a fallback: `vars.x | default(1)`";
    ExpressionError::Undefined(None, Invalid::new("this expression uses something that is not defined", help))
}

pub fn unknown_call() -> ExpressionError {
    let help = format!("the filters are {}, as in `name | upper`", list(FILTERS, "and"));
    invalid("this expression calls something that does not exist", &help)
}

pub fn unfit_values() -> ExpressionError {
    invalid(
        "this expression cannot be worked out for these values",
        "arithmetic takes numbers that fit 64 bits, and no lists or division by zero; `~` joins text, and `| int` makes a number",
    )
}

impl From<minijinja::Error> for ExpressionError {
    fn from(error: minijinja::Error) -> Self {
        match error.kind() {
            ErrorKind::OutOfFuel => Self::TooLarge,
            _ if error.detail().is_some_and(|detail| detail.contains("too large")) => Self::TooLarge,
            _ if error.detail().is_some_and(|detail| detail.contains("recursion")) => invalid(
                "this expression is nested too deeply: about 70 brackets may be open at once",
                "compute the value outside the spec, and pass it with `--set`",
            ),
            ErrorKind::UndefinedError => undefined(),
            ErrorKind::SyntaxError | ErrorKind::BadEscape => invalid(
                "this is not a valid expression",
                "expressions look like `${{ vars.size * 2 }}`; write `${{ '${{' }}` for the characters themselves",
            ),
            ErrorKind::UnknownFilter | ErrorKind::UnknownTest => unknown_call(),
            _ => unfit_values(),
        }
    }
}
