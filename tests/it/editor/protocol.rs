//! The server's life, its encodings, and messages that are wrong.

use serde_json::{Value, json};

use super::session::*;
use crate::support::*;

#[test]
fn the_server_starts_and_ends_as_the_protocol_says() {
    let mut session = Session::uninitialized();
    assert_eq!(session.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert_eq!(session.ask("initialize", json!({}))["serverInfo"]["name"], "pwc");
    assert_eq!(session.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(session.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    session.tell("exit", Value::Null);
    assert_eq!(session.finish(), (0, String::new()));
    assert_eq!(Session::new().finish().0, 1);
}

#[test]
fn a_bad_message_costs_only_itself() {
    let mut session = Session::new();
    let cases = [
        (framed(b"{ not json"), -32700),
        (framed(b"\"\xff\""), -32700),
        (framed(&[b'['; 10_000]), -32700),
        (framed(&vec![b' '; (32 << 20) + 1]), -32700),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), -32700),
        (b"Content-Type: text\r\n\r\n{}".to_vec(), -32700),
        (framed(b"[]"), -32600),
        (framed(br#"{"id": 1, "method": 2}"#), -32600),
        (framed(br#"{"id": "a", "method": "textDocument/rename"}"#), -32601),
        (framed(br#"{"id": 1, "method": "textDocument/hover", "params": {"position": -1}}"#), -32602),
    ];
    for (bytes, code) in cases {
        session.write(&bytes);
        assert_eq!(session.response()["error"]["code"], code);
        assert_eq!(session.at("hover", "never-opened.toml", position("", 0)), Value::Null);
    }
    session.tell("$/unknown", json!([]));
    session.tell("textDocument/didOpen", json!({ "textDocument": 1 }));
    session.change("never-opened.toml", json!({ "text": "" }));
    session.send(r#"{"id": 9, "result": null}"#);
    session.open(SPEC, "name = ");
    assert_eq!(session.codes(SPEC), ["syntax"]);
    assert_eq!(session.finish().1.lines().count(), 2);
}

#[test]
fn columns_are_counted_as_agreed() {
    for (offered, agreed, wide) in
        [(json!(["utf-16", "utf-8"]), "utf-8", 6), (json!(["utf-32"]), "utf-32", 2), (json!(null), "utf-16", 3)]
    {
        let mut session = Session::with(json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(session.greeting["capabilities"]["positionEncoding"], agreed);
        for (mark, ending) in [("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
            let spec = format!("{mark}name = 'job'\nimage = 'a:1'\nmounts.m = {{ path = '/é😀', emtpy = 'disk' }}\n");
            session.open(SPEC, &spec.replace('\n', ending));
            let at = |column: usize| json!({ "line": 2, "character": 25 + wide + column });
            let range = json!({ "start": at(0), "end": at(5) });
            assert_eq!(session.diagnostics(SPEC)[0]["range"], range, "{agreed}");
            assert_eq!(session.at("completion", SPEC, at(2))[0]["textEdit"]["range"], range, "{agreed}");
            for column in 0..60 {
                session.at("hover", SPEC, json!({ "line": 2, "character": column }));
            }
        }
    }
}
