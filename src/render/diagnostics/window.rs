//! One line of source as it is shown: safe to print, and cut down to what surrounds its labels.
//!
//! Nobody can read a line of 60,000 characters, and miette panics on a label that far along one.

use std::ops::Range;

use crate::base::wording::printable;

/// A line of at most this many characters is never cut.
const WHOLE_LINE: usize = 160;
/// Bytes kept on each side of a label.
const MARGIN: usize = 40;
/// Bytes kept of a label itself.
const LONGEST_LABEL: usize = 100;

pub struct Window {
    pub text: String,
    /// For each character kept, and for the end of the line, its offset in the line and in `text`.
    offsets: Vec<(usize, usize)>,
}

impl Window {
    /// `labels` count bytes from the start of the line, and may run past its end.
    pub fn new(line: &str, labels: &[Range<usize>]) -> Self {
        let is_short = line.chars().nth(WHOLE_LINE).is_none();
        let surroundings = |label: &Range<usize>| {
            label.start.saturating_sub(MARGIN)..label.end.min(label.start + LONGEST_LABEL) + MARGIN
        };
        let (mut text, mut offsets) = (String::new(), Vec::new());
        let mut is_cutting = false;
        for (offset, c) in line.char_indices() {
            let is_kept = is_short || labels.iter().any(|label| surroundings(label).contains(&offset));
            if is_kept {
                offsets.push((offset, text.len()));
                text += &printable(c.encode_utf8(&mut [0; 4]));
            } else if !is_cutting {
                text += "...";
            }
            is_cutting = !is_kept;
        }
        offsets.push((line.len(), text.len()));
        Self { text, offsets }
    }

    /// Where a range of the line is shown.
    pub fn range(&self, range: &Range<usize>) -> Range<usize> {
        let shown = |offset| {
            let index = self.offsets.partition_point(|(at, _)| *at < offset);
            self.offsets.get(index).map_or(self.text.len(), |(_, at)| *at)
        };
        shown(range.start)..shown(range.end)
    }
}
