//! How the kubelet reads `$` in commands, arguments and variables.
//!
//! A spec has rules of its own, which `ir::text` translates into these.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// Text that arrives as it is. Only its first character can be a `$`.
    Text(&'a str),
    /// `$$`, which arrives as `$`.
    EscapedDollar,
    /// Whatever stands between `$(` and the next `)`. If no variable has that name, all of it arrives as written.
    Reference(&'a str),
}

pub fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    // Measured once, so that many unclosed `$(` do not each search to the end.
    let unclosed = text.rsplit(')').next().map_or(0, str::len);
    std::iter::from_fn(move || {
        let (token, rest) = if let Some(rest) = text.strip_prefix("$$") {
            (Token::EscapedDollar, rest)
        } else if text.len() > unclosed
            && let Some(inside) = text.strip_prefix("$(")
        {
            let (name, rest) = inside.split_once(')')?;
            (Token::Reference(name), rest)
        } else if text.is_empty() {
            return None;
        } else {
            let next_dollar = text.match_indices('$').map(|(index, _)| index).find(|index| *index > 0);
            let (plain, rest) = text.split_at(next_dollar.unwrap_or(text.len()));
            (Token::Text(plain), rest)
        };
        text = rest;
        Some(token)
    })
}

/// The names that the kubelet looks up.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    tokens(if text.contains("$(") { text } else { "" }).filter_map(|token| match token {
        Token::Reference(name) => Some(name),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a container whose only variable is `A=1`.
    fn expand(text: &str) -> String {
        let arrived = tokens(text).map(|token| match token {
            Token::Text(text) => text.to_owned(),
            Token::EscapedDollar => "$".to_owned(),
            Token::Reference("A") => "1".to_owned(),
            Token::Reference(name) => format!("$({name})"),
        });
        arrived.collect()
    }

    #[test]
    fn text_expands_as_in_the_kubelet() {
        for (written, arrives) in [
            ("", ""),
            ("é$(A)é$(A)", "é1é1"),
            ("$A ${A} $", "$A ${A} $"),
            ("$(B) $()", "$(B) $()"),
            ("$$ $$(A) $$$(A) $$$$(A)", "$ $(A) $1 $$(A)"),
            ("$(echo $(A))", "$(echo $(A))"),
            ("$(ps $$) $$", "$(ps $$) $"),
            ("$(A) $(A $$ $(", "1 $(A $ $("),
        ] {
            assert_eq!(expand(written), arrives);
        }
    }
}
