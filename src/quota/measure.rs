//! Amounts of resources in words, in the units that the user counts in.

use super::supply::{Offer, PODS};
use crate::base::units::Quantity;
use crate::base::wording::{counted, quoted};
use crate::hardware::{GPU_RESOURCE, NEURON_RESOURCE, TPU_RESOURCE};
use crate::ir::{CPU, MEMORY, Pool, QuotaUnit};

/// What to count a resource in: the pool's slices or nodes where its quota is written in those, and every amount is
/// a whole number of them.
pub struct Measure<'a> {
    pool: &'a Pool,
    resource: &'a str,
    /// The thousandths of the resource in one slice or node, if it is counted in those.
    size: Option<u128>,
}

impl<'a> Measure<'a> {
    pub fn of(offer: &Offer<'a>, resource: &'a str, amounts: [Quantity; 3]) -> Self {
        let pool = offer.pool;
        let is_whole = |size: &u128| *size > 0 && amounts.iter().all(|it| it.millis().is_multiple_of(*size));
        let in_hosts = offer.unit == QuotaUnit::Hosts && pool.chip_resource() == Some(resource);
        let size = if in_hosts { pool.chips_per_unit().map(|chips| u128::from(chips) * 1000) } else { None };
        Self { pool, resource, size: size.filter(is_whole) }
    }

    pub fn is_chips(&self) -> bool {
        [TPU_RESOURCE, GPU_RESOURCE, NEURON_RESOURCE].contains(&self.resource)
    }

    pub fn number(&self, amount: Quantity) -> String {
        match self.size {
            Some(size) => (amount.millis() as f64 / size as f64).to_string(),
            None if self.is_chips() => amount.units().to_string(),
            None => shown(self.resource, amount),
        }
    }

    pub fn amount(&self, amount: Quantity) -> String {
        let number = self.number(amount);
        let word = match self.size {
            Some(_) => self.pool.unit(),
            None if self.resource == GPU_RESOURCE => "GPU",
            None if self.is_chips() => "chip",
            None if self.resource == PODS => return counted(number, "pod"),
            None => return format!("{number} {}", noun(self.resource)),
        };
        let amount = counted(number, word);
        if self.pool.chip_resource().is_some() && self.pool.hardware().is_some() {
            format!("{amount} of {}", self.pool.describe())
        } else {
            amount
        }
    }
}

/// An amount for people. A sum of `G` and `Gi`, or an estimate, has no short exact form.
pub fn shown(resource: &str, amount: Quantity) -> String {
    let exact = amount.to_string();
    match resource {
        CPU => format!("{}", amount.millis() as f64 / 1000.0),
        _ if exact.len() > 7 && amount.units() >= 1 << 30 => {
            format!("{:.1}Gi", amount.units() as f64 / f64::from(1 << 30))
        }
        _ => exact,
    }
}

/// What follows an amount in a sentence.
pub fn noun(resource: &str) -> String {
    match resource {
        CPU => resource.into(),
        MEMORY => format!("of {resource}"),
        _ => format!("of {}", quoted(resource)),
    }
}
