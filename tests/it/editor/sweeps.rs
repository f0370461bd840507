//! A sweep in the editor: what differs between its runs, and how seldom they are compiled.

use serde_json::{Value, json};

use super::session::*;
use crate::support::*;

const AXES: &str = "\
[sweep]
shape = [{ name = 'small', slices = 1 }, { name = 'large', slices = 2 }]
lr = [1e-4, 3e-4, 1e-3]
";

/// Six runs, with these keys on the eighth line.
fn sweep(keys: &str) -> String {
    let uses = "run_id = '${{ vars.shape.name }}-${{ vars.lr | slug }}'\nslices = '${{ vars.shape.slices }}'";
    format!("{HEAD}accelerator = 'v6e-16'\nqueue = 'research'\n{uses}\n{keys}\n{AXES}")
}

#[test]
fn a_mistake_is_shown_once_with_the_runs_that_have_it() {
    let mut session = Session::new();
    session.open(SPEC, &sweep("").replace("slices = 2", "slices = 9"));
    let [found] = &session.diagnostics(SPEC)[..] else { panic!() };
    assert_eq!(
        text(&found["message"]).lines().last().unwrap(),
        "in 3 of 6 runs, with `shape.name` = `large` and `shape.slices` = `9`: \
         `job-large-1e-4`, `job-large-3e-4`, `job-large-1e-3`"
    );
}

#[test]
fn a_hover_gives_the_values_of_all_runs() {
    let cases = [
        (
            sweep("flags.lr = '${{ vars.l‸r }}'"),
            "`vars.lr` is `1e-4`, `3e-4`, `1e-3`, depending on the run, from line 11",
        ),
        (
            sweep("args = ['a', '‸lr=${{ vars.lr }}']"),
            "Comes to `\"lr=1e-4\"`, `\"lr=3e-4\"`, `\"lr=1e-3\"`, depending",
        ),
        (sweep("flags.run = '${{ na‸me }}'"), "`\"job-large-1e-4\"`, 2 more, depending on the run, from line 2"),
        (sweep("flags.all = '‸${{ vars.model.layers }}'"), "Comes to `8`."),
        (
            sweep("").replace("accelerator", "accel‸erator"),
            "- 1 slice of v6e 4x4: 4 hosts, 16 chips, in 3 runs\n- 2 slices of v6e 4x4: 8 hosts, 32 chips, in 3 runs",
        ),
    ];
    let mut session = Session::new();
    for (typed, expected) in cases {
        let hover = session.at_cursor("hover", &typed);
        let shown = text(&hover["contents"]["value"]);
        assert!(shown.contains(expected), "{typed}\nshows {shown}");
    }
}

#[test]
fn hints_give_the_largest_size_and_the_number_of_runs() {
    assert_eq!(
        Session::new().hints(SPEC, &sweep("")),
        ["6 2 sizes, up to 2 slices of v6e 4x4: 8 hosts, 32 chips", "8 6 runs"]
    );
}

#[test]
fn axes_are_offered_as_variables_and_variables_as_axes() {
    let mut session = Session::new();
    let mut offered = |typed: &str| {
        let shown = |item: &Value| format!("{}: {}", text(&item["label"]), item["detail"].as_str().unwrap_or_default());
        Vec::from_iter(session.at_cursor("completion", typed).as_array().unwrap().iter().map(shown))
    };
    assert_eq!(
        offered(&sweep("workdir = '${{ vars.‸")),
        ["size: v6e-16", "model: a table", "shape: a table", "lr: 1e-4, 3e-4, 1e-3"]
    );
    assert_eq!(offered(&sweep("workdir = '${{ vars.shape.‸")), ["name: small, large", "slices: 1, 2"]);
    assert_eq!(offered(&format!("{}‸", sweep(""))), ["size: ", "model: "]);
}

/// A base that is deleted behind the server's back shows whether the spec is compiled again.
#[test]
fn a_question_compiles_nothing() {
    let mut session = Session::new();
    let typed = sweep("maxRestarts = 1\nflags.lr = '${{ vars.lr }}'");
    session.open(SPEC, &typed);
    assert_eq!(session.codes(SPEC), ["unknown-key"]);
    std::fs::remove_file(session.folder.path().join("base.pwc.toml")).unwrap();

    let cursor = position(&typed, typed.rfind("lr }}").unwrap());
    assert!(session.at("hover", SPEC, cursor.clone()).to_string().contains("Comes to"));
    assert_eq!(session.at("completion", SPEC, cursor)[0]["label"], "size", "a variable of the base");
    assert_eq!(session.codes(SPEC), ["unknown-key"]);

    // Fixing everything compiles, so it is left out when an editor asks only because the cursor has moved.
    let key = position(&typed, typed.find("maxRestarts").unwrap());
    let params = json!({
        "textDocument": { "uri": session.uri(SPEC) },
        "range": { "start": key, "end": key },
        "context": { "diagnostics": [], "triggerKind": 2 },
    });
    let actions = session.ask("textDocument/codeAction", params);
    assert_eq!(Vec::from_iter(actions.as_array().unwrap().iter().map(|action| text(&action["kind"]))), ["quickfix"]);
}

#[test]
fn edits_that_are_already_outdated_are_not_compiled() {
    const EDITS: usize = 20;
    let mut session = Session::new();
    let document = json!({ "uri": session.uri(SPEC), "version": 1 });
    session.open(SPEC, &sweep(""));
    session.diagnostics(SPEC);

    // Each key press as an editor sends it: the change, a question, and the withdrawal of that question.
    let mut burst = Vec::new();
    for id in 0..EDITS {
        let change = json!({ "text": sweep(&format!("key{id} = 1")) });
        let messages = [
            json!({ "method": "textDocument/didChange", "params": { "textDocument": document, "contentChanges": [change] } }),
            json!({ "id": id, "method": "textDocument/hover", "params": { "textDocument": document, "position": position("", 0) } }),
            json!({ "method": "$/cancelRequest", "params": { "id": id } }),
        ];
        burst.extend(messages.iter().flat_map(|message| framed(message.to_string().as_bytes())));
    }
    session.write(&burst);
    let cancelled = (0..EDITS).filter(|_| session.response()["error"]["code"] == -32800).count();
    assert!(text(&session.diagnostics(SPEC)[0]["message"]).contains(&format!("`key{}`", EDITS - 1)));
    assert!(cancelled > 0 && session.publications < EDITS, "{cancelled} {}", session.publications);
}
