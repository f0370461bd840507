//! Scripts that parse, with a word that the shell reads differently from its author.

use super::lines::describe_line;
use super::typography;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{Invalid, quoted};
use crate::k8s::view::Cursor;
use crate::shell::{Command, Script};
use crate::verify::report::Blame;

/// Reports the first of each kind.
pub fn check(text: &str, script: &Script, field: Cursor, sink: &mut Sink) {
    let mut report = |code, at: usize, Invalid { message, help, .. }| {
        field.report(sink, code, message).label(describe_line(text, at)).help(help.unwrap_or_default());
    };
    let first = |fault: fn(&Command) -> Option<Invalid>| {
        script.commands.iter().find_map(|command| Some((command.range.start, fault(command)?)))
    };
    if let Some((at, fault)) = first(impossible_program) {
        report(codes::NOT_A_COMMAND, at, fault);
    }
    if let Some((at, fault)) = first(pasted_punctuation) {
        report(codes::TYPOGRAPHY, at, fault);
    }
    // `${vars.x}` is a slip for an expression, which has a warning of its own.
    if let Some(range) = script.dotted_expansions.iter().find(|range| !text[range.start..].starts_with("${vars.")) {
        let message = format!("the shell cannot expand {}, since its name has a dot", quoted(&text[range.clone()]));
        let help = "put it in single quotes, if it is for the program to fill in";
        report(codes::BAD_SUBSTITUTION, range.start, Invalid::new(message, help));
    }
}

fn impossible_program(command: &Command) -> Option<Invalid> {
    let (program, arguments) = command.call().split_first()?;
    let is_variable = |word: &str| word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let help = if program.starts_with('[') && *program != "[" {
        if program.ends_with([',', ']']) && !program.contains(['$', '=']) {
            "a list goes without quotes around it, as in `command = [\"python3\", \"train.py\"]`"
        } else {
            "put a space after `[`, and before `]`"
        }
    } else if is_variable(program) && arguments.first().is_some_and(|next| next.starts_with('=')) {
        "an assignment has no spaces around its `=`"
    } else if arguments.is_empty() && is_quoted_line(program) {
        "remove the quotes around the command line"
    } else {
        return None;
    };
    Some(Invalid::new(format!("the shell looks for a program called {}", quoted(program)), help))
}

/// Such as `'python3 train.py'`. A path with a space in it, or one that is worked out, is not.
fn is_quoted_line(word: &str) -> bool {
    let inner = ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote));
    inner.and_then(|line| line.split_once(' ')).is_some_and(|(first, _)| !first.contains(['/', '$', '`']))
}

fn pasted_punctuation(command: &Command) -> Option<Invalid> {
    if matches!(command.program(), Some("echo" | "printf")) {
        return None;
    }
    // Within real quotes, any character is meant as text.
    let mut unquoted = command.words.iter().map(|word| word.split(['"', '\'']).next().unwrap_or_default());
    unquoted.find_map(|word| typography::dash(word).or_else(|| typography::quote_or_space(word)))
}
