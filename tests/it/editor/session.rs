//! A small editor: it starts the server in a folder of its own, and keeps the diagnostics that it is sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// Marks the cursor in a test's text.
pub const CURSOR: char = '‸';

pub const BASE: &str = r#"partial = true
image = "base:1"
max_restarts = 3
vars = { size = "v6e-16", model = { layers = 8 } }
sidecars.log.image = "log:1"
[cluster]
priorities.urgent = 2000
workload_priorities.nightly = 5
pools.tpu = { accelerator = "v6e-16", slices = 8 }
queues.research = { cohort = "all", quota.tpu = { slices = 2, borrow = 3 } }
queues.prod = { cohort = "all", quota.tpu.slices = 6 }
"#;

/// With [`BASE`], a correct spec of three lines.
pub const HEAD: &str = "extends = \"base.pwc.toml\"\nname = \"job\"\ncommand = [\"true\"]\n";

pub struct Session {
    pub folder: Scratch,
    /// The answer to `initialize`.
    pub greeting: Value,
    /// The methods of the server's own requests.
    pub asked: Vec<String>,
    /// How many times diagnostics were published.
    pub publications: usize,
    server: Child,
    output: BufReader<ChildStdout>,
    diagnostics: HashMap<String, Vec<Value>>,
}

impl Session {
    pub fn new() -> Self {
        Self::with(json!({ "textDocument": { "publishDiagnostics": { "relatedInformation": true } } }))
    }

    pub fn with(capabilities: Value) -> Self {
        let mut session = Self::uninitialized();
        session.greeting = session.ask("initialize", json!({ "capabilities": capabilities }));
        session.tell("initialized", json!({}));
        session
    }

    pub fn uninitialized() -> Self {
        let folder = Scratch::with(&[("base.pwc.toml", BASE)]);
        let mut command = pwc_command(folder.path());
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Self {
            folder,
            greeting: Value::Null,
            asked: Vec::new(),
            publications: 0,
            server,
            output,
            diagnostics: HashMap::new(),
        }
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let folder = self.folder.path().canonicalize().unwrap();
        if name.contains(':') { name.to_owned() } else { format!("file://{}/{name}", folder.display()) }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(&framed(body.as_bytes()));
    }

    /// The next response. What comes before it is noted.
    pub fn response(&mut self) -> Value {
        loop {
            let mut header = String::new();
            for _ in 0..2 {
                assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has ended");
            }
            let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            match message["method"].as_str() {
                None => return message,
                Some("textDocument/publishDiagnostics") => {
                    let Value::Object(params) = &message["params"] else { panic!("{message}") };
                    self.publications += 1;
                    self.diagnostics
                        .insert(text(&params["uri"]).into(), params["diagnostics"].as_array().unwrap().clone());
                }
                Some(method) => self.asked.push(method.to_owned()),
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
        self.response()
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method}: {response}")).clone()
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "toml", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        let document = json!({ "uri": self.uri(name), "version": 1 });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Sends a notification that has only a document, such as `didSave`.
    pub fn did(&mut self, what: &str, name: &str) {
        self.tell(&format!("textDocument/{what}"), json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// What the editor shows once the server has dealt with all that was sent.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.request("$/nothing", Value::Null);
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    pub fn codes(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|diagnostic| text(&diagnostic["code"]).to_owned()).collect()
    }

    /// Opens [`SPEC`] with this text, and asks about its [`CURSOR`].
    #[track_caller]
    pub fn at_cursor(&mut self, method: &str, marked: &str) -> Value {
        self.open(SPEC, &marked.replace(CURSOR, ""));
        self.at(method, SPEC, position(marked, marked.find(CURSOR).unwrap()))
    }

    /// The parameters suit a request about a position, and one about a range.
    #[track_caller]
    pub fn at(&mut self, method: &str, name: &str, position: Value) -> Value {
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "diagnostics": [] },
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Opens a file, and gives the line and the label of each inlay hint.
    pub fn hints(&mut self, name: &str, typed: &str) -> Vec<String> {
        self.open(name, typed);
        let range = json!({ "start": position(typed, 0), "end": position(typed, typed.len()) });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": range });
        let shown = |hint: &Value| format!("{} {}", hint["position"]["line"], text(&hint["label"]));
        self.ask("textDocument/inlayHint", params).as_array().unwrap().iter().map(shown).collect()
    }

    /// Closes the server's input, and gives its exit status and its log.
    pub fn finish(mut self) -> (i32, String) {
        drop(self.server.stdin.take());
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        let log = std::io::read_to_string(self.server.stderr.take().unwrap()).unwrap();
        (self.server.wait().unwrap().code().unwrap(), log)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

pub fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// In UTF-16 units.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

/// The text after a list of edits. Every position must be one that the text has.
pub fn edited(before: &str, edits: &[Value]) -> String {
    let offset = |wanted: &Value| {
        let line: usize =
            before.split_inclusive('\n').take(wanted["line"].as_u64().unwrap() as usize).map(str::len).sum();
        let mut offsets = (line..=before.len()).filter(|offset| before.is_char_boundary(*offset));
        offsets.find(|offset| position(before, *offset) == *wanted).unwrap_or_else(|| panic!("{wanted} in {before:?}"))
    };
    let mut after = before.to_owned();
    for edit in edits.iter().rev() {
        after.replace_range(offset(&edit["range"]["start"])..offset(&edit["range"]["end"]), text(&edit["newText"]));
    }
    after
}
