//! Decides which old object each new one replaces.

use std::collections::{HashMap, HashSet};

use super::{ObjectId, files};
use crate::base::json::Value;
use crate::k8s::{Kind, labels, text};

/// For each new object, the index of the old one that it replaces.
pub fn pair(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut by_name: HashMap<_, Vec<(usize, Option<String>)>> = HashMap::new();
    for (index, id) in old.iter().map(ObjectId::of).enumerate() {
        by_name.entry((id.kind, id.name)).or_default().push((index, id.namespace));
    }
    let mut partners = vec![None; new.len()];
    // A namespace that is left out is whichever the object was applied to, but an exact match comes first.
    for is_exact in [true, false] {
        for (id, partner) in new.iter().map(ObjectId::of).zip(&mut partners) {
            let fits = |other: &Option<String>| {
                *other == id.namespace || !is_exact && (other.is_none() || id.namespace.is_none())
            };
            if partner.is_none()
                && let Some(candidates) = by_name.get_mut(&(id.kind.clone(), id.name.clone()))
                && let Some(position) = candidates.iter().position(|(_, namespace)| fits(namespace))
            {
                *partner = Some(candidates.remove(position).0);
            }
        }
    }
    // A workload that only `name_hash` renamed, or that moved to another namespace, is still the same workload.
    let mut kin = HashMap::<_, (Vec<usize>, Vec<usize>)>::new();
    for (index, object) in unpaired(old, &partners) {
        kin.entry(lineage(object)).or_default().0.push(index);
    }
    for (index, object) in new.iter().enumerate().filter(|(index, _)| partners[*index].is_none()) {
        kin.entry(lineage(object)).or_default().1.push(index);
    }
    for (lineage, (removed, added)) in kin {
        if let (Some(_), [removed], [added]) = (lineage, removed.as_slice(), added.as_slice()) {
            partners[*added] = Some(*removed);
        }
    }
    pair_shipped_files(old, new, &mut partners);
    partners
}

/// An edit to a shipped file renames its ConfigMap. A new one replaces an old one that differs only in its hash.
fn pair_shipped_files(old: &[Value], new: &[Value], partners: &mut [Option<usize>]) {
    let mut removed = HashMap::<&str, Vec<usize>>::new();
    for (index, object) in unpaired(old, partners) {
        if let Some(stem) = files::stem(object) {
            removed.entry(stem).or_default().push(index);
        }
    }
    for (object, partner) in new.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        let namespace = &object["metadata"]["namespace"];
        let fits = |index: &usize| {
            let other = &old[*index]["metadata"]["namespace"];
            other == namespace || other.is_null() || namespace.is_null()
        };
        if let Some(candidates) = files::stem(object).and_then(|stem| removed.get_mut(stem))
            && let Some(position) = candidates.iter().position(fits)
        {
            *partner = Some(candidates.remove(position));
        }
    }
}

/// What an edit leaves of a workload's identity: its kind, its name without any hash, and its values in a sweep.
fn lineage(object: &Value) -> Option<(Kind, Vec<&str>, &str)> {
    let (kind, metadata) = (Kind::of(object).filter(|kind| kind.is_workload())?, &object["metadata"]);
    let is_hash = |part: &str| part.len() == 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let parts = text(&metadata["name"]).split('-').filter(|part| !is_hash(part));
    Some((kind, parts.collect(), text(&metadata["annotations"][labels::SWEEP])))
}

pub fn unpaired<'a>(old: &'a [Value], partners: &[Option<usize>]) -> Vec<(usize, &'a Value)> {
    let paired: HashSet<_> = partners.iter().flatten().collect();
    (old.iter().enumerate()).filter(|(index, _)| !paired.contains(index)).collect()
}
