//! Lists that are written as if a shell would read them.

use super::invocation::{Invocation, file_name};
use super::typography;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{Invalid, quoted};
use crate::k8s::view::Cursor;
use crate::shell::is_assignment;
use crate::verify::report::Blame;

/// Operators that could also be a flag's value, as in `--separator |`.
const SHORT_OPERATORS: [&str; 7] = ["|", ";", "&", ">", ">>", "<", "\\"];
/// Starts of words that only a shell has a use for.
const LONG_OPERATORS: [&str; 9] = ["&&", "||", "1>", "2>", "&>", ">&", ">/", "> /", ">>/"];
const BUILTINS: [&str; 7] = ["cd", "export", "source", ".", "exec", "set", "ulimit"];
const USE_A_SCRIPT: &str = "write `command` as text, which a shell runs";

pub fn check(invocation: &Invocation, sink: &mut Sink) {
    let words = &invocation.words;
    if invocation.has_command && words.first().is_some_and(|program| check_program(*program, sink)) {
        return;
    }
    let texts = Vec::from_iter(words.iter().map(|word| word.text()));
    for (index, word) in words.iter().enumerate() {
        let (before, text) = (&texts[..index], texts[index]);
        let item = Item { before, text, next: texts.get(index + 1).copied(), has_command: invocation.has_command };
        let fault = if let Some(fault) = item.misused_shell() {
            Some((codes::JOINED_WORDS, fault))
        } else if Invocation::may_interpret(text) {
            return;
        } else if let Some(fault) = item.shell_syntax() {
            Some((codes::SHELL_OPERATOR, fault))
        } else if let Some(fault) = item.joined_words() {
            Some((codes::JOINED_WORDS, fault))
        } else {
            typography::dash(text).map(|fault| (codes::TYPOGRAPHY, fault))
        };
        if let Some((code, Invalid { message, help, .. })) = fault {
            word.report(sink, code, message).help(help.unwrap_or_default());
            return;
        }
    }
}

/// One item of a list, among its neighbours.
struct Item<'a> {
    before: &'a [&'a str],
    text: &'a str,
    next: Option<&'a str>,
    /// Without one, the image's entry point comes first, and may hand the list to a shell.
    has_command: bool,
}

impl Item<'_> {
    /// A flag's value may be any text.
    fn may_be_value(&self) -> bool {
        self.before.last().is_some_and(|last| takes_value(last))
    }

    fn misused_shell(&self) -> Option<Invalid> {
        let (shell, earlier) = self.before.split_last()?;
        if !Invocation::is_shell(shell) || earlier.last().is_some_and(|flag| *flag != "--" && takes_value(flag)) {
            return None;
        }
        let message = if self.text == "-c" && self.next.is_none() {
            "no script follows `-c`".to_owned()
        } else if self.text.contains(' ') && !is_one_path(self.text) {
            format!("without `-c`, the shell looks for a file called {}", quoted(self.text))
        } else {
            return None;
        };
        Some(Invalid::new(message, USE_A_SCRIPT))
    }

    fn shell_syntax(&self) -> Option<Invalid> {
        let text = self.text;
        let is_followed = self.next.is_some_and(|next| !next.starts_with('-'));
        let is_short = SHORT_OPERATORS.contains(&text) && (!self.may_be_value() || is_followed);
        let is_long = LONG_OPERATORS.iter().any(|operator| text.starts_with(operator));
        let redirects = !self.may_be_value() && text.starts_with('>') && !text.starts_with(">=");
        let is_home = text.starts_with("~/") && matches!(self.before, [program] if runs_files(program));
        if !self.has_command || !(is_short || is_long || redirects || is_home) {
            return None;
        }
        let message = format!("no shell reads this list, so the program gets {} as an argument", quoted(text));
        Some(Invalid::new(message, USE_A_SCRIPT))
    }

    fn joined_words(&self) -> Option<Invalid> {
        // As in `["vllm", "serve MODEL --port 80"]`.
        let is_rest_of_line = self.has_command
            && matches!(self.before, [program] if !matches!(file_name(program), "echo" | "printf"))
            && self.text.starts_with(char::is_alphanumeric)
            && self.text.split(' ').skip(1).any(is_long_flag);
        if self.may_be_value() || !(is_rest_of_line || holds_several(self.text)) {
            return None;
        }
        let message = format!("the program gets {} as one argument", quoted(self.text));
        Some(Invalid::new(message, "give each word an item of its own"))
    }
}

fn takes_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=')
}

fn is_long_flag(word: &str) -> bool {
    word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
}

fn runs_files(program: &str) -> bool {
    Invocation::is_shell(program) || file_name(program).starts_with("python")
}

/// Says whether it found a fault.
fn check_program(program: Cursor, sink: &mut Sink) -> bool {
    let text = program.text();
    if text.contains(char::is_whitespace) && !is_one_path(text) {
        program
            .report(sink, codes::JOINED_WORDS, format!("no program is called {}", quoted(text)))
            .help("give each word an item of its own, or write `command` as text");
    } else if BUILTINS.contains(&text) || is_assignment(text) || text.starts_with("~/") {
        let message = format!("only a shell understands {}, and none reads this list", quoted(text));
        program.report(sink, codes::SHELL_OPERATOR, message).help(USE_A_SCRIPT);
    } else {
        return false;
    }
    true
}

/// Such as `/opt/My App/run`, in which each space is within a folder's name.
fn is_one_path(text: &str) -> bool {
    let mut later = text.split(' ').skip(1);
    text.starts_with('/')
        && !file_name(text).contains(char::is_whitespace)
        && later.all(|word| word.starts_with(char::is_alphanumeric) && !word.contains('.'))
}

/// Such as `--port 8080`, `train.py --fast` or `--steps=3 --seed=1`.
fn holds_several(text: &str) -> bool {
    let Some((first, rest)) = text.trim().split_once(char::is_whitespace) else {
        return false;
    };
    let name = first.trim_start_matches('-');
    let is_flag = name != first && name.starts_with(char::is_alphabetic) && !name.contains('=');
    let is_script = first.ends_with(".py") && (rest.starts_with('-') || is_setting(rest));
    let are_settings =
        text.split_whitespace().all(|word| is_setting(word) && is_long_flag(word) == is_long_flag(first));
    is_flag || is_script || are_settings
}

/// Such as `steps=3` or `--steps=3`, but not `--xla-flags=--fast=1` or `--env=A=1`, whose value may go on.
fn is_setting(word: &str) -> bool {
    let Some((key, value)) = word.trim_start_matches('-').split_once('=') else { return false };
    let value = value.split(' ').next().unwrap_or_default();
    key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && !value.starts_with(['-', '"', '\''])
        && !value.contains('=')
        && !value.ends_with([',', ';'])
}
