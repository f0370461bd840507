//! `pwc accelerators`: the hardware catalogue as a table.

use super::{Failure, Result, streams};
use crate::base::units::Topology;
use crate::base::wording::{columns, quoted};
use crate::hardware::{self, Hardware, Row};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwc accelerators v6e      every v6e slice
  pwc accelerators gpu      every GPU machine; also tpu, aws and cpu
  pwc accelerators 4x4x8    the slices of that shape")]
pub struct Accelerators {
    /// A kind (tpu, gpu, aws or cpu), a topology, or part of a name or machine type
    filter: Option<String>,
}

impl Accelerators {
    pub fn run(self) -> Result {
        let filter = self.filter.unwrap_or_default().trim().to_lowercase();
        let (mut rows, mut others): (Vec<_>, Vec<_>) =
            hardware::catalogue().into_iter().partition(|row| matches(row, &filter));
        if rows.is_empty() {
            // Specs take more spellings than the table lists, and custom machine types have no row.
            let selected = hardware::select(&filter, None, None).map_err(|refusal| {
                Failure::input(format!("no accelerator matches {}", quoted(&filter))).help(*refusal.help)
            })?;
            others.retain(|row| row.hardware == selected.hardware);
            rows.push(others.pop().unwrap_or_else(|| hardware::row(selected.hardware, filter, Vec::new())));
        }
        streams::print(&table(&rows))
    }
}

fn matches(row: &Row, filter: &str) -> bool {
    match filter {
        "tpu" => matches!(row.hardware, Hardware::Tpu(_)),
        "gpu" => row.hardware.resource() == Some(hardware::GPU_RESOURCE),
        "aws" => matches!(row.hardware, Hardware::Aws(_)),
        "cpu" => matches!(row.hardware, Hardware::Cpu(_)),
        _ => match filter.parse::<Topology>() {
            Ok(topology) => row.topology == Some(topology),
            Err(_) => [&row.name, &row.machine_type]
                .into_iter()
                .chain(&row.aliases)
                .any(|name| name.match_indices(filter).any(|(at, _)| starts_word(name, at))),
        },
    }
}

/// So that `t4` finds the T4, and not `ct4p`.
fn starts_word(name: &str, at: usize) -> bool {
    !name.get(..at).is_some_and(|before| before.ends_with(char::is_alphabetic))
}

fn table(rows: &[Row]) -> String {
    let header = ["ACCELERATOR", "TOPOLOGY", "HOSTS", "CHIPS", "MACHINE TYPE", "ALSO CALLED"];
    let cells = rows.iter().map(|row| {
        [
            row.name.clone(),
            row.topology.map_or("-".to_owned(), |it| it.to_string()),
            row.hosts.to_string(),
            row.chips.to_string(),
            row.machine_type.clone(),
            row.aliases.join(", "),
        ]
    });
    let lines: Vec<_> = [header.map(String::from)].into_iter().chain(cells).collect();
    columns(&lines)
}
