//! `requires_pwc`: the oldest release that may read a file.

use semver::{Comparator, Version};

use super::Node;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;

pub const KEY: &str = "requires_pwc";
const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Reports a value that is no version, or that this release is older than.
pub fn check(node: &Node, sink: &mut Sink) {
    const HELP: &str = "give the oldest release that may read this file, as in `requires_pwc = \"0.2\"`";
    if node.is_broken() {
        return;
    }
    let Some(written) = node.text() else {
        let message = format!("`{KEY}` takes a version in quotes, not {}", node.value.kind());
        sink.report(codes::WRONG_TYPE, node.span, message).help(HELP);
        return;
    };
    let oldest = written.trim().trim_start_matches(">=").trim_start().trim_start_matches(['v', 'V']);
    let Ok(wanted) = Comparator::parse(&format!(">={oldest}")) else {
        sink.report(codes::INVALID_VALUE, node.span, format!("{} is not a version", quoted(written))).help(HELP);
        return;
    };
    if Version::parse(THIS_RELEASE).is_ok_and(|running| !wanted.matches(&running)) {
        let message = format!("this file needs pwc {oldest} or later, and this is pwc {THIS_RELEASE}");
        sink.report(codes::PWC_TOO_OLD, node.span, message).help("install a newer pwc");
    }
}
