//! The objects that a draft compiles to, split as the manifest was, and paired with it piece by piece.

use super::draft::SpecDraft;
use super::normalize::{Repairs, normalize};
use super::pod_template::{self, PodTemplate};
use super::workload::{Companion, WorkloadDraft};
use crate::base::json::Value;
use crate::compile::Compilation;
use crate::k8s::Kind;

pub struct Built {
    workloads: Vec<(Value, Vec<PodTemplate>)>,
    companions: Vec<Value>,
}

impl Built {
    pub fn new(compilation: &Compilation) -> Self {
        let mut built = Self { workloads: Vec::new(), companions: Vec::new() };
        for mut object in compilation.objects().map(|object| object.value.clone()) {
            normalize(&mut object, &mut Repairs::default());
            if Kind::of(&object).is_some_and(Kind::is_workload) {
                let templates = pod_template::split(&mut object);
                built.workloads.push((object, templates));
            } else {
                built.companions.push(object);
            }
        }
        built
    }

    /// Each workload of the draft, with the built object and the built template of each of its pods.
    pub fn pair<'a>(&self, draft: &'a mut SpecDraft) -> Vec<(&'a mut WorkloadDraft, &Value, Vec<&PodTemplate>)> {
        let is_pathways = draft.is_pathways();
        let pairs = draft.workloads.iter_mut().zip(&self.workloads).map(|(workload, (object, templates))| {
            // With several heads, pwc has a replicated job for each slice.
            let by_slice = is_pathways && !workload.is_lws() && templates.len() > workload.pods.len();
            let mut next = 0_usize;
            let twins = workload.pods.iter().filter_map(|pod| {
                let step = if by_slice { pod.keys["slices"].as_u64().unwrap_or(1) } else { 1 };
                let index = next;
                next = next.saturating_add(usize::try_from(step).unwrap_or(1));
                let same_name = templates.iter().find(|it| !is_pathways && it.name == pod.wanted.name);
                same_name.or(templates.get(index)).or(templates.last())
            });
            let twins = twins.collect();
            (workload, object, twins)
        });
        pairs.collect()
    }

    /// The built replicated job of this name.
    pub fn job(&self, name: &str) -> Option<&PodTemplate> {
        self.workloads.iter().flat_map(|(_, templates)| templates).find(|template| template.name == name)
    }

    /// Each Service and autoscaler of the draft, with the built one.
    pub fn companions<'a>(&self, draft: &'a mut SpecDraft) -> Vec<(&'a mut Companion, &Value)> {
        let mut left: Vec<_> = self.companions.iter().collect();
        let twin = |companion: &'a mut Companion| {
            let index = left.iter().position(|built| built["kind"] == companion.object["kind"])?;
            Some((companion, left.remove(index)))
        };
        draft.workloads.iter_mut().flat_map(|workload| &mut workload.companions).filter_map(twin).collect()
    }
}
