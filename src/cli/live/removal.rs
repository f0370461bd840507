//! Deleting objects, and seeing that they are gone.

use std::thread;
use std::time::{Duration, Instant};

use super::kubectl::{Kubectl, KubectlError, Reply};
use super::objects::{indented, title};
use super::say;
use crate::base::json::Value;
use crate::k8s::{items, text};
use crate::status::is_being_deleted;

/// The time between two looks at the cluster.
pub const PAUSE: Duration = Duration::from_secs(1);

/// Asks the server to delete objects, in one call and without waiting.
pub fn delete(kubectl: &Kubectl, flags: &[&str], objects: &[Value]) -> Reply {
    // A kuberc file can change each of these defaults, but not a flag that is given.
    let arguments = [&["delete", "--ignore-not-found", "--wait=false", "--cascade=background"], flags].concat();
    let reply = kubectl.call(&[&arguments[..], &["--interactive=false"]].concat(), objects);
    match &reply.outcome {
        // A kubectl that lacks the flag never asks.
        Err(KubectlError::Refused(lines)) if lines.iter().any(|it| it.contains("unknown flag: --interactive")) => {
            kubectl.call(&arguments, objects)
        }
        _ => reply,
    }
}

/// Why objects are not known to be gone.
pub enum NotGone {
    /// These exist, and nothing is deleting them.
    Untouched(Vec<Value>),
    /// These are deleted, but a finalizer holds each.
    Held(Vec<Value>),
    Unknown(KubectlError),
}

impl NotGone {
    pub fn message(&self) -> String {
        match self {
            Self::Untouched(objects) => format!(
                "these still exist, as kubectl did not delete them or something made them again:{}",
                indented(&Vec::from_iter(objects.iter().map(title)))
            ),
            Self::Held(objects) => {
                let line = |object: &Value| {
                    let finalizers = Vec::from_iter(items(&object["metadata"]["finalizers"]).iter().map(text));
                    format!("{}, held by {}", title(object), finalizers.join(", "))
                };
                format!("these are deleted, but not yet gone:{}", indented(&Vec::from_iter(objects.iter().map(line))))
            }
            Self::Unknown(error) => format!("pwc cannot tell whether the deleted objects are gone: {error}"),
        }
    }
}

/// Waits for deleted objects to go, for as long as one call may take.
pub fn confirm(kubectl: &Kubectl, objects: &[Value]) -> Result<(), NotGone> {
    let (start, limit) = (Instant::now(), kubectl.limit(objects.len()));
    let mut has_spoken = false;
    loop {
        let left = with_retries(kubectl, || kubectl.get(&[], objects)).map_err(NotGone::Unknown)?;
        let (held, untouched): (Vec<_>, Vec<_>) = left.into_iter().partition(is_being_deleted);
        if !untouched.is_empty() {
            return Err(NotGone::Untouched(untouched));
        }
        let Some(first) = held.first() else {
            return Ok(());
        };
        if start.elapsed() > limit {
            return Err(NotGone::Held(held));
        }
        if !has_spoken {
            has_spoken = true;
            say(&format!("Waiting for the finalizers of {}...", title(first)));
        }
        thread::sleep(PAUSE);
    }
}

/// Repeats a call until it succeeds, or has failed for as long as one call may take. A server that is starting
/// refuses in many ways, so every error is retried.
pub fn with_retries<T>(
    kubectl: &Kubectl,
    mut call: impl FnMut() -> Result<T, KubectlError>,
) -> Result<T, KubectlError> {
    let mut failing_since = None::<Instant>;
    loop {
        let error = match call() {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        match failing_since {
            Some(start) if start.elapsed() > kubectl.limit(0) => return Err(error),
            Some(_) => {}
            None => {
                failing_since = Some(Instant::now());
                say(&format!("warning: {error}"));
                say(&format!("Trying again, for up to {} seconds...", kubectl.limit(0).as_secs()));
            }
        }
        thread::sleep(PAUSE);
    }
}
