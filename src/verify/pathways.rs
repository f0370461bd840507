//! What the Pathways servers need of their pods.

use indexmap::{IndexMap, IndexSet};

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::Span;
use crate::base::wording::list;
use crate::ir::{LIBTPU_VARIABLE, Workload, is_pathways_server};
use crate::k8s::view::{Cursor, PodSet, references};

/// Whether pwc added this container as the resource manager, the proxy or a worker.
pub fn is_server(container: Cursor, resolved: &Workload) -> bool {
    resolved.pathways.is_some() && is_pathways_server(container.get("name").text())
}

pub fn check_libtpu(pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    let mut lacking: IndexMap<Span, IndexSet<&str>> = IndexMap::new();
    for server in pod_sets.iter().flat_map(PodSet::containers).filter(|container| is_server(*container, resolved)) {
        if let Some(path) = libtpu_path(server)
            && !is_mounted(path.text(), server)
        {
            lacking.entry(path.span()).or_default().insert(server.get("name").text());
        }
    }
    for (span, names) in lacking {
        let names = Vec::from_iter(names);
        sink.report(codes::LIBTPU_NOT_MOUNTED, span, format!("no mount covers this path in {}", list(&names, "or")))
            .help(format!("mount its directory with `on = {names:?}`"));
    }
}

/// The path that `pathways.libtpu` gave, or that a patch put in its place.
fn libtpu_path(server: Cursor) -> Option<Cursor> {
    let variable = server.get("env").named(LIBTPU_VARIABLE)?;
    let path = variable.get("value");
    // Setting the variable in `env` is how to name a file of the image.
    let is_known = path.is_set() && references(path.text()).next().is_none();
    (is_known && !variable.is_named_by_user()).then_some(path)
}

fn is_mounted(path: &str, container: Cursor) -> bool {
    container.get("volumeMounts").items().any(|mount| {
        let below = path.strip_prefix(mount.get("mountPath").text().trim_end_matches('/'));
        below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}
