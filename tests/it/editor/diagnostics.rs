//! Diagnostics as buffers and files change, and the actions that cure them.

use serde_json::{Value, json};

use super::session::*;
use crate::support::*;

const BASE_FILE: &str = "base.pwc.toml";
const NONE: [&str; 0] = [];

fn queued(slices: u32) -> String {
    format!("{HEAD}accelerator = 'v6e-16'\nqueue = 'research'\nslices = {slices}\n")
}

#[test]
fn an_unsaved_buffer_is_checked_against_its_queue() {
    let mut session = Session::new();
    session.open(SPEC, &queued(6));
    let [found] = &session.diagnostics(SPEC)[..] else { panic!() };
    assert_eq!(
        (&found["code"], &found["source"], &found["severity"]),
        (&json!("over-quota"), &json!("pwc"), &json!(1))
    );
    assert_eq!(found["range"]["start"], json!({ "line": 5, "character": 9 }));
    assert!(text(&found["message"]).contains("\nhelp: "), "{found}");
    assert_eq!(found["relatedInformation"][0]["location"]["uri"], session.uri(BASE_FILE));

    session.change(SPEC, json!({ "range": found["range"], "text": "5" }));
    assert_eq!(session.codes(SPEC), NONE);
}

#[test]
fn an_editor_without_related_places_gets_them_in_the_message() {
    let mut session = Session::with(json!({}));
    session.open(SPEC, &queued(6));
    assert!(text(&session.diagnostics(SPEC)[0]["message"]).contains("\nbase.pwc.toml:10: 2 slices"));
}

#[test]
fn editing_a_base_rechecks_the_specs_that_use_it() {
    let mut session = Session::new();
    session.open(SPEC, &queued(5));
    session.open(BASE_FILE, BASE);
    assert_eq!(session.codes(SPEC), NONE);
    session.change(BASE_FILE, json!({ "text": BASE.replace("borrow = 3", "borrow = 1") }));
    assert_eq!(session.codes(SPEC), ["over-quota"]);
    session.did("didClose", BASE_FILE);
    assert_eq!(session.codes(SPEC), NONE);
}

#[test]
fn a_mistake_in_a_base_is_shown_there_once_until_no_open_spec_uses_it() {
    let mut session = Session::new();
    session.folder.write(BASE_FILE, format!("\u{feff}wrokdir = '/a'\n{BASE}"));
    for name in [SPEC, "other.pwc.toml"] {
        session.open(name, &queued(1));
    }
    assert_eq!(session.codes(SPEC), NONE);
    let [found] = &session.diagnostics(BASE_FILE)[..] else { panic!() };
    assert_eq!(found["range"]["end"], json!({ "line": 0, "character": 7 }));
    session.did("didClose", SPEC);
    assert_eq!(session.codes(BASE_FILE), ["unknown-key"]);
    session.did("didClose", "other.pwc.toml");
    assert_eq!(session.codes(BASE_FILE), NONE);
}

#[test]
fn a_base_may_be_deleted_and_come_back() {
    let mut session =
        Session::with(json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }));
    session.open(SPEC, &queued(1));
    assert_eq!(session.codes(SPEC), NONE);
    assert_eq!(session.asked, ["client/registerCapability"]);
    std::fs::remove_file(session.folder.path().join(BASE_FILE)).unwrap();
    session
        .tell("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": session.uri(BASE_FILE), "type": 3 }] }));
    assert_eq!(session.codes(SPEC), ["unreadable-file"]);
    session.folder.write(BASE_FILE, BASE);
    session.did("didSave", SPEC);
    assert_eq!(session.codes(SPEC), NONE);
}

#[test]
fn a_base_may_be_a_buffer_that_was_never_saved() {
    let mut session = Session::new();
    session.folder.write("team/keep", "");
    session.open("team/job.pwc.toml", "extends = '../new.pwc.toml'\nname = 'job'\n");
    assert_eq!(session.codes("team/job.pwc.toml"), ["unreadable-file"]);
    session.open("new.pwc.toml", "partial = true\nimage = 'a:1'\nworkdir = '/${{ vars.missing }}'\n");
    assert_eq!(session.codes("team/job.pwc.toml"), NONE);
    assert_eq!(session.codes("new.pwc.toml"), ["bad-expression"]);
    session.did("didClose", "new.pwc.toml");
    assert_eq!(session.codes("team/job.pwc.toml"), ["unreadable-file"]);
}

#[test]
#[cfg(unix)]
fn a_file_is_known_under_any_spelling_and_answered_in_the_editors_own() {
    let mut session = Session::new();
    session.folder.write("é+.toml", "partial = true\n");
    std::os::unix::fs::symlink(".", session.folder.path().join("link")).unwrap();
    session.open(SPEC, "extends = 'é+.toml'\nname = 'job'\nimage = 'a:1'\n");
    session.open("link/%c3%a9+.toml", "partial = true\nworkdir = '/${{ vars.missing }}'\n");
    assert_eq!(session.codes("link/%c3%a9+.toml"), ["bad-expression"]);
}

#[test]
fn a_buffer_without_a_file_extends_from_the_working_directory() {
    let mut session = Session::new();
    session.open("untitled:Untitled-1", &queued(6));
    assert_eq!(session.codes("untitled:Untitled-1"), ["over-quota"]);
}

/// The titles of the actions at the cursor, each with the text that it leaves.
fn actions(session: &mut Session, marked: &str) -> Vec<(String, String)> {
    let actions = session.at_cursor("codeAction", marked);
    let result = |action: &Value| {
        let edits = action["edit"]["changes"][session.uri(SPEC)].as_array().unwrap();
        (text(&action["title"]).to_owned(), edited(&marked.replace(CURSOR, ""), edits))
    };
    actions.as_array().unwrap().iter().map(result).collect()
}

#[test]
fn one_mistake_is_fixed_or_all_of_them() {
    let mut session = Session::new();
    let spec = |key: &str, value: &str| format!("{HEAD}{key} = '/é'\r\n# kept\r\nmax_restarts = {value}\r\nttl = '1h'");
    let typed = spec("work‸dri", "\"4\"");
    assert_eq!(
        actions(&mut session, &typed),
        [
            ("Replace `workdri` with `workdir`".to_owned(), spec("workdir", "\"4\"")),
            ("Make every safe fix in this file".to_owned(), spec("workdir", "4")),
        ]
    );
    let range = json!({ "start": position("", 0), "end": position(&typed, typed.len()) });
    let context = json!({ "diagnostics": [], "only": ["source.fixAll"] });
    let params = json!({ "textDocument": { "uri": session.uri(SPEC) }, "range": range, "context": context });
    let [only] = &session.ask("textDocument/codeAction", params).as_array().unwrap().clone()[..] else { panic!() };
    assert_eq!(only["kind"], "source.fixAll.pwc");
}

#[test]
fn a_warning_is_allowed_and_what_was_allowed_stays() {
    const RULE: &str = "\"suspicious-value/tiny-memory\"";
    let cases = [
        ("", "", format!("allow = [{RULE}]\n")),
        ("", "allow = []\n", format!("allow = [{RULE}]\n")),
        ("", "allow = 'no-effect'\n", format!("allow = ['no-effect', {RULE}]\n")),
        ("", "allow = [\n'no-effect', # why\n]\n", format!("allow = [\n'no-effect', {RULE}, # why\n]\n")),
        ("allow = 'no-effect'\n", "", format!("allow = [\"no-effect\", {RULE}]\n")),
    ];
    let mut session = Session::new();
    for (inherited, own, expected) in cases {
        session.folder.write(BASE_FILE, format!("{inherited}partial = true\nimage = 'a:1'\n"));
        let spec = |allow: &str, cursor: &str| format!("{HEAD}{allow}\n[resources]\nmemory = {cursor}'512m'\n");
        let offered = actions(&mut session, &spec(own, "‸"));
        let (_, after) = offered.iter().find(|(title, _)| title.starts_with("Allow")).unwrap();
        assert_eq!(*after, spec(&expected, ""));
        session.open(SPEC, after);
        assert_eq!(session.codes(SPEC), NONE);
    }
}
