//! Other tools' words for what pwc has: xpk's flags, pathwaysutils' arguments and Kubernetes' fields.

use Cure::{Advice, Like, Same, Switch};

use crate::base::diagnostic::{Change, Fix};
use crate::base::wording::quoted;
use crate::document::UnknownKey;

/// What can be written in a word's place.
#[derive(Clone, Copy)]
enum Cure {
    /// This key, which takes the same value and means the same.
    Same(&'static str),
    /// This key, whose value or meaning may differ.
    Like(&'static str),
    /// This key and value, where the word is set to `true`.
    Switch(&'static str, &'static str),
    /// Nothing that an edit can do.
    Advice,
}

/// Words without case or punctuation, and their cure.
type Words = (&'static [&'static str], Cure);

/// Each row has a pwc key, some advice, and the words that get the advice. A row applies only in a table that takes its
/// key. A row without a key is about Pathways, and applies anywhere.
#[rustfmt::skip]
const FOREIGN: &[(&str, &str, &[Words])] = &[
    ("name", "`name`, `namespace`, `labels` and `annotations`", &[(&["workload", "jobname"], Same("name")), (&["metadata"], Advice)]),
    ("accelerator", "`accelerator`", &[(&["tputype", "devicetype"], Same("accelerator")), (&["acceleratortype", "machinetype", "instancetype", "tpu"], Like("accelerator")), (&["gpu"], Advice)]),
    ("slices", "`slices`", &[(&["numslices", "slicecount"], Same("slices"))]),
    ("nodes", "`nodes`, or `topology` for TPUs", &[(&["numnodes", "nnodes"], Same("nodes")), (&["hosts", "parallelism", "completions", "size"], Like("nodes"))]),
    ("replicas", "`replicas`", &[(&["numreplicas"], Same("replicas"))]),
    ("chips_per_host", "`chips_per_host`", &[(&["gpus"], Like("chips_per_host")), (&["gpuspernode", "chipspervm"], Same("chips_per_host"))]),
    ("capacity", "`capacity = \"spot\"`", &[(&["spot", "preemptible"], Switch("capacity", "\"spot\""))]),
    ("capacity", "`capacity = \"flex\"`", &[(&["flex"], Switch("capacity", "\"flex\""))]),
    ("capacity", "`capacity = \"on-demand\"`", &[(&["ondemand"], Switch("capacity", "\"on-demand\""))]),
    ("containers_per_host", "`containers_per_host = 2`", &[(&["useparallelcontainers"], Switch("containers_per_host", "2"))]),
    ("image", "`image`", &[(&["dockerimage"], Same("image")), (&["basedockerimage"], Like("image"))]),
    ("container_name", "`container_name`", &[(&["dockername"], Same("container_name"))]),
    ("pull_secrets", "`pull_secrets`", &[(&["dockerimagepullsecret"], Same("pull_secrets")), (&["imagepullsecrets"], Like("pull_secrets"))]),
    ("pull_policy", "`pull_policy`", &[(&["imagepullpolicy"], Same("pull_policy"))]),
    ("workdir", "`workdir`", &[(&["workingdir"], Same("workdir"))]),
    ("command", "`command`", &[(&["cmd"], Same("command")), (&["entrypoint", "script", "run"], Like("command"))]),
    ("env", "`env`, or `env_from` for a Secret or ConfigMap", &[(&["envfile"], Advice), (&["envs", "environment"], Like("env"))]),
    ("resources", "`resources = { cpu = 8, memory = \"32Gi\" }`", &[(&["cpu"], Like("resources.cpu")), (&["memory"], Like("resources.memory")), (&["limits", "requests"], Advice)]),
    ("probes", "`probes.readiness`, `.liveness` or `.startup`", &[(&["readinessprobe", "livenessprobe", "startupprobe"], Advice)]),
    ("privileged", "`privileged`, `capabilities` or `patch.container.securityContext`", &[(&["securitycontext"], Advice)]),
    ("service_account", "`service_account`", &[(&["serviceaccountname"], Same("service_account"))]),
    ("scheduler", "`scheduler`", &[(&["schedulername"], Same("scheduler"))]),
    ("grace_period", "`grace_period`", &[(&["terminationgraceperiodseconds"], Same("grace_period")), (&["tgps"], Like("grace_period"))]),
    ("mounts", "`[mounts.NAME]`", &[(&["volumes", "volumemounts", "storage"], Advice)]),
    ("mounts", "a mount with `checkpoint = \"ramdisk\"`", &[(&["ramdiskdirectory"], Advice)]),
    ("mounts", "a mount with `checkpoint = \"multi-tier\"`", &[(&["mtcenabled"], Advice)]),
    ("path", "`path`", &[(&["mountpath"], Same("path"))]),
    ("pvc", "`pvc`", &[(&["claimname"], Same("pvc")), (&["persistentvolumeclaim"], Advice)]),
    ("empty", "`empty = \"disk\"` or `\"memory\"`", &[(&["emptydir"], Advice)]),
    ("init", "`[init.NAME]`", &[(&["initcontainers"], Like("init"))]),
    ("sidecars", "the top-level container keys, and `[sidecars.NAME]`", &[(&["containers"], Advice)]),
    ("tolerations", "`patch.pod`, with the field as Kubernetes spells it", &[(&["dnspolicy", "dnsconfig", "hostipc", "hostpid", "runtimeclassname"], Advice)]),
    ("avoid_nodes", "`node_selector` and `avoid_nodes`, or `patch.pod.affinity` for other rules", &[(&["affinity", "nodeaffinity"], Advice)]),
    ("full_hostname", "`full_hostname`", &[(&["sethostnameasfqdn"], Same("full_hostname"))]),
    ("tty", "`tty`", &[(&["stdin"], Advice)]),
    ("priority_class", "`priority`, or `priority_class`", &[(&["priorityclassname"], Like("priority_class"))]),
    ("queue", "`queue`", &[(&["queuename", "localqueue"], Same("queue"))]),
    ("ttl", "`ttl`", &[(&["ttlsecondsafterfinished"], Same("ttl"))]),
    ("timeout", "`timeout`", &[(&["activedeadlineseconds"], Like("timeout"))]),
    ("max_restarts", "`max_restarts`", &[(&["retries", "restarts"], Like("max_restarts"))]),
    ("max_restarts", "`max_restarts`, or `max_pod_restarts` to restart only the pod that failed", &[(&["backofflimit"], Like("max_restarts")), (&["restartpolicy"], Advice)]),
    ("groups", "`[groups.NAME]`", &[(&["replicatedjobs"], Advice)]),
    ("target", "`target`; `pwc import` turns a manifest into a spec", &[(&["kind", "apiversion"], Advice)]),
    ("debug", "`debug.logs = true`", &[(&["enabledebuglogs"], Same("debug.logs"))]),
    ("debug", "`debug.stack_traces = true`", &[(&["deploystacktracesidecar"], Same("debug.stack_traces"))]),
    ("debug", "`debug.xla_dump`", &[(&["debugdumpgcs"], Same("debug.xla_dump"))]),
    ("tensorboard", "`[tensorboard]`", &[(&["usevertextensorboard", "experimentname"], Advice)]),
    ("pathways", "a `[pathways]` table", &[(&["usepathways"], Advice)]),
    ("", "`pathways.mode = \"headless\"`", &[(&["headless"], Switch("pathways.mode", "\"headless\""))]),
    ("", "`pathways.mode = \"shared\"`", &[(&["sharedpathwaysservice"], Advice)]),
    ("", "`pathways.scratch`", &[(&["pathwaysgcslocation", "pathwaysdir", "gcsscratchlocation"], Same("pathways.scratch"))]),
    ("", "`pathways.version`", &[(&["pathwaysversion"], Same("pathways.version"))]),
    ("", "`pathways.server_image`", &[(&["serverimage", "pathwaysrmandworkerimage"], Same("pathways.server_image"))]),
    ("", "`pathways.proxy_image`", &[(&["proxyserverimage", "pathwaysproxyimage"], Same("pathways.proxy_image"))]),
    ("", "`pathways.rm.args`", &[(&["custompathwaysserverargs"], Advice)]),
    ("", "`pathways.proxy.args`", &[(&["custompathwaysproxyserverargs"], Advice)]),
    ("", "`pathways.worker.args`", &[(&["custompathwaysworkerargs"], Advice)]),
    ("", "`pathways.colocated_python.image`", &[(&["colocatedpythonsidecarimage"], Same("pathways.colocated_python.image"))]),
    ("namespace", "nothing: your kubectl context chooses the cluster", &[(&["project", "zone"], Advice)]),
    ("image", "`image`, which another tool has to build", &[(&["scriptdir"], Advice)]),
    ("field", "`NAME = \"text\"`, or `NAME = { secret = \"s\", key = \"k\" }`", &[(&["value", "valuefrom", "secretkeyref"], Advice)]),
    ("request", "`resources.memory = { request = \"1Gi\", limit = \"2Gi\" }`", &[(&["requests"], Advice)]),
    ("request", "`resources = { cpu = 8, memory = { request = \"1Gi\", limit = \"2Gi\" } }`", &[(&["cpu", "memory"], Advice)]),
    ("delay", "`delay`, `period`, `timeout` and `failures`", &[(&["initialdelayseconds"], Same("delay")), (&["periodseconds"], Same("period")), (&["timeoutseconds"], Same("timeout")), (&["failurethreshold"], Same("failures"))]),
    ("http", "`http = \"/health\"` with `port`, or `tcp = 8000`", &[(&["httpget", "tcpsocket", "path"], Advice)]),
];

/// The advice for an unknown key whose letters are `typed`, and its fix.
pub fn translate(unknown: &UnknownKey, typed: &str) -> Option<(String, Option<Fix>)> {
    let mut fitting = FOREIGN.iter().filter(|(needs, ..)| needs.is_empty() || unknown.known.contains(needs));
    fitting.find_map(|(_, advice, words)| {
        let (_, cure) = words.iter().find(|(words, _)| words.contains(&typed))?;
        Some((format!("in pwc that is {advice}"), fix(unknown, *cure)))
    })
}

/// Whether `word` is another tool's for `key`, or for something in the table of that name.
pub fn may_mean(word: &str, key: &str) -> bool {
    let typed = word.to_lowercase().replace(['_', '-'], "");
    let rows = FOREIGN.iter().filter(|(needs, ..)| *needs == key || (needs.is_empty() && key == "pathways"));
    rows.flat_map(|(_, _, words)| *words).any(|(words, _)| words.contains(&typed.as_str()))
}

fn fix(unknown: &UnknownKey, cure: Cure) -> Option<Fix> {
    let (key, value, is_same) = match cure {
        Same(key) => (key, None, true),
        Like(key) => (key, None, false),
        Switch(key, value) => (key, Some(value), true),
        Advice => return None,
    };
    let within_pathways = key.strip_prefix("pathways.");
    let is_known = |key: &str| key.split('.').next().is_some_and(|first| unknown.known.contains(&first));
    let to = if is_known(key) { key } else { within_pathways.filter(|key| is_known(key))? };
    // Outside `[pathways]` the key would open that table, which makes this another kind of workload.
    let opens_pathways = within_pathways.is_some() && to == key;
    let title = match value {
        Some(value) => format!("write `{to} = {value}`"),
        None => format!("replace {} with `{to}`", quoted(&unknown.key)),
    };
    let change = Change::Rekey { span: unknown.key.span, from: unknown.key.value.clone(), to, value };
    Some(Fix::guess(title, change).safe_if(is_same && !opens_pathways))
}
