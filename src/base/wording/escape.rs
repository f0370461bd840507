//! Makes other people's text safe to show in a terminal or a log.

/// Text that cannot move the cursor, recolour the terminal or reorder its line.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push_str("    "),
            _ if c.is_control() || changes_layout(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// As [`printable`], but keeps the lines apart, and ends each with a newline.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

/// Escapes control characters, so that a user's text cannot start a line of its own in a log.
pub fn on_one_line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_debug()) } else { shown.push(c) }
    }
    shown
}

/// Line separators, the marks that set the direction of text, and spaces of no width.
fn changes_layout(c: char) -> bool {
    let sets_direction =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    sets_direction || matches!(c, '\u{2028}' | '\u{2029}' | '\u{200b}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_printable_drives_a_terminal() {
        assert_eq!(printable_lines("é\u{1b}[2J\r\n\u{202e}a\u{200f}"), "é\\u{1b}[2J\n\\u{202e}a\\u{200f}\n");
    }
}
