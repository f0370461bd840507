//! The excerpts that one diagnostic shows, from any number of sources, as the single text that miette asks for.
//!
//! The frames lie end to end, so an offset says which frame it is in. miette draws them in that order, each under
//! its own file's name.

use std::collections::BTreeMap;
use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::window::Window;
use crate::base::diagnostic::{Diagnostic, Label};
use crate::base::source::{Position, Source, SourceKind, SourceMap};
use crate::base::wording::printable;

#[derive(Debug, Default)]
pub struct Frames(Vec<Frame>);

/// Lines that follow each other in one source.
#[derive(Debug)]
struct Frame {
    /// `None` for a flag, which is no place that an editor could open.
    file: Option<String>,
    /// Its offset among the frames.
    start: usize,
    first_line: usize,
    text: String,
    /// From left to right, each with the real position of its start.
    labels: Vec<(LabeledSpan, Position)>,
}

/// The labels that share a frame.
struct Group<'a> {
    source: &'a Source,
    marks: Vec<Mark<'a>>,
}

struct Mark<'a> {
    label: &'a Label,
    position: Position,
    is_primary: bool,
}

impl Frames {
    pub fn new(diagnostic: &Diagnostic, sources: &SourceMap) -> Self {
        Self::around(&diagnostic.primary, &diagnostic.secondary, sources)
    }

    /// The primary label's frame comes first.
    pub fn around(primary: &Label, secondary: &[Label], sources: &SourceMap) -> Self {
        let mut groups: Vec<Group<'_>> = Vec::new();
        for (index, label) in std::iter::once(primary).chain(secondary).enumerate() {
            let Some(source) = sources.get(label.span.source) else {
                continue;
            };
            let mark = Mark { label, position: source.position(label.span.range().start), is_primary: index == 0 };
            match groups.iter_mut().find(|group| group.takes(&mark)) {
                Some(group) => group.marks.push(mark),
                None => groups.push(Group { source, marks: vec![mark] }),
            }
        }
        let mut frames: Vec<Frame> = Vec::new();
        for group in groups {
            let start = frames.last().map_or(0, |frame| frame.end() + 1);
            frames.push(group.into_frame(start));
        }
        Self(frames)
    }

    /// In the order that they are drawn.
    pub fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.0.iter().flat_map(|frame| &frame.labels).map(|(label, _)| label.clone())
    }
}

impl SourceCode for Frames {
    /// With lines of context, the whole frame around `span`. With none, the place that a frame's heading names.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Refusing a span that crosses frames is what keeps miette from joining them.
        let holds_span = |frame: &&Frame| frame.start <= span.offset() && span.offset() + span.len() <= frame.end();
        let frame = self.0.iter().find(holds_span).ok_or(MietteError::OutOfBounds)?;
        let label = frame.labels.iter().find(|(label, _)| label.inner() == span);
        let Position { line, column } = match label {
            Some((_, position)) if lines_before == 0 => *position,
            _ => Position { line: frame.first_line, column: 1 },
        };
        let (text, extent) = (frame.text.as_bytes(), (frame.start..frame.end()).into());
        let lines = frame.text.lines().count();
        Ok(Box::new(match frame.file.clone() {
            Some(file) => MietteSpanContents::new_named(file, text, extent, line - 1, column - 1, lines),
            None => MietteSpanContents::new(text, extent, line - 1, column - 1, lines),
        }))
    }
}

impl Frame {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl Group<'_> {
    /// A frame takes a label on or next to one of its lines, unless their underlines would run into each other.
    fn takes(&self, mark: &Mark<'_>) -> bool {
        let is_near = |other: &Mark<'_>| {
            other.label.span.source == mark.label.span.source && other.position.line.abs_diff(mark.position.line) <= 1
        };
        self.marks.iter().any(is_near) && !self.marks.iter().any(|other| other.collides_with(mark))
    }

    fn into_frame(self, start: usize) -> Frame {
        let Self { source, mut marks } = self;
        marks.sort_by_key(|mark| mark.label.span.range().start);
        let first_line = marks.first().map_or(1, |mark| mark.position.line);
        let is_flag = source.kind == SourceKind::Flag;
        let file = (!is_flag).then(|| printable(&source.name));
        let mut frame = Frame { file, start, first_line, text: String::new(), labels: Vec::new() };
        if let [mark] = marks.as_slice()
            && mark.is_whole_source()
            && !is_flag
        {
            frame.labels.push(mark.shown_at(start..start));
            return frame;
        }

        let mut lines: BTreeMap<usize, Vec<Mark<'_>>> = BTreeMap::new();
        for mark in marks {
            lines.entry(mark.position.line).or_default().push(mark);
        }
        for (number, marks) in lines {
            let line = source.line(number).unwrap_or_default();
            let ranges: Vec<_> = marks.iter().map(|mark| mark.within(&line)).collect();
            let window = Window::new(source.text.get(line).unwrap_or_default(), &ranges);
            if is_flag && number == 1 {
                frame.text += &format!("{} ", source.name);
            }
            let offset = frame.end();
            for (mark, range) in marks.iter().zip(&ranges) {
                let shown = window.range(range);
                frame.labels.push(mark.shown_at(offset + shown.start..offset + shown.end));
            }
            frame.text += &window.text;
            frame.text.push('\n');
        }
        frame
    }
}

impl Mark<'_> {
    /// The source as a whole is to blame, and no line of it would help.
    fn is_whole_source(&self) -> bool {
        self.label.span.range() == (0..0) && self.label.text.is_empty()
    }

    fn collides_with(&self, other: &Self) -> bool {
        let (left, right) = (self.label.span.range(), other.label.span.range());
        let overlaps = self.position == other.position || (left.start < right.end && right.start < left.end);
        self.is_whole_source() || other.is_whole_source() || (overlaps && self.position.line == other.position.line)
    }

    /// Its bytes, counted from the start of a line. A label over several lines marks only the first.
    fn within(&self, line: &Range<usize>) -> Range<usize> {
        let range = self.label.span.range();
        let relative = |offset: usize| offset.clamp(line.start, line.end) - line.start;
        relative(range.start)..relative(range.end)
    }

    fn shown_at(&self, range: Range<usize>) -> (LabeledSpan, Position) {
        let text = (!self.label.text.is_empty()).then(|| printable(&self.label.text));
        let label = if self.is_primary {
            LabeledSpan::new_primary_with_span(text, range)
        } else {
            LabeledSpan::new_with_span(text, range)
        };
        (label, self.position)
    }
}
