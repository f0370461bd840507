//! Kubernetes' resource quantities.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use schemars::json_schema;
use serde::{Deserialize, Deserializer};

use crate::base::wording::{Help, Invalid, quoted};

/// A non-negative amount of a resource. Like the API server, it rounds up to a thousandth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    millis: u128,
    notation: Notation,
}

/// Kubernetes prints a quantity in the notation that it was written in.
#[derive(Clone, Copy, Debug, Default)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// How [`Quantity::nearest`] changed an amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Exact,
    /// Up to a thousandth.
    Up,
    /// Down to the largest quantity.
    Capped,
}

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const MOST_MILLIS: u128 = i64::MAX as u128 * 1000;

impl Quantity {
    pub const ZERO: Self = Self::from_millis(0);

    pub const fn from_units(units: u64) -> Self {
        Self::from_millis(units as u128 * 1000)
    }

    pub const fn from_millis(millis: u128) -> Self {
        Self::capped(millis, Notation::Decimal)
    }

    /// Bytes that print as `Ki`, `Mi`, `Gi` and so on.
    pub const fn binary_bytes(bytes: u128) -> Self {
        Self::capped(bytes.saturating_mul(1000), Notation::Binary)
    }

    const fn capped(millis: u128, notation: Notation) -> Self {
        Self { millis: if millis > MOST_MILLIS { MOST_MILLIS } else { millis }, notation }
    }

    /// Reads an amount in someone else's object, where one that is too large stands for "unlimited".
    pub fn nearest(written: &str) -> Option<(Self, Rounding)> {
        let (number, suffix) = split(written.trim());
        let (size, scale) = (number.parse::<f64>().ok()?, Scale::of(suffix)?);
        if let Some((millis, rounding)) = scale.millis(number) {
            return Some((Self { millis, notation: scale.notation }, rounding));
        }
        let is_large = size * scale.factor as f64 * 10f64.powf(scale.power as f64) >= i64::MAX as f64;
        is_large.then_some((Self::from_millis(MOST_MILLIS), Rounding::Capped))
    }

    pub const fn millis(self) -> u128 {
        self.millis
    }

    /// The amount in whole units, rounded up.
    pub fn units(self) -> u64 {
        u64::try_from(self.millis.div_ceil(1000)).unwrap_or(u64::MAX)
    }

    pub const fn is_whole(self) -> bool {
        self.millis.is_multiple_of(1000)
    }

    pub const fn is_zero(self) -> bool {
        self.millis == 0
    }

    pub const fn saturating_add(self, other: Self) -> Self {
        let notation = if self.is_zero() { other.notation } else { self.notation };
        Self::capped(self.millis + other.millis, notation)
    }

    pub const fn saturating_sub(self, other: Self) -> Self {
        Self::capped(self.millis.saturating_sub(other.millis), self.notation)
    }

    pub const fn saturating_mul(self, factor: u64) -> Self {
        Self::capped(self.millis.saturating_mul(factor as u128), self.notation)
    }
}

impl FromStr for Quantity {
    type Err = Invalid;

    fn from_str(written: &str) -> Result<Self, Invalid> {
        let text = written.trim();
        if text.starts_with('-') {
            let message = format!("the quantity {} is negative", quoted(written));
            return Err(Invalid::new(message, "use zero or more"));
        }
        let (number, suffix) = split(text);
        let points = number.bytes().filter(|byte| *byte == b'.').count();
        let is_number = points <= 1 && number.len() > points;
        let scale = if is_number { Scale::of(suffix) } else { None };
        let Some(scale) = scale else {
            let respelt = if is_number { respell(written, number, suffix) } else { None };
            let help = respelt.unwrap_or_else(|| {
                "write a number with an optional suffix, such as `8`, `500m`, `100G` or `16Gi`".into()
            });
            return Err(Invalid::new(format!("{} is not a quantity", quoted(written)), help));
        };
        let (millis, _) = scale.millis(number).ok_or_else(|| {
            let message = format!("the quantity {} is too large or too precise", quoted(written));
            Invalid::new(message, "Kubernetes counts to just under `8Ei`, in steps of `1m`")
        })?;
        Ok(Self { millis, notation: scale.notation })
    }
}

/// The digits and points that a quantity starts with, and the rest.
fn split(text: &str) -> (&str, &str) {
    let text = text.strip_prefix('+').unwrap_or(text);
    text.split_at(text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count())
}

/// What a suffix multiplies by: `factor` times ten to the `power`.
struct Scale {
    factor: u128,
    power: i64,
    notation: Notation,
}

impl Scale {
    fn of(suffix: &str) -> Option<Self> {
        if let Some((power, _)) = (-9..).step_by(3).zip(DECIMAL).find(|(_, s)| *s == suffix) {
            return Some(Self { factor: 1, power, notation: Notation::Decimal });
        }
        if let Some(index) = BINARY.iter().position(|s| *s == suffix) {
            return Some(Self { factor: 1 << (10 * index), power: 0, notation: Notation::Binary });
        }
        let power: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self { factor: 1, power: power.into(), notation: Notation::Exponent })
    }

    fn millis(&self, number: &str) -> Option<(u128, Rounding)> {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.trim_end_matches('0');
        let mut digits = whole.bytes().chain(fraction.bytes());
        let digits = digits.try_fold(0_u128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        let scaled = digits.checked_mul(self.factor)?;
        let power = self.power + 3 - i64::try_from(fraction.len()).ok()?;
        let ten = u32::try_from(power.unsigned_abs()).ok().and_then(|p| 10u128.checked_pow(p));
        let (millis, is_exact) = match (scaled, power) {
            (0, _) => (0, true),
            (_, 0..) => (scaled.checked_mul(ten?)?, true),
            _ => ten.map_or((1, false), |ten| (scaled.div_ceil(ten), scaled.is_multiple_of(ten))),
        };
        (millis <= MOST_MILLIS).then_some((millis, if is_exact { Rounding::Exact } else { Rounding::Up }))
    }
}

/// The cure for a unit that people write elsewhere: `80GB`, `16 GiB`, `4gi`.
fn respell(written: &str, number: &str, suffix: &str) -> Option<Help> {
    let upper = suffix.trim().to_ascii_uppercase();
    let mut letters = upper.chars();
    let prefix = letters.next().filter(|c| "KMGTPE".contains(*c))?;
    let binary = format!("{number}{prefix}i");
    let decimal = format!("{number}{}", if prefix == 'K' { 'k' } else { prefix });
    let either = || format!("write {} for powers of 1000, or {} for powers of 1024", quoted(&decimal), quoted(&binary));
    match letters.as_str() {
        "I" | "IB" => {
            // For a CPU, `500mi` is a slip for `500m`.
            let is_certain = suffix.trim() != "mi";
            Some(Help::from(format!("write {}", quoted(&binary))).guess(written, &binary).certain_if(is_certain))
        }
        // Thousandths, with a stray space.
        "" if suffix.trim() == "m" => {
            Some(Help::from(format!("write {}", quoted(&format!("{number}m")))).guess(written, format!("{number}m")))
        }
        "" | "B" => Some(Help::from(either()).guess(written, &decimal)),
        _ => None,
    }
}

/// Kubernetes' canonical form, so that the server stores what pwc wrote.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Divides by `base` while that is exact, at most `most` times.
        fn reduce(mut value: u128, base: u128, most: usize) -> (u128, usize) {
            let mut steps = 0;
            while steps < most && value.is_multiple_of(base) {
                value /= base;
                steps += 1;
            }
            (value, steps)
        }
        let (value, thousands) = reduce(self.millis, 1000, 7);
        match self.notation {
            _ if self.is_zero() => f.write_str("0"),
            Notation::Binary if self.is_whole() && self.millis >= 1_024_000 => {
                let (value, steps) = reduce(self.millis / 1000, 1024, 6);
                write!(f, "{value}{}", BINARY[steps])
            }
            Notation::Exponent if thousands != 1 => {
                write!(f, "{value}e{}", thousands as i32 * 3 - 3)
            }
            _ => write!(f, "{value}{}", DECIMAL[thousands + 2]),
        }
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.millis == other.millis
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.millis.cmp(&other.millis)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::Unit::Quantity.parse(deserializer, "a quantity such as \"16Gi\", \"500m\" or 8")
    }
}

super::inline_schema!([] Quantity, |_| {
    json_schema!({
        "title": "Quantity",
        "type": ["string", "number"],
        "minimum": 0,
        "pattern": r"^\s*\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?\s*$",
    })
});

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn prints_the_canonical_form() {
        let cases = "1024Mi=1Gi 0.5=500m 1.5Gi=1536Mi 1000=1k 100G=100G 0Gi=0 +8=8 .5Ki=512 5.=5 \
                     1e3=1e3 12E2=1200 1e-3=1e-3 2E=2E 1.0001=1001m 1n=1m 0.1Gi=107374182400m \
                     7Ei=7Ei 0e999=0 1e-999=1e-3";
        for (written, canonical) in cases.split(' ').filter_map(|case| case.split_once('=')) {
            assert_eq!(parse(written).to_string(), canonical, "{written}");
        }
    }

    #[test]
    fn compares_by_value_and_saturates() {
        assert_eq!(parse("1Ki"), parse("1024"));
        assert!(parse("1G") < parse("1Gi"));
        assert_eq!(Quantity::ZERO.saturating_add(parse("1Gi")).saturating_mul(3).to_string(), "3Gi");
        assert_eq!(parse("7Ei").saturating_mul(u64::MAX).units(), i64::MAX as u64);
    }

    #[test]
    fn a_cure_that_could_be_a_millionfold_wrong_is_only_a_guess() {
        let is_certain = |text: &str| text.parse::<Quantity>().unwrap_err().correction.unwrap().is_certain;
        assert!(is_certain("4gi") && is_certain("500mib") && !is_certain("500mi"));
    }

    #[test]
    fn refusals_name_the_cure() {
        let refusal = |text: &str| text.parse::<Quantity>().unwrap_err().to_string();
        assert!(refusal("80GB").ends_with("write `80G` for powers of 1000, or `80Gi` for powers of 1024"));
        assert!(refusal("16 GiB").ends_with("write `16Gi`"));
        assert!(refusal("-1").contains("negative"));
        assert!(refusal("8Ei").contains("too large"));
        assert!(refusal("1e99").contains("too large"));
        assert!(refusal("1.2.3").contains("not a quantity"));
    }
}
