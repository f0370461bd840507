//! What a queue can borrow when the rest of its tree of cohorts is idle.
//!
//! This is Kueue's arithmetic. Quota flows up the tree, and each member keeps back what exceeds its lending limit.
//! A member can then use what it kept and all that its parent can use, up to its borrowing limit.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::source::Span;
use crate::base::units::Quantity;
use crate::k8s::view::{Cursor, cohort_of, flavor_quotas};
use crate::k8s::{Kind, Object};

/// A flavor and a resource.
pub type Key<'a> = (&'a str, &'a str);

#[derive(Clone, Default)]
pub struct Allowance<'a> {
    pub nominal: Quantity,
    /// What it can borrow.
    pub borrowable: Quantity,
    /// What it could borrow if it had no limit of its own.
    pub lent: Quantity,
    pub borrowing_limit: Option<Quantity>,
    pub span: Span,
    /// The limits of others that keep `lent` down.
    pub obstacles: Vec<Obstacle<'a>>,
}

#[derive(Clone, Copy)]
pub struct Obstacle<'a> {
    pub name: &'a str,
    /// `queue` or `cohort`.
    pub owner: &'static str,
    /// `lend` or `borrow`.
    pub key: &'static str,
    pub span: Span,
}

/// A ClusterQueue or a Cohort.
struct Member<'a> {
    name: &'a str,
    is_queue: bool,
    /// The index of its cohort.
    parent: Option<usize>,
    /// Its own entry for each flavor and resource.
    quotas: HashMap<Key<'a>, Cursor<'a>>,
    /// Its own quota, and what its members lend it.
    subtree: HashMap<Key<'a>, Quantity>,
}

/// For each flavor and resource of `queue`, which is one of `objects`.
pub fn allowances<'a>(queue: &'a Object, objects: &'a [Object]) -> IndexMap<Key<'a>, Allowance<'a>> {
    let own = |(key, quota): (Key<'a>, Cursor<'a>)| {
        let nominal = quota.get("nominalQuota");
        let allowance = Allowance {
            nominal: nominal.quantity().unwrap_or_default(),
            borrowing_limit: quota.get("borrowingLimit").quantity(),
            span: nominal.span(),
            ..Allowance::default()
        };
        (key, allowance)
    };
    let mut allowances: IndexMap<Key, Allowance> = quotas(queue).map(own).collect();
    let mut members = tree(queue, objects);
    let Some(index) = members.iter().position(|it| it.is_queue && it.name == queue.name()) else {
        return allowances;
    };
    let mut ancestry: Vec<usize> = std::iter::successors(Some(index), |&index| members[index].parent).collect();
    ancestry.reverse();

    // Members come after their parents, so this goes from the leaves up.
    for index in (0..members.len()).rev() {
        let (earlier, later) = members.split_at_mut(index);
        let (member, is_ancestor) = (&later[0], ancestry.binary_search(&index).is_ok());
        let Some(parent) = member.parent else { continue };
        for (key, &quota) in &member.subtree {
            let Some(allowance) = allowances.get_mut(key) else { continue };
            let kept = member.kept(key);
            if !kept.is_zero() && !is_ancestor {
                allowance.obstacles.push(member.obstacle(key, "lend", "lendingLimit"));
            }
            let total = earlier[parent].subtree.entry(*key).or_default();
            *total = total.saturating_add(quota.saturating_sub(kept));
        }
    }

    for (key, allowance) in &mut allowances {
        allowance.obstacles.reverse();
        let mut usable = Quantity::ZERO;
        for member in ancestry.iter().map(|&index| &members[index]) {
            let quota = member.subtree.get(key).copied().unwrap_or_default();
            let offered = if member.parent.is_some() { member.kept(key).saturating_add(usable) } else { quota };
            let limit = member.limit(key, "borrowingLimit");
            usable = limit.map_or(offered, |limit| offered.min(quota.saturating_add(limit)));
            if member.is_queue {
                allowance.lent = offered.saturating_sub(quota);
                allowance.borrowable = usable.saturating_sub(quota);
            } else if usable < offered {
                allowance.obstacles.push(member.obstacle(key, "borrow", "borrowingLimit"));
            }
        }
    }
    allowances
}

fn quotas(object: &Object) -> impl Iterator<Item = (Key<'_>, Cursor<'_>)> {
    flavor_quotas(Cursor::root(object)).flat_map(|flavor| {
        let resources = flavor.get("resources").items();
        resources.map(move |quota| ((flavor.get("name").text(), quota.get("name").text()), quota))
    })
}

/// All the members of the queue's tree, each after its parent. Empty for a queue that has no cohort, or is in a cycle.
fn tree<'a>(queue: &'a Object, objects: &'a [Object]) -> Vec<Member<'a>> {
    let parent = |object: &'a Object| cohort_of(Cursor::root(object)).value.as_str();
    let cohorts: HashMap<&str, &Object> =
        objects.iter().filter(|it| it.is(Kind::Cohort)).map(|it| (it.name(), it)).collect();
    // A cohort needs no object, and then has no parent.
    let above = |name: &&str| parent(cohorts.get(name)?);
    let root = std::iter::successors(parent(queue), above).take(cohorts.len() + 1).last();
    let Some(root) = root.filter(|root| above(root).is_none()) else {
        return Vec::new();
    };

    let mut children = HashMap::<&str, Vec<&Object>>::new();
    for object in objects {
        if let Some(parent) = parent(object) {
            children.entry(parent).or_default().push(object);
        }
    }
    let mut members = vec![Member::new(root, cohorts.get(root).copied(), None)];
    let mut index = 0;
    while let Some(member) = members.get(index) {
        if !member.is_queue {
            let below = children.remove(member.name).unwrap_or_default();
            members.extend(below.into_iter().map(|object| Member::new(object.name(), Some(object), Some(index))));
        }
        index += 1;
    }
    members
}

impl<'a> Member<'a> {
    fn new(name: &'a str, object: Option<&'a Object>, parent: Option<usize>) -> Self {
        let quotas: HashMap<Key, Cursor> = object.into_iter().flat_map(quotas).collect();
        let nominal = |quota: &Cursor| quota.get("nominalQuota").quantity().unwrap_or_default();
        let subtree = quotas.iter().map(|(key, quota)| (*key, nominal(quota))).collect();
        let is_queue = object.is_some_and(|it| it.is(Kind::ClusterQueue));
        Self { name, is_queue, parent, quotas, subtree }
    }

    fn limit(&self, key: &Key<'a>, field: &'static str) -> Option<Quantity> {
        self.quotas.get(key)?.get(field).quantity()
    }

    /// What it does not lend.
    fn kept(&self, key: &Key<'a>) -> Quantity {
        let quota = self.subtree.get(key).copied().unwrap_or_default();
        self.limit(key, "lendingLimit").map_or(Quantity::ZERO, |limit| quota.saturating_sub(limit))
    }

    fn obstacle(&self, at: &Key<'a>, key: &'static str, field: &'static str) -> Obstacle<'a> {
        let span = self.quotas.get(at).map(|quota| quota.get(field).span()).unwrap_or_default();
        Obstacle { name: self.name, owner: if self.is_queue { "queue" } else { "cohort" }, key, span }
    }
}
