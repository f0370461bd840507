//! `pwc plan`: what the specs would run, for people.

use super::specs::Specs;
use super::{Failure, Result, streams};
use crate::base::wording::columns;
use crate::compile::{Compilation, queue_usage};
use crate::quota::{Fit, PoolUsage};
use crate::render::plan::{plan, plan_shared};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwc plan train.pwc.toml
  pwc plan train.pwc.toml --set slices=8 --target jobset,kueue
  pwc plan specs/ --by-queue")]
pub struct Plan {
    #[command(flatten)]
    specs: Specs,
    /// Show demand against quota, for each queue and pool
    #[arg(long)]
    by_queue: bool,
}

impl Plan {
    pub fn run(self) -> Result {
        let compilation = self.specs.build()?;
        if self.by_queue {
            return streams::print_for_people(&by_queue(&compilation)?);
        }
        let mut parts: Vec<_> = compilation.specs.iter().map(|spec| plan(spec, &compilation)).collect();
        parts.push(plan_shared(&compilation.shared, &compilation.clusters));
        parts.retain(|part| !part.is_empty());
        streams::print_for_people(&parts.join("\n"))
    }
}

fn by_queue(compilation: &Compilation) -> Result<String> {
    let mut rows =
        vec![["QUEUE", "POOL", "WORKLOADS", "DEMAND", "QUOTA", "CAN BORROW", "ALL AT ONCE"].map(String::from)];
    for PoolUsage { queue, pool, workloads, demand, quota, borrowable, fit, .. } in queue_usage(compilation) {
        let fit = match fit {
            Fit::WithinQuota => "yes",
            Fit::ByBorrowing => "by borrowing",
            Fit::InTurns => "no, some will wait",
        };
        rows.push([queue, pool, workloads.to_string(), demand, quota, borrowable, fit.to_owned()]);
    }
    if rows.len() == 1 {
        return Err(Failure::input("these specs declare no queue with quota")
            .help("name the cluster's file too, or give it with `--cluster`"));
    }
    Ok(columns(&rows))
}
