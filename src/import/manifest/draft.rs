//! The spec in the making: each pod of the manifest beside the keys that describe it, as if nothing were inherited.

use serde_json::{Value, json};

use super::normal::{Faults, normalise};
use super::parts::{self, JOBSET, LEADER, LWS, Template, WORKER, has_accelerators};
use super::{features, hosts, layout, lifecycle, pathways, program, remarks, serving};
use crate::compile::Compilation;
use crate::import::tree::{
    entries, entry, is_empty, items, name, named, push, put, take_items, text,
};
use crate::limits;
use crate::units::{Invalid, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Idiomatic,
    /// Pathways and GPU network stacks are containers and mounts like any other.
    Literal,
}

pub struct Draft {
    /// Keys of the workload as a whole.
    pub top: Value,
    /// One JobSet, or an LWS for each group.
    pub sets: Vec<Set>,
    pub notes: Vec<String>,
    /// Whether keys stand for the manifest's restart rules.
    pub has_restart_keys: bool,
    /// The first spec has no `resources` yet, without which `[autoscale]` is refused.
    pub is_sketch: bool,
    /// Keys that the compiler refused. A patch says the same thing instead.
    refused: Vec<Vec<String>>,
}

pub struct Set {
    /// Without its pod templates.
    pub object: Value,
    pub roles: Vec<Role>,
    pub companions: Vec<Companion>,
    pub keys: Value,
}

#[derive(Default)]
pub struct Role {
    pub wanted: Template,
    /// Replicated jobs that repeat this one for another Pathways head.
    pub copies: Vec<Template>,
    /// The user's program: no container, one, or two on a split host.
    pub main: Vec<String>,
    pub keys: Value,
}

/// A Service or an autoscaler.
pub struct Companion {
    pub object: Value,
    /// The role whose pods it serves.
    pub role: usize,
    /// `serve` or `autoscale`.
    pub table: &'static str,
    pub keys: Value,
}

impl Draft {
    pub fn new(workloads: &[Value], others: &[Value], reading: Reading) -> Result<Self, Invalid> {
        let sets = workloads
            .iter()
            .map(Set::new)
            .collect::<Result<Vec<_>, _>>()?;
        let mut draft = Self {
            top: json!({}),
            sets,
            notes: Vec::new(),
            has_restart_keys: false,
            is_sketch: true,
            refused: Vec::new(),
        };
        let metadata = workloads
            .first()
            .map_or(&Value::Null, |first| &first["metadata"]);
        let stem = name(metadata)
            .rsplit_once('-')
            .filter(|_| workloads.len() > 1);
        put(
            &mut draft.top,
            &["name"],
            stem.map_or(name(metadata), |(stem, _)| stem),
        );
        put(
            &mut draft.top,
            &["namespace"],
            metadata["namespace"].clone(),
        );
        put(
            &mut draft.top,
            &["target"],
            workloads
                .iter()
                .any(|it| it["kind"] == LWS)
                .then_some("lws"),
        );

        let skipped = serving::adopt(&mut draft, others);
        draft.notes.extend(remarks::skipped(&skipped));
        features::recognise(&mut draft);
        if reading == Reading::Idiomatic {
            pathways::recognise(&mut draft);
        }
        let is_pathways = draft.is_pathways();
        for set in &mut draft.sets {
            for role in &mut set.roles {
                role.find_program(set.object["kind"] == LWS, is_pathways, &mut draft.notes);
            }
            hosts::recognise(set, is_pathways, reading);
            hosts::check(set, &mut draft.notes);
        }
        lifecycle::recognise(&mut draft);
        Ok(draft)
    }

    pub fn is_pathways(&self) -> bool {
        !self.top["pathways"].is_null()
    }

    /// The spec's text, compiled. Keys that the compiler refuses are given up while that helps.
    pub fn build(&mut self) -> (String, Compilation) {
        let mut first = None;
        for _ in 0..8 {
            let (written, compilation) = crate::import::build(&self.spec());
            if !compilation.has_errors() {
                return (written.text, compilation);
            }
            let errors = compilation.diagnostics.iter().filter(|it| it.is_error());
            let blamed = errors
                .filter_map(|error| dispensable(written.key_at(error.primary.span.range().start)?));
            let blamed: Vec<_> = blamed.collect();
            first.get_or_insert((written.text, compilation));
            if blamed.is_empty() {
                break;
            }
            self.refused.extend(blamed);
        }
        first.unwrap_or_default()
    }

    fn spec(&self) -> Value {
        let mut spec = self.top.clone();
        let (mut names, mut groups) = (Vec::new(), Vec::new());
        let mut head = None;
        for set in &self.sets {
            let is_lws = set.is_lws();
            let mut beside = set.keys.clone();
            for (index, role) in set.roles.iter().enumerate() {
                let mut keys = role.keys.clone();
                for companion in set
                    .companions
                    .iter()
                    .filter(|it| it.role == index && !(self.is_sketch && it.table == "autoscale"))
                {
                    let table = if is_lws || self.is_pathways() {
                        &mut beside
                    } else {
                        &mut keys
                    };
                    put(table, &[companion.table], companion.keys.clone());
                }
                if self.is_pathways() && index == 0 {
                    head = Some(role);
                } else if is_lws && role.wanted.name == LEADER {
                    let workers = set
                        .roles
                        .last()
                        .map(|workers| layout::program_and_pod(&workers.keys));
                    put(
                        &mut beside,
                        &["leader"],
                        layout::overrides(&workers.unwrap_or_default(), &keys),
                    );
                } else if is_lws && !self.is_pathways() {
                    layout::merge(&mut keys, &std::mem::take(&mut beside));
                    let suffix = name(&set.object["metadata"])
                        .rsplit('-')
                        .next()
                        .filter(|_| self.sets.len() > 1);
                    names.push(suffix.unwrap_or(WORKER));
                    groups.push(keys);
                } else {
                    names.push(if self.is_pathways() {
                        pathways::group_name(set, index)
                    } else {
                        &role.wanted.name
                    });
                    groups.push(keys);
                }
            }
            layout::merge(&mut spec, &beside);
        }

        let shared = layout::hoist(&mut groups);
        layout::merge(
            &mut spec,
            &match head {
                Some(head) => layout::head_and_workers(&head.keys, &shared, &head.main),
                None => shared,
            },
        );
        if names != [WORKER] {
            names
                .iter()
                .zip(groups)
                .for_each(|(name, keys)| put(&mut spec, &["groups", name], keys));
        }
        for path in &self.refused {
            if let Some((key, table)) = path.split_last() {
                let table: Vec<_> = table.iter().map(String::as_str).collect();
                entry(&mut spec, &table)
                    .as_object_mut()
                    .map(|table| table.shift_remove(key));
            }
        }
        tidy(&mut spec);
        spec
    }
}

/// Drops what says nothing. An empty group or leader does say something.
fn tidy(table: &mut Value) {
    if let Some(table) = table.as_object_mut() {
        table.retain(|key, value| {
            if key != "patch" {
                tidy(value);
            }
            let is_list = ["env", "resources", "ports", "mounts", "probes"].contains(&key.as_str());
            !(value.is_null() || (is_list && is_empty(value)))
        });
    }
}

/// The part of a refused key's path to give up, unless no patch could stand in for it.
fn dispensable(path: &[String]) -> Option<Vec<String>> {
    const VITAL: &[&str] = &[
        "name",
        "namespace",
        "target",
        "image",
        "accelerator",
        "chips_per_host",
        "slices",
        "nodes",
        "replicas",
        "networks",
        "container_name",
        "patch",
        "serve",
        "autoscale",
        "scratch",
        "mode",
        "service",
        "elastic_slices",
    ];
    const HOLDERS: &[&str] = &[
        "leader",
        "head",
        "pathways",
        "rm",
        "proxy",
        "worker",
        "colocated_python",
        "debug",
        "lws",
    ];
    const NAMED: &[&str] = &["groups", "sidecars", "init"];
    let mut length = 0;
    loop {
        match path.get(length)?.as_str() {
            key if VITAL.contains(&key) => return None,
            key if NAMED.contains(&key) => length += 2,
            key if HOLDERS.contains(&key) => length += 1,
            _ => return Some(path.iter().take(length + 2).cloned().collect()),
        }
    }
}

impl Set {
    fn new(workload: &Value) -> Result<Self, Invalid> {
        let mut object = workload.clone();
        let (kind, templates) = (text(&workload["kind"]), parts::split(&mut object));
        if name(&workload["metadata"]).is_empty() {
            return Err(Invalid::new(
                format!("the {kind} has no `metadata.name`"),
                "give it one, as text",
            ));
        }
        let needed = if kind == JOBSET {
            "spec.replicatedJobs"
        } else {
            "spec.leaderWorkerTemplate.workerTemplate"
        };
        if templates
            .last()
            .is_none_or(|last| kind == LWS && last.name != WORKER)
        {
            return Err(Invalid::new(
                format!("the {kind} has no pods in `{needed}`"),
                "check that field's indentation",
            ));
        }
        if templates.len() > limits::GROUPS {
            let message = format!(
                "the JobSet has more than {} replicated jobs",
                limits::GROUPS
            );
            return Err(Invalid::new(
                message,
                "write alike ones as `replicas` of one",
            ));
        }
        for (index, template) in templates.iter().enumerate() {
            let title = quoted(&template.name);
            if template.name.is_empty()
                || templates
                    .iter()
                    .take(index)
                    .any(|other| other.name == template.name)
            {
                let message = format!("replicated job {} has no name of its own", index + 1);
                return Err(Invalid::new(message, "give each one a different `name`"));
            }
            let names: Vec<_> = template.containers().map(name).collect();
            let distinct: std::collections::HashSet<_> =
                names.iter().filter(|name| !name.is_empty()).collect();
            if items(&template.spec["containers"]).is_empty() || distinct.len() < names.len() {
                let message =
                    format!("the pod of {title} needs `containers`, each with a `name` of its own");
                return Err(Invalid::new(message, "check their names and indentation"));
            }
        }
        let roles = templates.into_iter().map(|wanted| Role {
            wanted,
            keys: json!({}),
            ..Role::default()
        });
        Ok(Self {
            object,
            roles: roles.collect(),
            companions: Vec::new(),
            keys: json!({}),
        })
    }

    pub fn is_lws(&self) -> bool {
        self.object["kind"] == LWS
    }
}

impl Role {
    fn find_program(&mut self, is_lws: bool, is_pathways: bool, notes: &mut Vec<String>) {
        let containers = items(&self.wanted.spec["containers"]);
        let own: Vec<_> = containers
            .iter()
            .filter(|it| !(is_pathways && pathways::is_component(name(it))))
            .collect();
        let is_workers = is_pathways && self.wanted.has_accelerators();
        let main = own.iter().find(|it| has_accelerators(it));
        let main = main
            .or(own.iter().find(|it| !name(it).starts_with("pathways-")))
            .or(own.first());
        if let Some(&main) = main.filter(|_| !is_workers) {
            let mut called = name(main);
            self.main = vec![called.to_owned()];
            if let Some(stem) = called.strip_suffix("-1").filter(|_| has_accelerators(main)) {
                let mut twin = self.wanted.container(&format!("{stem}-2")).clone();
                put(&mut twin, &["name"], called);
                if twin == *main {
                    self.main.push(format!("{stem}-2"));
                    put(&mut self.keys, &["containers_per_host"], 2);
                    called = stem;
                }
            }
            put(
                &mut self.keys,
                &["container_name"],
                (called != "main").then_some(called),
            );
            put(&mut self.keys, &["image"], main["image"].clone());
            entries(&program::keys(main))
                .for_each(|(key, value)| put(&mut self.keys, &[key], value.clone()));
        }

        // A Job waits for all its containers, so there a second one may be more than a helper. And a
        // sidecar's startup probe would hold back the main container.
        let helpers: Vec<_> = (own
            .iter()
            .filter(|it| is_lws && !has_accelerators(it) && it["startupProbe"].is_null()))
        .map(|it| name(it).to_owned())
        .filter(|helper| !self.main.contains(helper))
        .collect();
        for mut helper in take_items(&mut self.wanted.spec, &["containers"], |it| {
            helpers.iter().any(|h| h == name(it))
        }) {
            notes.push(format!(
                "container {} becomes a sidecar, so it starts first and stops last",
                quoted(name(&helper))
            ));
            put(&mut helper, &["restartPolicy"], "Always");
            push(&mut self.wanted.spec, &["initContainers"], helper);
        }
    }

    /// The table, among this role's keys, that describes one of its containers.
    pub fn home<'a>(&self, container: &'a str, is_pathways: bool) -> Option<Vec<&'a str>> {
        if self.main.iter().any(|main| main == container) {
            return Some(Vec::new());
        }
        if let Some(table) = pathways::table(container).filter(|_| is_pathways) {
            return Some(vec!["pathways", table]);
        }
        let helper = named(&self.wanted.spec["initContainers"], container)?;
        Some(vec![
            if helper["restartPolicy"] == "Always" {
                "sidecars"
            } else {
                "init"
            },
            container,
        ])
    }
}

/// What a draft compiles to, taken apart as the manifest was.
pub struct Built {
    sets: Vec<(Value, Vec<Template>)>,
    companions: Vec<Value>,
}

impl Built {
    pub fn new(compilation: &Compilation) -> Self {
        let mut built = Self {
            sets: Vec::new(),
            companions: Vec::new(),
        };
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
        let pairs = draft
            .sets
            .iter_mut()
            .zip(&self.sets)
            .map(|(set, (object, templates))| {
                // With several heads, pwc has a replicated job for each slice.
                let by_slice = is_pathways && !set.is_lws() && templates.len() > set.roles.len();
                let mut next = 0_usize;
                let twins = set.roles.iter().filter_map(|role| {
                    let step = role.keys["slices"]
                        .as_u64()
                        .filter(|_| by_slice)
                        .unwrap_or(1);
                    let index = next;
                    next = next.saturating_add(usize::try_from(step).unwrap_or(1));
                    let namesake = templates
                        .iter()
                        .find(|it| it.name == role.wanted.name)
                        .filter(|_| !is_pathways);
                    namesake.or(templates.get(index)).or(templates.last())
                });
                let twins = twins.collect();
                (set, object, twins)
            });
        pairs.collect()
    }

    /// Each Service and autoscaler of the draft, with the built one.
    pub fn companions<'a>(&self, draft: &'a mut Draft) -> Vec<(&'a mut Companion, &Value)> {
        let mut left: Vec<_> = self.companions.iter().collect();
        let twin = |companion: &'a mut Companion| {
            let index = left
                .iter()
                .position(|built| built["kind"] == companion.object["kind"])?;
            Some((companion, left.remove(index)))
        };
        draft
            .sets
            .iter_mut()
            .flat_map(|set| &mut set.companions)
            .filter_map(twin)
            .collect()
    }
}
