//! A position in a script, and all that lies between its words: blanks, comments and here-documents.

use super::script::{Arguments, Comment, Fault, Script};
use crate::base::wording::quoted;

pub type Read<T = ()> = Result<T, Fault>;

/// Longer ones come before those that they start with.
const OPERATORS: [&str; 24] = [
    ";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>", ";", "&", "|",
    "<", ">", "(", ")", "\n",
];

pub struct HereDocument<'a> {
    pub at: usize,
    pub delimiter: &'a str,
    pub strips_tabs: bool,
}

#[derive(Default)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub found: Script<'a>,
    /// Those whose bodies start on the next line.
    pub here_documents: Vec<HereDocument<'a>>,
    /// In a function, `$1` is the function's own.
    pub is_in_function: bool,
}

impl<'a> Scanner<'a> {
    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn next_character(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    /// Moves past the character that a backslash escapes.
    pub fn skip_escaped(&mut self) {
        self.next_character();
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        if is_there {
            self.at += expected.len();
        }
        is_there
    }

    /// Takes a run of characters that mean nothing to the shell, if one starts here.
    pub fn eat_plain(&mut self) -> bool {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'/');
        let length = self.rest().bytes().take_while(is_plain).count();
        self.at += length;
        length > 0
    }

    pub fn operator(&self) -> Option<&'static str> {
        let rest = self.rest();
        // `<(` and `>(` start a process substitution, which is a word.
        if !rest.starts_with(is_delimiter) || rest.starts_with("<(") || rest.starts_with(">(") {
            return None;
        }
        let first = rest.bytes().next();
        OPERATORS.into_iter().find(|operator| operator.bytes().next() == first && rest.starts_with(operator))
    }

    /// The next operator, or the next word if it is short enough to be a keyword. Empty at the end.
    pub fn peek(&self) -> &'a str {
        const LONGEST: usize = 40;
        if let Some(operator) = self.operator() {
            return operator;
        }
        let rest = self.rest();
        let mut characters = rest.char_indices().skip(1);
        let end = characters.find(|&(at, c)| at >= LONGEST || is_delimiter(c)).map_or(rest.len(), |(at, _)| at);
        let word = &rest[..end];
        // A backslash that continues the line is no part of the keyword before it.
        if word == "\\" { word } else { word.strip_suffix('\\').unwrap_or(word) }
    }

    /// Takes the next operator or keyword if it is one of these.
    pub fn take(&mut self, tokens: &[&str]) -> bool {
        self.skip_blanks(None);
        let next = self.peek();
        tokens.contains(&next) && self.eat(next)
    }

    /// Skips blanks and a comment. `command` is where the command starts that is being read.
    pub fn skip_blanks(&mut self, command: Option<usize>) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest().starts_with('#') {
            let start = self.at;
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            self.found.comments.push(Comment { range: start..self.at, command });
        }
    }

    pub fn skip_lines(&mut self) -> Read {
        while self.take(&["\n"]) {
            for document in std::mem::take(&mut self.here_documents) {
                self.skip_here_document(&document)?;
            }
        }
        Ok(())
    }

    fn skip_here_document(&mut self, document: &HereDocument) -> Read {
        let delimiter = document.delimiter.replace(['"', '\'', '\\'], "");
        let (start, mut has_indented_end) = (self.at, false);
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            let line = line.trim_end_matches('\n');
            if delimiter == if document.strips_tabs { line.trim_start_matches('\t') } else { line } {
                has_indented_end = false;
                break;
            }
            has_indented_end |= line.trim() == delimiter;
        }
        // The shell lets a here-document run to the script's end. That is a mistake only if a line was meant to end it.
        if has_indented_end {
            let problem =
                format!("{} does not end its here-document, since there is space around it", quoted(&delimiter));
            return Err(Fault::Syntax { at: document.at, problem });
        }
        if delimiter == document.delimiter {
            self.note_parameters_since(start);
        }
        Ok(())
    }

    /// For text that is not read word by word.
    pub fn note_parameters_since(&mut self, start: usize) {
        for after_dollar in self.since(start).split('$').skip(1) {
            self.note_parameter(after_dollar);
        }
    }

    pub fn note_parameter(&mut self, after_dollar: &str) {
        let read = match after_dollar.as_bytes() {
            [b'0', ..] | [b'{', b'0', ..] => {
                self.found.reads_name = true;
                return;
            }
            [b'{', b'0'..=b'9', b'0'..=b'9', ..] => Arguments::All,
            [digit @ b'1'..=b'9', ..] | [b'{', digit @ b'1'..=b'9', ..] => Arguments::UpTo((digit - b'0').into()),
            [b'@' | b'*' | b'#', ..] | [b'{', b'@' | b'*' | b'!', ..] => Arguments::All,
            [b'{', b'#', b'}' | b'@' | b'*' | b'1'..=b'9', ..] => Arguments::All,
            _ => return,
        };
        self.note_arguments(read);
    }

    pub fn note_arguments(&mut self, read: Arguments) {
        if !self.is_in_function {
            self.found.arguments = self.found.arguments.max(read);
        }
    }

    pub fn unexpected(&self) -> Fault {
        let problem = match self.peek() {
            "" => "it ends in the middle of a command".to_owned(),
            "\n" => "a line ends in the middle of a command".to_owned(),
            token => format!("{} is out of place", quoted(token)),
        };
        Fault::Syntax { at: self.at, problem }
    }

    /// Takes `closer`, which must end what `opener` began at `start`.
    pub fn close(&mut self, start: usize, opener: &str, closer: &str) -> Read {
        if self.take(&[closer]) {
            Ok(())
        } else if self.rest().is_empty() {
            Err(unclosed(start, opener, closer))
        } else {
            Err(self.unexpected())
        }
    }
}

pub fn is_delimiter(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

pub fn unclosed(at: usize, opener: &str, closer: &str) -> Fault {
    Fault::Syntax { at, problem: format!("`{opener}` has no `{closer}`") }
}

/// `kind` is `single`, `double` or `back`.
pub fn unclosed_quote(at: usize, kind: &str) -> Fault {
    Fault::Syntax { at, problem: format!("a {kind} quote is never closed") }
}
