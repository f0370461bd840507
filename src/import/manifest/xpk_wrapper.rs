//! Removes the shell script that xpk wraps around a command, and sets the `[debug]` keys that do the same job.

use super::pod_template::PodTemplate;
use crate::base::json::Value;
use crate::import::json::{items_mut, name, put, take_items, text};

const XPK_LOGS: &str = "export TPU_STDERR_LOG_LEVEL=0 && export TPU_MIN_LOG_LEVEL=0 && export TF_CPP_MIN_LOG_LEVEL=0 \
                        && export TPU_VMODULE=real_program_continuator=1 && ";
const XPK_TRACE_VOLUMES: [&str; 2] = ["tpu-stack-trace", "shared-data"];

pub fn remove(pod: &mut PodTemplate, top: &mut Value, notes: &mut Vec<String>) {
    let (mut is_wrapped, mut has_traces) = (false, false);
    for container in items_mut(&mut pod.spec, "containers") {
        let script = text(&container["command"][2]).to_owned();
        let Some((command, after)) = unwrap(&script) else {
            continue;
        };
        is_wrapped = true;
        has_traces |= after.contains("stacktrace_signal");
        if let Some((_, rest)) = after.split_once("/tmp/xla_dump/ ") {
            put(top, &["debug", "xla_dump"], rest.split("/$WORKER_ID").next());
            take_items(container, &["env"], |variable| variable["value"] == "--xla_dump_to=/tmp/xla_dump/");
            notes.push("`debug.xla_dump` takes the place of xpk's XLA_FLAGS and its upload".into());
        }
        let plain = command.strip_prefix(XPK_LOGS);
        put(top, &["debug", "logs"], plain.map(|_| true));
        put(container, &["command"], vec!["bash", "-c", plain.unwrap_or(command)]);
        if has_traces {
            take_items(container, &["volumeMounts"], |mount| XPK_TRACE_VOLUMES.contains(&name(mount)));
        }
    }
    if !is_wrapped {
        return;
    }
    notes.push("xpk's shell wrapper is left out, with its `XPK Start`, `XPK End` and `EXIT_CODE` log lines".into());
    if has_traces {
        put(top, &["debug", "stack_traces"], true);
        take_items(&mut pod.spec, &["containers"], |container| name(container) == "stacktrace-explorer");
        take_items(&mut pod.spec, &["volumes"], |volume| XPK_TRACE_VOLUMES.contains(&name(volume)));
        notes.push("`debug.stack_traces` takes the place of container `stacktrace-explorer` and its volumes".into());
    }
    if !take_items(&mut pod.spec, &["imagePullSecrets"], |secret| name(secret) == "None").is_empty() {
        notes.push("the pull secret `None` is left out: xpk writes it when there is none".into());
    }
}

/// The user's command within xpk's script, and what follows it.
fn unwrap(script: &str) -> Option<(&str, &str)> {
    let (before, rest) = script.strip_prefix("echo XPK Start: $(date);")?.split_once("\n(")?;
    let (command, after) = rest.rsplit_once(") & PID=$!;")?;
    // If the script has any line that xpk does not write, someone edited it, and it is kept whole.
    const XPK_LINES: &[&str] = &[
        "_sigterm()",
        "trap _sigterm",
        "which gcloud",
        "while kill -0",
        "do sleep 5;",
        "done;",
        "wait $PID;",
        "EXIT_CODE=$?;",
        "WORKER_ID=$HOSTNAME;",
        "echo XPK End:",
        "echo EXIT_CODE=",
        "echo Main app is done",
        "touch /shared-volume/",
        "exit $EXIT_CODE",
    ];
    let mut lines = before.lines().chain(after.lines()).map(str::trim);
    lines
        .all(|line| line.is_empty() || XPK_LINES.iter().any(|start| line.starts_with(start)))
        .then_some((command, after))
}
