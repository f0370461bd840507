//! Lengths of time, in the whole seconds that Kubernetes' fields hold.

use std::fmt;
use std::str::FromStr;

use schemars::json_schema;
use serde::{Deserialize, Deserializer};

use crate::base::wording::{Help, Invalid, quoted};

/// At most `i32::MAX` seconds, so that it fits every field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(u32);

const UNITS: [(char, u32); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];
const LONGEST: u32 = i32::MAX as u32;

impl Duration {
    pub const fn from_seconds(seconds: u32) -> Self {
        Self(if seconds > LONGEST { LONGEST } else { seconds })
    }

    pub const fn seconds(self) -> u32 {
        self.0
    }
}

impl FromStr for Duration {
    type Err = Invalid;

    fn from_str(written: &str) -> Result<Self, Invalid> {
        let seconds = seconds(&written.trim().to_ascii_lowercase()).ok_or_else(|| {
            let mut help = Help::from(
                "write whole numbers of `d`, `h`, `m` and `s`, largest first, such as `90s`, `1h30m` or `7d`",
            );
            if let Some(short) = abbreviate(written) {
                help = help.guess(written, short).certain_if(true);
            }
            Invalid::new(format!("{} is not a duration", quoted(written)), help)
        })?;
        u32::try_from(seconds).ok().filter(|seconds| *seconds <= LONGEST).map(Self).ok_or_else(|| {
            let message = format!("the duration {} is too long", quoted(written));
            Invalid::new(message, format!("Kubernetes counts up to {LONGEST} seconds, or 68 years"))
        })
    }
}

fn seconds(text: &str) -> Option<u64> {
    let number = |digits: &str| {
        let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        valid.then(|| digits.parse().unwrap_or(u64::MAX))
    };
    if !text.contains(char::is_alphabetic) {
        return number(text);
    }
    let (mut rest, mut total) = (text, 0u64);
    for (unit, length) in UNITS {
        if let Some((count, after)) = rest.split_once(unit) {
            total = total.saturating_add(number(count)?.saturating_mul(length.into()));
            rest = after;
        }
    }
    rest.is_empty().then_some(total)
}

/// The short form of a duration whose units are words, such as `10min` or `1 hour 30 minutes`.
fn abbreviate(written: &str) -> Option<String> {
    let lower = written.to_ascii_lowercase();
    let (mut rest, mut short) = (lower.trim(), String::new());
    while !rest.is_empty() {
        let (count, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (word, after) = after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(after.len()));
        short.push_str(count);
        short.push(match word.trim() {
            "d" | "day" | "days" => 'd',
            "h" | "hr" | "hrs" | "hour" | "hours" => 'h',
            "m" | "min" | "mins" | "minute" | "minutes" => 'm',
            "s" | "sec" | "secs" | "second" | "seconds" => 's',
            _ => return None,
        });
        rest = after;
    }
    seconds(&short).map(|_| short)
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return f.write_str("0s");
        }
        let mut rest = self.0;
        for (unit, length) in UNITS {
            if rest >= length {
                write!(f, "{}{unit}", rest / length)?;
                rest %= length;
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::Unit::Duration.parse(deserializer, "a duration such as \"90s\", \"1h30m\" or \"7d\", or whole seconds")
    }
}

super::inline_schema!([] Duration, |_| {
    json_schema!({
        "title": "Duration",
        "type": ["string", "integer"],
        "minimum": 0,
        "maximum": LONGEST,
        "pattern": r"^\s*([0-9]+|(?=[0-9])([0-9]+[dD])?([0-9]+[hH])?([0-9]+[mM])?([0-9]+[sS])?)\s*$",
    })
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_prints() {
        for (written, seconds, shown) in
            [("90s", 90, "1m30s"), (" 1H30m", 5400, "1h30m"), ("7d", 604_800, "7d"), ("0", 0, "0s")]
        {
            let duration: Duration = written.parse().unwrap();
            assert_eq!((duration.seconds(), duration.to_string().as_str()), (seconds, shown));
        }
    }

    #[test]
    fn refuses_what_is_not_whole_ordered_or_in_range() {
        for text in ["", "1.5h", "30m1h", "-1", "5ms", "1h30", "2147483648", "99999999999999999999d"] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
    }
}
