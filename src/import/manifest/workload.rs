//! One JobSet or LWS of the manifest, with the keys drafted so far for it and for its pods.

use std::collections::{HashMap, HashSet};

use super::command;
use super::pathways_containers::{self, is_component};
use super::pod_template::{self, PodTemplate, WORKER, has_accelerators};
use crate::base::json::{Value, json};
use crate::base::limits;
use crate::base::wording::{Invalid, quoted};
use crate::import::json::{entries, items, name, push, put, take_items, text};
use crate::ir::{MAIN_CONTAINER, is_pathways_server};
use crate::k8s::{Kind, view};

/// A JobSet or an LWS, and the keys that describe it as a whole.
pub struct WorkloadDraft {
    /// Without its pod templates.
    pub object: Value,
    pub pods: Vec<PodDraft>,
    pub companions: Vec<Companion>,
    pub keys: Value,
}

/// A pod template, and the keys that describe it.
#[derive(Default)]
pub struct PodDraft {
    /// As the manifest has it.
    pub wanted: PodTemplate,
    /// Replicated jobs that repeat this one for another Pathways head.
    pub copies: Vec<PodTemplate>,
    /// The names of the containers that run the user's program: none, one, or two on a split host.
    pub main: Vec<String>,
    pub keys: Value,
}

/// A Service or an autoscaler.
pub struct Companion {
    pub object: Value,
    /// The index of the pod that it serves.
    pub pod: usize,
    /// `serve` or `autoscale`.
    pub table: &'static str,
    /// Whether it is a Service that picks the leaders of an LWS and nothing else, as pwc's does.
    pub picks_only_leaders: bool,
    pub keys: Value,
}

impl WorkloadDraft {
    pub fn new(workload: &Value) -> Result<Self, Invalid> {
        let mut object = workload.clone();
        let (kind, templates) = (text(&workload["kind"]), pod_template::split(&mut object));
        if name(&workload["metadata"]).is_empty() {
            return Err(Invalid::new(format!("the {kind} has no `metadata.name`"), "give it one, as text"));
        }
        let is_lws = object["kind"] == Kind::LeaderWorkerSet;
        let needed = if is_lws { view::WORKER_TEMPLATE.join(".") } else { view::REPLICATED_JOBS.join(".") };
        if templates.last().is_none_or(|last| is_lws && last.name != WORKER) {
            return Err(Invalid::new(
                format!("the {kind} has no pods in `{needed}`"),
                "check that field's indentation",
            ));
        }
        if templates.len() > limits::GROUPS {
            let message = format!("the JobSet has more than {} replicated jobs", limits::GROUPS);
            return Err(Invalid::new(message, "write alike ones as `replicas` of one"));
        }
        for (index, template) in templates.iter().enumerate() {
            let title = quoted(&template.name);
            if template.name.is_empty() || templates.iter().take(index).any(|other| other.name == template.name) {
                let message = format!("replicated job {} has no name of its own", index + 1);
                return Err(Invalid::new(message, "give each one a different `name`"));
            }
            let names: Vec<_> = template.containers().map(name).collect();
            let distinct: HashSet<_> = names.iter().filter(|name| !name.is_empty()).collect();
            if items(&template.spec["containers"]).is_empty() || distinct.len() < names.len() {
                let message = format!("the pod of {title} needs `containers`, each with a `name` of its own");
                return Err(Invalid::new(message, "check their names and indentation"));
            }
        }
        let pods = templates.into_iter().map(|wanted| PodDraft { wanted, keys: json!({}), ..PodDraft::default() });
        Ok(Self { object, pods: pods.collect(), companions: Vec::new(), keys: json!({}) })
    }

    pub fn is_lws(&self) -> bool {
        self.object["kind"] == Kind::LeaderWorkerSet
    }
}

impl PodDraft {
    /// Picks the main container. In an LWS, other containers become sidecars where that is safe.
    pub fn find_program(&mut self, is_lws: bool, is_pathways: bool, notes: &mut Vec<String>) {
        let containers = items(&self.wanted.spec["containers"]);
        let own: Vec<_> = containers.iter().filter(|it| !(is_pathways && is_component(name(it)))).collect();
        let is_workers = is_pathways && self.wanted.has_accelerators();
        let main = own.iter().find(|it| has_accelerators(it));
        let main = main.or(own.iter().find(|it| !is_pathways_server(name(it)))).or(own.first());
        if let Some(&main) = main
            && !is_workers
        {
            let mut called = name(main);
            self.main = vec![called.to_owned()];
            // `containers_per_host = 2` makes two equal containers, `NAME-1` and `NAME-2`.
            if has_accelerators(main)
                && let Some(stem) = called.strip_suffix("-1")
            {
                let mut second = self.wanted.container(&format!("{stem}-2")).clone();
                put(&mut second, &["name"], called);
                if second == *main {
                    self.main.push(format!("{stem}-2"));
                    put(&mut self.keys, &["containers_per_host"], 2);
                    called = stem;
                }
            }
            put(&mut self.keys, &["container_name"], (called != MAIN_CONTAINER).then_some(called));
            put(&mut self.keys, &["image"], main["image"].clone());
            entries(&command::keys(main)).for_each(|(key, value)| put(&mut self.keys, &[key], value.clone()));
        }

        // Not in a JobSet, since a Job waits for every container but not for sidecars. Nor with a startup probe,
        // which on a sidecar would delay the main container.
        let helpers: HashSet<_> =
            (own.iter().filter(|it| is_lws && !has_accelerators(it) && it["startupProbe"].is_null()))
                .map(|it| name(it).to_owned())
                .filter(|helper| !self.main.contains(helper))
                .collect();
        for mut helper in take_items(&mut self.wanted.spec, &["containers"], |it| helpers.contains(name(it))) {
            notes.push(format!(
                "container {} becomes a sidecar, so it starts first and stops last",
                quoted(name(&helper))
            ));
            put(&mut helper, &["restartPolicy"], "Always");
            push(&mut self.wanted.spec, &["initContainers"], helper);
        }
    }

    /// For each container that keys can describe, the path of its table among this pod's keys.
    pub fn tables(&self, is_pathways: bool) -> Tables {
        // `[init]` runs before `[sidecars]`. From the first init container behind a sidecar, only a patch keeps the order.
        let is_sidecar = |helper: &&Value| helper["restartPolicy"] == "Always";
        let helpers = items(&self.wanted.spec["initContainers"]).iter();
        let first = helpers.clone().take_while(|it| !is_sidecar(it));
        let sidecars = helpers.skip_while(|it| !is_sidecar(it)).take_while(is_sidecar);
        let mut tables = HashMap::new();
        for helper in first.chain(sidecars) {
            let table = if is_sidecar(&helper) { "sidecars" } else { "init" };
            tables.insert(name(helper).to_owned(), vec![table.to_owned(), name(helper).to_owned()]);
        }
        for container in self.wanted.containers().map(name) {
            if is_pathways && let Some(table) = pathways_containers::table(container) {
                tables.insert(container.to_owned(), vec!["pathways".to_owned(), table.to_owned()]);
            }
        }
        tables.extend(self.main.iter().map(|main| (main.clone(), Vec::new())));
        Tables(tables)
    }
}

pub struct Tables(HashMap<String, Vec<String>>);

impl Tables {
    pub fn of(&self, container: &str) -> Option<Vec<&str>> {
        Some(self.0.get(container)?.iter().map(String::as_str).collect())
    }
}
