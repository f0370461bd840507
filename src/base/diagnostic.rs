//! What pwc has to say about its input, as data. `render` draws it.

pub mod codes;
mod fix;
mod runs;

use std::collections::HashSet;
use std::sync::Arc;

pub use codes::Code;
pub use fix::{Change, Edit, Fix, Retyped};
pub use runs::Runs;

use crate::base::source::Span;
use crate::base::wording::{Help, Invalid, on_one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// The cause. Its span points nowhere when no text is to blame, as for an unreadable file.
    pub primary: Label,
    /// Other places that take part, in any source.
    pub secondary: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Box<Fix>>,
    /// The names of the specs whose build found it, in the order of the inputs. The link step fills it in.
    pub specs: Vec<Arc<str>>,
    /// The runs of a sweep that have it, which the link step fills in. The message is that of the first run.
    pub runs: Option<Box<Runs>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    /// May be empty, when the message says it all.
    pub text: String,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            message: on_one_line(&message.into()),
            primary: Label { span, text: String::new() },
            secondary: Vec::new(),
            help: None,
            fix: None,
            specs: Vec::new(),
            runs: None,
        }
    }

    /// A parser's verdict on the text at `span`.
    pub fn invalid(code: Code, span: Span, invalid: Invalid) -> Self {
        let fix = invalid.correction.map(|correction| Box::new(Fix::respell(span, *correction)));
        Self { help: invalid.help.as_deref().map(on_one_line), fix, ..Self::new(code, span, invalid.message) }
    }

    /// What two diagnostics have in common if one repeats the other.
    pub fn identity(&self) -> (Code, Span, String) {
        (self.code, self.primary.span, self.message.clone())
    }

    pub fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }

    /// Words for the primary label.
    pub fn label(&mut self, text: impl Into<String>) -> &mut Self {
        self.primary.text = on_one_line(&text.into());
        self
    }

    /// Points at a second place, unless it is the first again or nowhere.
    pub fn also(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        if span != self.primary.span && !span.is_nowhere() {
            let text = on_one_line(&text.into());
            self.secondary.push(Label { span, text });
        }
        self
    }

    /// Says what to do. A correction that comes with the help becomes a fix of the primary span.
    pub fn help(&mut self, help: impl Into<Help>) -> &mut Self {
        let Help { text, correction } = help.into();
        self.help = Some(on_one_line(&text));
        if let Some(correction) = correction {
            self.fix(Fix::respell(self.primary.span, correction));
        }
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fix = Some(Box::new(fix));
        self
    }
}

/// Collects diagnostics, so that a phase can go on after a mistake.
#[derive(Clone, Debug, Default)]
pub struct Sink(Vec<Diagnostic>);

impl Sink {
    /// Records a diagnostic and lends it back for labels and help.
    pub fn report(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic::new(code, span, message))
    }

    /// Records the verdict of one of the parsers in `units`.
    pub fn invalid(&mut self, code: Code, span: Span, invalid: Invalid) -> &mut Diagnostic {
        self.push(Diagnostic::invalid(code, span, invalid))
    }

    fn push(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        let index = self.0.len();
        self.0.push(diagnostic);
        &mut self.0[index]
    }

    pub fn has(&self, code: Code) -> bool {
        self.0.iter().any(|found| found.code == code)
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// `Some` while nothing has failed, so that `?` stops before the next phase.
    pub fn passed(&self) -> Option<()> {
        (!self.has_errors()).then_some(())
    }

    /// Everything reported, without the repeats that inheritance and shared bases cause.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        self.0.retain(|found| seen.insert(found.identity()));
        self.0
    }
}

impl Extend<Diagnostic> for Sink {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}
