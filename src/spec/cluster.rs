//! Keys of `[cluster]`.

use crate::source::At;
use crate::units::Version;

keys! {
    pub struct ClusterKeys {
        /// The cluster's Kubernetes release. Default: the newest that pwc knows.
        pub kubernetes: Option<At<Version>>,
        /// The cluster's JobSet release. Default: the newest that pwc knows.
        pub jobset: Option<At<Version>>,
        /// The cluster's LeaderWorkerSet release. Default: the newest that pwc knows.
        pub lws: Option<At<Version>>,
        /// The cluster's Kueue release. Default: the newest that pwc knows.
        pub kueue: Option<At<Version>>,
    }
}
