//! The devices that pods claim.

use super::cursor::Cursor;
use super::pod_set::PodSet;
use crate::base::json::Value;
use crate::base::source::At;
use crate::hardware::CHANNEL_CLASS;
use crate::k8s::compute_domain::CHANNEL_TEMPLATE;
use crate::k8s::{Kind, Object};

/// So many devices of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices {
    pub class: String,
    pub count: u32,
}

/// The name of the ResourceClaimTemplate that an object is, or that a ComputeDomain's driver makes.
pub fn claim_template_name(object: &Value) -> Option<&str> {
    match Kind::of(object)? {
        Kind::ResourceClaimTemplate => object["metadata"]["name"].as_str(),
        Kind::ComputeDomain => Cursor::of(object).at(&CHANNEL_TEMPLATE).value.as_str(),
        _ => None,
    }
}

/// The templates that the pods in an object of any kind make claims from.
pub fn claim_template_references(object: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    Cursor::of(object).walk(&mut |table| {
        if let Some(name) = table.value["resourceClaimTemplateName"].as_str() {
            names.push(name);
        }
    });
    names
}

/// What a claim from this object's template asks for. `None` unless that is just a number of one class.
pub fn template_devices(object: &Value) -> Option<Devices> {
    if object["kind"] == Kind::ComputeDomain {
        return Some(Devices { class: CHANNEL_CLASS.to_owned(), count: 1 });
    }
    let [request] = object["spec"]["spec"]["devices"]["requests"].as_array()?.as_slice() else {
        return None;
    };
    let exactly = Cursor::of(request).get("exactly");
    let count = exactly.get("count").int().unwrap_or(1).try_into().ok()?;
    let class = exactly.get("deviceClassName").value.as_str()?.to_owned();
    (exactly.get("allocationMode").text_or("ExactCount") == "ExactCount").then_some(Devices { class, count })
}

/// What each of a pod's claims asks for: `None` where its template is not among `objects`.
pub fn claims(pods: &PodSet, objects: &[Object]) -> Vec<At<Option<Devices>>> {
    let devices = |claim: Cursor| {
        let name = claim.get("resourceClaimTemplateName").value.as_str()?;
        template_devices(&objects.iter().find(|object| claim_template_name(&object.value) == Some(name))?.value)
    };
    pods.spec().get("resourceClaims").items().map(|claim| At::new(devices(claim), claim.span())).collect()
}
