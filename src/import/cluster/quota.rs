//! `quota`, from resource groups.

use std::collections::HashSet;

use super::amounts::amount;
use super::objects::Object;
use super::pools::Pools;
use crate::base::json::{Map, Value, json};
use crate::base::wording::{Invalid, list, quoted};
use crate::import::json::{entries, items, name, put, texts, title};
use crate::k8s::view::Cursor;

/// Flavors with the same resources form a group again when they are built, so the groups need no key.
pub fn import(owner: &Object, groups: &Value, pools: &Pools) -> Result<Value, Invalid> {
    let refuse = |fault: String, help: String| {
        Invalid::new(format!("{} {fault}, which Kueue refuses", title(&owner.whole)), help)
    };
    let (mut quotas, mut seen) = (Map::new(), HashSet::new());
    for group in items(groups) {
        let covered = texts(&group["coveredResources"]);
        if let Some(again) = covered.iter().find(|resource| !seen.insert(**resource)) {
            return Err(refuse(format!("covers {} twice", quoted(again)), "a resource belongs to one group".into()));
        }
        for flavor in items(&group["flavors"]) {
            let (pool, resources) = (name(flavor), items(&flavor["resources"]));
            if !resources.iter().map(name).eq(covered.iter().copied()) {
                let fault = format!("gives the flavor {} other resources than its group covers", quoted(pool));
                return Err(refuse(fault, format!("list {}", list(covered.iter().map(|it| it.escape_debug()), "and"))));
            }
            if let Some(quota) = resources.iter().find(|quota| quota["nominalQuota"].is_null()) {
                let fault = format!("has no `nominalQuota` of {} in {}", quoted(name(quota)), quoted(pool));
                return Err(refuse(fault, "give it one; 0 will do".into()));
            }
            if quotas.insert(pool.into(), quota(resources, pools.get(pool).and_then(|it| it.chips))).is_some() {
                return Err(refuse(
                    format!("lists the flavor {} twice", quoted(pool)),
                    "a flavor belongs to one group".into(),
                ));
            }
        }
    }
    Ok(quotas.into())
}

fn quota(resources: &[Value], chips: Option<&str>) -> Value {
    let mut keys = json!({});
    for (key, field) in [("resources", "nominalQuota"), ("borrow", "borrowingLimit"), ("lend", "lendingLimit")] {
        for resource in resources {
            let (name, written) = (name(resource), Cursor::of(resource).get(field));
            put(&mut keys, &[key, name], written.quantity().map_or(written.value.clone(), |it| amount(name, it)));
        }
    }
    let is_count = |amount: &Value| amount.as_u64().is_some_and(|count| i32::try_from(count).is_ok());
    match (resources, chips) {
        ([_], Some(chips)) if entries(&keys).all(|(_, amounts)| is_count(&amounts[chips])) => entries(&keys)
            .map(|(key, amounts)| (if key == "resources" { "chips" } else { key }, amounts[chips].clone()))
            .collect(),
        _ => keys,
    }
}
