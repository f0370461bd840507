//! Scripts that the shell cannot parse, that lose a part of a command, or that ignore their arguments.

use std::collections::HashSet;

use super::invocation::{Invocation, ScriptCall};
use super::lines::{Lines, describe_line, indent, is_comment};
use super::misread;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::view::Cursor;
use crate::shell::{self, Arguments, Command, Comment, Fault, Script};
use crate::verify::report::Blame;

pub fn check(call: &ScriptCall, sink: &mut Sink) {
    let Some(text) = &call.text else { return };
    match shell::parse(text) {
        Ok(script) => {
            check_lines(text, &script, call.field, sink);
            misread::check(text, &script, call.field, sink);
            check_arguments(call, &script, sink);
        }
        Err(Fault::Syntax { at, problem }) => {
            call.field
                .report(sink, codes::SCRIPT_SYNTAX, format!("the shell cannot parse this script: {problem}"))
                .label(describe_line(text, at))
                .help("mend the script, and quote any of `( ) < > ; & | ' \"` that is meant as text");
        }
        Err(Fault::TooDeep) => {}
    }
}

/// For a container's own script. A hook may well leave a process behind.
pub fn check_end(call: &ScriptCall, sink: &mut Sink) {
    if let Some(text) = &call.text
        && text.contains('&')
        && let Ok(script) = shell::parse(text)
        && script.ends_in_background
        // A trap can wait on the way out.
        && script.commands.iter().all(|command| command.program() != Some("trap"))
    {
        call.field
            .report(
                sink,
                codes::SCRIPT_IN_BACKGROUND,
                "this script ends with `&`, so the container exits at once, with status 0",
            )
            .help("remove the last `&`, or end the script with `wait $!`");
    }
}

/// Reports only the first lost part, since the later ones often follow from it.
fn check_lines(text: &str, script: &Script, field: Cursor, sink: &mut Sink) {
    let lines = Lines::new(text);
    let is_only_comments = script.commands.is_empty() && text.lines().all(is_comment);
    if is_only_comments && !script.comments.is_empty() {
        field
            .report(sink, codes::SCRIPT_COMMENT, "all of this script is a comment, so it does nothing and exits 0")
            .help("end the line after the comment");
    } else if let Some(comment) = script.comments.iter().find(|comment| cuts_command(comment, &lines)) {
        field
            .report(
                sink,
                codes::SCRIPT_COMMENT,
                "a comment ends this command, and the lines after it are not part of it",
            )
            .label(describe_line(text, comment.range.start))
            .help("move the comment above the command, or use `[flags]`, where each entry can have one");
    } else if let Some(command) = detached(text, script, &lines) {
        let first = quoted(command.words.first().copied().unwrap_or_default());
        field
            .report(sink, codes::DETACHED_ARGUMENT, format!("{first} is a command of its own here, not an argument"))
            .label(describe_line(text, command.range.start))
            .help("end the line before it with `\\`, with nothing after that and no empty line between");
    }
}

/// Whether a command was meant to go on past this comment. Commenting out its last line is fine.
fn cuts_command(comment: &Comment, lines: &Lines) -> bool {
    let Some(first) = comment.command.map(|start| lines.index(start)) else {
        return false;
    };
    let own = lines.index(comment.range.start);
    let is_within = own > first && is_comment(lines.get(own));
    if !is_within && !lines.get(own).ends_with('\\') {
        return false;
    }
    let next = (own + 1..).find(|&index| !is_comment(lines.get(index))).unwrap_or(own);
    let tail = lines.get(next);
    let is_aligned = indent(tail) > indent(lines.get(first)) && indent(tail) >= indent(lines.get(own));
    !tail.trim().is_empty() && (lines.get(next - 1).ends_with('\\') || is_aligned)
}

/// The first argument that has lost the backslash before it, and so stands as a command.
fn detached<'s>(text: &str, script: &'s Script<'s>, lines: &Lines) -> Option<&'s Command<'s>> {
    let commands = &script.commands;
    if let Some(flag) = commands.iter().find(|command| command.program().is_some_and(|it| it.starts_with('-'))) {
        return Some(flag);
    }
    let read = text.split('$').skip(1).map(|after| leading_name(after.trim_start_matches(['{', '(', '#']))).collect();
    commands.windows(2).find(|pair| continues(&pair[0], &pair[1], lines, &read)).map(|pair| &pair[1])
}

/// Whether `command` was meant as more arguments of `before`. `read` has the variables that the script reads.
fn continues(before: &Command, command: &Command, lines: &Lines, read: &HashSet<&str>) -> bool {
    let (first, last) = (lines.index(before.range.start), lines.index(before.range.end));
    if lines.index(command.range.start) != last + 1 || before.program().is_none() {
        return false;
    }
    let has_space_after_backslash = before.words.last().is_some_and(|word| word.trim_end() == "\\");
    if has_space_after_backslash {
        return true;
    }
    let ends_its_line = lines.starts[last + 1] == before.range.end + 1;
    let depth = indent(lines.get(last + 1));
    if !ends_its_line || depth <= indent(lines.get(first)) {
        return false;
    }
    let is_setting = command.program().is_none();
    if first < last {
        // It lines up with the arguments above it, and names no program.
        let is_variable = matches!(command.words[..], [word] if word.trim_start_matches('"').starts_with('$'));
        depth == indent(lines.get(last)) && (is_setting || is_variable)
    } else {
        // Indentation alone says little, so it must also be useless as an assignment.
        let name = leading_name(command.words.first().copied().unwrap_or_default());
        let starts_its_line = before.range.start == lines.starts[first] + indent(lines.get(first));
        let is_call = starts_its_line && before.call().len() > 1;
        is_call && is_setting && name.starts_with(char::is_lowercase) && !read.contains(name)
    }
}

/// The name of a variable with which `text` starts, which may be empty.
pub fn leading_name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}

fn check_arguments(call: &ScriptCall, script: &Script, sink: &mut Sink) {
    if let Some(name) = call.name
        && !script.reads_name
        && !is_placeholder(name, call)
    {
        let message =
            format!("the shell takes {} for the script's name, and passes it to nothing", quoted(name.text()));
        name.report(sink, codes::UNREAD_ARGUMENTS, message)
            .also(call.field.span(), "only this is the script")
            .help("write `command` as text, with `\"$@\"` where the arguments belong");
        return;
    }
    let (read, problem) = match script.arguments {
        Arguments::None => (0, "never reads `\"$@\"`".to_owned()),
        Arguments::UpTo(last) => (last, format!("reads nothing past `${last}`")),
        Arguments::All => return,
    };
    if let Some(lost) = call.arguments.get(read) {
        lost.report(sink, codes::UNREAD_ARGUMENTS, format!("the script {problem}, so this argument is lost"))
            .also(call.field.span(), "this is the script")
            .help("pass the arguments on, as in `python3 train.py \"$@\"`");
    }
}

/// Whether a word is there to fill `$0`, as in `["sh", "-c", "run \"$@\"", "run"]`.
fn is_placeholder(name: Cursor, call: &ScriptCall) -> bool {
    let text = name.text();
    let is_label = !text.starts_with('-') && !text.contains([' ', '\n', '=']);
    matches!(text, "" | "-" | "--" | "_")
        || Invocation::is_shell(text)
        || is_label && call.text.as_ref().is_some_and(|script| script.contains('$'))
}
