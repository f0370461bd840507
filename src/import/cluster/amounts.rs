//! The quantities in Kueue's objects: quotas and weights.

use indexmap::IndexMap;

use crate::base::json::Value;
use crate::base::units::{Quantity, Rounding};
use crate::base::wording::quoted;
use crate::import::json::items_mut;
use crate::ir::{MEMORY, STORAGE};

const QUOTA_FIELDS: [&str; 3] = ["nominalQuota", "borrowingLimit", "lendingLimit"];

/// The amounts that pwc cannot hold as they were written, each with what it holds in their place.
#[derive(Default)]
pub struct Changes(IndexMap<String, (Quantity, Rounding)>);

impl Changes {
    /// Rewrites each amount of an object as text that pwc can read, in the unit that it was written in.
    pub fn settle(&mut self, object: &mut Value) {
        let Some(spec) = object.get_mut("spec") else { return };
        if let Some(weight) = spec.pointer_mut("/fairSharing/weight") {
            self.settle_amount(weight);
        }
        let flavors = items_mut(spec, "resourceGroups").flat_map(|group| items_mut(group, "flavors"));
        for quota in flavors.flat_map(|flavor| items_mut(flavor, "resources")) {
            for field in QUOTA_FIELDS {
                if let Some(amount) = quota.get_mut(field) {
                    self.settle_amount(amount);
                }
            }
        }
    }

    fn settle_amount(&mut self, amount: &mut Value) {
        let written = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
        // What is no quantity at all is reported when the result is built.
        let Some((quantity, rounding)) = Quantity::nearest(&written) else { return };
        *amount = quantity.to_string().into();
        if rounding != Rounding::Exact {
            self.0.insert(written, (quantity, rounding));
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(written, (quantity, rounding))| {
            let reason = if *rounding == Rounding::Capped {
                "that is the most that Kubernetes counts, and Kueue takes either quota as unlimited"
            } else {
                "pwc counts in thousandths"
            };
            format!("the amount {} becomes `{quantity}`: {reason}", quoted(written))
        })
    }
}

/// An amount as people write it: bytes with their suffix, and a whole number of anything else in digits.
pub fn amount(resource: &str, quantity: Quantity) -> Value {
    let is_bytes = [MEMORY, STORAGE].contains(&resource) || resource.starts_with("hugepages-");
    if quantity.is_whole() && (!is_bytes || quantity.is_zero()) {
        quantity.units().into()
    } else {
        quantity.to_string().into()
    }
}
