//! A shell's `$NAME` and `$(command)`, in text that no shell reads.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::commands::{Invocation, leading_name};
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::k8s::view::{Cursor, references};

/// Variables that an image or the runtime sets, and that Kubernetes therefore cannot fill in.
const OF_THE_IMAGE: [&str; 8] =
    ["PATH", "HOME", "HOSTNAME", "PWD", "USER", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH"];
/// Common programs in a command substitution. Any other `$(name)` may be meant for Kubernetes or for the program.
const PROGRAMS: [&str; 11] =
    ["hostname", "nproc", "date", "pwd", "cat", "whoami", "id", "uname", "expr", "echo", "which"];

/// `is_defined` says whether Kubernetes knows a variable of the container.
pub fn check(container: Cursor, invocation: &Invocation, is_defined: &dyn Fn(&str) -> bool, sink: &mut Sink) {
    check_words(invocation, is_defined, sink);
    check_env(container, invocation, is_defined, sink);
    let folder = container.get("workingDir");
    if folder.text().starts_with('~') || folder.text().contains('$') {
        folder
            .report(sink, codes::SHELL_VARIABLE_IN_WORKDIR, "nothing expands `~` or `$` in the working directory")
            .help("write the path out, or `cd` to it in a script");
    }
}

fn check_words(invocation: &Invocation, is_defined: &dyn Fn(&str) -> bool, sink: &mut Sink) {
    let script = invocation.script.as_ref();
    let interpreter = LazyCell::new(|| invocation.words.iter().position(|word| Invocation::may_interpret(word.text())));
    let launcher = script.filter(|script| script.is_launched).map_or(0, |script| script.position);
    for (position, word) in invocation.words.iter().enumerate().skip(launcher) {
        // A shell may expand the script and the words after it in the same list, but not `args` after a `command`.
        if script.is_some_and(|script| position >= script.position && word.name == script.field.name) {
            continue;
        }
        // Several words may be code, as after `python3 -c`, or a command line for a script or an entry point to run.
        let follows_code_flag = position > 0 && matches!(invocation.words[position - 1].text(), "-c" | "-e");
        let has_reader = follows_code_flag
            || script.is_some()
            || !invocation.has_command
            || interpreter.is_some_and(|interpreter| interpreter < position);
        check_word(*word, is_defined, has_reader && word.text().contains(' '), sink);
    }
}

fn check_env(container: Cursor, invocation: &Invocation, is_defined: &dyn Fn(&str) -> bool, sink: &mut Sink) {
    // Kubernetes pastes `$(NAME)` into a script, where the shell does read it.
    let script = invocation.script.as_ref().map_or("", |script| script.field.text());
    let pasted = references(script).collect::<HashSet<_>>();
    for variable in container.get("env").items().filter(|variable| variable.is_named_by_user()) {
        let (name, value) = (variable.get("name").text(), variable.get("value"));
        let is_substitution = value.text().starts_with("$(") && substitution(value.text()).is_some();
        let extends_itself = variables(value.text()).any(|(other, _)| other == name);
        // Several words may be a command, for the program to run later.
        let may_be_run = value.text().contains(char::is_whitespace) && !is_substitution && !extends_itself;
        if may_be_run || pasted.contains(name) || matches!(name, "BASH_ENV" | "ENV" | "PS1" | "PS4") {
            continue;
        }
        let is_known = |other: &str| other == name || is_defined(other) || OF_THE_IMAGE.contains(&other);
        let found = variables(value.text()).find(|(other, _)| is_known(other));
        let other = found.as_ref().map(|(other, _)| *other);
        let Some(written) = found.map(|(_, written)| written).or_else(|| substitution(value.text())) else { continue };
        let help = match other {
            Some(other) if other != name && is_defined(other) => fill_in(other),
            _ => format!("only a shell can work that out; set it at the start of a script, with `export {name}=...`"),
        };
        let message = format!("no shell reads `env`, so `{name}` holds the text `{written}`");
        value.report(sink, codes::SHELL_VARIABLE_IN_ENV, message).help(help);
    }
}

fn check_word(word: Cursor, is_defined: &dyn Fn(&str) -> bool, may_be_run: bool, sink: &mut Sink) {
    const USE_A_SCRIPT: &str = "only a shell can work that out; move it into a `command` that is text";
    let mut report = |written: String, help: String| {
        let message = format!("no shell reads this argument, so the program gets the text `{written}`");
        word.report(sink, codes::SHELL_VARIABLE, message).help(help);
    };
    for (name, written) in variables(word.text()) {
        if is_defined(name) {
            report(written, fill_in(name));
        } else if OF_THE_IMAGE.contains(&name) && !may_be_run {
            report(written, USE_A_SCRIPT.to_owned());
        } else if is_plainly_a_variable(word.text(), name) {
            report(written, format!("write `$({name})` if `env` or `env_from` supplies it, or make `command` text"));
        }
    }
    if !may_be_run && let Some(written) = substitution(word.text()) {
        report(written, USE_A_SCRIPT.to_owned());
    }
}

/// Whether a name that pwc does not know is still surely a variable: it is in capitals, and is not in the middle of
/// prose or of a password. One from `env_from` or from the image is of this kind.
fn is_plainly_a_variable(word: &str, name: &str) -> bool {
    let before = word.split('$').next().unwrap_or_default();
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.contains(char::is_lowercase)
        && !before.ends_with(char::is_alphanumeric)
        && !word.contains(char::is_whitespace)
        && !word.contains("$$")
}

fn fill_in(name: &str) -> String {
    format!("write `$({name})`, which Kubernetes fills in")
}

/// The name of each `$NAME` and `${NAME}`, and how it is written.
fn variables(text: &str) -> impl Iterator<Item = (&str, String)> {
    text.split('$').skip(1).filter_map(|after| {
        let start = after.strip_prefix('{').unwrap_or(after);
        let name = Some(leading_name(start)).filter(|name| !name.is_empty())?;
        Some((name, if start == after { format!("${name}") } else { format!("${{{name}}}") }))
    })
}

/// The first arithmetic or command substitution, as a message shows it.
fn substitution(text: &str) -> Option<String> {
    if text.contains("$((") {
        return Some("$((...))".to_owned());
    }
    let mut programs = text.split("$(").skip(1).filter_map(|after| Some(after.split_once([' ', ')'])?.0));
    if let Some(program) = programs.find(|program| PROGRAMS.contains(program)) {
        return Some(format!("$({program}...)"));
    }
    // In prose, backticks only mark a word as code.
    let program = text.split('`').nth(1).filter(|program| PROGRAMS.contains(program))?;
    if text.contains(' ') { None } else { Some(format!("`{program}`")) }
}
