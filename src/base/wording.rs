//! The phrases that messages are made of.

mod escape;
mod suggest;

use std::fmt::{self, Display};

pub use escape::{on_one_line, printable, printable_lines};
pub use suggest::{Correction, Extent, Help, did_you_mean, nearest, suggest, suggest_keyword};

/// Why a value was refused, and the cure if there is one. Neither part holds a newline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    pub message: String,
    pub help: Option<String>,
    pub correction: Option<Box<Correction>>,
    /// Whether the fault is in the length alone.
    pub is_too_long: bool,
}

impl Invalid {
    pub fn new(message: impl Into<String>, help: impl Into<Help>) -> Self {
        let Help { text, correction } = help.into();
        Self { message: message.into(), help: Some(text), correction: correction.map(Box::new), is_too_long: false }
    }
}

/// The help follows on a second line.
impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n{help}"))
    }
}

impl std::error::Error for Invalid {}

/// A user's text as it appears in a message: in backticks, on one line, and of bounded length.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut shown = String::from("`");
    for c in text.chars().take(LONGEST) {
        match c {
            '"' | '\'' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    if text.chars().nth(LONGEST).is_some() {
        shown.push_str("...");
    }
    shown + "`"
}

/// Such as `1 file` or `2 files`.
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Such as `12 bytes` or `1.5 MiB`. It rounds up, so that a size past a limit never reads as the limit.
pub fn byte_size(bytes: u64) -> String {
    let units = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    let Some((unit, size)) = units.into_iter().find(|(_, size)| bytes >= *size) else {
        return counted(bytes, "byte");
    };
    let tenths = bytes.saturating_mul(10).div_ceil(size);
    format!("{}.{} {unit}", tenths / 10, tenths % 10)
}

/// Items as prose: "`a`, `b` or `c`".
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("`{}`", on_one_line(&item.to_string()))).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// How many items of a long list are shown.
pub const FEW: usize = 4;

/// The first few items, and then how many more there are.
pub fn first_few(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = items.len().saturating_sub(FEW);
    let mut shown: Vec<String> = items.take(FEW).collect();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    shown.join(separator)
}

/// Rows of cells, padded into columns.
pub fn columns<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let mut widths = vec![0; rows.first().map_or(0, |row| row.as_ref().len())];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &Row| {
        let cells = row.as_ref().iter().zip(&widths);
        // `format!` panics on a width above 65,535.
        let line: String =
            cells.map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count() + 2)).collect();
        format!("{}\n", line.trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_stays_on_one_short_line() {
        assert_eq!(quoted("a\nb \"c\"\u{a0}"), "`a\\nb \"c\"\\u{a0}`");
        assert_eq!(quoted(&"é".repeat(500)), format!("`{}...`", "é".repeat(80)));
    }

    #[test]
    fn a_column_may_be_of_any_width() {
        let long = "a".repeat(70_000);
        let rows = [[long.as_str(), "1"], ["é", "2"]].map(|row| row.map(String::from));
        assert!(columns(&rows) == format!("{long}  1\né{}  2\n", " ".repeat(69_999)));
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(list(["a"], "or"), "`a`");
        assert_eq!(list(["a", "b", "c"], "or"), "`a`, `b` or `c`");
    }
}
