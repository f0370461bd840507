//! What differs between two versions of a mount's shipped files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use k8s_openapi::ByteString;
use serde::Deserialize;
use similar::TextDiff;

use crate::base::json::Value;
use crate::k8s::{items, text, view};

const CONTENT: [&str; 2] = ["data", "binaryData"];
/// Comparing takes time in the square of the lines that differ.
const MOST_LINES: usize = 20_000;
const CONTEXT_LINES: usize = 2;

#[derive(Clone, Debug)]
pub struct ShippedChange {
    /// From the mount.
    pub path: String,
    /// Its size before and after, or `None` where there is no such file.
    pub bytes: [Option<usize>; 2],
    /// The hunks of a unified diff. Empty unless both sides are text, and of a length to compare.
    pub hunks: String,
}

/// The name of a ConfigMap of shipped files without its hash, which all versions of those files have in common.
pub fn stem(object: &Value) -> Option<&str> {
    if !view::is_shipped(object) {
        return None;
    }
    Some(text(&object["metadata"]["name"]).rsplit_once('-')?.0)
}

/// The rest of the ConfigMap, which is compared as any object is.
pub fn without_content(config_map: &Value) -> Value {
    let fields = config_map.as_object().into_iter().flatten().filter(|(field, _)| !CONTENT.contains(&field.as_str()));
    Value::Object(fields.map(|(field, value)| (field.clone(), value.clone())).collect())
}

/// The path of each key that is not its own path. Only the volumes that mount a ConfigMap say that.
pub fn paths<'a>(objects: impl Iterator<Item = &'a Value>) -> HashMap<&'a str, &'a str> {
    let references = objects.flat_map(view::config_map_references);
    references.flat_map(|it| items(&it["items"])).map(|item| (text(&item["key"]), text(&item["path"]))).collect()
}

pub fn changes(old: &Value, new: &Value, paths: &HashMap<&str, &str>) -> Vec<ShippedChange> {
    let (old, new) = (contents(old), contents(new));
    let keys: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    let changed = keys.into_iter().filter(|key| old.get(key) != new.get(key)).map(|key| {
        let sides = [old.get(key), new.get(key)];
        ShippedChange {
            path: paths.get(key).copied().unwrap_or(key).to_owned(),
            bytes: sides.map(|bytes| bytes.map(Vec::len)),
            hunks: hunks(sides.map(|bytes| bytes.map_or(&[][..], Vec::as_slice))).unwrap_or_default(),
        }
    });
    changed.collect()
}

fn contents(config_map: &Value) -> BTreeMap<&str, Vec<u8>> {
    let [texts, binaries] = CONTENT.map(|field| config_map[field].as_object().into_iter().flatten());
    let texts = texts.map(|(key, value)| (key.as_str(), text(value).into()));
    let decode = |value: &Value| ByteString::deserialize(value).map_or_else(|_| value.to_string().into(), |it| it.0);
    texts.chain(binaries.map(|(key, value)| (key.as_str(), decode(value)))).collect()
}

fn hunks(sides: [&[u8]; 2]) -> Option<String> {
    let [old, new] = sides.map(|bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')));
    let (old, new) = (old?, new?);
    if old.lines().count().max(new.lines().count()) > MOST_LINES {
        return None;
    }
    Some(TextDiff::from_lines(old, new).unified_diff().context_radius(CONTEXT_LINES).to_string())
}
