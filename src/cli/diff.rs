//! `pwc diff`: two sets of specs or manifests, compared by meaning.

mod revision;
mod sides;

use std::path::PathBuf;

use super::specs::Options;
use super::{Failure, Result, streams};
use crate::base::json::json;
use crate::diff::{ObjectDiff, diff, label_default_queue};
use sides::Side;

#[derive(clap::Args)]
#[command(mut_arg("set", |set| set.help("Override a key of NEW, after every file; may be repeated")))]
#[command(override_usage = "pwc diff [OPTIONS] <OLD> <NEW>\n       pwc diff [OPTIONS] --base <REV> <SPEC>...")]
#[command(after_help = "\
Examples:
  pwc diff rendered/ specs/
  pwc diff train.pwc.toml train.pwc.toml --set slices=8
  pwc diff --base origin/main specs/ --format markdown --fail-on recreate
  kubectl get jobset train -o yaml | pwc diff - train.pwc.toml

Exit status: 0 if they mean the same, 1 if they differ.")]
pub struct Diff {
    /// OLD and NEW: each a spec, a manifest (.yaml, .yml, .json), a folder of either, or `-` for a manifest on standard
    /// input. With --base, any number of specs and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the specs with the same paths at this Git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, ignore_case = true, default_value = "human")]
    format: DiffFormat,
    /// Which changes make the exit status 1
    #[arg(long, value_enum, ignore_case = true, default_value = "any")]
    fail_on: FailOn,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DiffFormat {
    Human,
    Json,
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Any,
    /// Only a change that recreates or removes an object
    Recreate,
    Never,
}

impl Diff {
    pub fn run(self) -> Result {
        let [mut old, mut new] = match (&self.base, self.paths.as_slice()) {
            (Some(base), paths) => sides::since(base, paths, self.options)?,
            (None, [old, new]) => sides::of_paths(old, new, self.options)?,
            (None, _) => {
                return Err(Failure::usage("`pwc diff` compares two paths, OLD and NEW")
                    .help("give two, or use `--base REV` to compare specs with a Git revision"));
            }
        };
        // Both sides go to one cluster, so what either knows of its default queue holds for the other.
        let unnamed = &old.in_default_queue | &new.in_default_queue;
        for side in [&mut old, &mut new] {
            label_default_queue(&mut side.objects, &unnamed);
        }
        let diff = diff(&old.objects, &new.objects, &new.versions);
        let quotas = quota_changes(&old, &new);
        let in_words = |QuotaChange { queue, pool, old, new }: &QuotaChange| {
            format!("\nQuota of queue `{queue}` in pool `{pool}`: {old} -> {new}\n")
        };
        let quota_lines: String = quotas.iter().map(in_words).collect();
        match self.format {
            DiffFormat::Human => streams::print_for_people(&format!("{diff}{quota_lines}"))?,
            DiffFormat::Markdown => streams::print_for_people(&(diff.to_markdown() + &quota_lines))?,
            DiffFormat::Json => {
                let mut json = diff.to_json();
                json["quotas"] = json!(quotas);
                streams::print(&format!("{json:#}\n"))?;
            }
        }
        let fails = match self.fail_on {
            FailOn::Any => !diff.is_empty(),
            FailOn::Recreate => diff.objects.iter().any(ObjectDiff::is_disruptive),
            FailOn::Never => false,
        };
        if fails { Err(Failure::REPORTED) } else { Ok(()) }
    }
}

#[derive(serde::Serialize)]
struct QuotaChange<'a> {
    queue: &'a str,
    pool: &'a str,
    old: &'a str,
    new: &'a str,
}

/// Kueue's objects hold raw resources, and an unmanaged cluster has none, so quotas are compared as specs state them.
fn quota_changes<'a>(old: &'a Side, new: &'a Side) -> Vec<QuotaChange<'a>> {
    // A manifest, or a spec without `[cluster]`, says nothing of quota.
    if old.quotas.is_empty() || new.quotas.is_empty() {
        return Vec::new();
    }
    let removed = old.quotas.keys().filter(|key| !new.quotas.contains_key(*key));
    let changes = new.quotas.keys().chain(removed).map(|key @ (queue, pool)| {
        let [old, new] = [old, new].map(|side| side.quotas.get(key).map_or("none", String::as_str));
        QuotaChange { queue, pool, old, new }
    });
    changes.filter(|change| change.old != change.new).collect()
}
