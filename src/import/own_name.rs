//! Makes the places where a workload refers to itself follow its `name`, so that a copy finds its own pods.

use crate::base::json::Value;
use crate::base::wording::{list, quoted};
use crate::import::json::text;
use crate::k8s::labels::{GCLUSTER_WORKLOAD, jobset, lws};

/// Keys that may share the workload's name without referring to it.
const UNRELATED: [&str; 6] = ["image", "field", "container_name", "namespace", "queue", "target"];
/// Keys whose whole value is the workload's name when they refer to it.
const SELF_REFERENCES: [&str; 4] = ["subdomain", GCLUSTER_WORKLOAD, jobset::NAME, lws::NAME];

/// Writes `${{ name }}` in addresses and selectors. `jobs` are the replicated jobs.
/// Returns a note on the other places that hold the name.
pub fn follow(spec: &mut Value, jobs: Vec<&str>) -> Option<String> {
    let name = text(&spec["name"]).to_owned();
    let mut search = Search { name: &name, jobs, left: Vec::new() };
    if name.is_empty() {
        return None;
    }
    for (key, value) in spec.as_object_mut()?.iter_mut().filter(|(key, _)| *key != "name") {
        search.visit(value, key, key);
    }
    let Search { name, mut left, .. } = search;
    left.dedup();
    (!left.is_empty()).then(|| {
        let (name, places) = (quoted(name), list(&left, "and"));
        format!("{name} stays in {places} if `name` changes; write `${{{{ name }}}}` where it should follow")
    })
}

struct Search<'a> {
    name: &'a str,
    jobs: Vec<&'a str>,
    left: Vec<String>,
}

impl Search<'_> {
    fn visit(&mut self, value: &mut Value, key: &str, path: &str) {
        match value {
            _ if UNRELATED.contains(&key) => {}
            Value::Object(table) => {
                table.iter_mut().for_each(|(key, child)| self.visit(child, key, &format!("{path}.{key}")));
            }
            Value::Array(list) => list.iter_mut().for_each(|item| self.visit(item, key, path)),
            Value::String(text) if text == self.name && SELF_REFERENCES.contains(&key) => *text = "${{ name }}".into(),
            Value::String(text) => *text = self.in_addresses(text, path).into(),
            _ => {}
        }
    }

    /// A pod's address is `NAME-JOB-0-0.NAME` in a JobSet, and `NAME-0.NAME` or `NAME-0-1.NAME` in an LWS.
    fn in_addresses(&mut self, text: &str, path: &str) -> String {
        let (mut followed, mut done, mut is_after_host) = (String::new(), 0, false);
        for (start, name) in text.match_indices(self.name) {
            let (between, after) = (&text[done..start], &text[start + name.len()..]);
            let is_word = !text[..start].ends_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
                && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
            let is_domain = between.ends_with('.') && is_after_host && !between.contains(char::is_whitespace);
            is_after_host = is_word && !is_domain && self.is_rest_of_host(after);
            followed += between;
            if is_after_host || (is_word && is_domain) {
                followed += "${{ name }}";
            } else {
                followed += name;
                if is_word {
                    self.left.push(path.to_owned());
                }
            }
            done = start + name.len();
        }
        followed + &text[done..]
    }

    fn is_rest_of_host(&self, after_name: &str) -> bool {
        let Some(rest) = after_name.strip_prefix('-') else {
            return false;
        };
        // A script may compute the index.
        let is_index = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "$[{".contains(c));
        let names_job = |job: &&str| rest.strip_prefix(job).and_then(|it| it.strip_prefix('-')).is_some_and(is_index);
        let after_indexes = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        self.jobs.iter().any(names_job)
            || (is_index(rest) && after_indexes.strip_prefix('.').is_some_and(|domain| domain.starts_with(self.name)))
    }
}
