//! The releases that the cluster runs.

use std::fmt;
use std::ops::Deref;

use super::since;
use crate::base::source::{At, Span};
use crate::base::units::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub kubernetes: Release,
    pub jobset: Release,
    pub lws: Release,
    pub kueue: Release,
}

/// The version of one project: as `[cluster]` states it, or else the newest that pwc knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    pub stated: Option<At<Version>>,
    newest: Version,
}

impl Default for Versions {
    fn default() -> Self {
        let unstated = |newest| Release { stated: None, newest };
        Self {
            kubernetes: unstated(since::NEWEST_KUBERNETES),
            jobset: unstated(since::NEWEST_JOBSET),
            lws: unstated(since::NEWEST_LWS),
            kueue: unstated(since::NEWEST_KUEUE),
        }
    }
}

impl Versions {
    /// Of each project, the older release.
    pub fn oldest(self, other: Self) -> Self {
        let older = |ours: Release, theirs: Release| if *theirs < *ours { theirs } else { ours };
        Self {
            kubernetes: older(self.kubernetes, other.kubernetes),
            jobset: older(self.jobset, other.jobset),
            lws: older(self.lws, other.lws),
            kueue: older(self.kueue, other.kueue),
        }
    }
}

impl Release {
    /// For a label, which is left out if the version is not stated.
    pub fn span(self) -> Span {
        self.stated.map(|version| version.span).unwrap_or_default()
    }
}

impl Deref for Release {
    type Target = Version;

    fn deref(&self) -> &Version {
        self.stated.as_deref().unwrap_or(&self.newest)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Version::fmt(self, f)
    }
}
