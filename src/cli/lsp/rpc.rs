//! JSON-RPC messages, each behind a `Content-Length` header. A malformed one costs only itself.

use std::io::{self, BufRead, Read};

use gen_lsp_types::ErrorCodes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::limits;

pub enum Incoming {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// The server asks nothing whose answer it needs.
    Response,
    Malformed {
        id: Value,
        refusal: Refusal,
    },
}

#[derive(Serialize)]
pub struct Refusal {
    code: ErrorCodes,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCodes, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let malformed =
        |message| Incoming::Malformed { id: Value::Null, refusal: Refusal::new(ErrorCodes::ParseError, message) };
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(limits::MESSAGE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The body of a message that had no length is still in front of the next header.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if line.trim().is_empty() {
            break;
        }
    }
    let Some(length) = length else {
        return Ok(Some(malformed("this message has no valid `Content-Length`".to_owned())));
    };
    let mut body = input.take(length);
    if length > limits::MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Some(malformed(format!("this message is larger than {} MiB", limits::MESSAGE_BYTES >> 20))));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    Ok(Some(serde_json::from_slice(&bytes).map_or_else(|error| malformed(error.to_string()), classify)))
}

fn classify(mut message: Value) -> Incoming {
    let is_response = message.get("result").or(message.get("error")).is_some();
    let mut take = |field| message.get_mut(field).map(Value::take);
    match (take("id"), take("method"), take("params").unwrap_or_default()) {
        (Some(id), Some(Value::String(method)), params) => Incoming::Request { id, method, params },
        (None, Some(Value::String(method)), params) => Incoming::Notification { method, params },
        (_, None, _) if is_response => Incoming::Response,
        (id, ..) => {
            let refusal = Refusal::new(ErrorCodes::InvalidRequest, "this message names no method");
            Incoming::Malformed { id: id.unwrap_or_default(), refusal }
        }
    }
}

pub fn params<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|error| Refusal::new(ErrorCodes::InvalidParams, error.to_string()))
}

#[derive(Serialize)]
pub struct Response<T> {
    jsonrpc: &'static str,
    id: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Refusal>,
}

impl<T> Response<T> {
    pub fn new(id: Value, outcome: Result<T, Refusal>) -> Self {
        match outcome {
            Ok(result) => Self { jsonrpc: "2.0", id, result: Some(result), error: None },
            Err(refusal) => Self { jsonrpc: "2.0", id, result: None, error: Some(refusal) },
        }
    }
}

pub fn notification(method: &str, params: impl Serialize) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params })
}

pub fn request(id: u64, method: &str, params: Option<Value>) -> Value {
    let mut request = json!({ "jsonrpc": "2.0", "id": id, "method": method });
    if let Some(params) = params {
        request["params"] = params;
    }
    request
}

pub fn frame(message: &impl Serialize) -> Vec<u8> {
    let body = serde_json::to_string(message).expect("the protocol's types are all JSON");
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}
