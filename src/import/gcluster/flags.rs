//! Reads a gcluster command line as Go's pflag does.

use crate::base::wording::{Invalid, quoted, suggest};
use crate::import::command_line::{Flags, words};

/// gcluster's replicated job. Recipes use it in addresses, such as `NAME-main-job-0-0.NAME`.
pub const JOB: &str = "main-job";

const WITH_VALUE: &str = "--base-image --build-context --cluster --command --compute-type --cpu-affinity --dry-run-out \
    --env --gke-custom-templates-path --gke-mtc-ramdisk-dir --gke-namespace --gke-nap-provisioning \
    --gke-nap-reservation --gke-scheduler --gke-ttl-after-finished --grace-period --image --image-pull-secret \
    --location --ml-diagnostics-image --ml-diagnostics-telemetry-port --mount --name --node-constraint --num-nodes \
    --num-slices --pathways-colocated-python-sidecar-image --pathways-elastic-slices --pathways-gcs-location \
    --pathways-head-np --pathways-max-slice-restarts --pathways-proxy-args --pathways-proxy-env \
    --pathways-proxy-server-image --pathways-run-sps-workload --pathways-server-args --pathways-server-env \
    --pathways-server-image --pathways-worker-args --pathways-worker-env --pathways-worker-image --placement-policy \
    --platform --priority --project --queue --restart-on-exit-codes --restarts --service-account --timeout --topology";

const SWITCHES: &str = "--await-job-completion --download-dependencies --enable-ml-diagnostics \
    --gke-disable-parallel-containers --gke-mtc-enabled --no-color --pathways --pathways-deploy-sps \
    --pathways-headless --skip-prereqs --verbose";

const SHORT: [(&str, &str); 11] = [
    ("-B", "--base-image"),
    ("-b", "--build-context"),
    ("-c", "--cluster"),
    ("-e", "--command"),
    ("-f", "--platform"),
    ("-i", "--image"),
    ("-l", "--location"),
    ("-n", "--name"),
    ("-o", "--dry-run-out"),
    ("-p", "--project"),
    ("-q", "--queue"),
];

const EXAMPLE: &str = "for example: pwc import --gcluster -- job submit --name demo --compute-type v6e-16 \
                       --image IMAGE --command 'python3 train.py'";

pub fn parse(arguments: &[String]) -> Result<Flags, Invalid> {
    let words = words(arguments, "gcluster", EXAMPLE)?;
    // Before the subcommand come `./gcluster`, or variables for it.
    let mut words = words.iter().map(String::as_str).skip_while(|word| *word != "job" && !word.starts_with('-'));
    let (mut verbs, mut given) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        if !word.starts_with('-') && verbs.len() < 2 {
            verbs.push(word);
            check_verbs(&verbs)?;
            continue;
        }
        let (flag, attached) = look_up(word)?;
        if SWITCHES.split(' ').any(|switch| switch == flag) {
            given.retain(|(earlier, _)| *earlier != flag);
            match attached.map(str::to_lowercase).as_deref() {
                None | Some("true" | "t" | "1") => given.push((flag, String::new())),
                Some("false" | "f" | "0") => {}
                Some(_) => return Err(Invalid::new(format!("`{flag}` takes `true` or `false`"), "write it alone")),
            }
        } else {
            let missing = || Invalid::new(format!("`{flag}` needs a value"), format!("write `{flag}=VALUE`"));
            given.push((flag, attached.or_else(|| words.next()).ok_or_else(missing)?.to_owned()));
        }
    }
    if verbs.len() < 2 {
        return Err(Invalid::new("expected `job submit`", EXAMPLE));
    }
    let mut flags = Flags::new(given);
    let is_shared = ["--pathways-deploy-sps", "--pathways-run-sps-workload"].iter().any(|it| flags.peek(it).is_some());
    flags.pathways = flags.switch("--pathways") || is_shared;
    Ok(flags)
}

fn check_verbs(verbs: &[&str]) -> Result<(), Invalid> {
    let counterpart = match verbs {
        ["job"] | ["job", "submit"] => return Ok(()),
        ["job", "list"] => "list",
        ["job", "logs"] => "logs",
        ["job", "cancel"] => "delete",
        ["job", "inspect"] => "why",
        _ => return Err(Invalid::new("expected `job submit`", EXAMPLE)),
    };
    Err(Invalid::new(
        format!("`{}` describes no workload", verbs.join(" ")),
        format!("`pwc {counterpart}` does its job"),
    ))
}

/// A flag's long name, and the value that is attached to it.
fn look_up(word: &str) -> Result<(&'static str, Option<&str>), Invalid> {
    if let Some((rest, long)) = SHORT.iter().find_map(|(short, long)| Some((word.strip_prefix(short)?, *long))) {
        return Ok((long, (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest))));
    }
    let (spelling, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
    let known = WITH_VALUE.split(' ').chain(SWITCHES.split(' '));
    if let Some(flag) = known.clone().find(|flag| *flag == spelling) {
        return Ok((flag, attached));
    }
    let help = if spelling.starts_with("--") {
        suggest(spelling, known)
            .unwrap_or_else(|| "leave it out; docs/gcluster.md lists the flags that pwc knows".into())
    } else {
        "flags start with plain hyphens, and a value that holds spaces needs straight quotes".into()
    };
    Err(Invalid::new(format!("`gcluster job submit` has no flag {}", quoted(spelling)), help))
}
