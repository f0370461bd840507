//! Keeps the workspace in step with the editor, and the editor in step with the diagnostics.

use std::mem;

use gen_lsp_types as lsp;
use indexmap::{IndexMap, IndexSet};
use lsp::TextDocumentContentChangeEvent::{TextDocumentContentChangePartial, TextDocumentContentChangeWholeDocument};
use serde_json::{Value, json};

use super::client::{self, Client};
use super::rpc::{self, Refusal};
use crate::base::source::Loader;
use crate::editor::{self, File, Lines, Workspace};

pub struct Server<'a> {
    pub workspace: Workspace<'a>,
    pub client: Client,
    /// What the editor is showing.
    published: IndexMap<lsp::Uri, Vec<lsp::Diagnostic>>,
    /// Whether `published` may be out of date.
    has_changed: bool,
    /// The buffers that have been edited since then.
    edited: IndexSet<File>,
    /// Requests that are still to be sent.
    requests: Vec<Value>,
    last_id: u64,
}

impl<'a> Server<'a> {
    pub fn new(disk: &'a dyn Loader, capabilities: &Value) -> Self {
        let client = Client::new(capabilities);
        let workspace = Workspace::new(disk, client.columns);
        Self {
            workspace,
            client,
            published: IndexMap::new(),
            has_changed: false,
            edited: IndexSet::new(),
            requests: Vec::new(),
            last_id: 0,
        }
    }

    /// Takes a notification. The protocol says to ignore those that are unknown.
    pub fn notice(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        match method {
            "initialized" if self.client.can_watch_files => {
                let registration = json!({
                    "id": "specs",
                    "method": "workspace/didChangeWatchedFiles",
                    "registerOptions": { "watchers": [{ "globPattern": "**/*.toml" }] },
                });
                self.ask("client/registerCapability", Some(json!({ "registrations": [registration] })));
            }
            "textDocument/didOpen" => {
                let lsp::TextDocumentItem { uri, version, text, .. } =
                    rpc::params::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                let text_document_identifier = lsp::TextDocumentIdentifier { uri };
                self.edit(lsp::VersionedTextDocumentIdentifier { version, text_document_identifier }, text);
            }
            "textDocument/didChange" => self.apply(rpc::params(params)?)?,
            "textDocument/didClose" => {
                let file = client::file(&rpc::params::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri);
                self.has_changed = true;
                self.edited.shift_remove(&file);
                self.client.open.remove(&file);
                self.workspace.close(&file);
            }
            // Not every editor watches files, so a save is a time to look at the disk as well.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.has_changed = true;
                self.workspace.refresh();
            }
            _ => {}
        }
        Ok(())
    }

    /// The messages that are due once the workspace is checked. An edited buffer always gets its diagnostics, and last.
    pub fn news(&mut self) -> Vec<Value> {
        if !mem::take(&mut self.has_changed) {
            return mem::take(&mut self.requests);
        }
        let client = &self.client;
        let current: IndexMap<_, Vec<_>> = (editor::problems(&self.workspace).iter())
            .map(|(file, problems)| (client.uri(file), problems.iter().map(|it| client.diagnostic(it)).collect()))
            .collect();
        let edited: Vec<lsp::Uri> = self.edited.drain(..).map(|file| client.uri(&file)).collect();
        let cleared = self.published.keys().filter(|uri| !current.contains_key(*uri));
        let changed = current.keys().filter(|uri| self.published.get(*uri) != current.get(*uri));
        let due = cleared.chain(changed).filter(|uri| !edited.contains(uri)).chain(&edited);
        let publish = |uri: &lsp::Uri| {
            let version = client.open.get(&client::file(uri)).map(|open| open.version);
            let diagnostics = current.get(uri).cloned().unwrap_or_default();
            let params = lsp::PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics };
            rpc::notification("textDocument/publishDiagnostics", params)
        };
        let mut news: Vec<Value> = due.map(publish).collect();
        self.published = current;

        // An editor asks again by itself only for the hints of the buffer that was edited.
        let has_other_buffers = self.client.open.len() > edited.len().min(1);
        if self.client.can_refresh_hints && has_other_buffers {
            self.ask("workspace/inlayHint/refresh", None);
        }
        news.append(&mut self.requests);
        news
    }

    /// Whole texts were asked for, but parts are taken too.
    fn apply(&mut self, params: lsp::DidChangeTextDocumentParams) -> Result<(), Refusal> {
        let file = client::file(&params.text_document.text_document_identifier.uri);
        let not_open = || Refusal::new(lsp::ErrorCodes::InvalidParams, "this document is not open");
        let mut text = self.workspace.view(&file).ok_or_else(not_open)?.text.to_owned();
        for change in params.content_changes {
            match change {
                TextDocumentContentChangeWholeDocument(whole) => text = whole.text,
                TextDocumentContentChangePartial(part) => {
                    let range = Lines::new(&text, self.client.columns).offsets(client::points(part.range));
                    text.replace_range(range, &part.text);
                }
            }
        }
        self.edit(params.text_document, text);
        Ok(())
    }

    fn edit(&mut self, document: lsp::VersionedTextDocumentIdentifier, text: String) {
        let file = client::file(&document.text_document_identifier.uri);
        self.has_changed = true;
        self.edited.insert(file.clone());
        self.client.open.insert(file.clone(), document);
        self.workspace.edit(file, text);
    }

    fn ask(&mut self, method: &str, params: Option<Value>) {
        self.last_id += 1;
        self.requests.push(rpc::request(self.last_id, method, params));
    }
}
