//! What differs between two sets of objects, by meaning, and what applying each difference would do.

mod compare;
mod display;
mod effect;
mod files;
mod formats;
mod normalize;
mod pairing;

use std::cell::LazyCell;
use std::collections::HashMap;

pub use compare::compare;
pub use files::ShippedChange;
pub use normalize::{drop_bookkeeping, label_default_queue, without_defaults};

use crate::base::json::Value;
use crate::k8s::{Kind, Versions, text, view};
use pairing::{pair, unpaired};

/// Either side may be rendered manifests or objects read back from a cluster.
pub fn diff(old: &[Value], new: &[Value], versions: &Versions) -> Diff {
    let partners = pair(old, new);
    let autoscalers = [old, new].map(autoscalers_by_target);
    let paths = LazyCell::new(|| files::paths(old.iter().chain(new)));
    let mut objects = Vec::new();
    for (after, partner) in new.iter().zip(&partners) {
        let mut files = Vec::new();
        let (status, changes) = match partner.and_then(|index| old.get(index)) {
            Some(before) if view::is_shipped(before) && view::is_shipped(after) => {
                files = files::changes(before, after, &paths);
                let [before, after] = [before, after].map(files::without_content);
                (ObjectChange::Changed, changes(&before, &after, [&[], &[]], versions))
            }
            Some(before) => {
                let sides = [(before, &autoscalers[0]), (after, &autoscalers[1])]
                    .map(|(object, known)| known.get(text(&object["metadata"]["name"])).map_or(&[][..], Vec::as_slice));
                (ObjectChange::Changed, changes(before, after, sides, versions))
            }
            None => (ObjectChange::Added, Vec::new()),
        };
        if status == ObjectChange::Added || !changes.is_empty() || !files.is_empty() {
            objects.push(ObjectDiff { id: ObjectId::of(after), status, changes, files });
        }
    }
    let removed = unpaired(old, &partners).into_iter().map(|(_, before)| ObjectDiff {
        id: ObjectId::of(before),
        status: ObjectChange::Removed,
        changes: Vec::new(),
        files: Vec::new(),
    });
    objects.extend(removed);
    Diff { objects }
}

/// The objects that differ, in the new order, and then those that were removed.
#[derive(Clone, Debug)]
pub struct Diff {
    pub objects: Vec<ObjectDiff>,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct ObjectDiff {
    pub id: ObjectId,
    pub status: ObjectChange,
    /// Empty unless the status is `Changed`.
    pub changes: Vec<FieldChange>,
    /// For a ConfigMap of shipped files, which cannot change in place.
    pub files: Vec<ShippedChange>,
}

impl ObjectDiff {
    /// Whether it stops something that runs. What a change of shipped files does shows on the workload.
    pub fn is_disruptive(&self) -> bool {
        let is_lost = self.status == ObjectChange::Removed || self.effect() == Some(Effect::Recreate);
        is_lost && self.id.kind != Kind::ConfigMap.name()
    }

    /// The most disruptive effect among the changes.
    pub fn effect(&self) -> Option<Effect> {
        if !self.files.is_empty() {
            return Some(Effect::Recreate);
        }
        self.changes.iter().map(|change| change.effect).max()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl ObjectId {
    pub fn of(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Self {
            kind: text(&object["kind"]).unwrap_or_default(),
            namespace: text(&object["metadata"]["namespace"]),
            name: text(&object["metadata"]["name"]).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectChange {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug)]
pub struct FieldChange {
    pub path: FieldPath,
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Only the order of a list's items changed. The values are then lists of their names.
    pub is_order: bool,
    /// The field is `replicas`, and a new autoscaler takes it over.
    pub is_handover: bool,
    pub effect: Effect,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldPath(pub Vec<PathSegment>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathSegment {
    Field(String),
    /// An item of a list: the value of its key, or its index in a list without keys.
    Item(String),
}

/// From the least disruptive to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    InPlace,
    /// Replicas are replaced one after another.
    Rolling,
    /// The cluster refuses or ignores the change, so the object has to be deleted and made again.
    Recreate,
}

fn autoscalers_by_target(objects: &[Value]) -> HashMap<&str, Vec<Value>> {
    let mut grouped = HashMap::<_, Vec<_>>::new();
    for object in objects.iter().filter(|object| object["kind"] == Kind::HorizontalPodAutoscaler) {
        if let Some((_, name)) = view::target(object) {
            grouped.entry(name).or_default().push(object.clone());
        }
    }
    grouped
}

/// Whether an autoscaler among `neighbours` points at this LWS.
pub fn is_autoscaled(object: &Value, neighbours: &[Value]) -> bool {
    object["kind"] == Kind::LeaderWorkerSet && neighbours.iter().any(|other| view::scales(other, object))
}

/// The changes to one object. `sides` hold any autoscalers of it, among the old objects and among the new.
pub fn changes(old: &Value, new: &Value, sides: [&[Value]; 2], versions: &Versions) -> Vec<FieldChange> {
    let [all_old, all_new] = sides;
    let is_scaled = new["spec"]["replicas"].is_null() && is_autoscaled(new, all_new);
    let (before, after) = normalize::normalize(old, new, is_scaled && is_autoscaled(old, all_old));
    let is_renamed = ["name", "namespace"].iter().any(|field| before["metadata"][field] != after["metadata"][field]);
    let mut changes = compare::compare(&before, &after);
    for change in &mut changes {
        change.is_handover = is_scaled && change.path.to_string() == "spec.replicas";
        change.effect = if is_renamed { Effect::Recreate } else { effect::effect(old, change, versions) };
    }
    changes
}
