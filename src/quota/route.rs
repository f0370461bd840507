//! The way from a workload, through a LocalQueue in its namespace, to a queue that would consider it.

use indexmap::IndexSet;

use super::demand::Demand;
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::{At, Span};
use crate::base::wording::{list, quoted, suggest};
use crate::ir::{Cluster, DEFAULT, LocalQueue, Queue};
use crate::k8s::kueue::NAMESPACE_NAME;
use crate::k8s::view::Cursor;
use crate::k8s::{Kind, Object};

pub enum Route<'a> {
    /// Straight to the scheduler.
    Direct,
    Through(&'a Queue),
    /// There is no telling which queue it reaches.
    Unknown,
    Refused,
}

/// Kueue gives a workload that names no queue to the LocalQueue `default`, if its namespace has one.
fn default_queue<'a>(demand: &Demand, cluster: &'a Cluster) -> Option<(&'a LocalQueue, &'a Queue)> {
    cluster.route(DEFAULT, Some(namespace(demand).unwrap_or(DEFAULT)))
}

/// The queue that a workload's `queue` leads to, or that Kueue gives it.
pub fn queue_of<'a>(demand: &Demand, cluster: &'a Cluster) -> Option<&'a Queue> {
    let found = match &demand.queue {
        Some(name) => cluster.route(name, namespace(demand)),
        None => default_queue(demand, cluster),
    };
    found.map(|(_, queue)| queue)
}

/// Whether Kueue manages the workload, through a queue that pwc may or may not know.
pub fn is_queued(demand: &Demand, cluster: &Cluster) -> bool {
    demand.queue.is_some() || default_queue(demand, cluster).is_some()
}

pub fn route<'a>(demand: &Demand, cluster: &'a Cluster, objects: &[Object], sink: &mut Sink) -> Route<'a> {
    let (local, queue) = match &demand.queue {
        None => match default_queue(demand, cluster) {
            Some(found) => found,
            None => return Route::Direct,
        },
        Some(_) if cluster.queues.is_empty() => return Route::Unknown,
        Some(name) if !cluster.declares_queue(name) => {
            report_unknown(name, cluster, sink);
            return Route::Refused;
        }
        Some(name) => match cluster.route(name, namespace(demand)) {
            Some(found) if found.0.may_be_in(namespace(demand).unwrap_or(DEFAULT)) => found,
            elsewhere => {
                report_elsewhere(name, demand, cluster, sink);
                let otherwise = if demand.namespace.is_some() { Route::Refused } else { Route::Unknown };
                return elsewhere.map_or(otherwise, |(_, queue)| Route::Through(queue));
            }
        },
    };
    let Some(object) = objects.iter().find(|it| it.is(Kind::ClusterQueue) && it.name() == *queue.name) else {
        return Route::Through(queue);
    };
    let spec = Cursor::root(object).get("spec");
    let policy = spec.get("stopPolicy");
    if policy.text_or("None") != "None" {
        warn_of_stop(&queue.name, policy.span(), queue.policy.stop.is_some(), demand, sink);
    } else if let Some(stop) = local.stop {
        warn_of_stop(&local.name, stop.span, true, demand, sink);
    }
    if is_selected(demand, queue, spec.get("namespaceSelector"), sink) { Route::Through(queue) } else { Route::Refused }
}

fn namespace(demand: &Demand) -> Option<&str> {
    demand.namespace.as_ref().map(|name| name.as_str())
}

fn report_unknown(name: &At<String>, cluster: &Cluster, sink: &mut Sink) {
    let names = |locals: &mut dyn Iterator<Item = &LocalQueue>| -> IndexSet<String> {
        locals.map(|local| local.name.value.clone()).take(limits::SUGGESTIONS).collect()
    };
    if let Some(queue) = cluster.queues.iter().find(|queue| queue.name == *name) {
        let help = if queue.local_queues.is_empty() {
            "it has none: add one to its `local_queues`, as `\"NAMESPACE/NAME\"`".to_owned()
        } else {
            format!("use {}", list(names(&mut queue.local_queues.iter()), "or"))
        };
        let message = format!("{} is a ClusterQueue, and `queue` names a LocalQueue", quoted(name));
        sink.report(codes::UNKNOWN_REFERENCE, name.span, message)
            .also(queue.local_queues.span, "its LocalQueues")
            .help(help);
        return;
    }
    let known = names(&mut cluster.local_queues().map(|(local, _)| local));
    let help = suggest(name, known.iter().map(String::as_str)).unwrap_or_else(|| {
        if known.is_empty() {
            "no queue has a LocalQueue yet: add one to `local_queues`, as `\"NAMESPACE/NAME\"`".into()
        } else {
            format!("use {}, or declare it in `[cluster.queues]`", list(&known, "or")).into()
        }
    });
    sink.report(codes::UNKNOWN_REFERENCE, name.span, format!("the cluster has no queue called {}", quoted(name)))
        .help(help);
}

/// The LocalQueue exists, but only in other namespaces.
fn report_elsewhere(name: &At<String>, demand: &Demand, cluster: &Cluster, sink: &mut Sink) {
    let named = || cluster.local_queues().filter(|(local, _)| local.name == *name);
    let homes = || named().filter_map(|(local, _)| local.namespace.as_ref()).take(limits::SUGGESTIONS);
    let Some((local, queue)) = named().next() else {
        return;
    };
    let diagnostic = match &demand.namespace {
        Some(namespace) => {
            let follows_namespaces = local.name == queue.name
                && queue.namespaces.as_ref().is_some_and(|served| {
                    served.iter().eq(queue.local_queues.iter().filter_map(|local| local.namespace.as_ref()))
                });
            let cure = if follows_namespaces {
                format!("add {} to the queue's `namespaces`", quoted(namespace))
            } else {
                format!("add {} to the queue's `local_queues`", quoted(&format!("{namespace}/{name}")))
            };
            let message = format!("queue {} does not serve the namespace {}", quoted(name), quoted(namespace));
            sink.report(codes::NAMESPACE_NOT_SERVED, namespace.span, message)
                .help(format!("use {}, or {cure}", list(homes(), "or")))
        }
        None => {
            let message = format!("the workload has no namespace, and queue {} does not serve `default`", quoted(name));
            sink.report(codes::ASSUMED_NAMESPACE, name.span, message)
                .help(format!("set `namespace` to {}", list(homes(), "or")))
        }
    };
    diagnostic.also(queue.local_queues.span, format!("it serves {}", list(homes(), "and")));
}

fn warn_of_stop(queue: &str, cause: Span, is_key: bool, demand: &Demand, sink: &mut Sink) {
    let message = format!("queue {} is stopped, so the workload would wait", quoted(queue));
    sink.report(codes::STOPPED_QUEUE, demand.queue.as_ref().map_or(cause, |name| name.span), message)
        .also(cause, "it admits nothing while this is set")
        .help(format!("remove the queue's `{}`, or use another queue", if is_key { "stop" } else { "stopPolicy" }));
}

/// Whether the queue's `namespaceSelector` may take the workload.
fn is_selected(demand: &Demand, queue: &Queue, selector: Cursor, sink: &mut Sink) -> bool {
    let name = namespace(demand).unwrap_or(DEFAULT);
    let Some(rule) = excluding(selector, name) else {
        return true;
    };
    let (code, span, lead) = match &demand.namespace {
        Some(namespace) => (codes::NAMESPACE_NOT_SERVED, namespace.span, ""),
        None => {
            let span = demand.queue.as_ref().map_or(rule, |name| name.span);
            // Without a selector, no namespace would do.
            if selector.exists() {
                (codes::ASSUMED_NAMESPACE, span, "the workload has no namespace, and ")
            } else {
                (codes::NAMESPACE_NOT_SERVED, span, "")
            }
        }
    };
    let help = if queue.patch.is_empty() {
        "use a namespace that matches, or change the queue's `namespaces` or `namespace_labels`"
    } else {
        "remove this part of the patch, since `namespaces` sets the selector, or use a namespace that matches"
    };
    let name = quoted(name);
    let message = format!("{lead}the `namespaceSelector` of queue {} excludes {name}", quoted(&queue.name));
    sink.report(code, span, message).also(rule, format!("{name} does not match this")).help(help);
    code == codes::ASSUMED_NAMESPACE
}

/// A requirement that the namespace fails. Of its labels, only the one that holds its name is known.
fn excluding(selector: Cursor, namespace: &str) -> Option<Span> {
    if !selector.exists() {
        return Some(selector.span());
    }
    let label = selector.at(&["matchLabels", NAMESPACE_NAME]);
    if label.exists() && label.text() != namespace {
        return Some(label.span());
    }
    let fails = |rule: &Cursor| {
        let is_listed = rule.get("values").items().any(|it| it.text() == namespace);
        rule.get("key").text() == NAMESPACE_NAME
            && match rule.get("operator").text() {
                "In" => !is_listed,
                "NotIn" => is_listed,
                operator => operator == "DoesNotExist",
            }
    };
    let mut rules = selector.get("matchExpressions").items();
    rules.find(fails).map(|rule| rule.span())
}
