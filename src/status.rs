//! What a workload is doing and why, as a function of the objects that a cluster holds.
//!
//! `chain` follows a workload from its queue to its containers, and each link has a file of its own. A diagnosis
//! records which kinds of object it asked for, so a caller reads only those, and then asks again.

mod admission;
mod blame;
mod chain;
mod containers;
mod crash;
mod creation;
mod diagnosis;
mod ending;
mod eviction;
mod fields;
mod holders;
mod hosts;
mod queue;
mod read;
mod resource;
mod scheduling;
mod shortage;
mod snapshot;
mod subject;
mod summary;

pub use chain::{diagnose, workloads};
pub use diagnosis::{Cause, Diagnosis, Outlook, shortened};
pub use fields::is_being_deleted;
pub use hosts::{Host, hosts};
pub use read::read;
pub use resource::Resource;
pub use snapshot::Snapshot;
pub use summary::{Summary, WorkloadKind, WorkloadStatus};
