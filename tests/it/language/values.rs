//! Numbers, booleans and text keep their meaning and their spelling through expressions and `--set`.

use crate::support::{Scratch, assert_mentions, build, diagnostics, refused};

const VARS: &str = r#"
[vars]
py = 3.10
lr = 3e-4
seed = 0
on = true
tag = "1.5"
rates = [1e-4, 3e-4]
images = { "3.10" = "old", 4 = "four" }
model = { size = 7.0 }
"#;

fn spec(expression: &str) -> String {
    format!("name = 'job'\nimage = 'app:1'\nenv.A = \"<${{{{ {expression} }}}}>\"\n{VARS}")
}

#[track_caller]
fn assert_gives(cases: &[(&str, &str)], args: &[&str]) {
    for (expression, wanted) in cases {
        let built = build(&spec(expression), args)[0].to_string();
        assert!(built.contains(&format!("\"<{wanted}>\"")), "{expression} is not {wanted}: {built}");
    }
}

#[test]
fn a_number_keeps_its_spelling_until_it_is_changed() {
    let cases = [
        ("vars.py | default(3.12)", "3.10"),
        ("vars.nope | default(3.10)", "3.10"),
        ("vars.nope | default(-1.50)", "-1.50"),
        ("'v' ~ vars.py ~ '-' ~ 1e-3", "v3.10-1e-3"),
        ("vars['lr']", "3e-4"),
        ("vars.rates[-1]", "3e-4"),
        ("vars.rates[1:] | join", "3e-4"),
        ("(vars.rates + [0.10]) | join(',')", "1e-4,3e-4,0.10"),
        ("vars.rates | max", "3e-4"),
        ("vars.lr | abs", "3e-4"),
        ("vars.model['size'] | string", "7.0"),
        ("vars.py | replace('.', '')", "310"),
        ("vars.lr if vars.on else 1", "3e-4"),
        ("vars.seed or vars.py", "3.10"),
        ("vars.images[vars.py] ~ vars.images[4]", "oldfour"),
        ("vars.lr * 2", "0.0006"),
        ("'n' ~ 8 / 2", "n4"),
        ("vars.lr == 0.0003 and vars.lr in vars.rates and 0 < vars.lr < 1", "true"),
        ("vars.rates[0] * 2", "0.0002"),
        ("vars.tag | float * 2", "3"),
        ("'0' * 3 ~ ('x' if vars.seed)", "000"),
    ];
    assert_gives(&cases, &[]);
}

#[test]
fn whole_numbers_may_pass_64_bits_on_the_way_to_a_result() {
    let cases = [
        ("(vars.seed + 2) * 3 - 7", "-1"),
        ("9223372036854775807 + 1 - 2", "9223372036854775806"),
        ("4611686018427387904 * 4 // 8", "2305843009213693952"),
    ];
    assert_gives(&cases, &[]);
}

#[test]
fn a_boolean_prints_as_in_toml() {
    let cases = [
        ("'a=' ~ vars.on", "a=true"),
        ("'a=' ~ (1 > 2) ~ (not vars.on) ~ (vars.x is defined) ~ True", "a=falsefalsefalsetrue"),
        ("vars.on | trim", "true"),
        ("vars.on | replace('t', 'T')", "True"),
        ("'' ~ [vars.on, false]", "[true, false]"),
    ];
    assert_gives(&cases, &[]);
}

#[test]
fn a_flag_gives_a_number_unless_the_file_gives_text() {
    assert_gives(&[("vars.lr * 2", "0.006"), ("vars.lr < 0.01", "true")], &["--set", "vars.lr=0.003"]);
    assert_gives(&[("vars.new * 2", "0.002"), ("vars.new ~ ''", "1e-3")], &["--set", "vars.new=1e-3"]);
    assert_gives(&[("vars.seed + 1", "8"), ("vars.seed", "007")], &["--set", "vars.seed=007"]);
    assert_gives(&[("vars.model.size * 2", "3")], &["--set", "vars.model.size=1.50"]);
    assert_gives(&[("vars.tag > '1'", "true")], &["--set", "vars.tag=2.50"]);
    assert_gives(&[("vars.py > '1'", "true")], &["--set", "vars.py='2.50'"]);
}

#[test]
fn a_number_from_a_flag_still_serves_as_text() {
    let cases = [
        ("vars.x == '12e34'", "true"),
        ("vars.x in ['a', '12e34']", "true"),
        ("vars.x[:3] ~ vars.x | length", "12e5"),
        ("vars.x + '-slim'", "12e34-slim"),
    ];
    assert_gives(&cases, &["--set", "vars.x=12e34"]);
    build("name = 'job'\nimage = 'app:1'\nlabels.python = '${{ vars.py }}'", &["--set", "vars.py=3.10"]);
}

#[test]
fn text_does_not_pass_for_a_number() {
    for expression in ["vars.tag > 1", "0 <= 1 <= vars.tag", "[vars.tag, 2] | min", "[1, 2] < [1, 'a']"] {
        assert_mentions(&refused(&spec(expression), &[]), &["cannot be ordered"]);
    }
    assert_mentions(&refused(&spec("2 * vars.tag"), &[]), &["`1.5` is text", "| float"]);
    assert_mentions(&refused(&spec("vars.lr * 2"), &["--set", "vars.lr=0,003"]), &["`0,003` is text"]);
}

#[test]
fn text_that_is_used_as_something_else_warns() {
    let set = |expression, flag| diagnostics(&spec(expression), &["--set", flag]);
    for (expression, flag, words) in [
        ("vars.lr * 2", "vars.lr=", "empty text, so `*` repeats"),
        ("2 * vars.lr", "vars.lr=auto", "`auto` is text"),
        ("vars.tag + vars.tag", "vars.seed=0", "`+` joins them"),
        ("vars.tag == 1.5", "vars.seed=0", "never equals"),
        ("vars.seed in ['0', '1']", "vars.lr=0", "never equals"),
        ("vars.on != 'true'", "vars.lr=0", "never equals"),
        ("1 if vars.on else 0", "vars.on=False", "counts as true"),
        ("not vars.on", "vars.on=no", "counts as true"),
        ("vars.rates | join(' ')", "vars.rates=[a,b]", "its characters"),
    ] {
        assert_mentions(&set(expression, flag), &[words]);
    }
    for (expression, flag) in [
        ("vars.tag * 3", "vars.tag=-"),
        ("vars.tag + '-slim'", "vars.seed=0"),
        ("vars.lr == 'auto' or vars.lr in ['a', 1]", "vars.seed=0"),
        ("vars.seed in [0, '0']", "vars.lr=0"),
        ("vars.seed == '1' and vars.seed in ['1']", "vars.seed=1"),
        ("vars.on == 'False'", "vars.on=False"),
    ] {
        assert!(set(expression, flag).is_empty(), "{expression}");
    }
    assert_mentions(&refused(&spec("vars.tag | int"), &["--set", "vars.tag=8Gi"]), &["`8Gi` is not a number"]);
}

#[test]
fn a_filter_does_not_hide_a_misspelt_variable() {
    for expression in ["vars.rate | join(',')", "vars.rate | length", "vars.rates | join(vars.rate)"] {
        assert_mentions(&diagnostics(&spec(expression), &[]), &["`vars.rate` is not defined", "`rates`"]);
        build(&spec(expression), &[]);
    }
    assert!(diagnostics(&spec("vars.a | default(vars.b) | default([]) | join"), &[]).is_empty());
    assert!(diagnostics(&format!("partial = true\n{}", spec("vars.later | join")), &[]).is_empty());
}

#[test]
fn a_variable_in_the_wrong_brackets_warns() {
    let found = |text| diagnostics(&format!("name = 'job'\nimage = 'app:1'\nenv.A = '{text}'\n{VARS}"), &[]);
    for text in ["{{ vars.lr }}", "${vars.lr}", "$(vars.lr)", "${{ name }}/${ vars.lr }"] {
        assert_mentions(&found(text), &["write `${{ vars.lr }}`"]);
    }
    for text in ["{{ vars.of_another_tool }}", "${{vars.lr}}", "cat vars.lr"] {
        assert!(found(text).is_empty(), "{text}");
    }
}

#[test]
fn slug_fits_any_value_in_a_name() {
    let cases = [
        ("0.001 | slug", "0-001"),
        ("vars.lr | slug", "3e-4"),
        ("'_Meta/Llama 3.1__é8B.' | slug", "meta-llama-3-1-8b"),
        ("(-1) | slug", "minus-1"),
        ("vars.on | slug", "true"),
        ("vars.rates | slug", "1e-4-3e-4"),
        ("vars.model | slug", "size-7-0"),
        ("'' | slug", "none"),
    ];
    assert_gives(&cases, &[]);
    assert_mentions(&refused(&spec("vars.nope | slug"), &[]), &["`vars.nope` is not defined"]);
}

#[test]
fn a_flag_warns_of_a_variable_that_nothing_declares_or_reads() {
    let set = |expression, flag| diagnostics(&spec(expression), &["--set", flag]);
    assert_mentions(&set("1", "vars.sed=1"), &["`vars.sed`", "`seed`"]);
    assert_mentions(&set("vars.model.size", "vars.model.sze=1"), &["`vars.model.sze`", "`size`"]);
    assert_mentions(&set("vars['steps'] | default(1)", "vars.step=1"), &["`steps`"]);
    for (expression, flag) in [
        ("1", "vars.seed=1"),
        ("vars.new", "vars.new=1"),
        ("vars['a-b']", "vars.a-b=1"),
        ("vars['a' ~ 'b']", "vars.ab=1"),
        ("vars.new.inner", "vars.new.inner=1"),
        ("vars.model | length", "vars.model.depth=1"),
    ] {
        assert!(set(expression, flag).is_empty(), "{flag}");
    }
}

#[test]
fn a_flag_needs_to_suit_only_one_spec() {
    let folder = Scratch::with(&[("a.pwc.toml", &spec("1")), ("b.pwc.toml", "name = 'b'\nimage = 'app:1'")]);
    let check = |flag| folder.pwc(&["check", ".", "--format", "json", "--set", flag]).diagnostics();
    assert!(check("vars.seed=1").is_empty());
    assert_mentions(&check("vars.other=1"), &["`vars.other`"]);
}

#[test]
fn an_expression_pays_only_for_the_variables_that_it_reads() {
    for count in [140, 1_400] {
        let lines = (0..count).map(|n| format!("vars.v{n} = 'a'\nenv.V{n} = '${{{{ vars.v{n} | upper }}}}'\n"));
        build(&format!("name = 'job'\nimage = 'app:1'\n{}", String::from_iter(lines)), &[]);
    }
}

#[test]
fn brackets_that_go_too_deep_are_told_the_limit() {
    let nested = |depth| format!("${{{{ {}1{} }}}}", "(".repeat(depth), ")".repeat(depth));
    let spec = |depth| format!("name = 'a'\nimage = 'a:1'\nenv.A = '{}'", nested(depth));
    assert_eq!(build(&spec(70), &[]), build(&spec(0), &[]));
    assert_mentions(&refused(&spec(80), &[]), &["about 70 brackets"]);
}
