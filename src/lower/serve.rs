//! The Service and the autoscaler of a workload that serves.

use k8s_openapi::api::autoscaling::v2 as autoscaling;
use k8s_openapi::api::core::v1 as core;

use super::container::quantity;
use super::{int, metadata, traced};
use crate::base::source::At;
use crate::ir::choices::KubernetesWord;
use crate::ir::{Autoscale, IntOrString, Serving, Workload};
use crate::k8s::{Draft, Kind, Trace};

/// The suffix keeps clear of the headless Service that the controller names after `owner`.
pub fn service(
    workload: &Workload,
    owner: &At<String>,
    serving: &Serving,
    selector: Vec<(&str, String)>,
) -> Option<Draft> {
    let service = serving.service.as_ref()?;
    let name = service
        .name
        .as_ref()
        .map_or_else(|| owner.with(format!("{owner}-serve")), |name| At::new(name.value.clone(), name.span));
    let (metadata, mut trace) = metadata(workload, &name);
    trace.mark(&["spec"], service.span);
    trace.patch(&service.patch);
    let mut ports = vec![port(service.port_name.as_ref(), service.port, service.target_port, &mut trace)];
    for (name, number) in &service.other_ports {
        ports.push(port(Some(name), *number, *number, &mut trace));
    }
    let spec = core::ServiceSpec {
        type_: service.kind.map(|kind| kind.word()),
        selector: Some(selector.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()),
        ports: Some(ports),
        ..core::ServiceSpec::default()
    };
    Some(Draft::new(&core::Service { metadata, spec: Some(spec), status: None }, trace))
}

fn port(name: Option<&At<String>>, number: At<u32>, target: At<u32>, trace: &mut Trace) -> core::ServicePort {
    let step = number.to_string();
    trace.mark(&["spec", "ports", &step], number.span);
    trace.mark(&["spec", "ports", &step, "targetPort"], target.span);
    core::ServicePort {
        name: traced(name, &["spec", "ports", &step, "name"], trace).or(Some("serve".to_owned())),
        port: int(*number),
        target_port: Some(IntOrString::Int(int(*target))),
        ..Default::default()
    }
}

pub fn autoscaler(workload: &Workload, set: &At<String>, serving: &Serving) -> Option<Draft> {
    let autoscale = serving.autoscale.as_ref()?;
    let (metadata, mut trace) = metadata(workload, set);
    trace.mark(&["spec"], autoscale.span);
    trace.mark(&["spec", "maxReplicas"], autoscale.max.span);
    trace.patch(&autoscale.patch);
    let spec = autoscaling::HorizontalPodAutoscalerSpec {
        scale_target_ref: autoscaling::CrossVersionObjectReference {
            api_version: Some(Kind::LeaderWorkerSet.api_version()),
            kind: Kind::LeaderWorkerSet.to_string(),
            name: set.value.clone(),
        },
        min_replicas: traced(Some(&autoscale.min), &["spec", "minReplicas"], &mut trace).map(int),
        max_replicas: int(*autoscale.max),
        metrics: Some(Vec::from_iter(metric(autoscale, &mut trace))),
        behavior: None,
    };
    Some(Draft::new(&autoscaling::HorizontalPodAutoscaler { metadata, spec, status: None }, trace))
}

fn metric(autoscale: &Autoscale, trace: &mut Trace) -> Option<autoscaling::MetricSpec> {
    if let Some(percent) = traced(autoscale.cpu_percent.as_ref(), &["spec", "metrics", "0"], trace) {
        let target = autoscaling::MetricTarget {
            type_: "Utilization".to_owned(),
            average_utilization: Some(int(percent)),
            ..Default::default()
        };
        let resource = Some(autoscaling::ResourceMetricSource { name: "cpu".to_owned(), target });
        return Some(autoscaling::MetricSpec { type_: "Resource".to_owned(), resource, ..Default::default() });
    }
    let (name, average) = autoscale.metric.as_ref()?;
    trace.mark(&["spec", "metrics", "0"], name.span);
    trace.mark(&["spec", "metrics", "0", "pods", "target"], average.span);
    let target = autoscaling::MetricTarget {
        type_: "AverageValue".to_owned(),
        average_value: Some(quantity(**average)),
        ..Default::default()
    };
    let pods = Some(autoscaling::PodsMetricSource {
        metric: autoscaling::MetricIdentifier { name: name.value.clone(), selector: None },
        target,
    });
    Some(autoscaling::MetricSpec { type_: "Pods".to_owned(), pods, ..Default::default() })
}
