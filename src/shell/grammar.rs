//! Commands and words. They share a file because each can hold the other.

use super::scanner::{HereDocument, Read, Scanner, is_delimiter, unclosed, unclosed_quote};
use super::script::{Arguments, Command, Fault, Script, is_assignment};
use crate::base::limits;

/// What ends a list of commands, with the empty text for the end of the script.
const CLOSERS: [&str; 13] = ["", ")", "}", ";;", ";&", ";;&", "then", "elif", "else", "fi", "do", "done", "esac"];
const REDIRECTIONS: [&str; 12] = ["<", ">", ">>", "<<", "<<-", "<<<", "<&", ">&", "<>", ">|", "&>", "&>>"];

pub fn parse(text: &str) -> Result<Script<'_>, Fault> {
    let mut scanner = Scanner { text, ..Scanner::default() };
    list(&mut scanner, 0)?;
    if !scanner.rest().is_empty() {
        return Err(scanner.unexpected());
    }
    // A sourced file sees the arguments too. Only as the last command is it likely to be the program that reads them.
    if scanner.found.commands.last().is_some_and(|last| matches!(last.program(), Some("source" | "."))) {
        scanner.note_arguments(Arguments::All);
    }
    Ok(scanner.found)
}

fn deeper(depth: usize) -> Read<usize> {
    if depth < limits::SCRIPT_NESTING { Ok(depth + 1) } else { Err(Fault::TooDeep) }
}

/// Reads up to a closer, and says whether there was any command.
fn list(s: &mut Scanner, depth: usize) -> Read<bool> {
    let mut has_commands = false;
    loop {
        s.skip_lines()?;
        if CLOSERS.contains(&s.peek()) {
            return Ok(has_commands);
        }
        has_commands = true;
        command(s, depth)?;
        while s.take(&["&&", "||", "|", "|&"]) {
            s.skip_lines()?;
            command(s, depth)?;
        }
        s.found.ends_in_background = s.take(&["&"]);
        if !s.found.ends_in_background && !s.take(&[";"]) && s.peek() != "\n" {
            return Ok(true);
        }
    }
}

/// A list that may not be empty.
fn body(s: &mut Scanner, depth: usize) -> Read {
    if list(s, depth)? || s.rest().is_empty() { Ok(()) } else { Err(s.unexpected()) }
}

fn command(s: &mut Scanner, depth: usize) -> Read {
    let depth = deeper(depth)?;
    while s.take(&["!", "time", "coproc"]) {
        s.take(&["-p"]);
        if matches!(s.peek(), "" | "\n" | ";") {
            return Ok(());
        }
    }
    let (start, keyword) = (s.at, s.peek());
    match keyword {
        _ if CLOSERS.contains(&keyword) => return Err(s.unexpected()),
        "(" if s.rest().starts_with("((") && s.eat(keyword) => enclosed(s, start, ["(", ")"], depth)?,
        "(" | "{" if s.eat(keyword) => {
            body(s, depth)?;
            s.close(start, keyword, if keyword == "(" { ")" } else { "}" })?;
        }
        "if" if s.eat(keyword) => conditional(s, start, depth)?,
        "while" | "until" if s.eat(keyword) => {
            body(s, depth)?;
            loop_body(s, start, keyword, depth)?;
        }
        "for" | "select" if s.eat(keyword) => {
            loop_head(s, depth)?;
            loop_body(s, start, keyword, depth)?;
        }
        "case" if s.eat(keyword) => case(s, start, depth)?,
        "[[" if s.eat(keyword) => test(s, start, depth)?,
        "function" if s.eat(keyword) => {
            word(s, depth)?;
            return function(s, depth);
        }
        _ => return simple(s, depth),
    }
    s.skip_blanks(None);
    while redirection(s, depth)? {
        s.skip_blanks(None);
    }
    Ok(())
}

fn conditional(s: &mut Scanner, start: usize, depth: usize) -> Read {
    loop {
        body(s, depth)?;
        s.close(start, "if", "then")?;
        body(s, depth)?;
        if !s.take(&["elif"]) {
            break;
        }
    }
    if s.take(&["else"]) {
        body(s, depth)?;
    }
    s.close(start, "if", "fi")
}

fn loop_head(s: &mut Scanner, depth: usize) -> Read {
    if s.take(&["("]) {
        enclosed(s, s.at - 1, ["(", ")"], depth)?;
    } else {
        word(s, depth)?;
        s.skip_lines()?;
        if s.take(&["in"]) {
            while is_at_word(s) {
                word(s, depth)?;
            }
        } else {
            s.note_arguments(Arguments::All);
        }
    }
    s.take(&[";"]);
    s.skip_lines()
}

fn loop_body(s: &mut Scanner, start: usize, keyword: &str, depth: usize) -> Read {
    if s.peek() == "{" {
        return command(s, depth);
    }
    s.close(start, keyword, "do")?;
    body(s, depth)?;
    s.close(start, keyword, "done")
}

fn case(s: &mut Scanner, start: usize, depth: usize) -> Read {
    word(s, depth)?;
    s.skip_lines()?;
    s.close(start, "case", "in")?;
    loop {
        s.skip_lines()?;
        if matches!(s.peek(), "" | "esac") {
            break;
        }
        s.take(&["("]);
        word(s, depth)?;
        while s.take(&["|"]) {
            word(s, depth)?;
        }
        s.close(start, "case", ")")?;
        list(s, depth)?;
        if !s.take(&[";;", ";&", ";;&"]) {
            break;
        }
    }
    s.close(start, "case", "esac")
}

/// `[[ ... ]]`, in which operators have other meanings.
fn test(s: &mut Scanner, start: usize, depth: usize) -> Read {
    while !s.take(&["]]"]) {
        if s.operator().is_some() {
            // After a group in a regular expression, `#` starts no comment.
            if s.next_character() == Some(')') {
                s.eat("#");
            }
        } else if s.rest().is_empty() {
            return Err(unclosed(start, "[[", "]]"));
        } else {
            word(s, depth)?;
        }
    }
    Ok(())
}

/// All that follows a function's name.
fn function(s: &mut Scanner, depth: usize) -> Read {
    s.skip_blanks(None);
    if has_empty_brackets(s) {
        s.take(&["("]);
        s.take(&[")"]);
    }
    s.skip_lines()?;
    let outer = std::mem::replace(&mut s.is_in_function, true);
    command(s, depth)?;
    s.is_in_function = outer;
    Ok(())
}

fn has_empty_brackets(s: &Scanner) -> bool {
    s.rest().strip_prefix('(').is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with(')'))
}

fn simple(s: &mut Scanner, depth: usize) -> Read {
    let mut command = Command { range: s.at..s.at, words: Vec::new() };
    loop {
        if !redirection(s, depth)? {
            if !is_at_word(s) {
                break;
            }
            command.words.push(word(s, depth)?);
        }
        command.range.end = s.at;
        s.skip_blanks(Some(command.range.start));
    }
    if command.range.is_empty() {
        return Err(s.unexpected());
    }
    if command.words.len() == 1 && has_empty_brackets(s) {
        return function(s, depth);
    }
    match command.program() {
        Some("getopts" | "shift" | "eval") => s.note_arguments(Arguments::All),
        // Kubernetes may put any script in place of `$(NAME)`.
        Some(program) if program.starts_with("$(") => s.note_arguments(Arguments::All),
        Some("trap") => s.note_parameters_since(command.range.start),
        _ => {}
    }
    s.found.commands.push(command);
    Ok(())
}

/// Reads one, if one is next.
fn redirection(s: &mut Scanner, depth: usize) -> Read<bool> {
    let start = s.at;
    // The descriptor is a number, or a variable's name in braces.
    if s.eat("{") {
        s.at += s.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        s.eat("}");
    } else {
        s.at += s.rest().bytes().take_while(u8::is_ascii_digit).count();
    }
    let Some(operator) = s.operator().filter(|operator| REDIRECTIONS.contains(operator)) else {
        s.at = start;
        return Ok(false);
    };
    s.eat(operator);
    let target = word(s, depth)?;
    if matches!(operator, "<<" | "<<-") {
        s.here_documents.push(HereDocument { at: start, delimiter: target, strips_tabs: operator == "<<-" });
    }
    Ok(true)
}

fn is_at_word(s: &mut Scanner) -> bool {
    s.skip_blanks(None);
    !s.rest().is_empty() && s.operator().is_none()
}

fn word<'a>(s: &mut Scanner<'a>, depth: usize) -> Read<&'a str> {
    if !is_at_word(s) {
        return Err(s.unexpected());
    }
    let (start, depth) = (s.at, deeper(depth)?);
    loop {
        let (at, so_far) = (s.at, s.since(start));
        if s.eat("<(") || s.eat(">(") {
            substitution(s, at, depth)?;
        } else if so_far.ends_with(['?', '*', '+', '@', '!']) && s.eat("(") {
            // A pattern, if the script has turned on `extglob`.
            enclosed(s, at, ["(", ")"], depth)?;
        } else if s.rest().starts_with('(') && so_far.ends_with('=') && is_assignment(so_far) {
            array(s, depth)?;
            return Ok(s.since(start));
        } else if s.rest().is_empty() || s.rest().starts_with(is_delimiter) {
            return Ok(so_far);
        } else if !s.eat_plain() {
            piece(s, depth)?;
        }
    }
}

fn array(s: &mut Scanner, depth: usize) -> Read {
    let start = s.at;
    s.eat("(");
    s.skip_lines()?;
    while is_at_word(s) {
        word(s, depth)?;
        s.skip_lines()?;
    }
    s.close(start, "(", ")")
}

/// One character of a word, or all of the quotation or expansion that it starts.
fn piece(s: &mut Scanner, depth: usize) -> Read {
    let start = s.at;
    if s.eat("'") {
        s.at += s.rest().find('\'').ok_or_else(|| unclosed_quote(start, "single"))? + 1;
    } else if s.eat("$'") {
        escaped_until(s, '\'').ok_or_else(|| unclosed_quote(start, "single"))?;
    } else if s.eat("\"") {
        while !s.eat("\"") {
            if s.rest().is_empty() {
                return Err(unclosed_quote(start, "double"));
            }
            expansion(s, depth)?;
        }
    } else {
        expansion(s, depth)?;
    }
    Ok(())
}

/// As [`piece`], for what is special within double quotes too.
fn expansion(s: &mut Scanner, depth: usize) -> Read {
    let start = s.at;
    match s.next_character() {
        Some('\\') => s.skip_escaped(),
        Some('`') => {
            escaped_until(s, '`').ok_or_else(|| unclosed_quote(start, "back"))?;
            s.note_parameters_since(start);
        }
        Some('$') => {
            s.note_parameter(s.rest());
            if s.eat("{") {
                let is_dotted = has_dotted_name(s.rest());
                enclosed(s, start, ["${", "}"], depth)?;
                if is_dotted {
                    s.found.dotted_expansions.push(start..s.at);
                }
            } else if s.rest().starts_with("((") && s.eat("(") {
                enclosed(s, start, ["$(", ")"], depth)?;
            } else if s.eat("(") {
                substitution(s, start, depth)?;
            } else if s.eat("[") {
                enclosed(s, start, ["$[", "]"], depth)?;
            } else {
                s.eat("$");
            }
        }
        _ => {}
    }
    Ok(())
}

fn has_dotted_name(text: &str) -> bool {
    let after_name = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_name.len() < text.len() && after_name.starts_with('.')
}

fn substitution(s: &mut Scanner, start: usize, depth: usize) -> Read {
    let opener = s.since(start);
    // A line that ends within it does not start the here-documents of the command around it.
    let outer = std::mem::take(&mut s.here_documents);
    list(s, depth)?;
    let inner = std::mem::replace(&mut s.here_documents, outer);
    s.here_documents.extend(inner);
    s.close(start, opener, ")")
}

/// Text that holds no commands of its own, such as arithmetic, up to its closing bracket.
fn enclosed(s: &mut Scanner, start: usize, [opener, closer]: [&str; 2], depth: usize) -> Read {
    let (depth, mut open) = (deeper(depth)?, 1_usize);
    while open > 0 {
        if s.rest().is_empty() {
            return Err(unclosed(start, opener, closer));
        } else if s.eat(closer) {
            open -= 1;
        } else if closer == ")" && s.eat("(") || closer == "]" && s.eat("[") {
            open += 1;
        } else {
            piece(s, depth)?;
        }
    }
    Ok(())
}

fn escaped_until(s: &mut Scanner, end: char) -> Option<()> {
    loop {
        match s.next_character()? {
            '\\' => s.skip_escaped(),
            next if next == end => return Some(()),
            _ => {}
        }
    }
}
