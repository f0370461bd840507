//! pwc compiles a TOML spec of a TPU, GPU or Pathways workload to Kubernetes objects.
//!
//! The command line is the interface. `docs/architecture.md` explains the modules, each of which uses only those
//! listed before it.

mod limits;

mod units;

mod source;

mod diagnostic;

mod hardware;

mod choices;

mod yaml;

mod k8s;

mod document;

mod spec;

mod schema;

mod ir;

mod resolve;

mod lower;

mod patch;

mod verify;

mod quota;

mod crds;

mod diff;

mod compile;

mod plan;

mod emit;

mod import;

mod report;

mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use cli::main;
