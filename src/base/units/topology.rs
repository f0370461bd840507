//! The shape of a TPU slice. Which shapes exist is the catalogue's business.

use std::fmt;
use std::str::FromStr;

use schemars::json_schema;
use serde::{Deserialize, Deserializer};

use super::whole_number;
use crate::base::wording::{Help, Invalid, quoted};

/// Two or three axes, each of at least one chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Topology {
    /// The last is zero in a flat shape.
    axes: [u32; 3],
}

impl Topology {
    pub const fn flat(x: u32, y: u32) -> Self {
        Self { axes: [x, y, 0] }
    }

    pub const fn solid(x: u32, y: u32, z: u32) -> Self {
        Self { axes: [x, y, z] }
    }

    pub fn axes(&self) -> &[u32] {
        self.axes.strip_suffix(&[0]).unwrap_or(&self.axes)
    }

    pub fn chips(&self) -> u64 {
        self.axes().iter().fold(1, |chips, axis| chips.saturating_mul(u64::from(*axis)))
    }

    /// Whether a slice of this shape can be cut from `outer`.
    pub fn fits_in(&self, outer: Topology) -> bool {
        self.axes().len() == outer.axes().len()
            && self.axes.iter().zip(outer.axes).all(|(inner, outer)| *inner <= outer)
    }
}

impl FromStr for Topology {
    type Err = Invalid;

    fn from_str(written: &str) -> Result<Self, Invalid> {
        let axis = |text| whole_number(text).filter(|chips| *chips > 0);
        let axes: Option<Vec<u32>> = written.trim().split(['x', 'X']).map(axis).collect();
        match axes.as_deref() {
            Some(&[x, y]) => Ok(Self::flat(x, y)),
            Some(&[x, y, z]) => Ok(Self::solid(x, y, z)),
            _ => {
                let numbers: Vec<String> = (written.split(|c: char| !c.is_ascii_digit()))
                    .filter_map(|digits| Some(axis(digits)?.to_string()))
                    .collect();
                let help = match numbers.len() {
                    2 | 3 => {
                        let shape = numbers.join("x");
                        let is_product = written.chars().all(|c| c.is_ascii_digit() || "xX×* ".contains(c));
                        let has_every_axis = written.split(['x', 'X', '×', '*']).count() == numbers.len();
                        Help::from(format!("write `{shape}`"))
                            .guess(written, shape)
                            .certain_if(is_product && has_every_axis)
                    }
                    _ => "give the chips along two or three axes, such as `4x4` or `2x2x1`".into(),
                };
                Err(Invalid::new(format!("{} is not a topology", quoted(written)), help))
            }
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.axes {
            [x, y, 0] => write!(f, "{x}x{y}"),
            [x, y, z] => write!(f, "{x}x{y}x{z}"),
        }
    }
}

impl<'de> Deserialize<'de> for Topology {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::Unit::Topology.parse(deserializer, "a topology such as \"4x4\" or \"2x2x1\"")
    }
}

super::inline_schema!([] Topology, |_| {
    json_schema!({ "type": "string", "pattern": r"^\s*0*[1-9][0-9]*([xX]0*[1-9][0-9]*){1,2}\s*$" })
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_any_case_and_outer_spaces() {
        assert_eq!(" 4X8 ".parse(), Ok(Topology::flat(4, 8)));
        assert_eq!("2x2x1".parse::<Topology>().unwrap().axes(), [2, 2, 1]);
        assert_eq!(Topology::solid(u32::MAX, u32::MAX, 9).chips(), u64::MAX);
    }

    #[test]
    fn offers_the_right_spelling() {
        assert_eq!("4 × 4".parse::<Topology>().unwrap_err().help.unwrap(), "write `4x4`");
        for text in ["16", "4x0", "2x2x2x2", "4x", "+4x4"] {
            assert!(text.parse::<Topology>().is_err(), "{text}");
        }
    }
}
