//! Where a pod sits in its workload, which is what `on` selects by.

use super::context::{SpecContext, suggest_or_list};
use super::usage::KeyPath;
use crate::base::diagnostic::codes;
use crate::base::limits;
use crate::base::source::{At, Span};
use crate::base::wording::{Help, quoted};
use crate::ir::choices::Target;
use crate::ir::{Hosts, Pod, PodRole};
use crate::spec::{Declared, MergedGroup, PatchKeys, PodKeys, Words};

pub const ROLES: [&str; 4] = ["all", "head", "leader", "worker"];

/// A kind of pod: its role, its group, and the keys that apply to it.
pub struct Seat<'a> {
    pub role: PodRole,
    /// `None` for a Pathways head.
    pub group: Option<&'a MergedGroup<'a>>,
    /// `None` for a pod that runs on any CPU node.
    pub hosts: Option<&'a Hosts>,
    pub keys: &'a PodKeys,
    pub patch: Option<&'a PatchKeys>,
    /// The table whose own sidecars and init containers need no `on` to land here.
    pub declared: Declared<'a>,
    pub span: Span,
}

impl Seat<'_> {
    /// Where one of this pod's keys is written. For a value, that is the nearest table that sets it. For a table, it is
    /// the outermost one, since the nearer ones only add to it.
    pub fn path_of(&self, key: &[&str], cx: &SpecContext<'_>) -> KeyPath {
        let group = self.group.map_or("", |group| group.name.as_str());
        let tables: &[&[&str]] = match self.role {
            PodRole::Head => &[&["head"], &[]],
            PodRole::Leader => &[&["groups", group, "leader"], &["leader"], &["groups", group], &[]],
            PodRole::Worker => &[&["groups", group], &[]],
        };
        let mut found = key.to_vec();
        for path in tables.iter().map(|table| [table, key].concat()) {
            let declared = path.iter().fold(cx.roles.top, |table, step| table.get(step));
            if declared.key().is_some() {
                found = path;
                if !declared.is_table() {
                    break;
                }
            }
        }
        KeyPath::new(&found)
    }

    /// Whether a word of `on` names this pod. A group wins over a role of the same name.
    pub fn is_called(&self, word: &str, cx: &SpecContext<'_>) -> bool {
        if cx.spec.groups.contains_key(word) {
            return self.group.is_some_and(|group| *group.name == word);
        }
        let is = |role: &str| word.trim().eq_ignore_ascii_case(role);
        is("all")
            || match self.role {
                PodRole::Worker => is("worker"),
                PodRole::Leader => is("leader"),
                PodRole::Head => is("head") || (is("leader") && cx.target == Target::Lws),
            }
    }

    /// Whether a sidecar or init container belongs in this pod. `table` is `"sidecars"` or `"init"`.
    pub fn gets(
        &self,
        pod: &Pod,
        table: &str,
        name: &At<String>,
        on: Option<&At<Words>>,
        cx: &mut SpecContext<'_>,
    ) -> bool {
        let Some(on) = on else {
            let is_default = self.role == PodRole::Head || pod.mains().next().is_some();
            return is_default || self.declared.get(table).get(name).key().is_some();
        };
        let key = self.path_of(&[table, name, "on"], cx);
        let matches: Vec<_> = on.iter().filter(|word| self.is_called(word, cx)).collect();
        for word in &matches {
            cx.usage.mark_used(key.item(word));
        }
        expect_matches(on, &key, &[], cx);
        !matches.is_empty()
    }
}

/// Reports each word of `on` that turns out to match no pod. `containers` are further names to suggest.
pub fn expect_matches(on: &At<Words>, key: &KeyPath, containers: &[&str], cx: &mut SpecContext<'_>) {
    if on.is_empty() {
        cx.sink
            .report(codes::INVALID_VALUE, on.span, "`on` selects nothing")
            .help("name a role or a group, or leave `on` out");
    }
    for word in on.iter() {
        let item = key.item(word);
        if cx.usage.is_used(&item) {
            continue;
        }
        // Specs rely on a list from an expression being accepted when only some of its words match.
        let is_computed = on.len() > 1 && word.span == on.span;
        let code = if is_computed { codes::UNMATCHED_ON } else { codes::UNKNOWN_REFERENCE };
        let unknown = (code, format!("nothing here is called {}", quoted(word)));
        let ((code, message), help) = match word.trim().to_lowercase().as_str() {
            "leader" if cx.target == Target::JobSet => (
                (codes::UNMATCHED_ON, "a JobSet has no leader".to_owned()),
                "no pod gets this; `[groups]` give a JobSet several kinds of pod".into(),
            ),
            "worker" if !cx.spec.groups.contains_key("worker") => (
                (codes::UNMATCHED_ON, "there are no workers here".to_owned()),
                "no pod gets this; `on` selects among the pods of its own table, and a replica of one pod is all leader"
                    .into(),
            ),
            "head" if cx.spec.pathways.is_none() => (unknown, "only a `[pathways]` workload has a head".into()),
            _ => (unknown, help_with_name(word, containers, cx)),
        };
        cx.usage.unless_used(item, code, word.span, message).help(help);
    }
}

fn help_with_name(word: &str, containers: &[&str], cx: &SpecContext<'_>) -> Help {
    let groups = cx.spec.groups.keys().map(|name| name.as_str());
    let containers_shown = containers.iter().copied().take(limits::SUGGESTIONS);
    let names: Vec<_> = ROLES.into_iter().chain(groups).chain(containers_shown).collect();
    if names.contains(&word) {
        "`on` selects only among the pods of the table that holds it; move this to the top level".into()
    } else if containers.is_empty() && cx.container_names.contains(word) {
        "for a sidecar or an init container, `on` names pods: a role or a group".into()
    } else {
        suggest_or_list(word, names.iter().copied())
    }
}
