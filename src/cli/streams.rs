//! Standard output and standard error. `print!` would panic on a closed pipe or a full disk.

use std::io::{self, IsTerminal, Write};

use super::{Failure, Result};
use crate::base::source::io_reason;
use crate::base::wording::printable_lines;
use crate::render::diagnostics::Colour;

pub fn print(text: &str) -> Result {
    written(write(text.as_bytes()))
}

/// For prose that quotes what users wrote, which must not drive the terminal.
pub fn print_for_people(text: &str) -> Result {
    print(&printable_lines(text))
}

/// For what users wrote: every byte to a file or a pipe, but nothing that drives a terminal.
pub fn print_verbatim(bytes: &[u8]) -> Result {
    written(write_verbatim(bytes))
}

/// As [`print_verbatim`], for a caller that must know when the reader has gone.
pub fn write_verbatim(bytes: &[u8]) -> io::Result<()> {
    if io::stdout().is_terminal() {
        write(printable_lines(&String::from_utf8_lossy(bytes)).as_bytes())
    } else {
        write(bytes)
    }
}

fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

/// Judges a write to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn written(outcome: io::Result<()>) -> Result {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let message = format!("cannot write to standard output: {}", io_reason(&error));
            Err(Failure::with_status(2, message))
        }
        _ => Ok(()),
    }
}

pub fn eprint(text: &str) {
    // A failure here has nowhere to be reported.
    io::stderr().lock().write_all(text.as_bytes()).ok();
}

/// Whether standard error takes colour. Standard output never gets any.
pub fn colour() -> Colour {
    let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if io::stderr().is_terminal() && !is_declined { Colour::On } else { Colour::Off }
}
