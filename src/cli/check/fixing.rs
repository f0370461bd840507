//! What `--fix` and `--diff` do with mended texts, and what they say of it.

use crate::base::wording::{counted, printable};
use crate::cli::specs::Compiled;
use crate::cli::{Failure, Result, output, streams};
use crate::fix::{Fixable, FixedFile, Fixing, Skip};

/// Replaces all of the files, or none.
pub fn write(files: &[FixedFile]) -> Result {
    let mut changes = Vec::new();
    for FixedFile { path, before, after, .. } in files {
        if let Some(path) = path {
            changes.push(output::plan_edit(path, before, after)?);
        }
    }
    output::apply_fixes(&changes)
}

/// Prints the patch. It fails if there is one, or if the specs would still fail after it.
pub fn preview(fixing: &Fixing, compiled: &Compiled, left: Fixable) -> Result {
    streams::print_verbatim(diff(&fixing.files).as_bytes())?;
    if fixing.files.is_empty() {
        compiled.tell(true);
    } else if !compiled.compilation.diagnostics.is_empty() {
        // They point into the fixed text, which is not on disk, so they are only counted.
        streams::eprint(&format!("{} would be left\n", compiled.report().totals()));
    }
    tell(fixing, "would fix", left);
    compiled.verdict()?;
    if fixing.files.is_empty() { Ok(()) } else { Err(Failure::REPORTED) }
}

/// A patch that `git apply -p0` and `patch -p0` take.
fn diff(files: &[FixedFile]) -> String {
    let one = |FixedFile { name, before, after, .. }: &FixedFile| {
        let name = printable(name);
        similar::TextDiff::from_lines(before, after).unified_diff().header(&name, &name).to_string()
    };
    files.iter().map(one).collect()
}

/// Says what was fixed, what was skipped and what else could be. `verb` is `fixed` or `would fix`.
pub fn tell(fixing: &Fixing, verb: &str, left: Fixable) {
    let mut lines = Vec::new();
    for FixedFile { name, fixes, .. } in &fixing.files {
        lines.push(format!("{verb} {} in `{name}`", counted(fixes, "problem")));
    }
    for ((name, reason), count) in &fixing.skipped {
        let reason = match reason {
            Skip::Flag => "pwc cannot edit a flag",
            Skip::NotNamed => "it is only extended; name it too",
            Skip::NotUtf8 => "it is UTF-16; save it as UTF-8",
            Skip::Harmful => "the fix would cause an error",
            Skip::OutOfPasses => "there are too many for one run; run pwc again",
        };
        lines.push(format!("did not fix {} in `{name}`: {reason}", counted(count, "problem")));
    }
    let Fixable { safe, guesses } = left;
    match (safe, guesses) {
        (0, 0) => {}
        (_, 0) => lines.push(format!("`--fix` can fix {}", counted(safe, "problem"))),
        (0, _) => lines.push(format!("`--fix --unsafe-fixes` can guess at a fix for {}", counted(guesses, "problem"))),
        _ => lines.push(format!(
            "`--fix` can fix {}, and `--unsafe-fixes` can guess at {guesses} more",
            counted(safe, "problem")
        )),
    }
    streams::eprint(&lines.iter().map(|line| printable(line) + "\n").collect::<String>());
}
