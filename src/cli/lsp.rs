//! `pwc lsp`: the Language Server Protocol around [`crate::editor`].
//!
//! One thread answers each message in turn. It compiles only when a request needs that, or when no message is waiting,
//! so edits that pile up during a slow check cost one more check in all.

mod client;
mod inbox;
mod requests;
mod rpc;
mod server;

use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{ErrorCodes, LspErrorCodes};
use serde::Serialize;
use serde_json::Value;

use super::root::RootFlag;
use super::{Failure, Result, streams};
use crate::base::source::Loader;
use inbox::Inbox;
use requests::Answer;
use rpc::{Incoming, Refusal, Response};
use server::Server;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwc lsp    is started by an editor; examples/editors has set-ups for Neovim, Helix and VS Code")]
pub struct Lsp {
    /// Does nothing, but some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    root: RootFlag,
}

enum Phase<'a> {
    Starting,
    Serving(Box<Server<'a>>),
    ShutDown,
}

impl Lsp {
    pub fn run(self) -> Result {
        let disk = self.root.open()?;
        let unreadable = |error| Failure::io("read", "<stdin>", &error);
        let mut inbox = Inbox::of_stdin().map_err(unreadable)?;
        let mut phase = Phase::Starting;
        while let Some(message) = inbox.take().map_err(unreadable)? {
            match message {
                Incoming::Notification { method, .. } if method == "exit" => break,
                Incoming::Notification { method, params } => phase.notice(&method, params),
                Incoming::Request { id, .. } if inbox.is_cancelled(&id) => {
                    let code = ErrorCodes::from(i32::from(LspErrorCodes::RequestCancelled));
                    send(&Response::new(id, Err::<(), _>(Refusal::new(code, "cancelled"))))?;
                }
                Incoming::Request { id, method, params } => {
                    phase.catch_up()?;
                    send(&Response::new(id, guarded(|| phase.answer(&method, params, &disk))))?;
                }
                Incoming::Malformed { id, refusal } => send(&Response::new(id, Err::<(), _>(refusal)))?,
                Incoming::Response => {}
            }
            if inbox.is_empty() {
                phase.catch_up()?;
            }
        }
        // The protocol wants status 1 from a server that was not shut down first.
        if matches!(phase, Phase::ShutDown) { Ok(()) } else { Err(Failure::REPORTED) }
    }
}

impl<'a> Phase<'a> {
    fn notice(&mut self, method: &str, params: Value) {
        if let Self::Serving(server) = self
            && let Err(refusal) = guarded(|| server.notice(method, params))
        {
            streams::eprint(&format!("pwc lsp: {}: {}\n", method.escape_debug(), refusal.message));
        }
    }

    /// Checks what has changed, and publishes the diagnostics.
    fn catch_up(&mut self) -> Result {
        let Self::Serving(server) = self else { return Ok(()) };
        // A panic costs one buffer its check, so the next try gets further.
        while catch_unwind(AssertUnwindSafe(|| server.workspace.check())).is_err() {}
        guarded(|| Ok(server.news())).unwrap_or_default().iter().try_for_each(send)
    }

    fn answer(&mut self, method: &str, params: Value, disk: &'a dyn Loader) -> Result<Answer, Refusal> {
        match (&*self, method) {
            (Self::Starting, "initialize") => {
                let server = Server::new(disk, &params["capabilities"]);
                let greeting = server.client.greeting();
                *self = Self::Serving(Box::new(server));
                Ok(Answer::Greeting(greeting))
            }
            (Self::Starting, _) => Err(Refusal::new(ErrorCodes::ServerNotInitialized, "send `initialize` first")),
            (Self::Serving(_), "initialize") => Err(Refusal::new(ErrorCodes::InvalidRequest, "already initialized")),
            (Self::Serving(_), "shutdown") => {
                *self = Self::ShutDown;
                Ok(Answer::Nothing)
            }
            (Self::Serving(server), _) => requests::answer(&server.workspace, &server.client, method, params),
            (Self::ShutDown, _) => Err(Refusal::new(ErrorCodes::InvalidRequest, "the server has shut down")),
        }
    }
}

fn send(message: &impl Serialize) -> Result {
    streams::print_verbatim(&rpc::frame(message))
}

/// A bug costs one message, and not the session. The panic has been printed to standard error, which editors log.
fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Refusal::new(ErrorCodes::InternalError, "this is a bug in pwc; the server's log has the details"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let answer = serde_json::json!(Response::<()>::new(7.into(), guarded(|| panic!("a bug"))));
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&7.into(), &(-32603).into()));
    }
}
