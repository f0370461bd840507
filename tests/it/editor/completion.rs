//! What is offered at a cursor, and the text that results from taking it.

use serde_json::Value;

use super::session::*;
use crate::support::*;

fn offered(session: &mut Session, typed: &str) -> Vec<Value> {
    session.at_cursor("completion", &format!("{HEAD}{typed}")).as_array().unwrap().clone()
}

#[test]
fn each_place_offers_what_belongs_there() {
    // What is typed, some of what must be offered, and some of what must not.
    let cases = [
        ("sli‸", "slices max_restarts pathways", "name bucket"),
        ("[mounts.data]\npath = '/d'\nbu‸\n[debug]", "bucket read_only", "path slices"),
        ("mounts.data = { path = '/d', ‸ }", "bucket", "slices"),
        ("groups.a.place.‸", "required preferred", "slices"),
        ("tolerations = [{ ‸", "key effect", "slices"),
        ("[[tolerations]]\neffect = '‸'", "NoSchedule", "true"),
        ("[pa‸]", "pathways patch", "slices"),
        ("[sidecars.‸", "log", "image"),
        ("capacity = \"s‸", "spot on-demand", "jobset"),
        ("name-hash = ‸", "true false", "spot"),
        ("accelerator = '‸'", "v6e v6e-16 a3-megagpu-8g gpu", "spot"),
        ("accelerator = 'v6e'\ntopology = '‸'", "2x4 16x16", "2x2x2"),
        ("accelerator = 'v5p'\n[groups.a]\ntopology = '‸'", "2x2x2", "2x4"),
        ("accelerator = '${{ vars.size }}'\ntopology = ‸", "4x4", "2x4"),
        ("queue = \"‸", "research prod", "tpu"),
        ("priority = '‸'", "urgent high", "nightly"),
        ("workload_priority = '‸'", "nightly", "high"),
        ("[cluster.queues.new]\nquota.‸", "tpu", "research"),
        ("[cluster.queues.new]\ncohort = '‸'", "all", "tpu"),
        ("done_when = ['‸']\n[groups.a]\n[groups.b]", "a b", "log"),
        ("[groups.a]\n[groups.b]\ndepends_on = { ‸ }", "a", "b"),
        ("[groups.a]\n[groups.b]\ndepends_on.a = '‸'", "ready complete", "a"),
        ("mounts.data.on = '‸'", "log all worker", "tpu"),
        ("sidecars.log.on = '‸'", "all head", "log"),
        ("vars.own = 1\nworkdir = \"/${{ vars.‸", "size model own", "layers"),
        ("args = ['${{ 2 * vars.model.‸ }}']", "layers", "size"),
        ("workdir = '''\n${{ ‸'''", "vars name", "size"),
        ("allow = [\n  'no-effect',\n  '‸", "suspicious-value suspicious-value/tiny-memory", "unknown-key"),
        ("[patch]\n‸", "pod container remove", "hostPID"),
        ("[patch.pod]\nhost‸", "hostPID securityContext", "pod"),
        ("[groups.a.patch]\npod.volumes = [{ name = 'v', nfs.‸", "server readOnly", "hostPID"),
        ("patch.jobset.spec.failurePolicy.restartStrategy = '‸'", "Recreate", "spot"),
        ("patch.pod.hostPID = ‸", "true false", "spot"),
        ("patch.pod.dnsPolicy = '‸'", "ClusterFirst None", "true"),
        ("patch.pod.tolerations = [{ effect = '‸", "NoSchedule", "Equal"),
        ("sidecars.log.patch.container.imagePullPolicy = ‸", "Always Never", "None"),
        ("patch.job.completionMode = '‸'", "Indexed NonIndexed", "Failed"),
        ("patch.job.template.spec.dnsPolicy = '‸'", "ClusterFirst", "Indexed"),
        ("patch.lws.spec.leaderWorkerTemplate.workerTemplate.spec.dnsPolicy = '‸'", "ClusterFirst", "Indexed"),
        ("serve.patch.object.spec.sessionAffinity = '‸'", "ClientIP None", "Local"),
        ("autoscale.patch.object.spec.behavior.scaleUp.selectPolicy = '‸'", "Max Disabled", "Pods"),
        ("[cluster.pools.tpu.patch.object.spec]\n‸", "nodeLabels", "slices"),
    ];
    let (mut session, mut faults) = (Session::new(), Vec::new());
    for (typed, wanted, unwanted) in cases {
        let items = offered(&mut session, typed);
        let has = |label: &str| items.iter().any(|item| item["label"] == label);
        faults.extend(wanted.split(' ').filter(|label| !has(label)).map(|label| format!("{typed}\nlacks {label}")));
        faults.extend(unwanted.split(' ').filter(|label| has(label)).map(|label| format!("{typed}\nhas {label}")));
    }
    assert_none(&faults);
    for typed in [
        "capacity = 'spot'‸",
        "workdir = '${{ name | ‸ }}'",
        "# sli‸",
        "slices = 2 ‸",
        "workdir = '/a‸'",
        "[debug] ‸",
        "name ‸",
        "args = ['a' ‸]",
    ] {
        assert_eq!(offered(&mut session, typed), [] as [Value; 0], "{typed}");
    }
}

#[test]
fn taking_an_offer_leaves_good_text() {
    let cases = [
        ("sli‸", "slices", "slices = "),
        ("sl‸ce = 2", "slices", "slices = 2"),
        ("pathw‸", "pathways", "pathways"),
        ("capacity = ‸", "spot", "capacity = \"spot\""),
        ("capacity = sp‸ # why", "spot", "capacity = \"spot\" # why"),
        ("capacity = 's‸\r\nslices = 2", "spot", "capacity = 'spot'\r\nslices = 2"),
        ("capacity = \"fl‸ex\"", "spot", "capacity = \"spot\""),
        ("allow = [\"‸]", "no-effect", "allow = [\"no-effect\"]"),
        ("workdir = '/é😀${{ vars.s‸i }}'", "size", "workdir = '/é😀${{ vars.size }}'"),
    ];
    let mut session = Session::new();
    for (typed, label, expected) in cases {
        let items = offered(&mut session, typed);
        let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{typed}"));
        let before = format!("{HEAD}{}", typed.replace(CURSOR, ""));
        assert_eq!(edited(&before, &[item["textEdit"].clone()]), format!("{HEAD}{expected}"));
    }
}

#[test]
fn a_key_comes_with_the_docs_that_explain_prints() {
    let items = offered(&mut Session::new(), "‸");
    let item = items.iter().find(|item| item["label"] == "max_restarts").unwrap();
    let page = format!("max_restarts: {}\n\n{}\n", text(&item["detail"]), text(&item["documentation"]["value"]));
    assert_eq!(page, pwc(&["explain", "max_restarts"]).ok());
}

#[test]
fn paths_are_offered_a_folder_at_a_time() {
    let mut session = Session::new();
    for name in [SPEC, "run.sh", ".hidden.toml", "team/gpu.toml", "team/notes.md"] {
        session.folder.write(name, "");
    }
    let mut labels = |typed| {
        let items = session.at_cursor("completion", typed);
        Vec::from_iter(items.as_array().unwrap().iter().map(|item| text(&item["label"]).to_owned()))
    };
    assert_eq!(labels("extends = \"‸"), ["base.pwc.toml", "team/"]);
    assert_eq!(labels("extends = ['base.pwc.toml', 'team/g‸']"), ["gpu.toml"]);
    assert_eq!(labels("[mounts.code]\nfiles = ['team/‸']"), ["gpu.toml", "notes.md"]);
    assert!(labels("extends = 'nowhere/‸'").is_empty());
}
