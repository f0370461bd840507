//! The answer to "why is my workload in this state?".

use std::collections::BTreeSet;

use serde::Serialize;

use super::blame::Blame;
use super::fields::name;
use super::resource::Resource;
use crate::base::json::Value;
use crate::k8s::text;

/// The names are part of the JSON, and the headings of the manual's troubleshooting page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    // The queue.
    WaitingForQuota,
    NeverFits,
    MissingQueue,
    InactiveQueue,
    AdmissionCheck,
    Preempted,
    Evicted,
    Deactivated,
    NoWorkload,
    DeadWorkload,
    Queued,
    Suspended,
    // Making the pods.
    MissingServiceAccount,
    MissingPriorityClass,
    MissingSecret,
    MissingConfigMap,
    MissingClaim,
    PodsRefused,
    NoChildren,
    // Placing them.
    Gated,
    NoNodeSelector,
    NoNodeTaint,
    NoNodeSize,
    NoNodeFree,
    NoNode,
    SplitSlice,
    UnboundClaim,
    ScalingUp,
    // Running them.
    ImagePull,
    CannotStart,
    Starting,
    NotReady,
    Crashed,
    OutOfMemory,
    Disrupted,
    Restarting,
    StuckRollout,
    RollingOut,
    Running,
    // The end.
    RestartsSpent,
    Timeout,
    Failed,
    Finished,
    Deleting,
    Unknown,
}

/// Whether waiting will help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outlook {
    Yes,
    Maybe,
    No,
}

/// What one object says. The words are often a controller's, and may hold anything.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub object: String,
    pub says: String,
}

/// A container that ended badly.
#[derive(Clone, Debug, Serialize)]
pub struct FirstFailure {
    pub pod: String,
    /// `None` if the pod was stopped as a whole.
    pub container: Option<String>,
    pub exit_code: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub cause: Cause,
    /// Short enough for a column.
    pub reason: String,
    /// The rest of the sentence.
    pub detail: Option<String>,
    /// `None` if there is nothing to wait for.
    pub outlook: Option<Outlook>,
    pub evidence: Vec<Evidence>,
    pub cure: Option<String>,
    pub blame: Option<Blame>,
    pub first_failure: Option<FirstFailure>,
    /// What the diagnosis asked for, whether or not the snapshot had it.
    pub consulted: BTreeSet<Resource>,
}

impl Diagnosis {
    pub(super) fn new(cause: Cause, outlook: impl Into<Option<Outlook>>, reason: impl Into<String>) -> Self {
        Self {
            cause,
            reason: reason.into(),
            detail: None,
            outlook: outlook.into(),
            evidence: Vec::new(),
            cure: None,
            blame: None,
            first_failure: None,
            consulted: BTreeSet::new(),
        }
    }

    pub(super) fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub(super) fn cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }

    pub(super) fn blame(self, blame: Blame) -> Self {
        Self { blame: Some(blame), ..self }
    }

    /// Adds what an object says, unless that is nothing.
    pub(super) fn citing(mut self, object: &Value, says: impl Into<String>) -> Self {
        let says = says.into();
        if !says.is_empty() {
            self.evidence.push(Evidence { object: format!("{} {}", text(&object["kind"]), name(object)), says });
        }
        self
    }

    /// Adds an event of `object`, if there is one.
    pub(super) fn citing_event(self, object: &Value, event: Option<&Value>) -> Self {
        self.citing(object, event.map_or("", |event| text(&event["message"])))
    }

    /// The cause in one sentence, without its full stop.
    pub fn sentence(&self) -> String {
        match &self.detail {
            Some(detail) => format!("{}; {detail}", self.reason),
            None => self.reason.clone(),
        }
    }

    /// What `pwc list` shows, which is nothing when all is well.
    pub fn complaint(&self) -> Option<String> {
        (!matches!(self.cause, Cause::Running | Cause::Finished)).then(|| self.reason.clone())
    }
}

/// A controller's message in place of a reason of pwc's own, cut to fit a column.
pub fn brief(message: &str) -> String {
    shortened(message, 100)
}

/// On one line, and cut after this many characters.
pub fn shortened(message: &str, longest: usize) -> String {
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(longest) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
