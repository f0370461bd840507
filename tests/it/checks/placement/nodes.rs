//! The pods that run at the same time, against the nodes of their pool.

use super::{PATHWAYS, job, verdicts};
use crate::support::*;

const TWO_NODES: &str = "cluster.pools.cpu = { accelerator = 'n2-standard-64', nodes = 2 }";

#[test]
fn groups_are_packed_together() {
    let three = "groups = { a.resources.cpu = 40, b.resources.cpu = 40, c.resources.cpu = 40 }";
    for queue in ["", "queue = 'q'; cluster.queues.q = {}"] {
        verdicts(
            &format!("{TWO_NODES}; {queue}"),
            &[
                (three, "over-quota"),
                (&format!("{three}; target = 'lws'"), "over-quota"),
                (&three.replace("c.resources.cpu = 40", "c.resources.cpu = 23"), ""),
                (&three.replace("c.resources.cpu = 40", "c.resources.cpu = 24"), "over-quota"),
                (
                    "target = 'lws'; command = 'a'; nodes = 2; resources.cpu = 40; leader.accelerator = 'cpu'",
                    "over-quota",
                ),
                // Only with both resources in view does no pair fit.
                (
                    "groups.a.resources = { cpu = 40, memory = '130Gi' }; groups.b.resources.cpu = 30; \
                     groups.b.resources.memory = '60Gi'; groups.c.resources = { cpu = 1, memory = '200Gi' }",
                    "over-quota",
                ),
            ],
        );
    }
}

#[test]
fn stages_take_turns_unless_kueue_holds_quota_for_them_all() {
    let stages = "accelerator = 'v6e-8'; groups.a = {}; groups.b.depends_on.a = 'complete'";
    verdicts(
        "cluster.pools.tpu = { accelerator = 'v6e-8', slices = 1 }",
        &[
            (stages, ""),
            (&format!("{stages}; groups.c.depends_on.b = 'complete'"), ""),
            (&format!("{stages}; groups.c.depends_on.a = 'complete'"), "over-quota"),
            (&format!("{stages}; groups.b.slices = 2"), "over-quota"),
            (&format!("{}; done_when = ['b']", stages.replace("complete", "ready")), "over-quota"),
            (&format!("{stages}; queue = 'q'; allow = ['ready-timeout']"), "over-quota"),
        ],
    );
}

#[test]
fn a_server_holds_its_node_through_later_stages() {
    let stages = "resources.cpu = 40; groups.server = {}; groups.a = {}; groups.b.depends_on.a = 'complete'";
    verdicts(
        TWO_NODES,
        &[
            (&format!("{stages}; done_when = ['b']"), ""),
            (&format!("{stages}; done_when = ['b']; groups.b.nodes = 2"), "over-quota"),
            (&format!("{stages}; groups.b.nodes = 2"), ""),
        ],
    );
}

#[test]
fn kueue_fills_a_pool_by_quota_though_another_has_room() {
    let pool = |name| format!("cluster.pools.{name}.accelerator = 'n2-standard-64'; cluster.pools.{name}.nodes = 2");
    // Only labels hold a flavor's pods to its own nodes.
    let apart = "cluster.pools.cpu.node_selector.pool = 'a'; cluster.pools.more.node_selector.pool = 'b'";
    verdicts(
        &format!("target = 'lws'; replicas = 3; {}; {}", pool("cpu"), pool("more")),
        &[
            ("resources.cpu = 40", ""),
            ("resources.cpu = 40; queue = 'q'", ""),
            (&format!("resources.cpu = 40; queue = 'q'; {apart}"), "over-quota"),
            (&format!("resources.cpu = 43; queue = 'q'; {apart}"), ""),
        ],
    );
}

#[test]
fn a_queue_must_not_admit_more_heads_than_fit() {
    let size = |nodes, slices| format!("cluster.pools.cpu.nodes = {nodes}; cluster.pools.tpu.slices = {slices}");
    let pools = "cluster.pools.cpu.accelerator = 'n2-standard-64'; cluster.pools.tpu.accelerator = 'v6e-8'";
    verdicts(
        &format!("queue = 'q'; accelerator = 'v6e-8'; {PATHWAYS}; {pools}"),
        &[
            (&size(1, 2), "crowded-heads/quota"),
            (&format!("{}; target = 'lws'", size(1, 2)), "crowded-heads/quota"),
            (&size(2, 2), ""),
            (&size(1, 1), ""),
            (&format!("{}; slices = 2", size(1, 2)), ""),
            (&format!("{}; resources.cpu = 9", size(1, 2)), ""),
        ],
    );
}

#[test]
fn heads_are_counted_in_the_queue_that_they_reach_and_only_against_a_known_size() {
    let unsized_quota = "quota = { small = {}, large = {}, cpu.resources = { cpu = 999, memory = '4Ti' } }";
    for (size, queue, expected) in [
        (", nodes = 1", "team.local_queues = ['default/q']".to_owned(), "crowded-heads"),
        (", nodes = 1", format!("q.{unsized_quota}"), "crowded-heads"),
        ("", format!("q.{unsized_quota}"), ""),
    ] {
        let cluster = format!(
            "[cluster.pools]\ncpu = {{ accelerator = 'n2-standard-64'{size} }}\n\
             small.accelerator = 'v6e-8'\nlarge.accelerator = 'v6e-16'\n[cluster.queues]\n{queue}"
        );
        let [a, b] = ["v6e-8", "v6e-16"].map(|it| job(&format!("queue = 'q'; accelerator = '{it}'; {PATHWAYS}")));
        let b = b.replace("'job'", "'other'");
        let project = Scratch::with(&[("a.pwc.toml", &a), ("b.pwc.toml", &b), ("cluster.pwc.toml", &cluster)]);
        let found = project.pwc(&["check", ".", "--format", "json"]).diagnostics();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.code.as_str())).join(" "), expected, "{size} {queue}");
    }
}

#[test]
fn the_heads_of_a_run_count_together() {
    let cluster = |nodes| {
        format!(
            "[cluster.pools]\ncpu = {{ accelerator = 'n2-standard-64', nodes = {nodes} }}\n\
             small.accelerator = 'v6e-8'\nlarge.accelerator = 'v6e-16'\n[cluster.queues.q]"
        )
    };
    for (nodes, second, expected) in [
        (1, "accelerator = 'v6e-16'", "crowded-heads"),
        (1, "accelerator = 'v6e-16'; extends = 'cluster.pwc.toml'", "crowded-heads"),
        (1, "accelerator = 'v6e-16'; allow = ['crowded-heads']", ""),
        (2, "accelerator = 'v6e-16'", ""),
        // It waits for the first one's slice.
        (1, "accelerator = 'v6e-8'", ""),
    ] {
        let [a, b] = ["accelerator = 'v6e-8'", second].map(|keys| job(&format!("queue = 'q'; {keys}; {PATHWAYS}")));
        let b = b.replace("'job'", "'other'");
        let project = Scratch::with(&[("a.pwc.toml", &a), ("b.pwc.toml", &b), ("cluster.pwc.toml", &cluster(nodes))]);
        let found = project.pwc(&["check", ".", "--format", "json"]).diagnostics();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.code.as_str())).join(" "), expected, "{nodes} {second}");
    }
}

#[test]
fn pods_on_the_host_network_must_not_share_a_node() {
    let warning = "shared-node/host-network";
    verdicts(
        "host_network = true",
        &[
            ("accelerator = 'gpu'; chips_per_host = 1; nodes = 4", warning),
            ("accelerator = 'gpu'; chips_per_host = 1; target = 'lws'; replicas = 2", warning),
            ("accelerator = 'gpu'; chips_per_host = 1; nodes = 4; ports.ssh = 2222", ""),
            ("accelerator = 'gpu'; chips_per_host = 1", ""),
            ("accelerator = 'gpu'; chips_per_host = 8; nodes = 4", ""),
            ("accelerator = 'v6e-16'", ""),
            ("accelerator = 'l4-1'; nodes = 2", ""),
            ("accelerator = 'l4-1'; nodes = 2; cluster.pools.gpu.accelerator = 'l4-2'", warning),
            ("accelerator = 'n2-standard-64'; nodes = 2; resources.cpu = 31", warning),
            ("accelerator = 'n2-standard-64'; nodes = 2; resources.cpu = 32", ""),
        ],
    );
}
