//! The editor at the other end: what it can do, what it calls its files, and how things are put to it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use gen_lsp_types as lsp;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::base::diagnostic::Severity;
use crate::editor::{Columns, File, Place, Point, Problem};
use crate::render::diagnostics::uri_path;

pub const FIX_ALL: &str = "source.fixAll.pwc";

/// Best first. Every editor has the last.
const ENCODINGS: [(&str, Columns); 3] =
    [("utf-8", Columns::Utf8), ("utf-32", Columns::Utf32), ("utf-16", Columns::Utf16)];

pub struct Client {
    encoding: &'static str,
    pub columns: Columns,
    pub can_watch_files: bool,
    pub can_refresh_hints: bool,
    shows_related: bool,
    pub hover_markup: lsp::MarkupKind,
    pub completion_markup: lsp::MarkupKind,
    /// Editors escape a path in different ways, and each knows a file only by its own spelling.
    pub open: HashMap<File, lsp::VersionedTextDocumentIdentifier>,
}

impl Client {
    /// Capabilities are picked out one by one, so that an odd one elsewhere does not keep an editor from starting.
    pub fn new(capabilities: &Value) -> Self {
        let has = |pointer| capabilities.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer, word: &str| {
            capabilities.pointer(pointer).and_then(Value::as_array).is_some_and(|words| words.contains(&word.into()))
        };
        let markup =
            |pointer| if lists(pointer, "markdown") { lsp::MarkupKind::Markdown } else { lsp::MarkupKind::PlainText };
        let agreed = ENCODINGS.into_iter().find(|(name, _)| lists("/general/positionEncodings", name));
        let (encoding, columns) = agreed.unwrap_or(ENCODINGS[2]);
        Self {
            encoding,
            columns,
            can_watch_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            can_refresh_hints: has("/workspace/inlayHint/refreshSupport"),
            shows_related: has("/textDocument/publishDiagnostics/relatedInformation"),
            hover_markup: markup("/textDocument/hover/contentFormat"),
            completion_markup: markup("/textDocument/completion/completionItem/documentationFormat"),
            open: HashMap::new(),
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(&self) -> Value {
        json!({
            "serverInfo": { "name": "pwc", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding,
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
                "completionProvider": { "triggerCharacters": [".", "\"", "'", "[", "/"] },
                "hoverProvider": true,
                "definitionProvider": true,
                "inlayHintProvider": true,
                "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix, FIX_ALL] },
            },
        })
    }

    pub fn uri(&self, file: &File) -> lsp::Uri {
        match (self.open.get(file), file) {
            (Some(open), _) => open.text_document_identifier.uri.clone(),
            (None, File::Path(path)) => file_uri(path).into(),
            (None, File::Untitled(uri)) => uri.as_str().into(),
        }
    }

    pub fn location(&self, place: &Place) -> lsp::Location {
        lsp::Location { uri: self.uri(&place.file), range: range(place.range.clone()) }
    }

    pub fn diagnostic(&self, problem: &Problem) -> lsp::Diagnostic {
        let mut message = problem.message.clone();
        let mut related = Vec::new();
        for (place, label) in &problem.related {
            if self.shows_related {
                related
                    .push(lsp::DiagnosticRelatedInformation { location: self.location(place), message: label.clone() });
            } else {
                message += &format!("\n{}:{}: {label}", place.file.name(), place.range.start.line + 1);
            }
        }
        lsp::Diagnostic {
            range: range(problem.place.range.clone()),
            severity: Some(match problem.code.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
            }),
            code: Some(lsp::Code::String(problem.code.full_name().to_owned())),
            code_description: None,
            source: Some("pwc".to_owned()),
            message: lsp::Message::String(message),
            tags: None,
            related_information: (!related.is_empty()).then_some(related),
            data: None,
        }
    }
}

/// Whatever is not a local file's URI names a buffer without a file.
pub fn file(uri: &lsp::Uri) -> File {
    let path = uri.0.strip_prefix("file:").map(|rest| {
        let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
        percent_decode_str(local).decode_utf8()
    });
    match path {
        // A drive letter has a slash in front, as in `/C:/specs`.
        Some(Ok(path)) if path.starts_with('/') => File::Path(path[usize::from(cfg!(windows))..].into()),
        _ => File::Untitled(uri.0.clone()),
    }
}

fn file_uri(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = path.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", uri_path(path.trim_start_matches('/')))
}

pub fn point(position: lsp::Position) -> Point {
    Point { line: position.line as usize, column: position.character as usize }
}

pub fn points(range: lsp::Range) -> Range<Point> {
    point(range.start)..point(range.end)
}

pub fn position(point: Point) -> lsp::Position {
    lsp::Position { line: point.line as u32, character: point.column as u32 }
}

pub fn range(points: Range<Point>) -> lsp::Range {
    lsp::Range { start: position(points.start), end: position(points.end) }
}
