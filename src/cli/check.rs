//! `pwc check`: diagnostics, and their fixes.

mod fixing;

use std::path::Path;

use super::files::{STDIN, path_in_repository};
use super::specs::{Compiled, Specs};
use super::{Failure, Result, streams};
use crate::base::limits;
use crate::compile::{Purpose, Request, Root, compile};
use crate::fix::{Boldness, Fixable, Fixing, fix_all, fixable};
use crate::render::diagnostics;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true),
    after_help = "\
Examples:
  pwc check train.pwc.toml
  pwc check specs/ --fix
  pwc check specs/ --diff --unsafe-fixes
  pwc check specs/ --deny-warnings --format github
  pwc check specs/ --format sarif > pwc.sarif"
)]
pub struct Check {
    #[command(flatten)]
    specs: Specs,
    /// How to report
    #[arg(long, value_enum, ignore_case = true, default_value = "human")]
    format: Format,
    /// Make the fixes that are certain, and report what is left
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff: make the fixes that are guesses too
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Print the fixes as a patch, and write nothing
    #[arg(long)]
    diff: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people, on standard error
    Human,
    /// One object a line
    Json,
    /// Annotations in GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Check {
    pub fn run(self) -> Result {
        let is_filter = self.fix && self.specs.paths.iter().any(|path| path == Path::new(STDIN));
        if self.format != Format::Human && (self.diff || is_filter) {
            let other = if self.diff { "the patch of `--diff`" } else { "the fixed text of `-`" };
            return Err(Failure::usage(format!("standard output cannot hold both this format and {other}"))
                .help("leave out `--format`"));
        }
        let boldness = if self.unsafe_fixes { Boldness::GuessesToo } else { Boldness::Safe };
        let (mut fixing, mut left, mut stdin) = (Fixing::default(), Fixable::default(), None);
        let compiled = self.specs.compile_with(Purpose::Check, |loader, request| {
            let compilation;
            if self.fix || self.diff {
                (compilation, fixing) = fix_all(loader, request, boldness);
                stdin = text_of_stdin(request);
            } else {
                compilation = compile(loader, request);
            }
            if self.format == Format::Human {
                left = fixable(loader, request, &compilation);
            }
            compilation
        })?;
        if self.diff {
            return fixing::preview(&fixing, &compiled, left.beyond(boldness));
        }
        if self.fix {
            left = left.beyond(boldness);
            fixing::write(&fixing.files)?;
            if let Some(bytes) = stdin {
                streams::print_verbatim(&bytes)?;
            }
        }
        self.report(&compiled)?;
        fixing::tell(&fixing, "fixed", left);
        compiled.verdict()
    }

    fn report(&self, compiled: &Compiled) -> Result {
        let report = compiled.report();
        match self.format {
            Format::Human => compiled.tell(true),
            Format::Json => streams::print(&diagnostics::json(&report))?,
            Format::Github => streams::print(&diagnostics::github(&report, &path_in_repository))?,
            Format::Sarif => streams::print(&diagnostics::sarif(&report, &path_in_repository))?,
        }
        Ok(())
    }
}

/// What `--fix -` prints, fixed or not. `None` for input past the limit, which was not read whole.
fn text_of_stdin(request: &Request) -> Option<Vec<u8>> {
    request.inputs.iter().find_map(|input| match &input.root {
        Root::Bytes { bytes, .. } if bytes.len() <= limits::FILE_BYTES => Some(bytes.clone()),
        _ => None,
    })
}
