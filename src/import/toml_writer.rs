//! Lays a drafted spec out as a person would write it.

use std::ops::Range;

use super::json::{entries, items};
use crate::base::json::Value;

const WIDTH: usize = 100;

/// The keys of a spec in the order of the manual. Each row is a paragraph of the top level.
const ORDER: &[&str] = &[
    "unset name namespace min max cpu metric target accelerator topology chips_per_host slices nodes replicas slicing \
     containers_per_host capacity reservation placement_policy gpu_network networks elastic_slices queue \
     priority priority_class max_restarts max_slice_restarts max_pod_restarts max_container_restarts \
     restart_on_exit_codes ignore_disruptions timeout pod_timeout ttl done_when depends_on labels annotations",
    "image pull_policy container_name workdir shell command args on tty privileged capabilities ports resources \
     env_from env xla_flags probes",
];

/// Tables that read best under a header, however short.
const SECTIONS: &[&str] = &[
    "pathways",
    "head",
    "leader",
    "init",
    "sidecars",
    "mounts",
    "groups",
    "serve",
    "lws",
    "autoscale",
    "debug",
    "tensorboard",
];

/// Tables whose every entry is a section.
const COLLECTIONS: &[&str] = &["init", "sidecars", "mounts", "groups"];

const CLUSTER_COLLECTIONS: &[&str] =
    &["pools", "cohorts", "queues", "admission_checks", "provisioning", "multikueue", "worker_clusters"];

/// A spec's text, and where each of its keys stands.
#[derive(Default)]
pub struct Written {
    pub text: String,
    keys: Vec<(Range<usize>, Vec<String>)>,
}

/// What the keys of a table are.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Spec,
    /// Names of spec tables.
    Named,
    /// Those of `[cluster]`, which are drafted in order.
    Cluster,
    /// Names of its pools, queues and the like.
    ClusterNames,
    /// As `Free`, but under a header however short.
    Section,
    /// The user's or Kubernetes' own, whose order stays.
    Free,
}

impl Keys {
    fn below(self, key: &str) -> Self {
        match self {
            Self::Spec if COLLECTIONS.contains(&key) => Self::Named,
            Self::Spec if SECTIONS.contains(&key) => Self::Spec,
            Self::Spec if key == "cluster" => Self::Cluster,
            Self::Named => Self::Spec,
            Self::Cluster if CLUSTER_COLLECTIONS.contains(&key) => Self::ClusterNames,
            Self::Cluster if key.ends_with("priorities") => Self::Section,
            Self::ClusterNames => Self::Section,
            _ => Self::Free,
        }
    }
}

/// Keeps text that looks like an expression from being evaluated.
pub fn escape_expressions(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace("${{", "${{ '${{' }}").into(),
        Value::Array(list) => list.iter_mut().for_each(escape_expressions),
        Value::Object(table) => table.values_mut().for_each(escape_expressions),
        _ => {}
    }
}

pub fn write(spec: &Value) -> Written {
    let mut written = Written::default();
    written.section(&[], spec, Keys::Spec, false);
    written
}

impl Written {
    /// The path of the innermost key whose text holds this offset.
    pub fn key_at(&self, offset: usize) -> Option<&[String]> {
        let around = self.keys.iter().filter(|(range, _)| range.contains(&offset));
        around.min_by_key(|(range, _)| range.len()).map(|(_, path)| path.as_slice())
    }

    fn section(&mut self, path: &[&str], table: &Value, keys: Keys, in_list: bool) {
        let mut fields: Vec<_> = entries(table).collect();
        if keys == Keys::Spec {
            fields.sort_by_key(|(key, _)| rank(key));
        }
        let (lines, sections): (Vec<_>, Vec<_>) =
            (fields.into_iter()).partition(|(key, value)| keys.below(key) == Keys::Free && fits_a_line(key, value));

        let start = self.text.len();
        if !path.is_empty() && (in_list || !lines.is_empty() || sections.is_empty()) {
            let dotted: Vec<_> = path.iter().map(|step| key_text(step)).collect();
            let (open, close) = if in_list { ("[[", "]]") } else { ("[", "]") };
            self.text += &format!("\n{open}{}{close}\n", dotted.join("."));
        }
        let mut paragraph = 0;
        for (key, value) in lines {
            if path.is_empty() && paragraph == 0 && rank(key).0 > 0 {
                paragraph = 1;
                self.text.push('\n');
            }
            self.pair(path, key, value, true);
            self.text.push('\n');
        }
        for (key, value) in sections {
            let path = [path, &[key]].concat();
            match value {
                Value::Array(list) => list.iter().for_each(|item| self.section(&path, item, Keys::Free, true)),
                _ => self.section(&path, value, keys.below(key), false),
            }
        }
        self.record(start, path);
    }

    fn pair(&mut self, path: &[&str], key: &str, value: &Value, may_wrap: bool) {
        let (start, mut path, mut value) = (self.text.len(), [path, &[key]].concat(), value);
        self.text += &key_text(key);
        // `patch.pod.dnsPolicy = ..` reads better than tables within tables.
        while path.contains(&"patch")
            && value.as_object().is_some_and(|table| table.len() == 1)
            && let Some((key, only)) = entries(value).next()
        {
            self.text += &format!(".{}", key_text(key));
            path.push(key);
            value = only;
        }
        self.text += " = ";
        if may_wrap && value.is_array() && self.text.len() - start + inline(value).len() > WIDTH {
            self.text += "[\n";
            for item in items(value) {
                self.text += &format!("  {},\n", inline(item));
            }
            self.text.push(']');
        } else {
            self.value(&path, value);
        }
        self.record(start, &path);
    }

    fn value(&mut self, path: &[&str], value: &Value) {
        match value {
            Value::Object(table) if table.is_empty() => self.text += "{}",
            Value::Object(table) => {
                for (index, (key, value)) in table.iter().enumerate() {
                    self.text += if index == 0 { "{ " } else { ", " };
                    self.pair(path, key, value, false);
                }
                self.text += " }";
            }
            Value::Array(list) => {
                let list: Vec<_> = list.iter().map(inline).collect();
                self.text += &format!("[{}]", list.join(", "));
            }
            Value::String(text) => self.text += &toml_edit::Value::from(text.as_str()).to_string(),
            Value::Null => self.text += "\"\"",
            scalar => self.text += &scalar.to_string(),
        }
    }

    fn record(&mut self, start: usize, path: &[&str]) {
        let path = path.iter().map(|&step| step.to_owned()).collect();
        self.keys.push((start..self.text.len(), path));
    }
}

/// The paragraph and the place in it. Pod keys follow the listed ones, then `patch`, then sections.
fn rank(key: &str) -> (usize, usize) {
    let listed = (ORDER.iter().enumerate())
        .find_map(|(row, keys)| Some((row, keys.split_whitespace().position(|known| known == key)?)));
    let section = SECTIONS.iter().position(|known| *known == key);
    listed.unwrap_or(match section {
        Some(place) => (ORDER.len() + 1, place),
        None => (ORDER.len(), usize::from(key == "patch")),
    })
}

/// Whether a value stays beside its key. A list may still wrap, an item a line.
fn fits_a_line(key: &str, value: &Value) -> bool {
    match value {
        Value::Object(_) => key.len() + inline(value).len() <= WIDTH + 20,
        Value::Array(list) if list.iter().all(Value::is_object) => {
            list.iter().all(|item| inline(item).len() <= WIDTH + 20)
        }
        _ => true,
    }
}

fn inline(value: &Value) -> String {
    let mut written = Written::default();
    written.value(&[], value);
    written.text
}

pub fn key_text(key: &str) -> String {
    toml_edit::Key::new(key).to_string()
}
