//! Keys of a workload that serves requests.

use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::api::core::v1::Service;

use super::{Count, Named, NumberOrText, ObjectPatchKeys, Port};
use crate::base::source::At;
use crate::base::units::{Duration, Quantity};
use crate::ir::choices::{LwsRestart, LwsStart, ServiceType};

keys! {
    pub struct ServingKeys {
        /// Adds a Service called `NAME-serve`. It sends requests to the leaders of an LWS, to the Pathways heads, or to
        /// the first host of a JobSet's group.
        pub serve: Option<At<Box<ServeKeys>>>,
        /// How an LWS starts, restarts and rolls out.
        pub lws: Option<At<Box<RolloutKeys>>>,
        /// LWS only: adds a HorizontalPodAutoscaler, which sets the number of replicas in place of `replicas`. pwc
        /// checks quota against `max`.
        pub autoscale: Option<At<Box<AutoscaleKeys>>>,
    }

    pub struct ServeKeys {
        /// The server's port. Required.
        pub port: Option<At<Port>>,
        /// The Service's port. Default: `port`.
        pub service_port: Option<At<Port>>,
        /// Further ports of the server for the Service to publish, by name, such as a dashboard's.
        pub ports: Named<At<Port>>,
        /// The Service's name. Default: `NAME-serve`, or `NAME-GROUP-serve`.
        pub name: Option<At<String>>,
        /// The name of the Service's port. Default: `serve`.
        pub port_name: Option<At<String>>,
        /// An HTTP path on that port, for the startup and readiness probes.
        pub health: Option<At<String>>,
        /// How long the server may take to start. Without `health`, the probes only check that the port accepts
        /// connections. Default: `"30m"`.
        pub startup_timeout: Option<At<Duration>>,
        /// How long a stopping server goes on serving before it gets SIGTERM. Default: 0.
        pub drain: Option<At<Duration>>,
        /// The Service's type. Default: `ClusterIP`.
        pub service_type: Option<At<ServiceType>>,
        /// Raw fields of the Service.
        pub patch: ObjectPatchKeys<Service>,
    }

    pub struct RolloutKeys {
        /// What restarts when a pod fails. `"group"` restarts its whole replica. `"group-after-start"` does the same,
        /// but not while any pod is pending. `"pod"` restarts only that pod. Default: `"group"`, or `"pod"` with
        /// `elastic_slices`.
        pub restart: Option<At<LwsRestart>>,
        /// Whether workers wait for their leader to be ready. Default: `"together"`.
        pub start: Option<At<LwsStart>>,
        /// Extra replicas during an update, as a number or a percentage. Default: 0.
        pub max_surge: Option<At<NumberOrText>>,
        /// Replicas that may be down during an update, as a number or a percentage. With a `queue`, it has to be at
        /// least 1. Default: 1.
        pub max_unavailable: Option<At<NumberOrText>>,
    }

    pub struct AutoscaleKeys {
        /// The fewest replicas. Default: 1.
        pub min: Option<At<Count<1, 1_000_000>>>,
        /// The most replicas. Required.
        pub max: Option<At<Count<1, 1_000_000>>>,
        /// The leaders' CPU use to aim for, in percent of their request.
        pub cpu: Option<At<Count<1>>>,
        /// The name of a metric of the leader pods to scale on. `target` gives the value to aim for.
        pub metric: Option<At<String>>,
        /// The average of `metric` to aim for.
        pub target: Option<At<Quantity>>,
        /// Raw fields of the HorizontalPodAutoscaler.
        pub patch: ObjectPatchKeys<HorizontalPodAutoscaler>,
    }
}
