//! Every "did you mean": the help that says it, and the correction that `pwc check --fix` can make of it.

use std::fmt::Display;

/// What to do about a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Help {
    pub text: String,
    pub correction: Option<Correction>,
}

/// Says that `to` belongs where `from` was read. It becomes an edit only if the source really spells out `from`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Correction {
    pub from: String,
    pub to: String,
    pub extent: Extent,
    /// Whether nothing else could have been meant.
    pub is_certain: bool,
}

/// How much of a key or a value a correction concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    /// A word of a text, such as one step of a dotted path.
    Word,
    /// A name in an expression.
    Identifier,
}

impl Help {
    /// Adds that `to` is a guess at what `from` should be.
    pub fn guess(self, from: impl Into<String>, to: impl Into<String>) -> Self {
        let correction = Correction { from: from.into(), to: to.into(), extent: Extent::Whole, is_certain: false };
        Self { correction: Some(correction), ..self }
    }

    /// Marks the correction as the only thing that could have been meant, if `is_certain`.
    pub fn certain_if(self, is_certain: bool) -> Self {
        Self { correction: self.correction.map(|correction| Correction { is_certain, ..correction }), ..self }
    }

    pub fn extent(self, extent: Extent) -> Self {
        Self { correction: self.correction.map(|correction| Correction { extent, ..correction }), ..self }
    }

    /// Adds a remark to the text.
    pub fn and(self, remark: impl Display) -> Self {
        Self { text: format!("{} {remark}", self.text), ..self }
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self { text, correction: None }
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Help {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Help> for String {
    fn from(help: Help) -> Self {
        help.text
    }
}

/// Help for a name that is none of `candidates`. It is a guess: `team-b` may be a queue that is yet to be declared.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Help> {
    nearest(word, candidates).map(|meant| did_you_mean(word, &[meant]))
}

/// Help for a word that is none of a fixed set, such as a table's keys. A slip that fits only one is certain.
pub fn suggest_keyword<'a>(word: &str, keywords: impl IntoIterator<Item = &'a str>) -> Option<Help> {
    let ranked = rank(word, keywords);
    let &(distance, meant) = ranked.first()?;
    let is_alone = ranked.iter().all(|&(other, keyword)| keyword == meant || other > distance + 1);
    // In a short word one letter can change the meaning (`end`, `env`), and so can any digit (`v1beta1`, `v1beta2`).
    let digits = |text: &str| text.matches(char::is_numeric).collect::<String>();
    let is_slip = distance == 1 && fold(meant).len() >= 4 && digits(word) == digits(meant) && is_alone;
    Some(did_you_mean(word, &[meant]).certain_if(distance == 0 || is_slip))
}

/// Offers `meant` in place of `word`. With several to choose from there is no correction.
pub fn did_you_mean(word: &str, meant: &[impl Display]) -> Help {
    let help = Help::from(format!("did you mean {}?", super::list(meant, "or")));
    match meant {
        [only] => help.guess(word, only.to_string()),
        _ => help,
    }
}

/// The candidate that `word` is most plausibly a slip for. Differences of case, `-`, `_` and spaces do not count.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    rank(word, candidates).first().map(|&(_, candidate)| candidate)
}

/// The plausible candidates with their distances, nearest first.
fn rank<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let word = fold(word);
    let length = word.chars().count();
    let slips = (length / 3).clamp(1, 3);
    let distance = |candidate: &str| {
        let candidate = fold(candidate);
        let other = candidate.chars().count();
        let edits = (length.abs_diff(other) <= slips).then(|| strsim::osa_distance(&word, &candidate));
        // A word cut short or run on, such as `env_vars`, ranks after every typo.
        let shares_start = word.starts_with(&candidate) || candidate.starts_with(&word);
        let (shorter, longer) = (length.min(other), length.max(other));
        let is_stem = shares_start && shorter >= 3 && longer <= shorter * 3;
        (edits.filter(|edits| *edits <= slips && *edits < longer)).or(is_stem.then_some(slips + longer - shorter))
    };
    let mut ranked: Vec<_> =
        candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate))).collect();
    ranked.sort_by_key(|&(distance, _)| distance);
    ranked
}

fn fold(text: &str) -> String {
    text.chars().filter(|c| !"-_ ".contains(*c)).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_offers_only_plausible_words() {
        let keys = ["max_restarts", "slices", "env", "image", "on"];
        assert_eq!(nearest("maxRestarts", keys), Some("max_restarts"));
        assert_eq!(nearest("slcies", keys), Some("slices"));
        assert_eq!(nearest("env_vars", keys), Some("env"));
        assert_eq!(nearest("volumes", keys), None);
        assert_eq!(nearest("", keys), None);
    }

    #[test]
    fn only_one_slip_from_one_keyword_is_certain() {
        let keys = ["max_restarts", "slices", "env", "port", "ports", "v1beta1"];
        let is_certain = |word| suggest_keyword(word, keys).unwrap().correction.unwrap().is_certain;
        assert!(["maxRestarts", "slcies", "slice", "ENV"].into_iter().all(is_certain));
        assert!(!["env_vars", "end", "portz", "v1beta3", "min_restarts"].into_iter().any(is_certain));
    }
}
