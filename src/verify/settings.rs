//! Settings for the accelerators that never reach the process which holds them.

use super::commands::{Invocation, file_name};
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::hardware::GpuNetwork;
use crate::ir::{LIBTPU_FLAGS_VARIABLE, Workload};
use crate::k8s::view::{Cursor, PodSet, uses_accelerators, uses_tpus};

/// Programs that start the user's code without a shell of their own.
const LAUNCHERS: [&str; 5] = ["python", "torchrun", "accelerate", "deepspeed", "vllm"];

pub fn check(pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    let containers = pod_sets.iter().flat_map(PodSet::containers);
    if resolved.pathways.is_some() {
        check_libtpu_flags(containers.clone(), sink);
    }
    let networks = Vec::from_iter(resolved.groups.iter().filter_map(|group| Some(group.hosts.network?.stack)));
    for container in containers {
        if let Some(network) = networks.iter().find(|network| has_network(container, network))
            && uses_accelerators(container)
        {
            check_nccl_settings(container, network, sink);
        }
    }
}

fn check_libtpu_flags<'a>(containers: impl Iterator<Item = Cursor<'a>> + Clone, sink: &mut Sink) {
    let flags = |container: Cursor<'a>| container.get("env").named(LIBTPU_FLAGS_VARIABLE);
    if containers.clone().any(|container| uses_tpus(container) && flags(container).is_some()) {
        return;
    }
    for variable in containers.filter_map(flags) {
        let message = format!("under Pathways `{LIBTPU_FLAGS_VARIABLE}` reaches only a container that has no TPUs");
        variable
            .get("name")
            .report(sink, codes::LIBTPU_FLAGS_ON_HEAD, message)
            .help("move the flags to `pathways.xla_flags`, which go to the compiler");
    }
}

fn has_network(container: Cursor, network: &GpuNetwork) -> bool {
    let is_mounted = |path| container.get("volumeMounts").items().any(|mount| mount.get("mountPath").text() == path);
    network.volumes.iter().filter_map(|volume| volume.main).all(is_mounted)
}

fn check_nccl_settings(container: Cursor, network: &GpuNetwork, sink: &mut Sink) {
    let Some(setup) = network.setup else { return };
    let invocation = Invocation::of_container(container);
    let is_setting = |name: &str| name == "BASH_ENV" || name.starts_with("NCCL_") && !name.starts_with("NCCL_DEBUG");
    let mut variables = container.get("env").items().filter(|variable| variable.is_named_by_user());
    let is_set_by_hand = container.get("envFrom").is_set()
        || variables.any(|variable| is_setting(variable.get("name").text()))
        || invocation.words.iter().flat_map(|word| word.text().split_whitespace()).any(is_setting)
        || invocation.mentions(file_name(setup));
    if is_set_by_hand {
        return;
    }
    let calls = invocation.calls();
    let is_launcher = |word: &&str| LAUNCHERS.iter().any(|launcher| file_name(word).starts_with(launcher));
    let may_source = |call: &Vec<&str>| {
        let program = call[0];
        matches!(program, "source" | "." | "eval" | "make")
            || program.contains(['/', '$']) && !is_launcher(&program)
            || call.iter().any(|word| Invocation::is_shell(word) || word.trim_end_matches(['"', '\'']).ends_with(".sh"))
    };
    if calls.iter().flatten().any(is_launcher) && !calls.iter().any(may_source) {
        container
            .get("command")
            .report(sink, codes::UNSOURCED_NCCL_SETTINGS, format!("nothing here loads NCCL's settings for {network}"))
            .help(format!("start the script with `{setup}`"));
    }
}
