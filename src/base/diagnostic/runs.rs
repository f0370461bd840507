//! The runs of a sweep that have a diagnostic.

use std::fmt;

use crate::base::wording::{FEW, counted, first_few, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Runs {
    pub names: Vec<String>,
    /// How many runs their specs have.
    pub total: usize,
    /// What sets them apart from the others: each variable of which they have only some values, and those values.
    pub values: Vec<(String, Vec<String>)>,
}

/// Such as ``in 2 of 6 runs, with `slices` = `8`: `a`, `b` ``.
impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some_of = |items: &[String], separator| first_few(items.iter().map(|item| quoted(item)), separator);
        if self.total > 1 && self.names.len() == self.total {
            return write!(f, "in all {} runs", self.total);
        }
        write!(f, "in {} of {}", self.names.len(), counted(self.total, "run"))?;
        for (index, (variable, values)) in self.values.iter().take(FEW).enumerate() {
            let link = if index == 0 { ", with" } else { " and" };
            write!(f, "{link} {} = {}", quoted(variable), some_of(values, " or "))?;
        }
        write!(f, ": {}", some_of(&self.names, ", "))
    }
}
