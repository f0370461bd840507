//! Diagnostics for programs: JSON lines, GitHub's workflow commands, and SARIF 2.1.0.

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, word};
use crate::base::diagnostic::codes::{self, Page};
use crate::base::diagnostic::{Diagnostic, Label};
use crate::base::source::{Position, Source, SourceKind, SourceMap, Span};
use crate::base::wording::printable;
use crate::fix::{Repair, Repairs};

/// Turns the name of a file into its path from the root of the repository, with symbolic links resolved.
pub type Locate<'a> = &'a dyn Fn(&str) -> String;

/// One object a line.
pub fn json(report: &Report<'_>) -> String {
    let mut repairs = Repairs::new(report.sources, report.diagnostics);
    let line = |diagnostic: &Diagnostic| {
        let place = Region::of(&diagnostic.primary, report.sources);
        let place = place.as_ref();
        let related = related(diagnostic, report.sources).map(|(place, text)| {
            json!({ "message": text, "file": place.file, "line": place.start.line, "column": place.start.column })
        });
        let object = json!({
            "severity": word(diagnostic.code.severity),
            "code": diagnostic.code.name,
            "rule": diagnostic.code.rule,
            "message": diagnostic.message,
            "help": diagnostic.help,
            "file": place.map(|place| place.file.as_str()),
            "line": place.map(|place| place.start.line),
            "column": place.map(|place| place.start.column),
            "end_line": place.map(|place| place.end.line),
            "end_column": place.map(|place| place.end.column),
            "label": Some(&diagnostic.primary.text).filter(|text| !text.is_empty()),
            "related": related.collect::<Vec<_>>(),
            "specs": diagnostic.specs.iter().map(AsRef::as_ref).collect::<Vec<&str>>(),
            "runs": diagnostic.runs.as_ref().map_or(&[][..], |runs| &runs.names),
            "fix": repairs.get(diagnostic).map(|repair| json_fix(&repair)),
        });
        format!("{object}\n")
    };
    report.diagnostics.iter().map(line).collect()
}

fn json_fix(repair: &Repair<'_>) -> Value {
    let edits = repair.edits.iter().map(|edit| {
        let Region { file, start, end, .. } = Region::in_source(repair.source, edit.span);
        json!({
            "file": file,
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            "replacement": edit.replacement,
        })
    });
    json!({ "title": repair.title, "safe": repair.is_safe, "edits": edits.collect::<Vec<_>>() })
}

/// Annotations on a pull request.
pub fn github(report: &Report<'_>, locate: Locate<'_>) -> String {
    let data = |text: &str| {
        let lines: Vec<_> = text.split('\n').map(printable).collect();
        lines.join("\n").replace('%', "%25").replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |diagnostic: &Diagnostic| {
        let code = diagnostic.code;
        let mut properties = Vec::new();
        if let Some(Region { file, start, end, .. }) = Region::in_file(diagnostic, report) {
            properties.push(format!("file={}", property(&locate(&file))));
            properties.push(format!("line={},endLine={}", start.line, end.line));
            // GitHub takes columns only within one line.
            if start.line == end.line {
                properties.push(format!("col={},endColumn={}", start.column, end.column));
            }
        }
        properties.push(format!("title={}", property(&format!("pwc ({})", code.name))));
        let rule = code.rule.map(|rule| format!("\nrule: {rule}")).unwrap_or_default();
        let message = data(&(whole_message(diagnostic, report.sources) + &rule));
        format!("::{} {}::{message}\n", word(code.severity), properties.join(","))
    };
    report.diagnostics.iter().map(line).collect()
}

pub fn sarif(report: &Report<'_>, locate: Locate<'_>) -> String {
    let location = |place: &Region| {
        json!({
            "artifactLocation": { "uri": uri_path(&locate(&place.file)) },
            "region": {
                "startLine": place.start.line,
                "startColumn": place.start.column,
                "endLine": place.end.line,
                "endColumn": place.end.column,
            },
        })
    };
    let fix = |repair: Repair<'_>| {
        let replacements = repair.edits.iter().map(|edit| {
            let region = location(&Region::in_source(repair.source, edit.span))["region"].take();
            json!({ "deletedRegion": region, "insertedContent": { "text": edit.replacement } })
        });
        json!({
            "description": message(&repair.title),
            "artifactChanges": [{
                "artifactLocation": { "uri": uri_path(&locate(&repair.source.name)) },
                "replacements": replacements.collect::<Vec<_>>(),
            }],
            "properties": { "safe": repair.is_safe },
        })
    };
    let mut repairs = Repairs::new(report.sources, report.diagnostics);
    let mut rules = IndexSet::new();
    let result = |diagnostic: &Diagnostic| {
        let code = diagnostic.code;
        let place = Region::in_file(diagnostic, report);
        let related = related(diagnostic, report.sources).filter(|(place, _)| place.is_file).enumerate().map(
            |(id, (place, text))| json!({ "id": id, "physicalLocation": location(&place), "message": message(text) }),
        );
        json!({
            "ruleId": code.name,
            "ruleIndex": rules.insert_full(code.name).0,
            "level": word(code.severity),
            "properties": { "rule": code.rule },
            "message": message(&whole_message(diagnostic, report.sources)),
            "locations": Vec::from_iter(place.map(|place| json!({ "physicalLocation": location(&place) }))),
            "relatedLocations": related.collect::<Vec<_>>(),
            "fixes": Vec::from_iter(repairs.get(diagnostic).filter(|repair| repair.source.path.is_some()).map(fix)),
        })
    };
    let results: Vec<_> = report.diagnostics.iter().map(result).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "pwc",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().filter_map(codes::find).map(rule).collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

/// SARIF reads a single brace as part of a placeholder (section 3.11.5).
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn rule(code: &Page) -> Value {
    let explanation = code.explanation();
    json!({
        "id": code.name,
        "shortDescription": { "text": code.summary() },
        "fullDescription": { "text": explanation },
        "help": { "text": explanation, "markdown": explanation },
        "defaultConfiguration": { "level": word(code.severity) },
    })
}

/// A path with `/` between its parts, as a URI spells it.
pub fn uri_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// All that a diagnostic says, for formats that have one field for it.
fn whole_message(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let mut lines = vec![diagnostic.message.clone()];
    if !diagnostic.primary.text.is_empty() {
        lines.push(diagnostic.primary.text.clone());
    }
    if let Some(source) = sources.get(diagnostic.primary.span.source)
        && source.kind == SourceKind::Flag
    {
        lines.push(format!("in `{} {}`", source.name, source.text));
    }
    lines.extend(
        related(diagnostic, sources).map(|(place, text)| format!("{}:{}: {text}", place.file, place.start.line)),
    );
    if let Some(runs) = &diagnostic.runs {
        lines.push(runs.to_string());
    }
    if let Some(help) = &diagnostic.help {
        lines.push(format!("help: {help}"));
    }
    lines.join("\n")
}

fn related<'a>(diagnostic: &'a Diagnostic, sources: &'a SourceMap) -> impl Iterator<Item = (Region, &'a str)> {
    let labels = diagnostic.secondary.iter();
    labels.filter_map(|label| Some((Region::of(label, sources)?, label.text.as_str())))
}

/// Where a label lies, as other programs count.
struct Region {
    file: String,
    is_file: bool,
    start: Position,
    /// Just past the last character.
    end: Position,
}

impl Region {
    fn of(label: &Label, sources: &SourceMap) -> Option<Self> {
        Some(Self::in_source(sources.get(label.span.source)?, label.span))
    }

    fn in_source(source: &Source, span: Span) -> Self {
        Self {
            file: source.name.clone(),
            is_file: source.path.is_some(),
            start: source.position(span.range().start),
            end: source.position(span.range().end),
        }
    }

    /// The cause if it lies in a file, or else the top of the spec.
    fn in_file(diagnostic: &Diagnostic, report: &Report<'_>) -> Option<Self> {
        let cause = Self::of(&diagnostic.primary, report.sources);
        cause.filter(|place| place.is_file).or_else(|| {
            let top = Position { line: 1, column: 1 };
            Some(Self { file: report.spec?.to_owned(), is_file: true, start: top, end: top })
        })
    }
}
