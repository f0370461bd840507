//! What reading a script finds. Positions are bytes from its start.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Script<'a> {
    /// Every simple command, in substitutions and functions too.
    pub commands: Vec<Command<'a>>,
    pub comments: Vec<Comment>,
    pub arguments: Arguments,
    /// Whether it reads `$0`.
    pub reads_name: bool,
    /// Whether its last command is followed by `&`.
    pub ends_in_background: bool,
    /// Each `${a.b}`, which the shell parses but cannot expand.
    pub dotted_expansions: Vec<Range<usize>>,
}

/// Why a script was not read to its end.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The shell would stop here too.
    Syntax {
        at: usize,
        problem: String,
    },
    TooDeep,
}

#[derive(Debug, Default)]
pub struct Command<'a> {
    pub range: Range<usize>,
    /// As they are written, without redirections.
    pub words: Vec<&'a str>,
}

#[derive(Debug)]
pub struct Comment {
    pub range: Range<usize>,
    /// Where the command starts that this comment ends, if it ends one.
    pub command: Option<usize>,
}

/// How many of its arguments a script may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arguments {
    #[default]
    None,
    UpTo(usize),
    All,
}

impl<'a> Command<'a> {
    /// The program and its arguments, after any assignments.
    pub fn call(&self) -> &[&'a str] {
        &self.words[self.words.iter().take_while(|word| is_assignment(word)).count()..]
    }

    pub fn program(&self) -> Option<&'a str> {
        self.call().first().copied()
    }
}

pub fn is_assignment(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_indexed = rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+="));
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && (rest.starts_with('=') || rest.starts_with("+=") || is_indexed)
}
