//! What every part of `resolve` needs to know, and where it reports.

use std::collections::HashSet;
use std::fmt::{self, Display};

use super::run;
use super::usage::Usage;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::wording::{Help, list, quoted, suggest};
use crate::ir::choices::Target;
use crate::ir::{Cluster, DEFAULT, MAIN_CONTAINER, Queue};
use crate::spec::{PodKeys, ProgramKeys, Roles, Spec};

pub struct SpecContext<'a> {
    pub spec: &'a Spec,
    pub roles: &'a Roles<'a>,
    pub cluster: &'a Cluster,
    /// The cluster's queue that `queue` leads to, if it declares one.
    pub queue: Option<&'a Queue>,
    pub target: Target,
    /// With `run_id`, if there is one.
    pub name: At<String>,
    pub run_id: Option<At<String>>,
    pub priority_class: Option<At<String>>,
    /// The names that the user gave to containers, in any pod.
    pub container_names: HashSet<&'a str>,
    /// False once a group's hardware is refused, so that no further errors are reported about its stand-in.
    pub knows_hardware: bool,
    /// Whether any group runs on TPUs. Set once the hardware is resolved.
    pub has_tpus: bool,
    pub sink: &'a mut Sink,
    pub usage: Usage,
}

impl<'a> SpecContext<'a> {
    pub fn new(spec: &'a Spec, roles: &'a Roles<'a>, cluster: &'a Cluster, target: Target, sink: &'a mut Sink) -> Self {
        let mut name = spec.workload.name.clone().unwrap_or_else(|| {
            sink.report(codes::MISSING_KEY, roles.top.span(), "this spec has no `name`").help(
                "add `name = \"my-job\"` at the top; a file that is only a base for others says `partial = true`",
            );
            // The shortest valid name, as a stand-in.
            At::new("x".to_owned(), roles.top.span())
        });
        let run_id = run::id(spec, sink);
        if let Some(id) = &run_id {
            name.value = format!("{name}-{id}");
        }
        let namespace = spec.workload.namespace.as_ref().map(|name| name.as_str());
        let route = spec.workload.queue.as_ref().and_then(|queue| cluster.route(queue, namespace));
        Self {
            queue: route.map(|(_, queue)| queue),
            priority_class: priority_class(spec, cluster, sink),
            container_names: container_names(roles),
            knows_hardware: true,
            has_tpus: false,
            usage: Usage::default(),
            spec,
            roles,
            cluster,
            target,
            name,
            run_id,
            sink,
        }
    }

    /// Whether Kueue would queue the workload even if it named no queue.
    pub fn has_default_queue(&self) -> bool {
        let namespace = self.spec.workload.namespace.as_ref().map_or(DEFAULT, |name| name.as_str());
        self.cluster.route(DEFAULT, Some(namespace)).is_some()
    }

    /// `elastic_slices`, unless it is absent or 0.
    pub fn elastic_slices(&self) -> Option<At<u32>> {
        let slices = self.spec.workload.elastic_slices?;
        (slices.0 > 0).then(|| slices.with(slices.0))
    }

    /// Reports the keys that no pod used.
    pub fn finish(self) {
        if self.knows_hardware {
            self.sink.extend(self.usage.unused());
        }
    }

    /// The value of a required key, or an error at the table that lacks it.
    pub fn require<T: Clone>(
        &mut self,
        value: &Option<At<T>>,
        table: &At<impl Display>,
        example: &str,
    ) -> Option<At<T>> {
        if value.is_none() {
            let key = example.split(' ').next().unwrap_or_default();
            self.sink
                .report(codes::MISSING_KEY, table.span, format!("{} has no `{key}`", table.value))
                .help(format!("add `{example}`"));
        }
        value.clone()
    }

    /// Reports an error, and gives `None`, unless exactly one of `keys` is written. Those that are have a span.
    pub fn exactly_one(&mut self, keys: &[(&str, Option<Span>)], table: &At<impl Display>) -> Option<()> {
        let what = &table.value;
        let mut written = keys.iter().filter_map(|(key, span)| Some((key, (*span)?)));
        match (written.next(), written.next()) {
            (Some(_), None) => return Some(()),
            (Some((first, earlier)), Some((second, span))) => self
                .sink
                .report(codes::CONFLICTING_KEYS, span, format!("{what} has both `{first}` and `{second}`"))
                .also(earlier, format!("`{first}` is set here"))
                .help("keep one; if the other is inherited, drop it with `unset`"),
            (None, _) => {
                let choices = list(keys.iter().map(|(key, _)| key), "or");
                self.sink
                    .report(codes::MISSING_KEY, table.span, format!("{what} needs one of {choices}"))
                    .help("add one of them; `pwc explain KEY` says what each means")
            }
        };
        None
    }

    /// Refuses `key` unless `companion`, the key that it qualifies, is there too.
    pub fn only_with(&mut self, key: (&str, Option<Span>), companion: &str, is_there: bool) {
        if let (name, Some(span)) = key
            && !is_there
        {
            self.sink
                .report(codes::CONFLICTING_KEYS, span, format!("`{name}` goes only with {companion}"))
                .help(format!("delete `{name}`; if it is inherited, drop it with `unset`"));
        }
    }
}

/// The span of an optional key, for [`SpecContext::exactly_one`] and [`SpecContext::only_with`].
pub fn key_of<T>(value: &Option<At<T>>) -> Option<Span> {
    value.as_ref().map(|value| value.key)
}

/// How messages refer to a table that the user named, as in "the mount `data`". It is worded only if one is reported.
pub struct NamedTable<'a> {
    noun: &'a str,
    name: &'a str,
}

impl<'a> NamedTable<'a> {
    pub fn at(noun: &'a str, name: &'a At<String>) -> At<Self> {
        name.with(Self { noun, name })
    }
}

impl Display for NamedTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", self.noun, quoted(self.name))
    }
}

/// Help for a name that is none of `choices`.
pub fn suggest_or_list<'a>(name: &str, choices: impl IntoIterator<Item = &'a str> + Clone) -> Help {
    suggest(name, choices.clone()).unwrap_or_else(|| format!("choose from {}", list(choices, "and")).into())
}

fn priority_class(spec: &Spec, cluster: &Cluster, sink: &mut Sink) -> Option<At<String>> {
    let keys = &spec.workload;
    match (&keys.priority, &keys.priority_class) {
        (Some(priority), Some(class)) => {
            sink.report(codes::CONFLICTING_KEYS, class.key, "both `priority` and `priority_class` are set")
                .also(priority.key, "`priority` is set here")
                .help("keep one: `priority` for the classes that pwc defines, `priority_class` for any other");
            None
        }
        (Some(priority), None) => {
            let names: Vec<_> = cluster.priority_names().collect();
            let found = names.iter().find(|name| name.eq_ignore_ascii_case(priority.trim()));
            if found.is_none() {
                let choice = if names.is_empty() {
                    "list it in `[cluster.priorities]`".into()
                } else {
                    suggest_or_list(priority, names.iter().copied())
                };
                sink.report(
                    codes::UNKNOWN_REFERENCE,
                    priority.span,
                    format!("there is no priority {}", quoted(priority)),
                )
                .help(choice.and("(`priority_class` takes any PriorityClass that exists)"));
            }
            found.map(|&name| priority.with(name.to_owned()))
        }
        (None, Some(class)) => Some(class.clone()),
        (None, None) => {
            let queue = keys.queue.as_ref().filter(|queue| !cluster.is_verbatim && cluster.declares_queue(queue))?;
            Some(queue.with("medium".to_owned()))
        }
    }
}

fn container_names<'a>(roles: &'a Roles<'a>) -> HashSet<&'a str> {
    let helpers = |pod: &'a PodKeys| pod.sidecars.keys().chain(pod.init.keys()).map(|name| name.as_str());
    let main = |program: &'a ProgramKeys| program.container_name.as_ref().map_or(MAIN_CONTAINER, |name| name.as_str());
    let programs =
        roles.groups.iter().flat_map(|role| std::iter::once(&role.keys.program).chain(role.leader.as_deref()));
    let names = programs.flat_map(|program| helpers(&program.pod).chain([main(program)]));
    names.chain(roles.head.iter().flat_map(|(pod, _)| helpers(pod))).collect()
}
