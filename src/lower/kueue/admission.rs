//! AdmissionChecks and ProvisioningRequestConfigs.

use super::{Api, named, non_empty, traced_list};
use crate::base::source::At;
use crate::hardware::{GPU_RESOURCE, TPU_RESOURCE};
use crate::ir::{Admission, AdmissionCheck, Entries, Provisioning};
use crate::k8s::kueue::{
    AdmissionCheckParameters, AdmissionCheckSpec, GROUP, PROVISIONING_CONTROLLER, PodSetUpdates,
    ProvisioningConfigSpec, QUEUED_PROVISIONING, SelectorUpdate, config_kind,
};
use crate::k8s::{Draft, Kind, Patch, Trace, index_name};

/// The objects of a check that pwc adds itself.
pub(super) fn own(cause: At<Admission>, api: Api) -> Vec<Draft> {
    let text = |text: &str| cause.with(text.to_owned());
    let name = text(cause.name());
    let by = |controller| {
        let config = config_kind(controller).map(|kind| (kind, name.clone()));
        check(
            &AdmissionCheck { name: name.clone(), controller: text(controller), config, patch: Patch::default() },
            api,
        )
    };
    if *cause == Admission::SuperSlice {
        return vec![by("accelerator.gke.io/slice")];
    }
    let config = Provisioning {
        name: name.clone(),
        class: text(QUEUED_PROVISIONING),
        // Pods that request neither, such as a Pathways head, run on nodes that exist already.
        managed_resources: vec![text(TPU_RESOURCE), text(GPU_RESOURCE)],
        node_selector: Entries::from_iter([(
            "autoscaling.gke.io/provisioning-request".to_owned(),
            text("ResizeRequestName"),
        )]),
        // GKE fails a request with several pod sets, such as a leader's and its workers'.
        merge_policy: Some("IdenticalWorkloadSchedulingRequirements"),
        patch: Patch::default(),
    };
    vec![provisioning(&config, api), by(PROVISIONING_CONTROLLER)]
}

pub(super) fn check(check: &AdmissionCheck, api: Api) -> Draft {
    let mut trace = Trace::new(check.name.span);
    trace.mark(&["spec", "controllerName"], check.controller.span);
    let parameters = check.config.as_ref().map(|(kind, name)| {
        trace.mark(&["spec", "parameters", "name"], name.span);
        let (api_group, kind) = (Some(GROUP.into()), Some((*kind).into()));
        AdmissionCheckParameters { api_group, kind, name: Some(name.value.clone()) }
    });
    let spec = AdmissionCheckSpec { controller_name: Some(check.controller.value.clone()), parameters };
    trace.patch(&check.patch);
    api.draft(Kind::AdmissionCheck, named(&check.name), spec, trace)
}

pub(super) fn provisioning(config: &Provisioning, api: Api) -> Draft {
    let mut trace = Trace::new(config.name.span);
    trace.mark(&["spec", "provisioningClassName"], config.class.span);
    let resources = traced_list(&config.managed_resources, &["spec", "managedResources"], &mut trace);
    let selector = non_empty(config.node_selector.iter().enumerate().map(|(index, (label, detail))| {
        trace.mark(&["spec", "podSetUpdates", "nodeSelector", &index_name(index)], detail.key);
        SelectorUpdate { key: Some(label.clone()), value_from_provisioning_class_detail: Some(detail.value.clone()) }
    }));
    let spec = ProvisioningConfigSpec {
        provisioning_class_name: Some(config.class.value.clone()),
        managed_resources: resources,
        pod_set_merge_policy: config.merge_policy.map(String::from),
        pod_set_updates: selector.map(|selector| PodSetUpdates { node_selector: Some(selector) }),
        ..ProvisioningConfigSpec::default()
    };
    trace.patch(&config.patch);
    api.draft(Kind::ProvisioningRequestConfig, named(&config.name), spec, trace)
}
