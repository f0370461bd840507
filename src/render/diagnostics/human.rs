//! Diagnostics for people, drawn by miette.

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode, ThemeCharacters, ThemeStyles};

use super::frames::Frames;
use super::{Report, word};
use crate::base::diagnostic::{Diagnostic, Label, Severity};
use crate::base::limits::DIAGNOSTICS_SHOWN;
use crate::base::source::{SourceMap, Span};
use crate::base::wording::{counted, list, printable, printable_lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    On,
    Off,
}

/// Each diagnostic, followed by an empty line. When there are too many, warnings are left out before errors.
pub fn human(report: &Report<'_>, colour: Colour) -> String {
    let mut room_for_errors = DIAGNOSTICS_SHOWN;
    let mut room_for_warnings = DIAGNOSTICS_SHOWN.saturating_sub(report.count(Severity::Error));
    let mut text = String::new();
    for diagnostic in report.diagnostics {
        let room = if diagnostic.is_error() { &mut room_for_errors } else { &mut room_for_warnings };
        if *room > 0 {
            *room -= 1;
            text += &Drawing::new(diagnostic, report.sources).draw(colour);
            if report.has_several_specs && !shows_its_specs(diagnostic, report.sources) {
                text += &format!("  found in: {}\n", printable(&some_specs(diagnostic)));
            }
            if let Some(runs) = &diagnostic.runs {
                text += &format!("  {}\n", printable(&runs.to_string()));
            }
            text.push('\n');
        }
    }
    let hidden = report.diagnostics.len().saturating_sub(DIAGNOSTICS_SHOWN);
    if hidden > 0 {
        let more = counted(hidden, "more diagnostic");
        text += &format!("{more} not shown; `pwc check --format json` lists them all\n\n");
    }
    text
}

/// Whether the diagnostic already names each spec whose build found it, as one of the files that it points at.
fn shows_its_specs(diagnostic: &Diagnostic, sources: &SourceMap) -> bool {
    let labels = diagnostic.secondary.iter().chain([&diagnostic.primary]);
    let files: Vec<&str> = labels.filter_map(|label| Some(sources.get(label.span.source)?.name.as_str())).collect();
    files.is_empty() || diagnostic.specs.iter().all(|spec| files.contains(&spec.as_ref()))
}

fn some_specs(diagnostic: &Diagnostic) -> String {
    match diagnostic.specs.as_slice() {
        [first, second, others @ ..] if others.len() > 1 => format!("`{first}`, `{second}` and {} more", others.len()),
        all => list(all, "and"),
    }
}

/// A failure that no source text is to blame for.
pub fn failure(message: &str, help: Option<&str>, colour: Colour) -> String {
    let (severity, help) = (Severity::Error, help.map(str::to_owned));
    Drawing { severity, title: word(severity).to_owned(), message, help, frames: Frames::default() }.draw(colour)
}

/// The frame that a diagnostic would draw around `span`, alone.
pub fn excerpt(span: Span, sources: &SourceMap) -> String {
    let frames = Frames::around(&Label { span, text: String::new() }, &[], sources);
    let drawing = Drawing { severity: Severity::Error, title: String::new(), message: "", help: None, frames };
    drawing.draw(Colour::Off).split_once('\n').map_or_else(String::new, |(_title, frame)| frame.to_owned())
}

/// A diagnostic as miette takes it.
#[derive(Debug)]
struct Drawing<'a> {
    severity: Severity,
    /// Such as `error[unknown-key]`.
    title: String,
    message: &'a str,
    help: Option<String>,
    frames: Frames,
}

impl<'a> Drawing<'a> {
    fn new(diagnostic: &'a Diagnostic, sources: &SourceMap) -> Self {
        let severity = diagnostic.code.severity;
        Self {
            severity,
            title: format!("{}[{}]", word(severity), diagnostic.code.name),
            message: &diagnostic.message,
            help: help(diagnostic),
            frames: Frames::new(diagnostic, sources),
        }
    }

    fn draw(&self, colour: Colour) -> String {
        let handler = GraphicalReportHandler::new_themed(self.theme(colour)).with_wrap_lines(false);
        let mut text = String::new();
        // A `String` takes every write, and every label lies in a frame.
        handler.render_report(&mut text, self).ok();
        // miette indents its first line, which scripts look for with `^error`.
        text.trim_start().to_owned()
    }

    fn theme(&self, colour: Colour) -> GraphicalTheme {
        // The title stands in for miette's icon, so that one line holds both the code and the message.
        let icon = format!("{}:", self.title);
        let characters = ThemeCharacters {
            error: icon.clone(),
            warning: icon,
            // Carets stand out from the frame without colour.
            underline: '^',
            underbar: '^',
            uarrow: '^',
            ..ThemeCharacters::unicode()
        };
        let styles = match colour {
            Colour::On => self.colours(),
            Colour::Off => ThemeStyles::none(),
        };
        GraphicalTheme { characters, styles }
    }

    /// The primary label has the colour of the title.
    fn colours(&self) -> ThemeStyles {
        let ansi = ThemeStyles::ansi();
        let (error, warning) = (ansi.error.bold(), ansi.warning.bold());
        let primary = match self.severity {
            Severity::Error => error,
            Severity::Warning => warning,
        };
        let highlights = self.frames.labels().map(|label| if label.primary() { primary } else { ansi.advice });
        ThemeStyles { error, warning, highlights: highlights.collect(), ..ansi }
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(printable_lines(self.message).trim_end())
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(printable_lines(self.help.as_ref()?).trim_end().to_owned()))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.frames)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.frames.labels()))
    }
}

/// The cure, and for a warning the way to accept it instead.
fn help(diagnostic: &Diagnostic) -> Option<String> {
    let Some(rule) = diagnostic.code.rule else { return diagnostic.help.clone() };
    let allow = format!("`allow = [\"{rule}\"]` silences this");
    Some(match &diagnostic.help {
        Some(help) => format!("{help}\n{allow}"),
        None => allow,
    })
}

#[cfg(test)]
mod tests;
