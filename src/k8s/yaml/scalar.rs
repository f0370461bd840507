//! What kubectl makes of an unquoted word that YAML 1.2, and so serde_yaml, calls text.

use crate::base::json::{Number, Value};

pub fn plain(word: &str) -> Option<Value> {
    match word {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false.into()),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+') => {
            let digits = word.replace('_', "");
            integer(&digits).map(Value::from).or_else(|| float(digits.parse().ok()?))
        }
        _ => None,
    }
}

/// A leading zero means octal, as in `defaultMode: 0755`.
fn integer(word: &str) -> Option<i64> {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    let unsigned = unsigned.to_ascii_lowercase();
    let (digits, radix) = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))?;
    if digits.starts_with(['-', '+']) {
        return None;
    }
    let size = i64::from_str_radix(digits, radix).ok()?;
    Some(if word.starts_with('-') { -size } else { size })
}

/// JSON has no infinity, and `2.0` reaches the server as `2`.
pub fn float(number: f64) -> Option<Value> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if number.fract() == 0.0 && number.abs() < EXACT {
        return Some((number as i64).into());
    }
    Number::from_f64(number).map(Value::Number)
}
