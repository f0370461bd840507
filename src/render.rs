//! Results as text: manifests, plans, diagnostics and the answers of `pwc why`.

pub mod diagnostics;
pub mod manifests;
pub mod plan;
pub mod status;
