//! Mistakes that people make in containers, each beside correct specs that look like it.

use serde_json::Value;

use crate::support::*;

fn case(name: &str) -> String {
    read(repo(&format!("tests/cases/{name}.pwc.toml")))
}

fn names_of(found: &[Diagnostic]) -> Vec<&str> {
    found.iter().map(|it| it.rule.as_ref().map_or(it.code.as_str(), |rule| rule.split('/').nth(1).unwrap())).collect()
}

/// Each case is some keys, and the rules that they draw.
#[track_caller]
fn assert_rules(base: &str, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (keys, wanted) in cases {
        let found = diagnostics(&format!("name = 'job'\n{base}\n{keys}"), &[]);
        if names_of(&found).join(" ") != *wanted {
            failures.push(format!("{keys}\nshould draw `{wanted}`: {found:?}"));
        }
    }
    assert_none(&failures);
}

#[test]
fn each_case_is_reported_at_its_cause() {
    for (name, rule, line, cure) in [
        ("args-never-read", "unread-arguments", "args =", "\"$@\""),
        ("command-in-one-item", "joined-words", "command =", "item of its own"),
        ("comment-in-continuation", "comment", "# why", "above the command"),
        ("empty-tag", "invalid-value", "image =", "name a tag"),
        ("libtpu-under-pathways", "libtpu-flags", "env.LIBTPU", "xla_flags"),
        ("liveness-without-startup", "early-liveness", "probes.liveness", "serve.health"),
        ("networks-ignored", "unused-networks", "networks =", "gpu_network"),
        ("overridden-everywhere", "overridden-key", "replicas = 9", "delete it"),
        ("patched-to-latest", "image", "patch.container", "fixed tag"),
        ("path-in-env", "env", "env.PATH", "export PATH"),
        ("port-not-declared", "undeclared-port", "port = 8000", "listens on"),
        ("probe-on-workers", "workers", "probes.liveness", "[leader]"),
        ("rdma-never-sourced", "nccl", "command =", "set_nccl_env.sh"),
        ("remove-from-expression", "nothing-to-remove", "patch.remove", "`nope`"),
        ("service-named-as-program", "service-variable", "name = \"vllm\"", "another name"),
        ("unbalanced-quote", "syntax", "command =", "double quote"),
        ("which-gpu", "unknown-accelerator", "accelerator =", "`h100-80gb-8` or `h100-mega-80gb-8`"),
    ] {
        let spec = case(name);
        let found = diagnostics(&spec, &[]);
        let it = names_of(&found).iter().position(|it| *it == rule).map(|index| &found[index]);
        assert!(it.is_some_and(|it| it.line_of(&spec).contains(line) && it.mentions(cure)), "{name}: {found:#?}");
    }
}

#[test]
fn cases_that_build_give_the_right_objects() {
    let built = |name, args: &[&str]| Value::from(build(&case(name), args)).to_string();
    assert!(built("spelling", &[]).contains("\"python:3.10\""));
    assert!(built("set-float", &["--set", "vars.lr=0.003"]).contains("lr=0.006 "));
    assert!(pod(&build(&case("rdma-in-one-group"), &[]), "sampler").to_string().contains("/usr/local/gib\""));
    assert!(diagnostics(&case("lws-as-jobset"), &[]).is_empty());
    assert_eq!(names_of(&diagnostics(&case("lws-as-jobset"), &["--target", "jobset"])), ["overridden-target"]);
}

#[test]
fn a_script_that_starts_with_a_dash_is_run() {
    let objects = build(&case("dash-script"), &[]);
    let words = strings(&container(pod(&objects, "worker"), "main")["command"]);
    assert_eq!(run(std::process::Command::new(words[0]).args(&words[1..]), b"").code, 127);
}

#[test]
fn a_name_cannot_start_a_line_of_the_report() {
    let outcome = try_build(&case("newline-in-name"), &[]);
    assert_eq!(outcome.code, 1);
    assert!(!outcome.stderr.lines().any(|line| line.trim_start().starts_with("::")), "{}", outcome.stderr);
}

#[test]
fn scripts() {
    let cases = [
        ("command = '''\na \\\n  # why\n  steps=3\n'''", "comment"),
        ("command = '''\na --x # why \\\n  --y\n'''", "comment"),
        ("command = \"\"\"\n# first \\\na\nb\n\"\"\"", "comment"),
        ("command = '#!/bin/bash a'", "comment"),
        ("command = '''\na \\\n  --x \\\n  # --y\nb # try --z\n'''", ""),
        ("command = \"\"\"\na '#' \\\n  --x # fine\n\"\"\"", ""),
        ("command = '''\na \\ \n  steps=3\n'''", "detached-argument"),
        ("command = '''\na \\\n  x=1\n  y=2\n'''", "detached-argument"),
        ("command = '''\na \\\n  x=1\ny=2\n'''", ""),
        ("command = '''\ncat <<EOF\n  a\n  EOF\nb\n'''", "syntax"),
        ("sidecars.s = { image = 'a:1', command = ['sh', '-ec', 'if a'] }", "syntax"),
        ("probes.readiness.exec = ['bash', '-o', 'pipefail', '-c', 'a |']", "syntax"),
        ("command = ['fish', '-c', 'if a; b; end']", ""),
        ("command = 'echo $$ $(ps -p $$) $(NODE_RANK)'", ""),
        ("command = '''\na b.yml\n  steps=3\n'''", "detached-argument"),
        ("command = '''\na \\\n  --x\n  $EXTRA\n'''", "detached-argument"),
        ("command = '''\nset -x\n  steps=3\n  a ${steps}\n'''", ""),
        ("command = \"\"\"\na --x=1\\\n  --y\n\"\"\"", "joined-lines"),
        ("command = \"\"\"\\\n  a --x=\\\n  --y,\\\n  --z gs://b/\\\n  c\n\"\"\"", ""),
        ("command = '[\"python3\", \"a.py\"]'", "not-a-command"),
        ("command = 'if [$A = 1 ]; then a; fi'", "not-a-command"),
        ("command = 'A = 1; a'", "not-a-command"),
        ("command = ['sh', '-c', '\"python3 a.py\"']", "not-a-command"),
        ("command = '[ a = b ] || \"/opt/My App/run\"; \"$(which a)\"; test = b'", ""),
        ("command = 'a \"out=${model.name}\"'", "bad-substitution"),
        ("command = \"a '${model.name}' ${b%.c} ${d}.e\"", ""),
        ("command = 'a —steps=3'", "typography"),
        ("command = 'a --name=“b c”'", "typography"),
        ("command = 'a\u{a0}--b'", "typography"),
        ("command = 'echo “a” —b; a \"—c “d”\" — # —e'", ""),
        ("command = \"a &\\nb & # both\\n\"", "background"),
        ("command = 'a & b & wait'", ""),
        ("command = 'f() { a & }; f; (b &); c'", ""),
        ("patch.container.lifecycle.postStart.exec.command = ['sh', '-c', 'a &']", ""),
        ("command = 'a $1'\nargs = ['x', 'y']", "unread-arguments"),
        ("command = ['bash', '-c']\nargs = ['python3', 'train.py']", "unread-arguments"),
        ("command = ['sh', '-c', 'a \"$@\"']\nargs = ['--x', '--y']", "unread-arguments"),
        ("command = ['sh', '-c', 'a \"$@\"', 'a']\nargs = ['--x']", ""),
    ];
    assert_rules("image = 'a:1'", &cases);
}

#[test]
fn lists_and_variables() {
    let cases = [
        ("args = ['--port 8080']", "joined-words"),
        ("command = ['python3', 'train.py --fast']", "joined-words"),
        ("command = ['bash', 'echo hi']", "joined-words"),
        ("probes.readiness.exec = ['curl -f localhost']", "joined-words"),
        ("command = ['/opt/My App/run', '--extra', '--a b', '--name=a b', '--separator', '|']", ""),
        ("command = ['a', '--fast', '|', 'tee']", "operator"),
        ("command = ['a', '--fast', '2>&1']", "operator"),
        ("command = ['a', '>out.log']", "operator"),
        ("command = ['a', '&& b']", "operator"),
        ("command = ['a', '\\', '--b']", "operator"),
        ("command = ['python3', '~/a.py']", "operator"),
        ("command = ['a', '>=1.2', '--prompt', '> ', '--cache', '~/b']", ""),
        ("command = ['bash', '-c']", "joined-words"),
        ("command = ['vllm', 'serve m --port 80']", "joined-words"),
        ("command = ['python3', 'a.py steps=3']", "joined-words"),
        ("args = ['--a=1 --b=2']", "joined-words"),
        ("args = ['a=1 b=2']", "joined-words"),
        ("args = ['--xla=--a=1 --b=2', '--set=a=1 b=2', 'q=a b', 'serve --port 80']", ""),
        ("command = ['a', '--language', 'sh', 'write a poem']", ""),
        ("args = ['–steps=3']", "typography"),
        ("args = ['--token=$HF_TOKEN']\nenv_from = [{ secret = 's' }]", "argument"),
        ("args = ['--rank=${RANK:-0}']", "argument"),
        ("args = ['--user=$(whoami)']", "argument"),
        ("args = ['--host=`hostname`']", "argument"),
        ("args = ['pa$WORD', 'costs 5 $US', '^a$', '$1', 'run `pwd` here']", ""),
        ("command = ['python3', '-c', 'os.system(\"ls $HOME\")']", ""),
        ("command = ['ssh', 'a', 'ls $HOME']", ""),
        ("env.XLA_FLAGS = '$XLA_FLAGS --fast'", "env"),
        ("command = ['A=1', 'a']", "operator"),
        ("command = ['find', '.', '-exec', 'rm', '{}', ';']", ""),
        ("command = ['a', '--home=$HOME']", "argument"),
        ("command = ['a', '--host=$(hostname)']", "argument"),
        ("command = ['a', 'dir=${base}/x']", ""),
        ("env = { A = 'a', B = '${A}/b' }", "env"),
        ("env.HOST = '$(hostname -i)'", "env"),
        ("env = { A = 'pa$$word', B = '$(A)/b', RUN = 'cd $HOME && a' }", ""),
    ];
    assert_rules("image = 'a:1'", &cases);
}

#[test]
fn images() {
    let digest = "0".repeat(64);
    for image in ["localhost:5000/a__b/c--d.e:V_1.0-x", "[::1]:5000/a:1", "Reg.io/a:1", &format!("a:1@sha256:{digest}")]
    {
        assert_rules("", &[(&format!("image = '{image}'"), "")]);
    }
    for image in
        ["https://r.io/a:1", "r.io/Team/a:1", "r.io//a:1", "/a:1", "a:1:2", "a:$TAG", "a:1+b", "a@sha256:12", "a b"]
    {
        assert_rules("", &[(&format!("image = '{image}'"), "invalid-value")]);
    }
}

#[test]
fn servers() {
    let cases = [
        ("ports.metrics = 9090", ""),
        ("probes.readiness = { http = '/', port = 8080 }\nargs = ['--port=8000']", "undeclared-port"),
        ("probes.readiness = { http = '/', port = 8080 }", ""),
        ("probes.readiness = { http = '/', port = 8080 }\nargs = ['--port=8000', '--health=:8080']", ""),
        ("probes.liveness = { tcp = 8000, delay = '15m' }", ""),
        ("nodes = 2\nprobes.readiness.tcp = 8000\nleader.unset = ['probes']", "workers"),
        ("nodes = 2\nleader.probes.readiness.tcp = 8000", ""),
        ("serve.name = 'vllm'\ncommand = 'python3 -m vllm.entrypoints.api'", "service-variable"),
        ("serve.name = 'vllm'\ncommand = 'vllm serve'\nenv.VLLM_PORT = 8001", ""),
    ];
    assert_rules("image = 'a:1'\ntarget = 'lws'\naccelerator = 'l4-1'\nserve.port = 8000", &cases);
}

#[test]
fn a_command_that_may_load_nccls_settings_is_left_alone() {
    for command in ["bash run.sh", "./launch", "export NCCL_NET=gIB; torchrun a.py", "nvidia-smi"] {
        assert!(warnings(&case("rdma-never-sourced").replace("torchrun train.py", command)).is_empty(), "{command}");
    }
}

#[test]
fn a_key_that_every_group_overrides_warns_unless_a_base_gave_it() {
    let cases = [
        ("env = { A = 1, B = 2 }\ngroups.a.env.A = 2\ngroups.b.env.A = 3", "overridden-key"),
        ("args = ['x']\ngroups.a.command = ['a']", "overridden-key"),
        ("env.A = 1\ngroups.a.env.A = 2\ngroups.b.env.B = 3", ""),
    ];
    assert_rules("image = 'a:1'", &cases);
    let spec = "extends = 'base.toml'\nname = 'a'\ngroups.a.nodes = 2";
    let folder = Scratch::with(&[("base.toml", "image = 'a:1'\nnodes = 4"), (SPEC, spec)]);
    assert!(folder.pwc(&["check", SPEC, "--format", "json"]).diagnostics().is_empty());
    let found = folder.pwc(&["check", SPEC, "--format", "json", "--set", "nodes=8"]).diagnostics();
    assert_eq!(names_of(&found), ["overridden-key"]);
}
