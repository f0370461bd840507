//! What `$` means in commands, arguments and variables.
//!
//! In a spec, `$(NAME)` is a reference, `$$(NAME)` is the text `$(NAME)`, and every other `$` is itself.
//! The kubelet's rules, in `k8s::view::tokens`, differ: it halves `$$`, and passes anything in `$(...)` through untouched.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece<'a> {
    /// Text without a dollar.
    Plain(&'a str),
    Dollar,
    Reference(&'a str),
    Escaped(&'a str),
}

fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (piece, rest) = if let Some((name, rest)) = text.strip_prefix("$$").and_then(bracketed_name) {
            (Piece::Escaped(name), rest)
        } else if let Some(rest) = text.strip_prefix('$') {
            bracketed_name(rest).map_or((Piece::Dollar, rest), |(name, rest)| (Piece::Reference(name), rest))
        } else {
            let (plain, rest) = text.split_at(text.find('$').unwrap_or(text.len()));
            (Piece::Plain(plain), rest)
        };
        text = rest;
        Some(piece)
    })
}

fn bracketed_name(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('(')?;
    let (name, rest) = inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c))?);
    if name.is_empty() { None } else { Some((name, rest.strip_prefix(')')?)) }
}

/// Whether `text` starts with `(NAME)`, so that a dollar before it would make a reference.
pub fn starts_with_name(text: &str) -> bool {
    bracketed_name(text).is_some()
}

/// The names that `text` refers to.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|piece| match piece {
        Piece::Reference(name) => Some(name),
        _ => None,
    })
}

/// Puts `replacement` in place of each reference to `name`.
pub fn substitute(text: &str, name: &str, replacement: &str) -> String {
    let spelled = pieces(text).map(|piece| match piece {
        Piece::Plain(plain) => plain.to_owned(),
        Piece::Dollar => "$".to_owned(),
        Piece::Reference(other) if other == name => replacement.to_owned(),
        Piece::Reference(other) => format!("$({other})"),
        Piece::Escaped(other) => format!("$$({other})"),
    });
    spelled.collect()
}

/// The text that Kubernetes turns back into what the spec means. A dollar is doubled only where it must be.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut after_dollar = false;
    let mut pieces = pieces(text).peekable();
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Plain(plain) => escaped.push_str(plain),
            Piece::Reference(name) => escaped.extend(["$(", name, ")"]),
            Piece::Escaped(name) => escaped.extend(["$$(", name, ")"]),
            Piece::Dollar => {
                let is_safe = match pieces.peek() {
                    // An open bracket would hide the dollars before its close from Kubernetes.
                    Some(Piece::Plain(plain)) => !plain.starts_with('(') || plain.contains(')'),
                    Some(_) => false,
                    None => true,
                };
                escaped.push_str(if is_safe && !after_dollar { "$" } else { "$$" });
            }
        }
        after_dollar = piece == Piece::Dollar;
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dollars_are_doubled_only_where_kubernetes_would_change_them() {
        for (typed, emitted) in [
            ("echo $HOME ${#a[@]} $1 $", "echo $HOME ${#a[@]} $1 $"),
            ("$(hostname) $(date +%s) $(NAME)", "$(hostname) $(date +%s) $(NAME)"),
            ("pid $$", "pid $$$$"),
            ("$$(NAME)", "$$(NAME)"),
            ("$(ps -p $$)", "$$(ps -p $$$$)"),
            ("$(echo $(NAME))", "$$(echo $(NAME))"),
            ("$((1 + $(N)))", "$$((1 + $(N)))"),
        ] {
            assert_eq!(escape(typed), emitted);
        }
    }

    #[test]
    fn the_kubelet_reads_escaped_text_as_the_spec_means_it() {
        use crate::k8s::view::{Token, tokens};

        // Every text of up to six of these characters, in a container whose only variable is `A=1`.
        let mut texts = vec![String::new()];
        for _ in 0..6 {
            texts =
                texts.iter().flat_map(|text| ["$", "(", ")", "A", " "].map(|next| format!("{text}{next}"))).collect();
            for text in &texts {
                let meant = pieces(text).map(|piece| match piece {
                    Piece::Plain(plain) => plain.to_owned(),
                    Piece::Dollar => "$".to_owned(),
                    Piece::Reference("A") => "1".to_owned(),
                    Piece::Reference(name) | Piece::Escaped(name) => format!("$({name})"),
                });
                let escaped = escape(text);
                let arrived = tokens(&escaped).map(|token| match token {
                    Token::Text(plain) => plain.to_owned(),
                    Token::EscapedDollar => "$".to_owned(),
                    Token::Reference("A") => "1".to_owned(),
                    Token::Reference(name) => format!("$({name})"),
                });
                assert_eq!(String::from_iter(arrived), String::from_iter(meant), "{text}");
            }
        }
    }

    #[test]
    fn only_references_are_substituted() {
        assert_eq!(substitute("/x:$(P):$$(P):$(Q):$P", "P", "/p"), "/x:/p:$$(P):$(Q):$P");
        assert_eq!(Vec::from_iter(references("$(A) $$(B) $(c d) $(E)")), ["A", "E"]);
    }
}
