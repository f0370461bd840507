//! Copies a log that has timestamps to standard output, so that a later call can go on where this one stopped.

use std::io::{self, BufRead, BufReader, Read};

use k8s_openapi::jiff::Timestamp;

use crate::base::limits::LOG_LINE_BYTES;
use crate::cli::streams;

/// How far a log has been printed.
#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    /// The timestamp of the latest line.
    pub time: Option<Timestamp>,
    /// How many lines had exactly that timestamp.
    lines: usize,
}

/// Skips what was printed before: `--since-time` counts in whole seconds, and so repeats some lines.
pub fn copy(log: impl Read, start: Bookmark, prefix: &str) -> (Bookmark, io::Result<()>) {
    let (mut log, mut bookmark, mut to_skip) = (BufReader::new(log), start, start.lines);
    let (mut line, mut is_repeat) = (Vec::new(), false);
    // A failure to read ends the log, and kubectl's exit status then says why.
    while let Ok(1..) = log.by_ref().take(LOG_LINE_BYTES as u64).read_until(b'\n', &mut line) {
        // The later parts of a very long line have no time, and are skipped only if its first part was.
        let (time, text) = split_time(&line).map_or((None, &line[..]), |(time, text)| (Some(time), text));
        if time.is_some() {
            is_repeat = time < start.time || (time == start.time && to_skip > 0);
            if time == start.time {
                to_skip = to_skip.saturating_sub(1);
            }
            if !is_repeat && time >= bookmark.time {
                bookmark = Bookmark { time, lines: if time == bookmark.time { bookmark.lines + 1 } else { 1 } };
            }
        }
        if !is_repeat {
            let whole = [prefix.as_bytes(), text.strip_suffix(b"\n").unwrap_or(text), b"\n"].concat();
            if let Err(error) = streams::write_verbatim(&whole) {
                return (bookmark, Err(error));
            }
        }
        line.clear();
    }
    (bookmark, Ok(()))
}

fn split_time(line: &[u8]) -> Option<(Timestamp, &[u8])> {
    let space = line.iter().position(|&byte| byte == b' ')?;
    Some((str::from_utf8(&line[..space]).ok()?.parse().ok()?, &line[space + 1..]))
}
