//! What a draft compiles to, taken apart as the manifest was and paired with it.

use serde_json::Value;

use super::draft::Draft;
use super::normal::{Faults, normalise};
use super::parts::{self, JOBSET, LWS, Template};
use super::set::{Companion, Set};
use crate::compile::Compilation;

pub struct Built {
    sets: Vec<(Value, Vec<Template>)>,
    companions: Vec<Value>,
}

impl Built {
    pub fn new(compilation: &Compilation) -> Self {
        let mut built = Self { sets: Vec::new(), companions: Vec::new() };
        for mut object in compilation.objects().map(|object| object.value.clone()) {
            normalise(&mut object, &mut Faults::default());
            if object["kind"] == JOBSET || object["kind"] == LWS {
                let templates = parts::split(&mut object);
                built.sets.push((object, templates));
            } else {
                built.companions.push(object);
            }
        }
        built
    }

    /// For each set of the draft: the built object, and the built template of each role.
    pub fn pair<'a>(&self, draft: &'a mut Draft) -> Vec<(&'a mut Set, &Value, Vec<&Template>)> {
        let is_pathways = draft.is_pathways();
        let pairs = draft.sets.iter_mut().zip(&self.sets).map(|(set, (object, templates))| {
            // With several heads, pwc has a replicated job for each slice.
            let by_slice = is_pathways && !set.is_lws() && templates.len() > set.roles.len();
            let mut next = 0_usize;
            let twins = set.roles.iter().filter_map(|role| {
                let step = role.keys["slices"].as_u64().filter(|_| by_slice).unwrap_or(1);
                let index = next;
                next = next.saturating_add(usize::try_from(step).unwrap_or(1));
                let namesake = templates.iter().find(|it| it.name == role.wanted.name).filter(|_| !is_pathways);
                namesake.or(templates.get(index)).or(templates.last())
            });
            let twins = twins.collect();
            (set, object, twins)
        });
        pairs.collect()
    }

    /// The built replicated job of this name.
    pub fn job(&self, name: &str) -> Option<&Template> {
        self.sets.iter().flat_map(|(_, templates)| templates).find(|template| template.name == name)
    }

    /// Each Service and autoscaler of the draft, with the built one.
    pub fn companions<'a>(&self, draft: &'a mut Draft) -> Vec<(&'a mut Companion, &Value)> {
        let mut left: Vec<_> = self.companions.iter().collect();
        let twin = |companion: &'a mut Companion| {
            let index = left.iter().position(|built| built["kind"] == companion.object["kind"])?;
            Some((companion, left.remove(index)))
        };
        draft.sets.iter_mut().flat_map(|set| &mut set.companions).filter_map(twin).collect()
    }
}
