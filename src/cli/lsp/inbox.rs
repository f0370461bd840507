//! The messages that have arrived. They are read on a thread of their own, so that the server can see what is waiting.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::{io, thread};

use serde_json::Value;

use super::rpc::{self, Incoming};

/// The most messages that the server looks ahead.
const LOOKAHEAD: usize = 128;

pub struct Inbox {
    receiver: Receiver<io::Result<Incoming>>,
    waiting: VecDeque<io::Result<Incoming>>,
}

impl Inbox {
    pub fn of_stdin() -> io::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(LOOKAHEAD);
        thread::Builder::new().spawn(move || {
            let mut input = io::stdin().lock();
            while let Some(message) = rpc::read(&mut input).transpose() {
                if sender.send(message).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { receiver, waiting: VecDeque::new() })
    }

    /// Waits for the next message. `None` at the end of the input.
    pub fn take(&mut self) -> io::Result<Option<Incoming>> {
        self.waiting.pop_front().or_else(|| self.receiver.recv().ok()).transpose()
    }

    pub fn is_empty(&mut self) -> bool {
        self.waiting().is_empty()
    }

    /// Whether the editor has already taken back the request with this id.
    pub fn is_cancelled(&mut self, id: &Value) -> bool {
        self.waiting().iter().flatten().any(|message| {
            matches!(message, Incoming::Notification { method, params } if method == "$/cancelRequest" && params["id"] == *id)
        })
    }

    fn waiting(&mut self) -> &VecDeque<io::Result<Incoming>> {
        self.waiting.extend(self.receiver.try_iter().take(LOOKAHEAD - self.waiting.len()));
        &self.waiting
    }
}
