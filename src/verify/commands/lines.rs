//! A script by its lines, as its author sees it.

use crate::base::wording::quoted;

/// A label for the line that holds a position. It is empty if the script has only one.
pub fn describe_line(text: &str, at: usize) -> String {
    let lines = Lines::new(text);
    let index = lines.index(at.min(text.trim_end().len()));
    if text.trim_end().contains('\n') {
        format!("line {} of the script: {}", index + 1, quoted(lines.get(index).trim()))
    } else {
        String::new()
    }
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub struct Lines<'a> {
    lines: Vec<&'a str>,
    /// The position at which each line starts.
    pub starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { lines: text.split('\n').collect(), starts }
    }

    pub fn index(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at) - 1
    }

    /// Empty past the end.
    pub fn get(&self, index: usize) -> &'a str {
        self.lines.get(index).copied().unwrap_or_default()
    }
}
