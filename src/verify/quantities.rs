//! The spelling and the unit of an amount.

use std::borrow::Cow;

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::json::Number;
use crate::base::units::Quantity;
use crate::k8s::view::Cursor;

/// A quantity as the CRDs take it: a whole number, or text with nothing around it.
pub fn check_quantity(amount: Cursor, sink: &mut Sink) -> Option<Quantity> {
    let written = amount.value.as_str().map_or_else(|| amount.value.to_string().into(), Cow::Borrowed);
    match written.parse::<Quantity>() {
        Ok(quantity) if amount.value.as_number().is_some_and(Number::is_f64) || written.trim() != written => {
            amount
                .report(sink, codes::INVALID_VALUE, format!("Kubernetes does not take {} as a quantity", amount.value))
                .help(format!("write \"{quantity}\""));
            None
        }
        Ok(quantity) => {
            check_unit(amount, quantity, sink);
            Some(quantity)
        }
        Err(invalid) => {
            sink.invalid(codes::INVALID_VALUE, amount.span(), invalid);
            None
        }
    }
}

/// An amount that makes sense only in another unit than the one written.
fn check_unit(amount: Cursor, quantity: Quantity, sink: &mut Sink) {
    const MEBIBYTE: u64 = 1 << 20;
    const MOST_CORES: u64 = 100_000;
    let units = quantity.units();
    let is_tiny = (1..MEBIBYTE).contains(&units);
    let subject = match amount.name {
        "cpu" if units > MOST_CORES => {
            let message = format!("`cpu` is counted in cores, and this is {units} of them");
            amount
                .report(sink, codes::HUGE_CPU, message)
                .help("write a number of cores, such as 2, or thousandths of one, such as \"500m\"");
            return;
        }
        "memory" if is_tiny => "memory",
        // A small volume can be meant, but no container starts in so little memory.
        _ if !is_tiny || amount.text().ends_with("Ki") => return,
        "ephemeral-storage" | "storage" => "storage",
        "sizeLimit" => "space",
        _ => return,
    };
    let (size, help) = if quantity.is_whole() {
        let plural = if units == 1 { "" } else { "s" };
        let number = amount.text().strip_suffix("Ki");
        let number = number.map_or_else(|| units.to_string(), str::to_owned);
        (format!("{units} byte{plural}"), format!("give it a unit that fits, as in \"{number}Gi\" or \"{number}Mi\""))
    } else {
        let millis = quantity.millis();
        (
            format!("{} bytes", millis as f64 / 1000.0),
            format!("`m` means thousandths of a byte; for mebibytes, write \"{millis}Mi\""),
        )
    };
    let message = format!("this is only {size} of {subject}");
    let rule = if amount.name == "memory" { codes::TINY_MEMORY } else { codes::TINY_STORAGE };
    amount.report(sink, rule, message).help(help);
}
