//! Releases of Kubernetes and its controllers.

use std::fmt;
use std::str::FromStr;

use schemars::json_schema;
use serde::{Deserialize, Deserializer};

use super::whole_number;
use crate::base::wording::{Invalid, quoted};

/// A minor release. What follows it, as in `v1.34.3-gke.100`, is read and dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Why a decimal number will not do.
    pub fn as_number() -> Invalid {
        Invalid::new("a version is text, not a number", "put it in quotes: as numbers, 0.10 and 0.1 are the same")
    }
}

impl FromStr for Version {
    type Err = Invalid;

    fn from_str(written: &str) -> Result<Self, Invalid> {
        let text = written.trim();
        let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let release = text.split_once(['-', '+']).map_or(text, |(release, _)| release);
        let numbers: Option<Vec<u32>> = release.split('.').map(whole_number).collect();
        match numbers.as_deref() {
            Some(&[major, minor] | &[major, minor, _]) => Ok(Self { major, minor }),
            _ => Err(Invalid::new(
                format!("{} is not a version", quoted(written)),
                "give the major and minor numbers, such as `0.19` or `v1.34.3`",
            )),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::Unit::Version.parse(deserializer, "a version in quotes, such as \"0.19\"")
    }
}

super::inline_schema!([] Version, |_| {
    json_schema!({ "type": "string", "pattern": r"^\s*[vV]?[0-9]+(\.[0-9]+){1,2}([-+].*)?\s*$" })
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares_minor_releases() {
        assert_eq!("v1.34.3-gke.100".parse(), Ok(Version::new(1, 34)));
        assert!("0.9".parse::<Version>().unwrap() < "0.10".parse().unwrap());
        assert!("19".parse::<Version>().is_err());
    }
}
