//! The calls that validate and write objects, and what the server says to them.

use std::collections::HashSet;

use super::judge::Plan;
use crate::base::json::Value;
use crate::cli::live::kubectl::{Kubectl, KubectlError, Reply};
use crate::cli::live::objects::{LiveObjects, titles};
use crate::cli::live::{FIELD_MANAGER, removal, say};
use crate::cli::{Failure, Result, streams};
use crate::k8s::text;

pub struct Server<'a> {
    kubectl: &'a Kubectl,
    /// A dry run and the real call bring the same warnings, and so do the runs of a sweep.
    warnings_shown: HashSet<String>,
}

impl<'a> Server<'a> {
    pub fn new(kubectl: &'a Kubectl) -> Self {
        Self { kubectl, warnings_shown: HashSet::new() }
    }

    /// Has the server try every step of the plan, without storing anything.
    pub fn validate(&mut self, plan: &Plan) -> Result {
        const DRY_RUN: &str = "--dry-run=server";
        let doomed = LiveObjects::new(&plan.doomed);
        let (replaced, kept): (Vec<_>, Vec<_>) = plan.objects.iter().cloned().partition(|it| doomed.find(it).is_some());
        if !kept.is_empty() {
            self.send(DRY_RUN, &kept).outcome.map_err(refused)?;
        }
        if replaced.is_empty() {
            return Ok(());
        }
        // The server reports a taken name only when every other check has passed.
        match self.show_warnings(self.kubectl.call(&["create", DRY_RUN], &replaced)).outcome {
            Err(KubectlError::Refused(mut lines)) if !lines.is_empty() => {
                lines.retain(|line| !line.contains("(AlreadyExists)"));
                if !lines.is_empty() {
                    return Err(refused(KubectlError::Refused(lines)));
                }
            }
            outcome => outcome.map_err(refused)?,
        }
        self.show_warnings(removal::delete(self.kubectl, &[DRY_RUN], &plan.doomed)).outcome.map_err(refused)
    }

    /// Applies the objects once, and prints what was done even if that is not all.
    pub fn apply(&mut self, objects: &[Value]) -> Result {
        let reply = self.write(objects);
        let printed = streams::print(&reply.stdout);
        let Err(error) = reply.outcome else {
            return printed;
        };
        let missing = not_applied(objects, &reply.stdout);
        let message = format!(
            "{error}\n{} of {} objects were applied. These were not, as far as kubectl said:{}",
            objects.len() - missing.len(),
            objects.len(),
            titles(missing)
        );
        Err(Failure::with_status(error.exit_status(), message).help("mend the cause, and run the same command again"))
    }

    pub fn write(&mut self, objects: &[Value]) -> Reply {
        let mut reply = self.send("--dry-run=none", objects);
        if reply.outcome.is_ok()
            && !reply.stdout.is_empty()
            && not_applied(objects, &reply.stdout).len() == objects.len()
        {
            reply.outcome = Err(KubectlError::Nonsense);
        }
        reply
    }

    fn send(&mut self, dry_run: &str, objects: &[Value]) -> Reply {
        self.show_warnings(self.kubectl.apply(FIELD_MANAGER, dry_run, objects))
    }

    /// Prints those of its warnings that are new, and passes the reply on.
    pub fn show_warnings(&mut self, reply: Reply) -> Reply {
        for warning in &reply.warnings {
            if self.warnings_shown.insert(warning.clone()) {
                say(&format!("warning: the server says: {warning}"));
            }
        }
        reply
    }
}

/// The objects that have no line such as `jobset.jobset.x-k8s.io/train serverside-applied`.
pub fn not_applied<'a>(objects: &'a [Value], stdout: &str) -> Vec<&'a Value> {
    let names = stdout.lines().filter_map(|line| line.split(' ').next()?.split_once('/'));
    let applied: HashSet<_> = names.filter_map(|(resource, name)| Some((resource.split('.').next()?, name))).collect();
    let is_applied =
        |object: &Value| applied.contains(&(&text(&object["kind"]).to_lowercase(), text(&object["metadata"]["name"])));
    objects.iter().filter(|object| !is_applied(object)).collect()
}

fn refused(error: KubectlError) -> Failure {
    let KubectlError::Refused(lines) = &error else {
        return error.into();
    };
    if let Some(end) = lines.iter().position(|line| line.starts_with("Please review the fields")) {
        let message = format!("nothing was applied, as others have set these fields: {}", lines[..end].join(" "));
        return Failure::input(message).help("give the spec their values, or pass `--recreate`");
    }
    let failure = Failure::input(format!("nothing was applied; {error}"));
    if lines.iter().any(|line| line.contains("immutable")) {
        return failure.help("pass `--recreate` for a workload, or give the object a new name");
    }
    failure
}
