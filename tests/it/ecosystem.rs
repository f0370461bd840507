//! pwc under other tools: the KRM contract, and the set-ups in `examples/` run by the real programs.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const GOOD: &str = "name = 'a'\nimage = 'app:1'\ncommand = 'run'\n";

fn tool(folder: impl AsRef<Path>, program: &str, args: &[&str]) -> Outcome {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).env("PATH", path_with_pwc());
    run(&mut command, b"")
}

fn krm(config: &str) -> Outcome {
    let request =
        format!("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\nfunctionConfig: {config}");
    let scratch = Scratch::with(&[("a.pwc.toml", GOOD), ("bad.pwc.toml", "nam = 'a'")]);
    scratch.pwc_with_stdin(&["krm"], request)
}

fn build_config(spec: &str) -> String {
    format!("{{apiVersion: pwc.dev/v1, kind: Build, metadata: {{name: g}}, spec: {spec}}}")
}

#[test]
fn krm_answers_with_what_build_prints() {
    let answer = parse_yaml(krm(&build_config("{files: [a.pwc.toml], target: lws, set: [replicas=3]}")).ok());
    assert_eq!(answer[0]["kind"], "ResourceList");
    assert_eq!(items(&answer[0]["items"]), build(GOOD, &["--target", "lws", "--set", "replicas=3"]));
}

#[test]
fn krm_refuses_a_malformed_config() {
    for (config, words) in [
        (build_config("{file: [a.pwc.toml]}"), "did you mean `files`?"),
        (build_config("{}"), "`spec.files` must name"),
        (build_config("3"), "`spec.files` must name"),
        (build_config("{files: ['-']}"), "`spec.files` must name"),
        (build_config("{files: [3]}"), "`spec.files` takes text"),
        (build_config("{files: [a.pwc.toml], set: {a: b}}"), "`spec.set` takes text"),
        (build_config("{files: [a.pwc.toml], set: [slices]}"), "has no `=`"),
        (build_config("{files: [a.pwc.toml], target: job}"), "unknown target `job`"),
        (build_config("{files: [bad.pwc.toml]}"), "bad.pwc.toml:1:1"),
        ("{apiVersion: v1, kind: ConfigMap}".into(), "not a `pwc.dev/v1` `Build`"),
        ("".into(), "not a `pwc.dev/v1` `Build`"),
        ("a: b: c".into(), "<stdin>:4:"),
    ] {
        let outcome = krm(&config);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""), "{config}");
        assert!(outcome.stderr.contains(words), "{config}\n{}", outcome.stderr);
    }
    assert!(pwc(&["krm"]).stderr.contains("not one ResourceList"));
}

const GENERATE: &[&str] = &["build", "--enable-alpha-plugins", "--enable-exec"];

#[test]
#[ignore = "needs kustomize"]
fn kustomize_runs_the_generator_and_references_follow_the_prefix() {
    let outcome = tool(repo("examples/kustomize/prod"), "kustomize", GENERATE);
    assert_eq!(outcome.stderr, "");
    let objects = parse_yaml(outcome.ok());
    let settings = name_of(only(&objects, "ConfigMap"));
    assert!(settings.starts_with("prod-settings-"));

    let lws = object(&objects, "LeaderWorkerSet", "prod-chat");
    assert_eq!(lws["metadata"]["namespace"], "prod");
    assert_eq!(only(&objects, "Service")["spec"]["selector"]["leaderworkerset.sigs.k8s.io/name"], "prod-chat");
    assert_eq!(only(&objects, "HorizontalPodAutoscaler")["spec"]["scaleTargetRef"]["name"], "prod-chat");
    let server = container(pod(std::slice::from_ref(lws), "worker"), "main");
    assert_eq!(named(&server["env"], "MODEL")["valueFrom"]["configMapKeyRef"]["name"], settings);
    assert_eq!(env(server, "LOG_LEVEL"), Some("info"));

    let jobset = object(&objects, "JobSet", "prod-tune");
    let trainer = container(pod(std::slice::from_ref(jobset), "pathways-head"), "main");
    assert_eq!(trainer["image"], "us-docker.pkg.dev/acme/ml/tuner:1.1");
    assert_eq!(trainer["envFrom"][0]["configMapRef"]["name"], settings);
    assert!(!jobset.to_string().contains("tune-pathways-head"), "an address holds the old name");
}

#[test]
#[ignore = "needs kustomize"]
fn a_jobsets_service_and_claims_follow_the_prefix_too() {
    let claims = "accelerator = 'gb300-4'\nplacement_policy = 'p'\nnodes = 2\ncompute_domain = true";
    let example = |name| read(repo("examples/kustomize/base").join(name));
    let scratch = Scratch::with(&[
        ("kustomization.yaml", &(example("kustomization.yaml") + "namePrefix: x-")),
        ("references.yaml", &example("references.yaml")),
        ("pwc.yaml", &example("pwc.yaml")),
        ("chat.pwc.toml", &format!("{GOOD}serve.port = 80\n{claims}")),
        ("tune.pwc.toml", &example("tune.pwc.toml")),
    ]);
    let objects = parse_yaml(tool(scratch.path(), "kustomize", GENERATE).ok());
    assert_eq!(only(&objects, "Service")["spec"]["selector"]["jobset.sigs.k8s.io/jobset-name"], "x-a");
    let (domain, template) = (only(&objects, "ComputeDomain"), name_of(only(&objects, "ResourceClaimTemplate")));
    assert_eq!(domain["spec"]["channel"]["resourceClaimTemplate"]["name"], "x-a-compute-domain");
    assert!(template.starts_with("x-a-rdma-"));
    let claims = items(&pod(&objects, "worker")["spec"]["resourceClaims"]);
    let templates = Vec::from_iter(claims.iter().map(|claim| text(&claim["resourceClaimTemplateName"])));
    assert_eq!(templates, ["x-a-compute-domain", template]);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_fails_and_shows_the_diagnostic() {
    let config = read(repo("examples/kustomize/base/pwc.yaml"));
    let scratch = Scratch::with(&[
        ("kustomization.yaml", "generators: [pwc.yaml]"),
        ("pwc.yaml", &config),
        ("chat.pwc.toml", GOOD),
        ("tune.pwc.toml", "nam = 'b'"),
    ]);
    let outcome = tool(scratch.path(), "kustomize", GENERATE);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""));
    assert!(outcome.stderr.contains("error[unknown-key]"), "{}", outcome.stderr);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_builds_a_rendered_folder_to_the_same_objects() {
    let scratch = Scratch::new();
    let sorted = |mut objects: Vec<Value>| {
        objects.sort_by_key(|object| {
            format!("{} {} {}", object["kind"], object["metadata"]["namespace"], name_of(object))
        });
        objects
    };
    for spec in files(repo("examples"), ".pwc.toml") {
        if !read(&spec).contains("\npartial = true") {
            let build = ["build", spec.to_str().unwrap()];
            scratch.pwc(&[&build[..], &["-o", "rendered/"]].concat()).ok();
            let built = parse_yaml(tool(scratch.path(), "kustomize", &["build", "rendered"]).ok());
            assert!(sorted(built) == sorted(parse_yaml(scratch.pwc(&build).ok())), "{spec:?}");
        }
    }
}

#[test]
fn the_argo_cd_plugin_command_builds_its_folder() {
    let plugin = parse_yaml(&read(repo("examples/argocd/plugin.yaml")));
    let argv = strings(&plugin[0]["spec"]["generate"]["command"]);
    let scratch = Scratch::with(&[("a.pwc.toml", GOOD)]);
    only(&parse_yaml(tool(scratch.path(), argv[0], &argv[1..]).ok()), "JobSet");
    let with_target = [&["ARGOCD_ENV_PWC_TARGET=lws"], &argv[..]].concat();
    only(&parse_yaml(tool(scratch.path(), "env", &with_target).ok()), "LeaderWorkerSet");
}

#[test]
fn argo_cd_leaves_what_kueue_adds() {
    let application = &parse_yaml(&read(repo("examples/argocd/application.yaml")))[0]["spec"];
    assert!(strings(&application["syncPolicy"]["syncOptions"]).contains(&"RespectIgnoreDifferences=true"));
    let jobset = &build(&format!("{GOOD}node_selector.a = 'b'\ntolerations = [{{ key = 'c' }}]"), &[])[0];
    let rule = &application["ignoreDifferences"][0];
    assert_eq!(format!("{}/v1alpha2", text(&rule["group"])), jobset["apiVersion"]);
    let ignored = |path: &str| jobset.pointer(&path.replace("[]", ".0").replace('.', "/")).unwrap().to_string();
    let ignored = Vec::from_iter(strings(&rule["jqPathExpressions"]).into_iter().map(ignored));
    assert!(ignored.len() == 2 && ignored[0].contains("\"a\"") && ignored[1].contains("\"c\""), "{ignored:?}");
}

#[test]
#[ignore = "needs kustomize"]
fn flux_creates_a_jobset_once_and_goes_on_updating_the_rest() {
    let patches = &parse_yaml(&read(repo("examples/flux/workloads.yaml")))[1]["spec"]["patches"];
    let kustomization = format!("resources: [rendered]\npatches: {patches}");
    let spec = format!("{GOOD}serve.port = 80");
    let scratch = Scratch::with(&[("kustomization.yaml", &kustomization), (SPEC, &spec)]);
    scratch.pwc(&["build", SPEC, "-o", "rendered/"]).ok();
    let objects = parse_yaml(tool(scratch.path(), "kustomize", &["build"]).ok());
    let policy = |kind| &only(&objects, kind)["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"];
    assert!(policy("JobSet") == "IfNotPresent" && policy("Service").is_null());
    assert_eq!(name_of(only(&objects, "JobSet")), "a");
}

#[test]
fn the_argo_cd_plugin_reads_the_repository_and_no_more() {
    let plugin = parse_yaml(&read(repo("examples/argocd/plugin.yaml")));
    let argv = [&["ARGOCD_APP_SOURCE_PATH=apps/a"], &strings(&plugin[0]["spec"]["generate"]["command"])[..]].concat();
    let scratch = Scratch::with(&[("repo/base.toml", GOOD), ("base.toml", GOOD)]);
    for (base, code) in [("../../base.toml", 0), ("../../../base.toml", 1)] {
        scratch.write("repo/apps/a/a.pwc.toml", format!("extends = '{base}'"));
        assert_eq!(tool(scratch.path().join("repo/apps/a"), "env", &argv).code, code, "{base}");
    }
}

#[test]
#[ignore = "needs git"]
fn the_github_workflow_commands_pass_and_fail() {
    let workflow = parse_yaml(&read(repo("examples/github-actions/pwc.yaml")));
    let steps = items(&workflow[0]["jobs"]["check"]["steps"]).iter();
    let scripts: Vec<_> = steps.filter_map(|step| step["run"].as_str()).filter(|run| run.starts_with("pwc ")).collect();
    let (summary, scripts) = scripts.split_last().unwrap();
    let cluster = "[cluster.policy]\nforbid = ['privileged']\n";
    let scratch = Scratch::with(&[("specs/a.pwc.toml", GOOD), ("cluster.pwc.toml", cluster)]);
    let codes = || Vec::from_iter(scripts.iter().map(|script| tool(scratch.path(), "sh", &["-c", script]).code));
    assert_eq!(codes(), [0, 1]);
    scratch.pwc(&["build", "specs", "-o", "rendered/"]).ok();
    assert_eq!(codes(), [0, 0]);

    commit_all(scratch.path());
    scratch.write("specs/b.pwc.toml", "name = 'second'\nimage = 'a:1'");
    commit_all(scratch.path());
    tool(scratch.path(), "sh", &["-c", &format!("GITHUB_STEP_SUMMARY=summary.md; {summary}")]).ok();
    assert!(scratch.read("summary.md").contains("| <code>JobSet second</code> | added |"));

    scratch.write("specs/a.pwc.toml", "nam = 'a'");
    assert_eq!(codes(), [1, 1]);
}

fn commit_all(folder: &Path) -> String {
    let git = |args: &[&str]| tool(folder, "git", args).ok().trim().to_owned();
    git(&["init", "--quiet"]);
    git(&["add", "--all"]);
    let settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    git(&[&settings[..], &["commit", "--quiet", "--message", "test"]].concat());
    git(&["rev-parse", "HEAD"])
}

#[test]
#[ignore = "needs pre-commit and git"]
fn pre_commit_runs_the_hooks() {
    let hooks = Scratch::with(&[(".pre-commit-hooks.yaml", &read(repo(".pre-commit-hooks.yaml")))]);
    let config = read(repo("examples/pre-commit/pre-commit-config.yaml"))
        .replace("https://git.example.com/pwc.git", hooks.path().to_str().unwrap())
        .replace(concat!("v", env!("CARGO_PKG_VERSION")), &commit_all(hooks.path()));
    let scratch = Scratch::with(&[
        (".pre-commit-config.yaml", &config),
        ("base.toml", "max_restarts = 1"),
        ("specs/my job.pwc.toml", &format!("{GOOD}extends = '../base.toml'")),
    ]);
    scratch.pwc(&["build", "specs", "-o", "rendered/"]).ok();
    commit_all(scratch.path());
    let cache = Scratch::new();
    let home = format!("PRE_COMMIT_HOME={}", cache.path().display());
    let pre_commit = |args: &[&str]| {
        tool(scratch.path(), "git", &["add", "--all"]).ok();
        tool(scratch.path(), "env", &[&[&home, "pre-commit", "run"], args].concat())
    };
    assert_eq!(pre_commit(&["--all-files"]).ok().matches("Passed").count(), 2);

    scratch.write("base.toml", "max_restarts = 2");
    let drifted = pre_commit(&[]);
    assert_eq!(drifted.code, 1);
    assert!(drifted.stdout.contains("rendered/jobset_a.yaml is out of date"), "{}", drifted.stdout);

    scratch.write("base.toml", "mounts.code = { path = '/code', files = ['run.sh'] }");
    scratch.write("run.sh", "one");
    scratch.pwc(&["build", "specs", "-o", "rendered/"]).ok();
    commit_all(scratch.path());
    scratch.write("run.sh", "two");
    assert!(pre_commit(&[]).stdout.contains("rendered/configmap_a-code-"));

    for index in 0..12 {
        scratch.write(&format!("specs/{index}.pwc.toml"), GOOD.replace("'a'", &format!("'n{index}'")) + "slice = 1");
    }
    let refused = pre_commit(&["pwc-check-system"]);
    assert_eq!(refused.code, 1);
    assert!(refused.stdout.contains("checked 12 files: 12 errors"), "{}", refused.stdout);
}

#[test]
fn each_hook_has_a_twin_that_builds_pwc() {
    let hooks = parse_yaml(&read(repo(".pre-commit-hooks.yaml"))).remove(0);
    let hook = |id: &str, language: &str| {
        let mut hook = items(&hooks).iter().find(|hook| hook["id"] == id).unwrap().clone();
        assert_eq!(hook["language"], language);
        for key in ["id", "language", "description"] {
            hook[key].take();
        }
        hook
    };
    for id in ["pwc-check", "pwc-drift"] {
        assert_eq!(hook(id, "rust"), hook(&format!("{id}-system"), "system"));
    }
}

#[test]
#[ignore = "needs taplo"]
fn taplo_checks_specs_against_the_schema() {
    let scratch = Scratch::with(&[("pwc.schema.json", pwc(&["schema"]).ok())]);
    let save = |name: &str, spec: &str| scratch.write(name, format!("#:schema ./pwc.schema.json\n{spec}"));
    let taplo = |args: &[&str]| tool(scratch.path(), "taplo", &[&["check", "--no-auto-config"], args].concat());
    let examples = files(repo("examples"), ".pwc.toml");
    for example in &examples {
        save(file_name(example), &read(example));
    }
    taplo(&Vec::from_iter(examples.iter().map(|path| file_name(path)))).ok();

    for (mistake, words) in [("slice = 4", "slice"), ("slices = 'four'", "four"), ("[pathways]\nmode = 'x'", "mode")] {
        save("bad.toml", mistake);
        let outcome = taplo(&["bad.toml"]);
        assert!(outcome.code == 1 && outcome.stderr.contains(words), "{mistake}\n{}", outcome.stderr);
    }
}

#[test]
#[ignore = "needs tombi"]
fn tombi_warns_of_nothing_that_pwc_accepts() {
    let scratch = Scratch::with(&[("pwc.schema.json", pwc(&["schema"]).ok())]);
    let save = |name: &str, spec: &str| scratch.write(name, format!("#:schema ./pwc.schema.json\n{spec}"));
    let tombi = || tool(scratch.path(), "tombi", &["lint", "--offline", "--no-cache", "--error-on-warnings", "."]);
    for example in files(repo("examples"), ".pwc.toml") {
        save(file_name(&example), &read(&example));
    }
    save(
        "lenient.toml",
        "capacity = 'Spot'\nmax-restarts = 1\naccelerator = 'v5litepod-16'\nvars = {\n  a.b = 1,\n}\n",
    );
    tombi().ok();

    save("bad.toml", "capacity = 'spott'");
    assert_eq!(tombi().code, 1);
}
