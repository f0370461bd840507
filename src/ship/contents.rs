//! Reads listed files into a bundle, and warns of what should not be in one.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::selection::Finding;
use super::walk::ListedFile;
use crate::base::diagnostic::codes;
use crate::base::digest;
use crate::base::source::{Loader, io_reason};
use crate::base::wording::quoted;
use crate::ir::{Bundle, ShippedFile};
use crate::k8s::names::config_key;

/// The files that have been read, by identity.
#[derive(Default)]
pub struct Contents(HashMap<Arc<Path>, Content>);

struct Content {
    bytes: Arc<[u8]>,
    digest: String,
    holds_private_key: bool,
}

impl Contents {
    /// `None` if a file cannot be read.
    pub fn bundle(
        &mut self,
        listed: BTreeMap<String, ListedFile>,
        loader: &dyn Loader,
        findings: &mut Vec<Finding>,
    ) -> Option<Bundle> {
        let (mut files, mut index) = (Vec::new(), String::new());
        for (path, file) in listed {
            let content = match self.read(&file, loader) {
                Ok(content) => content,
                Err(error) => {
                    let message = format!("cannot read {}: {}", quoted(&file.name), io_reason(&error));
                    let help = "mend it, or leave it out with `exclude`";
                    findings.push(Finding::new(codes::UNREADABLE_FILE, file.blame, message, help));
                    return None;
                }
            };
            warn(&file, content, findings);
            // No path holds a NUL, so different bundles have different indexes.
            index += &format!("{path}\0{}\0", content.digest);
            files.push(ShippedFile { key: key(&path), path, bytes: Arc::clone(&content.bytes) });
        }
        Some(Bundle { files, digest: digest::hex(index, 5) })
    }

    fn read(&mut self, file: &ListedFile, loader: &dyn Loader) -> io::Result<&Content> {
        let vacancy = match self.0.entry(Arc::clone(&file.identity)) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacancy) => vacancy,
        };
        // The listing has bounded the size.
        let size = file.bytes as usize;
        let bytes = loader.read(&file.identity, size + 1)?;
        if bytes.len() != size {
            return Err(io::Error::other("it changed while pwc read it"));
        }
        let holds_private_key = holds_private_key(&String::from_utf8_lossy(&bytes));
        Ok(vacancy.insert(Content { digest: digest::hex(&bytes, 32), holds_private_key, bytes: bytes.into() }))
    }
}

/// A file's key in the ConfigMap: its path if that is a valid key, or else a simplified path and a hash.
fn key(path: &str) -> String {
    if config_key(path).is_ok() {
        return path.to_owned();
    }
    let simplified = path.chars().take(40).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    format!("{}.{}", String::from_iter(simplified), digest::hex(path, 6))
}

fn warn(file: &ListedFile, content: &Content, findings: &mut Vec<Finding>) {
    let name = quoted(&file.name);
    if let Some(fault) = windows_fault(&file.name, &content.bytes) {
        let message = format!("the script {name} has {fault}, and will not run as written");
        let help =
            "files arrive byte for byte; save it as UTF-8 with LF, and keep it so with `eol=lf` in `.gitattributes`";
        findings.push(Finding::new(codes::WINDOWS_SCRIPT, file.blame, message, help));
    }
    if content.holds_private_key {
        let message = format!("{name} seems to hold a private key, which would be in the manifest for all to read");
        let help = "leave it out with `exclude`, and mount it from a Secret";
        findings.push(Finding::new(codes::SHIPPED_PRIVATE_KEY, file.blame, message, help));
    }
}

/// Linux reads a `#!` line, and a shell its whole script, with any mark or carriage return taken as text.
fn windows_fault(name: &str, bytes: &[u8]) -> Option<&'static str> {
    let mark = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let is_shell = name.ends_with(".sh") || name.ends_with(".bash");
    if !is_shell && !bytes[mark..].starts_with(b"#!") {
        return None;
    }
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    if lines.take(if is_shell { usize::MAX } else { 1 }).any(|line| line.ends_with(b"\r\n")) {
        Some("CRLF line endings")
    } else if mark > 0 {
        Some("a byte order mark")
    } else {
        None
    }
}

/// A PEM header with a body, also inside a JSON string. Code that only mentions the header has no body.
fn holds_private_key(text: &str) -> bool {
    const SHORTEST_LINE: usize = 40;
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    text.split("PRIVATE KEY-----").skip(1).any(|rest| {
        let body = rest.trim_start_matches("\\r").trim_start_matches("\\n").trim_start();
        body.starts_with("Proc-Type:")
            || body.as_bytes().get(..SHORTEST_LINE).is_some_and(|it| it.iter().all(is_base64))
    })
}
