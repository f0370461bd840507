//! `--set vars.NAME` reaches every spec on the command line, and it is enough that one of them uses it.

use std::collections::HashMap;

use super::outcome::Outcome;
use crate::base::diagnostic::codes;

/// Drops the warning about an unused variable, unless every spec and run has it.
pub fn excuse(outcomes: Vec<&mut Outcome>) {
    let mut specs = HashMap::new();
    for found in outcomes.iter().flat_map(|outcome| &outcome.diagnostics) {
        if found.code == codes::UNUSED_VARIABLE {
            *specs.entry(found.primary.span).or_insert(0) += 1;
        }
    }
    let all = outcomes.len();
    for outcome in outcomes {
        outcome.diagnostics.retain(|found| found.code != codes::UNUSED_VARIABLE || specs[&found.primary.span] >= all);
    }
}
