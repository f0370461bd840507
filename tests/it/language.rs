//! What a spec means, and how its file is read.

mod aws;
mod claims;
mod files;
mod flags;
mod input;
mod pod_keys;
mod recovery;
mod requires;
mod semantics;
mod sweeps;
mod values;
