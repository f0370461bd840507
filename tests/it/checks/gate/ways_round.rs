//! `--cluster` together with sweeps, expressions, resource claims and `--root`.

use super::{CLUSTER, JOB, found, gated, project};
use crate::support::*;

/// The rules of what the gate finds, without their places.
fn rules(cluster: &str, keys: &str) -> Vec<String> {
    let found = gated(&project(cluster, &format!("{JOB}queue = 'q'\n{keys}")));
    found.iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn every_run_of_a_sweep_meets_the_gate() {
    let cluster = format!("{CLUSTER}[cluster.policy]\nforbid = ['privileged']");
    assert_eq!(rules(&cluster, "sweep.n = [1, 2]\nslices = '${{ vars.n }}'"), [""; 0]);
    for (keys, rule) in [
        ("sweep.n = [1, 3]\nslices = '${{ vars.n }}'", "over-quota"),
        ("sweep.n = [2, 8]\ncluster.queues.q.quota.v6e.slices = '${{ vars.n }}'", "cluster-changed"),
        ("sweep.on = [false, true]\nprivileged = '${{ vars.on }}'", "against-policy"),
        ("cluster.policy = '${{ {\"forbid\": []} }}'", "cluster-changed"),
        ("cluster = '${{ {} }}'\nslices = 3", "over-quota"),
    ] {
        assert_eq!(rules(&cluster, keys), [rule], "{keys}");
    }
}

#[test]
fn claims_count_against_the_gates_quota() {
    let with_cards = CLUSTER.replace("slices = 8", "slices = 8\nresources.nic = 4");
    let cluster = with_cards.replace("slices = 2", "slices = 2, resources.nic = 8")
        + "[cluster.device_classes]\n'netdev.google.com' = 'nic'";
    let claim = |count| format!("claims.a = {{ class = 'netdev.google.com', count = {count} }}\n");
    assert_eq!(rules(&cluster, &claim(2)), [""; 0]);
    for (keys, rule) in [
        (claim(3), "over-quota"),
        (claim(3) + "cluster.device_classes.'netdev.google.com' = 'cpu'", "cluster-changed"),
        ("claims.a.class = 'other.example.com'".into(), "uncounted-claim/unmapped-class"),
        ("patch.pod.resourceClaims = [{ name = 'a', resourceClaimName = 'b' }]".into(), "uncounted-claim/named-claim"),
    ] {
        assert_eq!(rules(&cluster, &keys), [rule], "{keys}");
    }
}

#[test]
#[cfg(unix)]
fn the_clusters_file_may_lie_outside_the_root_where_no_spec_reaches_it() {
    let spec = format!("{JOB}queue = 'q'\nslices = 3");
    let folder = Scratch::with(&[
        ("trusted/queues.toml", CLUSTER),
        ("trusted/prod.toml", "extends = 'queues.toml'"),
        ("request/w.pwc.toml", &spec),
        ("request/own.toml", "extends = '../trusted/queues.toml'"),
    ]);
    let check = |cluster| folder.pwc(&["check", "request", "--root", "request", "--cluster", cluster]);
    let args = ["request", "--root", "request", "--cluster", "trusted/prod.toml"];
    assert_eq!(found(&folder, &args), ["over-quota request/w:5"]);

    // What lies inside the root is other people's, and leads nowhere outside it.
    std::os::unix::fs::symlink("../trusted/prod.toml", folder.path().join("request/link.toml")).unwrap();
    folder.write("request/w.pwc.toml", format!("extends = '../trusted/queues.toml'\n{JOB}queue = 'q'"));
    for cluster in ["request/link.toml", "request/own.toml", "trusted/prod.toml"] {
        let outcome = check(cluster);
        assert!(outcome.code != 0 && outcome.stderr.contains("outside the root"), "{cluster}: {outcome:?}");
    }
}
