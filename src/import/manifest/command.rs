//! A container's `command` and `args` in a spec's terms.

use crate::base::json::{Value, json};
use crate::import::json::{items, put, texts};
use crate::import::shell_options::keep_meaning;
use crate::ir::text::starts_with_name;
use crate::k8s::view::{self, Token};
use crate::lower::launcher;

/// The keys `command`, `args` and `shell`. Two containers with equal keys run the same program.
pub fn keys(container: &Value) -> Value {
    let words = |field: &str| -> Vec<_> { texts(&container[field]).into_iter().map(unescape).collect() };
    let (command, arguments) = (words("command"), words("args"));
    let whole: Vec<_> = command.iter().chain(&arguments).map(String::as_str).collect();
    let shell = match command.first().map(String::as_str) {
        Some("bash" | "/bin/bash" | "/usr/bin/bash") => Some("bash"),
        Some("sh" | "/bin/sh" | "/usr/bin/sh") => Some("sh"),
        _ => None,
    };
    let script = match (shell, launcher::parse(&whole), whole.as_slice()) {
        (Some(_), Some((script, arguments)), _) => Some((script.to_owned(), arguments)),
        // A script that handles signals itself is best left as the first process.
        (Some(shell), None, [_, "-c", script]) if !script.contains("trap ") && !script.trim().is_empty() => {
            Some((keep_meaning(script, shell == "bash"), &[][..]))
        }
        _ => None,
    };
    let mut keys = json!({});
    match script {
        Some((script, arguments)) => {
            put(&mut keys, &["shell"], shell.filter(|shell| *shell != "bash"));
            put(&mut keys, &["command"], script);
            put(&mut keys, &["args"], (!arguments.is_empty()).then_some(arguments));
        }
        None => {
            put(&mut keys, &["command"], (!command.is_empty()).then_some(command));
            put(&mut keys, &["args"], (!arguments.is_empty()).then_some(arguments));
        }
    }
    keys
}

/// Whether `command` and `args` are lists of text that a spec can spell. Anything else goes into a patch.
pub fn is_well_formed(container: &Value) -> bool {
    let is_word = |word: &Value| word.as_str().is_some_and(can_be_spelled);
    let is_words = |words: &Value| words.is_null() || (words.is_array() && items(words).iter().all(is_word));
    is_words(&container["command"]) && is_words(&container["args"])
}

/// A spec cannot put a dollar right before a reference, since `$$(NAME)` is the text `$(NAME)`.
pub fn can_be_spelled(text: &str) -> bool {
    !view::tokens(text).zip(view::tokens(text).skip(1)).any(
        |pair| matches!(pair, (Token::EscapedDollar, Token::Reference(name)) if starts_with_name(&format!("({name})"))),
    )
}

pub fn has_launcher(container: &Value) -> bool {
    launcher::parse(&texts(&container["command"])).is_some()
}

/// Kubernetes' text as a spec spells it.
pub fn unescape(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    let mut tokens = view::tokens(text).peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Text(plain) => spelled += plain,
            Token::EscapedDollar => {
                let is_before_name = matches!(tokens.peek(), Some(Token::Text(next)) if starts_with_name(next));
                spelled += if is_before_name { "$$" } else { "$" };
            }
            // Kubernetes passes this through whole, so a `$(NAME)` that ends it is only text.
            Token::Reference(inside) => match inside.rsplit_once('$') {
                Some((head, tail)) if starts_with_name(&format!("{tail})")) => {
                    spelled.extend(["$(", head, "$$", tail, ")"]);
                }
                _ => spelled.extend(["$(", inside, ")"]),
            },
        }
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::unescape;
    use crate::ir::text::escape;

    #[test]
    fn unescaping_undoes_escaping() {
        for typed in ["$HOME $1 $", "pid $$", "$$(NAME) $(NAME)", "$(ps -p $$)", "$(echo $(NAME))", "$((1 + $(N)))"] {
            assert_eq!(unescape(&escape(typed)), typed);
        }
        assert_eq!(unescape("$(echo $(NAME)) $(A) $$(B)"), "$(echo $$(NAME)) $(A) $$(B)");
        // A spec reads this as text already.
        assert_eq!(unescape("$$(a b)"), "$(a b)");
    }
}
