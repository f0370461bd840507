//! The keys of the table at the cursor: pwc's, Kubernetes', or the names that the spec's layers have chosen.

use super::offer::{CompletionKind, Offer, entries};
use crate::document::{self, Accepted, Level, Node, covers};
use crate::editor::workspace::View;
use crate::fix::{Slot, SlotKind};
use crate::spec::schema::Key;
use crate::spec::{Spec, split_role};

pub fn offers(view: View<'_>, slot: &Slot) -> Vec<Offer> {
    let path = slot.keys();
    let own = view.reference().children(&path);
    let mut offers: Vec<Offer> = if !own.is_empty() {
        own.iter().map(of_key).collect()
    } else if let Accepted::Keys(fields) = document::accepted_at::<Spec>(&slot.steps()) {
        fields.into_iter().map(|field| of_field(slot, field)).collect()
    } else {
        names(view, &path, slot)
    };

    let (table, cursor) = (view.node(&path), view.cursor(slot.token.start));
    let is_set = |node: &Node| view.holds(node.key) && !covers(node.key, cursor) && node.table().is_none();
    offers.retain(|offer| !table.and_then(|table| table.get(&offer.label)).is_some_and(is_set));
    if slot.kind == SlotKind::Header {
        offers.retain(|offer| offer.kind == CompletionKind::Table);
    }
    offers
}

fn kind(holds_keys: bool) -> CompletionKind {
    if holds_keys { CompletionKind::Table } else { CompletionKind::Key }
}

fn of_key(key: &Key) -> Offer {
    let takes = key.takes().replace('`', "");
    Offer::new(kind(takes == "table" || !key.children.is_empty()), key.name()).detail(takes).docs(&key.description)
}

/// A field under `patch`.
fn of_field(slot: &Slot, field: &str) -> Offer {
    let below = |steps: &[Option<&str>]| document::accepted_at::<Spec>(&[&slot.steps(), steps].concat());
    let holds_keys = [&[Some(field)][..], &[Some(field), None]].map(below).iter().any(Accepted::is_table);
    Offer::new(kind(holds_keys), field)
}

/// The names that a table can refer to, or else those that it has from any layer or inherits from the top level.
fn names(view: View<'_>, path: &[&str], slot: &Slot) -> Vec<Offer> {
    let is_named_table = path.iter().fold(Level::Keys, |level, key| level.below(&level.fold(key))) != Level::Keys;
    let tables = match path {
        ["cluster", "queues" | "cohorts", _, "quota"] => vec![view.node(&["cluster", "pools"])],
        ["groups", own, "depends_on" | "depends-on"] => {
            let others = entries(view.node(&["groups"])).filter(|(name, _)| name != own);
            return others.map(|(name, _)| Offer::new(CompletionKind::Key, name)).collect();
        }
        ["sweep"] => {
            let unswept = entries(view.node(&["vars"])).filter(|(_, variable)| !is_axis(view, variable));
            return unswept.map(|(name, _)| Offer::new(CompletionKind::Key, name)).collect();
        }
        _ if is_named_table => vec![view.node(path), view.node(split_role(path).1)],
        _ => Vec::new(),
    };
    let cursor = view.cursor(slot.token.start);
    let named = tables.into_iter().flat_map(entries).filter(|(_, node)| !covers(node.key, cursor));
    named.map(|(name, node)| Offer::new(kind(node.table().is_some()), name)).collect()
}

/// Whether this buffer's `[sweep]` sets the variable. The merged tree has no `sweep`, so the text has to tell.
fn is_axis(view: View<'_>, variable: &Node) -> bool {
    view.holds(variable.key)
        && Slot::at(view.text, variable.key.range().start).is_some_and(|slot| slot.keys() == ["sweep"])
}
