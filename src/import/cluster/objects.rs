//! The objects of a cluster, sorted by kind and checked against Kueue's types.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::amounts;
use super::normalize::{is_read_by_kueue, respell, simplify};
use crate::base::json::{Value, to_value};
use crate::base::limits;
use crate::base::wording::{Invalid, counted, list, quoted};
use crate::diff::{ObjectId, drop_bookkeeping};
use crate::import::json::{entries, is_empty, items, name, put, text, title};
use crate::k8s::Kind;
use crate::k8s::kueue::{self, GROUP};

pub const NODE: &str = "Node";
pub const NAMESPACE: &str = "Namespace";

#[derive(Default)]
pub struct Objects<'a> {
    by_kind: BTreeMap<Kind, IndexMap<ObjectId, Object>>,
    pub nodes: Vec<Value>,
    pub namespaces: Vec<Value>,
    /// Whether none of Kueue's objects is in a newer version.
    pub is_v1beta1: bool,
    unlisted: &'a [&'a str],
}

pub struct Object {
    /// In the one spelling by which objects are compared.
    pub whole: Value,
    /// The fields of its `spec` that pwc knows.
    pub spec: Value,
}

impl<'a> Objects<'a> {
    pub fn read(all: Vec<Value>, unlisted: &'a [&'a str], notes: &mut Vec<String>) -> Result<Self, Invalid> {
        let mut objects = Self { unlisted, ..Self::default() };
        let (mut versions, mut skipped, mut labelled) = (IndexSet::new(), IndexSet::new(), 0);
        let mut amounts = amounts::Changes::default();
        for mut object in all {
            match Kind::of(&object) {
                // Every cluster has these.
                Some(Kind::PriorityClass) if name(&object["metadata"]).starts_with("system-") => {}
                Some(kind) if kind == Kind::PriorityClass || kind.group() == GROUP => {
                    if kind != Kind::PriorityClass {
                        versions.insert(api_version(&object, kind)?);
                    }
                    drop_bookkeeping(&mut object);
                    labelled += usize::from(has_foreign_metadata(&object));
                    check_lists(&object, notes)?;
                    amounts.settle(&mut object);
                    objects.add(kind, &respell(object))?;
                }
                _ if object["kind"] == NODE => objects.nodes.push(object),
                _ if object["kind"] == NAMESPACE => objects.namespaces.push(object),
                _ => {
                    skipped.insert(title(&object));
                }
            }
        }
        if versions.is_empty() {
            return Err(Invalid::new(
                "there are no Kueue objects here",
                "give ClusterQueues, LocalQueues and ResourceFlavors, or read them with `pwc import --from-cluster`",
            ));
        }
        objects.is_v1beta1 = !versions.contains("v1beta2");
        note_versions(versions, notes);
        notes.extend(amounts.notes());
        if !skipped.is_empty() {
            notes.push(format!("skipped, since `[cluster]` does not describe them: {}", some_of(skipped)));
        }
        if labelled > 0 {
            let objects = counted(labelled, "object");
            notes.push(format!("left out labels and annotations that mean nothing to Kueue, on {objects}"));
        }
        Ok(objects)
    }

    fn add(&mut self, kind: Kind, object: &Value) -> Result<(), Invalid> {
        let whole = simplify(object);
        if name(&whole["metadata"]).is_empty() {
            return Err(Invalid::new(format!("a {kind} has no name"), "give it a `metadata.name`"));
        }
        let mut spec = whole["spec"].clone();
        // Quota keeps the units that it was written in.
        if let Some(groups) = spec.get_mut("resourceGroups") {
            *groups = object["spec"]["resourceGroups"].clone();
        }
        let spec = known_fields(kind, &spec).map_err(|error| {
            let reason: String = error.to_string().escape_debug().filter(|c| *c != '\\').take(300).collect();
            Invalid::new(format!("{} is not valid: {reason}", title(&whole)), "the API server would refuse it too")
        })?;
        let (id, objects) = (ObjectId::of(&whole), self.by_kind.entry(kind).or_default());
        if objects.get(&id).is_some_and(|first| first.whole != whole) {
            let message = format!("{} is given twice, and the two differ", title(&whole));
            return Err(Invalid::new(message, "keep the one that the cluster has; import one cluster at a time"));
        }
        objects.insert(id, Object { whole, spec });
        Ok(())
    }

    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.by_kind.get(&kind).into_iter().flat_map(IndexMap::values)
    }

    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.by_kind.values().flat_map(IndexMap::values)
    }

    /// An object of a kind that has no namespace.
    pub fn get(&self, kind: Kind, name: &str) -> Option<&Object> {
        self.by_kind.get(&kind)?.get(&ObjectId { kind: kind.to_string(), namespace: None, name: name.into() })
    }

    /// Says that other objects name these, which are not there, and what follows from that.
    pub fn note_missing<'n>(
        &self,
        kind: Kind,
        names: impl IntoIterator<Item = &'n str>,
        consequence: &str,
        notes: &mut Vec<String>,
    ) {
        let missing: IndexSet<&str> = names.into_iter().filter(|name| self.get(kind, name).is_none()).collect();
        if !missing.is_empty() && !self.is_unlisted(kind) {
            notes.push(format!("missing {kind} {}: {consequence}", some_of(missing.into_iter().map(quoted))));
        }
    }

    pub fn is_unlisted(&self, kind: Kind) -> bool {
        self.unlisted.contains(&kind.name())
    }
}

impl Object {
    pub fn name(&self) -> &str {
        name(&self.whole["metadata"])
    }

    pub fn namespace(&self) -> Option<&str> {
        self.whole["metadata"]["namespace"].as_str()
    }

    /// Its entry in `[cluster]`: these keys, and a patch for what is `left` of its `spec` and for its metadata.
    pub fn entry(&self, mut keys: Value, left: Value) -> (String, Value) {
        for table in ["labels", "annotations"] {
            put(&mut keys, &["patch", "object", "metadata", table], self.whole["metadata"][table].clone());
        }
        put(&mut keys, &["patch", "object", "spec"], Some(left).filter(|left| !is_empty(left)));
        (self.name().to_owned(), keys)
    }
}

/// The first few of a list that may run to hundreds.
pub fn some_of(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn api_version(object: &Value, kind: Kind) -> Result<&'static str, Invalid> {
    let written = text(&object["apiVersion"]);
    let has_alpha = matches!(kind, Kind::Topology | Kind::Cohort);
    let known: &[_] = if has_alpha { &["v1beta2", "v1beta1", "v1alpha1"] } else { &["v1beta2", "v1beta1"] };
    let Some(version) = known.iter().copied().find(|version| written == format!("{GROUP}/{version}")) else {
        let message = format!("{} has `apiVersion` {}", title(object), quoted(written));
        return Err(Invalid::new(message, format!("pwc reads `{GROUP}/v1beta1` and `{GROUP}/v1beta2`")));
    };
    // Left as they are, the server would drop these, and a queue would lose its cohort or its checks, for example.
    let foreign: &[_] = match (kind, version) {
        (Kind::ClusterQueue, "v1beta2") => &[("cohort", "cohortName"), ("admissionChecks", "admissionChecksStrategy")],
        (Kind::ClusterQueue, _) => &[("cohortName", "cohort")],
        (Kind::Cohort, "v1beta2" | "v1beta1") => &[("parent", "parentName")],
        (Kind::MultiKueueCluster, "v1beta2") => {
            &[("kubeConfig", "clusterSource.kubeConfig"), ("clusterProfileRef", "clusterSource.clusterProfileRef")]
        }
        (Kind::MultiKueueCluster, _) => &[("clusterSource", "kubeConfig"), ("clusterProfileRef", "kubeConfig")],
        _ => &[],
    };
    if let Some((field, own)) = foreign.iter().find(|(field, _)| !object["spec"][field].is_null()) {
        let message =
            format!("{} mixes API versions: it is in `{version}`, which has no `spec.{field}`", title(object));
        return Err(Invalid::new(message, format!("write `spec.{own}`, or correct its `apiVersion`")));
    }
    Ok(version)
}

fn note_versions(mut versions: IndexSet<&str>, notes: &mut Vec<String>) {
    versions.sort();
    if versions.contains("v1alpha1") && !versions.contains("v1beta2") {
        notes.push("only Kueue 0.13 and older serve `v1alpha1`: set `cluster.kueue` to the release".into());
    } else if versions.len() > 1 {
        notes.push(format!("the objects are in {}; all are read as `v1beta2`", list(versions, "and")));
    }
}

fn has_foreign_metadata(object: &Value) -> bool {
    ["labels", "annotations"]
        .iter()
        .any(|table| entries(&object["metadata"][table]).any(|(key, _)| !is_read_by_kueue(key)))
}

/// Judges the order of resources while it is still as written.
fn check_lists(object: &Value, notes: &mut Vec<String>) -> Result<(), Invalid> {
    for group in items(&object["spec"]["resourceGroups"]) {
        let covered = items(&group["coveredResources"]);
        if covered.len() > limits::WORDS {
            let message = format!("{} covers {} resources in one group", title(object), covered.len());
            return Err(Invalid::new(message, "Kueue takes at most 64"));
        }
        let is_shuffled = |flavor: &Value| {
            let listed = || items(&flavor["resources"]).iter().map(|quota| &quota["name"]);
            listed().count() == covered.len() && !listed().eq(covered) && listed().all(|name| covered.contains(name))
        };
        if items(&group["flavors"]).iter().any(is_shuffled) {
            let title = title(object);
            notes.push(format!(
                "{title} lists resources out of their covered order, which Kueue refuses; pwc sorts them"
            ));
            break;
        }
    }
    Ok(())
}

fn known_fields(kind: Kind, spec: &Value) -> serde_json::Result<Value> {
    fn through<T: Default + Serialize + DeserializeOwned>(spec: &Value) -> serde_json::Result<Value> {
        Ok(to_value(&if spec.is_null() { T::default() } else { T::deserialize(spec)? }))
    }
    match kind {
        Kind::Topology => through::<kueue::TopologySpec>(spec),
        Kind::ResourceFlavor => through::<kueue::ResourceFlavorSpec>(spec),
        Kind::ProvisioningRequestConfig => through::<kueue::ProvisioningConfigSpec>(spec),
        Kind::MultiKueueConfig => through::<kueue::MultiKueueConfigSpec>(spec),
        Kind::MultiKueueCluster => through::<kueue::MultiKueueClusterSpec>(spec),
        Kind::AdmissionCheck => through::<kueue::AdmissionCheckSpec>(spec),
        Kind::Cohort => through::<kueue::CohortSpec>(spec),
        Kind::ClusterQueue => through::<kueue::ClusterQueueSpec>(spec),
        Kind::LocalQueue => through::<kueue::LocalQueueSpec>(spec),
        _ => Ok(Value::Null),
    }
}
