//! ConfigMaps of shipped files, and the objects behind claims, last as long as their users.

use super::*;

const JOB: &str = "
name = 'job-${{ vars.run }}'
vars.run = 'a'
image = 'app:1'
mounts.code = { path = '/w', files = ['run.sh'] }
";

impl User<'_> {
    /// The script in each ConfigMap of files, followed by its owners.
    fn shipped(&self) -> Vec<String> {
        let describe = |config_map: &Value| {
            let mut owners = names(&config_map["metadata"]["ownerReferences"]);
            owners.sort();
            Some(format!("{}: {}", config_map["data"]["run.sh"].as_str()?, owners.join(" ")))
        };
        let mut all = Vec::from_iter(items(&self.get("configmaps")["items"]).iter().filter_map(describe));
        all.sort();
        all
    }

    fn apply_script(&self, script: &str, flags: &str) {
        self.folder.write("job.toml", JOB);
        self.folder.write("run.sh", script);
        self.pwc(format!("apply job.toml {flags}").trim()).ok();
    }

    /// Has another tool make a Job or a bare Pod that mounts the files of `job-a`.
    fn borrow_files(&self, kind: &str, name: &str) {
        let volumes = &pod(&[self.get("jobset/job-a")], "worker")["spec"]["volumes"].clone();
        let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a:1"}], "volumes": volumes});
        let (version, spec) =
            if kind == "Job" { ("batch/v1", json!({"template": {"spec": pod}})) } else { ("v1", pod) };
        let metadata = json!({"name": name, "namespace": self.namespace});
        self.cluster.create(&json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})).unwrap();
    }

    /// Deletes a JobSet as its controller does when `ttl` runs out.
    fn expire(&self, name: &str) {
        self.kubectl(&["delete", "jobset", name, "--cascade=foreground"]);
    }

    #[track_caller]
    fn await_shipped(&self, expected: &[&str]) {
        assert!(eventually(|| self.shipped() == expected), "{:?}", self.shipped());
    }
}

#[test]
#[ignore = "needs kube-apiserver and the CRDs"]
fn shipped_files_last_as_long_as_their_users() {
    let cluster = Cluster::start(NEW_CRDS);
    runs_share_and_release(&User::new(&cluster, "runs"));
    a_rollout_keeps_the_old_files(&User::new(&cluster, "rollout"));
    what_others_use_or_applied_stays(&User::new(&cluster, "others"));
    #[cfg(unix)]
    {
        files_that_vanish_during_an_apply_come_back(&User::new(&cluster, "race"));
        files_that_gain_a_user_during_a_delete_come_back(&User::new(&cluster, "late"));
        a_user_who_may_list_little_deletes_nothing_shared(&User::new(&cluster, "guest"));
    }
}

fn runs_share_and_release(user: &User) {
    user.apply_script("one", "");
    user.apply_script("one", "--set=vars.run=b");
    user.apply_script("one", "");
    assert_eq!(user.shipped(), ["one: job-a job-b"]);

    user.apply_script("two", "--recreate");
    assert_eq!(user.shipped(), ["one: job-b", "two: job-a"]);
    user.apply_script("two", "--recreate --set=vars.run=b");
    assert_eq!(user.shipped(), ["two: job-a job-b"]);

    user.pwc("delete job-a").ok();
    assert_eq!(user.shipped(), ["two: job-b"]);
    user.apply_script("two", "--recreate --set=vars.run=b");
    let owner = &user.get("configmaps")["items"][0]["metadata"]["ownerReferences"][0];
    assert_eq!(owner["uid"], user.get("jobset/job-b")["metadata"]["uid"]);
    user.apply_script("two", "--recreate --set=vars.run=b --set=unset=mounts");
    assert!(user.shipped().is_empty());
}

fn a_rollout_keeps_the_old_files(user: &User) {
    user.apply_script("one", "--target=lws");
    let set = user.get("leaderworkerset/job-a");
    let owner =
        json!({"apiVersion": set["apiVersion"], "kind": set["kind"], "name": "job-a", "uid": set["metadata"]["uid"]});
    let revision = json!({
        "apiVersion": "apps/v1", "kind": "ControllerRevision", "revision": 1, "data": {"spec": set["spec"]},
        "metadata": {
            "name": "old", "namespace": user.namespace, "ownerReferences": [owner],
            "labels": {"leaderworkerset.sigs.k8s.io/name": "job-a"},
        },
    });
    user.cluster.create(&revision).unwrap();
    user.apply_script("two", "--target=lws");
    assert_eq!(user.shipped(), ["one: old", "two: job-a"]);
    user.pwc("delete job-a").ok();
    assert!(user.shipped().is_empty());
}

fn what_others_use_or_applied_stays(user: &User) {
    user.apply_script("one", "");
    user.borrow_files("Job", "borrower");

    user.folder.write("run.sh", "theirs");
    let built = user.folder.pwc(&["build", "job.toml", "--set=namespace=others", "--output-format=json"]).objects();
    user.cluster.apply(only(&built, "ConfigMap")).unwrap();
    user.pwc("delete job-a").ok();
    assert_eq!(user.shipped(), ["one: borrower", "theirs: "]);
}

/// As when another pwc, or the garbage collector, has just found them unused.
#[cfg(unix)]
fn files_that_vanish_during_an_apply_come_back(user: &User) {
    user.apply_script("one", "");
    let script = r#"
        case "$*" in *controllerrevisions*) mkdir struck 2>/dev/null && kubectl delete configmaps --all -n race >&2 ;; esac
        exec kubectl "$@""#;
    user.pwc_with_kubectl("apply job.toml --set=vars.run=b", script).ok();
    assert!(user.folder.exists("struck"));
    assert_eq!(user.shipped(), ["one: job-a job-b"]);
}

/// As when another pwc applies the same files between this one's look and its deletion.
#[cfg(unix)]
fn files_that_gain_a_user_during_a_delete_come_back(user: &User) {
    user.apply_script("one", "");
    let built = user.folder.pwc(&["build", "job.toml", "--set=vars.run=b", "--output-format=json"]).objects();
    user.folder.write("late.json", only(&built, "JobSet").to_string());
    let script = r#"
        if [ "$1" = delete ] && ! mkdir workload-deleted 2>/dev/null; then kubectl create -n late -f late.json >&2; fi
        exec kubectl "$@""#;
    user.pwc_with_kubectl("delete job-a", script).ok();
    assert_eq!(user.shipped(), ["one: job-b"]);
}

/// The guest may list neither ConfigMaps nor Jobs, and so cannot see the borrower.
#[cfg(unix)]
fn a_user_who_may_list_little_deletes_nothing_shared(user: &User) {
    let grant = |role: &str, verbs: &str, resources: &str| {
        user.kubectl(&["create", "role", role, "--verb", verbs, "--resource", resources]);
        user.kubectl(&["create", "rolebinding", role, "--role", role, "--user=guest"]);
    };
    let as_guest = |line| user.pwc_with_kubectl(line, r#"exec kubectl "$@" --as=guest"#).ok().to_owned();
    grant("work", "*", "jobsets");
    grant("ship", "get,create,patch,delete", "configmaps");
    user.apply_script("one", "");
    user.borrow_files("Job", "borrower");
    user.apply_script("one", "");
    as_guest("apply job.toml --set=vars.run=b");
    assert_eq!(user.shipped(), ["one: borrower job-a job-b"]);

    grant("look", "list", "configmaps");
    assert!(!as_guest("delete job-a job-b").contains("configmap"));
    assert_eq!(user.shipped(), ["one: borrower job-a job-b"]);
}

#[test]
#[ignore = "needs kube-apiserver and the CRDs"]
fn the_garbage_collector_removes_only_what_nothing_uses() {
    // It lacks LWS, which pwc must find out.
    let cluster = Cluster::start_with_controllers(&NEW_CRDS[..1]);
    files_go_with_the_last_ttl(&User::new(&cluster, "ttl"));
    files_outlive_their_workload_for_a_borrower(&User::new(&cluster, "borrowed"));
    claims_survive_recreating_and_go_with_the_ttl(&User::new(&cluster, "claims"));
}

fn files_go_with_the_last_ttl(user: &User) {
    user.apply_script("shared", "");
    user.apply_script("shared", "--set=vars.run=b");
    user.apply_script("own", "--set=vars.run=c");
    user.expire("job-c");
    user.await_shipped(&["shared: job-a job-b"]);
    user.expire("job-a");
    user.await_shipped(&["shared: job-b"]);
    user.expire("job-b");
    user.await_shipped(&[]);
}

/// Each borrower arrives after the last `pwc apply`, so it is no owner yet when the JobSet is about to go.
fn files_outlive_their_workload_for_a_borrower(user: &User) {
    user.apply_script("one", "");
    user.borrow_files("Job", "first");
    user.apply_script("two", "--recreate");
    user.borrow_files("Pod", "second");
    user.pwc("delete job-a").ok();
    user.await_shipped(&["one: first", "two: second"]);
    user.kubectl(&["delete", "job/first", "pod/second"]);
    user.await_shipped(&[]);
}

fn claims_survive_recreating_and_go_with_the_ttl(user: &User) {
    let spec = "name = 'rack'\nimage = 'app:1'\naccelerator = 'gb300-4'\nnodes = 2\nplacement_policy = 'rack'\ncompute_domain = true";
    user.folder.write("rack.toml", spec);
    let uids =
        || user.kubectl(&["get", "computedomains,resourceclaimtemplates", "-o", "jsonpath={.items[*].metadata.uid}"]);
    user.pwc("apply rack.toml").ok();
    let before = uids();
    assert_eq!(before.split(' ').count(), 2);
    user.pwc("apply rack.toml --recreate").ok();
    assert_eq!(uids(), before);
    user.expire("rack");
    assert!(eventually(|| uids().is_empty()));
}
