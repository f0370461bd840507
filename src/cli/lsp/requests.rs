//! Each request, from the protocol's types to the editor's and back. One about a buffer that is not open gets null.

use gen_lsp_types as lsp;
use serde::Serialize;
use serde_json::Value;

use super::client::{self, Client, FIX_ALL};
use super::rpc::{self, Refusal};
use crate::editor::{self, Action, Completion, CompletionKind, Replacement, View, Workspace};

/// Kept typed until it is written, since a list of completions can be long.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Nothing,
    Greeting(Value),
    Completions(Vec<lsp::CompletionItem>),
    Hover(lsp::Hover),
    Definitions(Vec<lsp::Location>),
    Hints(Vec<lsp::InlayHint>),
    Actions(Vec<lsp::CodeAction>),
}

pub fn answer(workspace: &Workspace<'_>, client: &Client, method: &str, params: Value) -> Result<Answer, Refusal> {
    let view = |document: &lsp::TextDocumentIdentifier| workspace.view(&client::file(&document.uri));
    let at_cursor = |params, ask: fn(View<'_>, usize, &Client) -> Answer| {
        let lsp::TextDocumentPositionParams { text_document, position } = rpc::params(params)?;
        let Some(view) = view(&text_document) else { return Ok(Answer::Nothing) };
        Ok(ask(view, view.lines().offset(client::point(position)), client))
    };
    match method {
        "textDocument/completion" => at_cursor(params, completions),
        "textDocument/hover" => at_cursor(params, hover),
        "textDocument/definition" => at_cursor(params, definitions),
        "textDocument/inlayHint" => {
            let params: lsp::InlayHintParams = rpc::params(params)?;
            Ok(view(&params.text_document).map_or(Answer::Nothing, |view| Answer::Hints(hints(view, params.range))))
        }
        "textDocument/codeAction" => {
            let params: lsp::CodeActionParams = rpc::params(params)?;
            let Some(view) = view(&params.text_document) else { return Ok(Answer::Nothing) };
            Ok(Answer::Actions(actions(view, &params, client)))
        }
        _ => Err(Refusal::new(lsp::ErrorCodes::MethodNotFound, format!("pwc has no method {method:?}"))),
    }
}

fn completions(view: View<'_>, offset: usize, client: &Client) -> Answer {
    let (completions, range) = editor::complete(view, offset);
    let range = view.lines().points(range);
    let item = |(index, completion): (usize, Completion)| {
        let Completion { label, kind, detail, docs, text } = completion;
        let markup = |value| lsp::MarkupContent { kind: client.completion_markup.clone(), value };
        let edit = text_edit(Replacement { range: range.clone(), text });
        lsp::CompletionItem {
            label,
            kind: Some(match kind {
                CompletionKind::Key => lsp::CompletionItemKind::Property,
                CompletionKind::Table => lsp::CompletionItemKind::Struct,
                CompletionKind::Text | CompletionKind::Boolean => lsp::CompletionItemKind::EnumMember,
                CompletionKind::Variable => lsp::CompletionItemKind::Variable,
                CompletionKind::File => lsp::CompletionItemKind::File,
                CompletionKind::Folder => lsp::CompletionItemKind::Folder,
            }),
            detail: (!detail.is_empty()).then_some(detail),
            documentation: (!docs.is_empty()).then(|| lsp::Documentation::MarkupContent(markup(docs))),
            sort_text: Some(format!("{index:05}")),
            text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(edit)),
            ..Default::default()
        }
    };
    Answer::Completions(completions.into_iter().enumerate().map(item).collect())
}

fn hover(view: View<'_>, offset: usize, client: &Client) -> Answer {
    let Some((value, range)) = editor::hover(view, offset) else { return Answer::Nothing };
    Answer::Hover(lsp::Hover {
        contents: lsp::Contents::MarkupContent(lsp::MarkupContent { kind: client.hover_markup.clone(), value }),
        range: Some(client::range(view.lines().points(range))),
    })
}

fn definitions(view: View<'_>, offset: usize, client: &Client) -> Answer {
    Answer::Definitions(editor::definitions(view, offset).iter().map(|place| client.location(place)).collect())
}

fn hints(view: View<'_>, range: lsp::Range) -> Vec<lsp::InlayHint> {
    let lines = view.lines();
    let shown = lines.offsets(client::points(range));
    let hint = |(offset, label)| lsp::InlayHint {
        position: client::position(lines.point(offset)),
        label: lsp::Label::String(label),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    editor::hints(view).into_iter().filter(|(offset, _)| (shown.start..=shown.end).contains(offset)).map(hint).collect()
}

fn actions(view: View<'_>, params: &lsp::CodeActionParams, client: &Client) -> Vec<lsp::CodeAction> {
    use lsp::CodeActionKind::{Custom, Empty, QuickFix, Source, SourceFixAll};
    let only = params.context.only.as_deref();
    let wants = |kinds: &[lsp::CodeActionKind]| only.is_none_or(|only| only.iter().any(|kind| kinds.contains(kind)));
    let action = |kind, action: Action| {
        let changes = [(client.uri(&action.file), action.edits.into_iter().map(text_edit).collect())];
        lsp::CodeAction {
            title: action.title,
            kind: Some(kind),
            diagnostics: action.problem.map(|problem| vec![client.diagnostic(&problem)]),
            is_preferred: Some(action.is_safe),
            edit: Some(lsp::WorkspaceEdit { changes: Some(changes.into()), ..Default::default() }),
            ..Default::default()
        }
    };
    let mut actions = Vec::new();
    if wants(&[Empty, QuickFix]) {
        let fixes = editor::quick_fixes(view, view.lines().offsets(client::points(params.range)));
        actions.extend(fixes.into_iter().map(|fix| action(QuickFix, fix)));
    }
    // Fixing everything compiles again. An editor that asks at each move of the cursor does not show that action.
    let is_idle_question = only.is_none() && params.context.trigger_kind == Some(lsp::CodeActionTriggerKind::Automatic);
    if !is_idle_question
        && wants(&[Empty, Source, SourceFixAll, Custom(FIX_ALL.into())])
        && let Some(fix) = editor::fix_everything(view)
    {
        actions.push(action(Custom(FIX_ALL.into()), fix));
    }
    actions
}

fn text_edit(replacement: Replacement) -> lsp::TextEdit {
    lsp::TextEdit { range: client::range(replacement.range), new_text: replacement.text }
}
