//! The syntax of Kubernetes' names, and help for names that are nearly right.

use crate::base::wording::{Help, Invalid, list, quoted};

/// An RFC 1123 label: namespaces, containers and volumes.
pub fn dns_label(name: &str) -> Result<(), Invalid> {
    DNS_LABEL.check(name)
}

/// An RFC 1035 label, which starts with a letter: Services, and whatever one is named after.
pub fn dns_1035_label(name: &str) -> Result<(), Invalid> {
    Syntax { letter_first: true, ..DNS_LABEL }.check(name)
}

/// An RFC 1123 subdomain: most objects.
pub fn dns_subdomain(name: &str) -> Result<(), Invalid> {
    DNS_SUBDOMAIN.check(name)
}

/// A qualified name, `prefix/name` or `name`: the keys of labels, annotations and taints.
pub fn label_key(key: &str) -> Result<(), Invalid> {
    let syntax = Syntax { noun: "key", ..LABEL_VALUE };
    let Some((prefix, name)) = key.split_once('/') else {
        return syntax.check(key);
    };
    let (part, fault) = match (DNS_SUBDOMAIN.fault(prefix), syntax.fault(name)) {
        (Some(fault), _) => ("the part before `/`", fault),
        (None, Some(fault)) => ("the part after `/`", fault),
        (None, None) => return Ok(()),
    };
    let corrected = DNS_SUBDOMAIN.correct(prefix).zip(syntax.correct(name));
    Err(syntax.refuse(key, part, fault, corrected.map(|(prefix, name)| format!("{prefix}/{name}"))))
}

/// The value of a label, which may be empty.
pub fn label_value(value: &str) -> Result<(), Invalid> {
    if value.is_empty() { Ok(()) } else { LABEL_VALUE.check(value) }
}

/// An IANA service name: a container's port.
pub fn port_name(name: &str) -> Result<(), Invalid> {
    let syntax = Syntax { noun: "port name", longest: 15, ..DNS_LABEL };
    let fault = match syntax.fault(name) {
        Some(fault) => fault,
        None if name.contains("--") => Fault::Form("has two hyphens in a row"),
        None if !name.contains(char::is_alphabetic) => Fault::Form("has no letter"),
        None => return Ok(()),
    };
    let corrected = (syntax.correct(name).filter(|name| name.contains(char::is_alphabetic)))
        .or_else(|| syntax.correct(&format!("port-{name}")));
    Err(syntax.refuse(name, "it", fault, corrected))
}

/// A key of a Secret or ConfigMap.
pub fn config_key(key: &str) -> Result<(), Invalid> {
    let syntax = Syntax { noun: "key", longest: 253, free_ends: true, ..LABEL_VALUE };
    if key == "." || key.starts_with("..") {
        return Err(syntax.refuse(key, "it", Fault::Form("would name a folder"), syntax.correct(key)));
    }
    syntax.check(key)
}

#[derive(Clone, Copy)]
struct Syntax {
    noun: &'static str,
    longest: usize,
    /// What is allowed besides letters and digits.
    punctuation: &'static str,
    upper_case: bool,
    letter_first: bool,
    /// Whether punctuation may come first or last.
    free_ends: bool,
}

#[derive(Clone, Copy)]
enum Fault {
    Character(char),
    Length(usize),
    Form(&'static str),
}

const DNS_LABEL: Syntax =
    Syntax { noun: "name", longest: 63, punctuation: "-", upper_case: false, letter_first: false, free_ends: false };
const DNS_SUBDOMAIN: Syntax = Syntax { longest: 253, punctuation: "-.", ..DNS_LABEL };
const LABEL_VALUE: Syntax = Syntax { noun: "label value", punctuation: "-_.", upper_case: true, ..DNS_LABEL };

impl Syntax {
    fn check(&self, name: &str) -> Result<(), Invalid> {
        match self.fault(name) {
            None => Ok(()),
            Some(fault) => Err(self.refuse(name, "it", fault, self.correct(name))),
        }
    }

    fn allows(&self, c: char) -> bool {
        match c {
            'a'..='z' | '0'..='9' => true,
            'A'..='Z' => self.upper_case,
            _ => self.punctuation.bytes().any(|allowed| char::from(allowed) == c),
        }
    }

    fn fault(&self, name: &str) -> Option<Fault> {
        let is_punctuation = |c: char| !c.is_ascii_alphanumeric();
        let is_dns = !self.upper_case;
        Some(if name.is_empty() {
            Fault::Form("is empty")
        } else if let Some(c) = name.chars().find(|c| !self.allows(*c)) {
            Fault::Character(c)
        } else if name.len() > self.longest {
            Fault::Length(name.len())
        } else if self.letter_first && !name.starts_with(char::is_alphabetic) {
            Fault::Form("must start with a letter")
        } else if !self.free_ends && (name.starts_with(is_punctuation) || name.ends_with(is_punctuation)) {
            Fault::Form("must start and end with a letter or digit")
        } else if is_dns && name.as_bytes().windows(2).any(|pair| matches!(pair, b".." | b".-" | b"-.")) {
            Fault::Form("needs a letter or digit on each side of a dot")
        } else {
            return None;
        })
    }

    /// The closest valid name, if anything of `name` is left.
    fn correct(&self, name: &str) -> Option<String> {
        let mut corrected = String::new();
        for c in name.chars() {
            let c = if self.upper_case { c } else { c.to_ascii_lowercase() };
            if c.is_ascii_alphanumeric() {
                if corrected.is_empty() && self.letter_first && c.is_ascii_digit() {
                    corrected.push_str("x-");
                }
                corrected.push(c);
            } else if corrected.ends_with(char::is_alphanumeric) {
                corrected.push(if self.allows(c) { c } else { '-' });
            }
        }
        corrected.truncate(self.longest);
        let corrected = corrected.trim_end_matches(['-', '_', '.']);
        (!corrected.is_empty()).then(|| corrected.into())
    }

    fn refuse(&self, name: &str, part: &str, fault: Fault, corrected: Option<String>) -> Invalid {
        let letters = if self.upper_case { "letters" } else { "lower-case letters" };
        let punctuation = list(self.punctuation.chars(), "and");
        let joint = if self.punctuation.len() == 1 { " and" } else { "," };
        let rule = format!("use {letters}, digits{joint} {punctuation}");
        let reason = match fault {
            Fault::Character('A'..='Z') => "has upper-case letters".to_owned(),
            Fault::Character(' ') => "has a space".to_owned(),
            Fault::Character(c) => format!("has {}", quoted(&c.to_string())),
            Fault::Length(length) => format!("has {length} characters, and the limit is {}", self.longest),
            Fault::Form(reason) => reason.to_owned(),
        };
        let message = format!("{} is not a valid {}: {part} {reason}", quoted(name), self.noun);
        // Only a guess, because whatever else refers to the name, in the spec or in the cluster, keeps the old one.
        let help =
            corrected.map_or(rule.into(), |corrected| Help::from(format!("try `{corrected}`")).guess(name, corrected));
        Invalid { is_too_long: matches!(fault, Fault::Length(_)), ..Invalid::new(message, help) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Check = fn(&str) -> Result<(), Invalid>;

    #[test]
    fn limits_are_exact() {
        let limits: [(Check, usize); 7] = [
            (dns_label, 63),
            (dns_1035_label, 63),
            (dns_subdomain, 253),
            (label_key, 63),
            (label_value, 63),
            (port_name, 15),
            (config_key, 253),
        ];
        for (check, longest) in limits {
            assert_eq!(check(&"a".repeat(longest)), Ok(()));
            assert!(check(&"a".repeat(longest + 1)).is_err());
        }
    }

    #[test]
    fn each_syntax_has_its_own_rules() {
        let cases: [(Check, &str, &str); 7] = [
            (dns_label, "0a a--b", "a.b A -a a-"),
            (dns_1035_label, "a0", "0a"),
            (dns_subdomain, "a.b-c", "a..b a.-b a_b"),
            (label_key, "A_b.c example.com/A", "/a a/ a/b/c A.com/b _a"),
            (label_value, "A_b..c", "a/b a_"),
            (port_name, "http-2 9p", "80 a--b"),
            (config_key, ".env _A-", ". ..a a/b"),
        ];
        for (check, valid, invalid) in cases {
            valid.split(' ').for_each(|name| assert_eq!(check(name), Ok(())));
            for name in invalid.split(' ').chain(["My Job!", "é1", "a\nb"]) {
                let help = check(name).unwrap_err().help.unwrap();
                if let Some(corrected) = help.strip_prefix("try `") {
                    assert_eq!(check(corrected.trim_end_matches('`')), Ok(()), "{name}");
                }
            }
        }
        assert_eq!(dns_label("My_Job!").unwrap_err().help.unwrap(), "try `my-job`");
    }
}
