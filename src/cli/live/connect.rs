//! What to type next, once a workload is applied.

use super::kubectl::Kubectl;
use crate::base::json::Value;
use crate::ir::{INSECURE_GRPC_VARIABLE, PROXY_CONTAINER, head_host, is_pathways_server};
use crate::k8s::labels::{COMPLETION_INDEX, jobset, lws};
use crate::k8s::view::{Cursor, pod_sets};
use crate::k8s::{items, text};
use crate::status::WorkloadKind;

/// Commands that follow the first pod's logs, and that reach a Pathways proxy with no program beside it.
pub fn next_steps(kind: WorkloadKind, object: &Value, kubectl: &Kubectl) -> String {
    let name = text(&object["metadata"]["name"]);
    let flags = flags(&kubectl.beside(object));
    let pods = pod_sets(Cursor::of(object));
    let job = pods.first().map_or("", |pods| pods.name);
    let first_pod = match kind {
        WorkloadKind::JobSet => {
            format!("{}={job},{}=0,{COMPLETION_INDEX}=0", jobset::REPLICATED_JOB, jobset::JOB_INDEX)
        }
        WorkloadKind::LeaderWorkerSet => format!("{}=0,{}=0", lws::GROUP_INDEX, lws::WORKER_INDEX),
    };
    let selector = format!("{}={name},{first_pod}", kind.name_label());

    let containers = pods.first().map_or(&[][..], |pods| items(pods.spec().get("containers").value));
    let program = containers.iter().find(|it| !is_pathways_server(text(&it["name"])));
    let logged = program.or(containers.first()).map_or("", |container| text(&container["name"]));

    let mut steps = format!(
        "\nFollow the logs of {name} once it starts:\n  kubectl{flags} logs -f --tail=-1 -c {logged} -l {selector}\n"
    );
    if program.is_none()
        && let Some(proxy) = containers.iter().find(|container| container["name"] == PROXY_CONTAINER)
    {
        let port = &proxy["ports"][0]["containerPort"];
        let inside = match kind {
            WorkloadKind::JobSet => head_host(name),
            WorkloadKind::LeaderWorkerSet => format!("{name}-0.{name}"),
        };
        steps += &format!(
            "Connect to it from this machine:\n  \
             kubectl{flags} port-forward \"$(kubectl{flags} get pod -o name -l {selector})\" {port} &\n  \
             export JAX_PLATFORMS=proxy JAX_BACKEND_TARGET=grpc://127.0.0.1:{port} \
             {INSECURE_GRPC_VARIABLE}=true\n\
             From a pod in its namespace, the target is grpc://{inside}:{port}\n"
        );
    }
    steps
}

/// `--context` and `--namespace` as a user would type them, each after a space.
pub fn flags(kubectl: &Kubectl) -> String {
    kubectl.flags().map(|flag| format!(" {}", shell_word(&flag))).collect()
}

fn shell_word(flag: &str) -> String {
    match flag.split_once('=') {
        Some((name, value)) => format!("{name}={}", shlex::try_quote(value).unwrap_or_default()),
        None => flag.to_owned(),
    }
}
