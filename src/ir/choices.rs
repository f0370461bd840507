//! The enumerated values that users type and the IR keeps.

use schemars::JsonSchema;
use serde::Deserialize;

macro_rules! choices {
    ($($item:item)*) => {
        $(#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
        #[schemars(inline)]
        $item)*
    };
}

choices! {
    #[derive(Default)]
    #[serde(rename_all = "kebab-case")]
    pub enum Target {
        #[default]
        #[serde(rename = "jobset")]
        JobSet,
        Lws,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Capacity {
        OnDemand,
        Spot,
        Flex,
        FlexStart,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Slicing {
        Sub,
        Super,
    }

    #[derive(Default)]
    #[serde(rename_all = "kebab-case")]
    pub enum Shell {
        #[default]
        Bash,
        Sh,
    }

    #[derive(Default)]
    #[serde(rename_all = "kebab-case")]
    pub enum PathwaysMode {
        #[default]
        Job,
        Headless,
        Shared,
        Client,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Milestone {
        Complete,
        Ready,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum LwsRestart {
        Group,
        GroupAfterStart,
        Pod,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum LwsStart {
        Together,
        LeaderReady,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Medium {
        Disk,
        Memory,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Checkpoint {
        Ramdisk,
        MultiTier,
    }

    // Whether Kueue takes a pool that would do at a price, or looks for a better one first.
    #[serde(rename_all = "kebab-case")]
    pub enum Search {
        Stop,
        TryNext,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum PodSecurity {
        Baseline,
        Restricted,
    }

    #[serde(rename_all = "kebab-case")]
    pub enum Forbidden {
        Privileged,
        HostPath,
        HostNetwork,
        FloatingTag,
    }

    pub enum PullPolicy {
        Always,
        IfNotPresent,
        Never,
    }

    pub enum HostPathType {
        Directory,
        DirectoryOrCreate,
        File,
        FileOrCreate,
        Socket,
        CharDevice,
        BlockDevice,
    }

    pub enum ServiceType {
        ClusterIP,
        NodePort,
        LoadBalancer,
    }

    pub enum TolerationOperator {
        Equal,
        Exists,
    }

    pub enum TaintEffect {
        NoSchedule,
        PreferNoSchedule,
        NoExecute,
    }
}

/// Kubernetes' word for a choice whose variants are named as Kubernetes names them.
pub trait KubernetesWord: std::fmt::Debug {
    fn word(&self) -> String {
        format!("{self:?}")
    }
}

impl KubernetesWord for HostPathType {}
impl KubernetesWord for PullPolicy {}
impl KubernetesWord for ServiceType {}
impl KubernetesWord for TolerationOperator {}
impl KubernetesWord for TaintEffect {}
