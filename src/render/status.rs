//! The answers of `pwc why`, for people and for programs.

use indexmap::IndexMap;

use super::diagnostics::excerpt;
use crate::base::json::{Value, json};
use crate::base::source::{SourceMap, Span};
use crate::base::wording::counted;
use crate::status::{Cause, Diagnosis, Outlook, Resource, Snapshot, Summary};

/// How many of the workloads that share an answer are named.
const NAMES_SHOWN: usize = 5;
/// The characters shown of one controller's message.
const EVIDENCE_SHOWN: usize = 600;

pub struct Answer<'a> {
    pub workload: &'a Summary,
    pub diagnosis: &'a Diagnosis,
    pub snapshot: &'a Snapshot,
    /// The key of the spec that lies behind the cause.
    pub key: Option<(Span, &'a SourceMap)>,
}

/// Runs that have the same answer share a paragraph.
pub fn human(answers: &[Answer]) -> String {
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for answer in answers {
        alike.entry((answer.diagnosis.cause, &answer.diagnosis.reason)).or_default().push(answer);
    }
    let paragraphs = alike.values().filter_map(|answers| {
        let (first, others) = answers.split_first()?;
        let mut text = first.paragraph();
        if !others.is_empty() {
            let names: Vec<_> = others.iter().take(NAMES_SHOWN).map(|it| it.workload.name.as_str()).collect();
            let more = if others.len() > NAMES_SHOWN { ", ..." } else { "" };
            text += &format!("The same holds for {}: {}{more}\n", counted(others.len(), "other run"), names.join(", "));
        }
        Some(text)
    });
    paragraphs.collect::<Vec<_>>().join("\n")
}

pub fn json(answers: &[Answer]) -> String {
    let objects = answers.iter().map(|answer| {
        let Answer { workload, diagnosis, .. } = answer;
        let key = answer.key.and_then(|(span, sources)| {
            let source = sources.get(span.source)?;
            let start = source.position(span.range().start);
            Some(json!({"file": source.name, "line": start.line, "column": start.column}))
        });
        let unseen = answer.unseen().map(|(resource, why)| json!({"resource": resource.api_name(), "why": why}));
        json!({
            "name": workload.name,
            "namespace": workload.namespace,
            "kind": workload.kind,
            "status": workload.status,
            "cause": diagnosis.cause,
            "reason": diagnosis.reason,
            "message": diagnosis.sentence(),
            "waiting_helps": diagnosis.outlook,
            "evidence": diagnosis.evidence,
            "help": diagnosis.cure,
            "first_failure": diagnosis.first_failure,
            "key": key,
            "looked_at": answer.seen().map(Resource::api_name).collect::<Vec<_>>(),
            "not_seen": unseen.collect::<Vec<_>>(),
        })
    });
    format!("{:#}\n", Value::from_iter(objects))
}

impl Answer<'_> {
    fn paragraph(&self) -> String {
        let Self { workload, diagnosis, .. } = self;
        let mut text = format!("{} ({}): {}.\n", workload.name, workload.status, one_line(&diagnosis.sentence()));
        if let Some((span, sources)) = self.key {
            text += &excerpt(span, sources);
        }
        text += match diagnosis.outlook {
            Some(Outlook::Yes) => "Waiting will help.\n",
            Some(Outlook::Maybe) => "Waiting may help.\n",
            Some(Outlook::No) => "Waiting will not help.\n",
            None => "",
        };
        if !diagnosis.evidence.is_empty() {
            text += "Evidence:\n";
        }
        for evidence in &diagnosis.evidence {
            text += &format!("  {}: {}\n", one_line(&evidence.object), one_line(&evidence.says));
        }
        if let Some(cure) = &diagnosis.cure {
            text += &format!("What to do: {}\n", one_line(cure));
        }
        if diagnosis.cause == Cause::Unknown {
            text += &format!("Looked at: {}\n", self.seen().map(Resource::noun).collect::<Vec<_>>().join(", "));
        }
        let mut unseen = IndexMap::<_, Vec<_>>::new();
        for (resource, why) in self.unseen() {
            unseen.entry(why).or_default().push(resource.noun());
        }
        for (why, nouns) in unseen {
            text += &format!("Not seen: {} ({})\n", nouns.join(", "), one_line(why));
        }
        text
    }

    fn seen(&self) -> impl Iterator<Item = Resource> {
        let consulted = self.diagnosis.consulted.iter().copied().filter(|&it| self.snapshot.is_read(it));
        std::iter::once(self.workload.kind.listed_as()).chain(consulted)
    }

    /// What the diagnosis had to do without, and why.
    fn unseen(&self) -> impl Iterator<Item = (Resource, &str)> {
        let unread = self.diagnosis.consulted.iter().copied().filter(|&it| !self.snapshot.is_read(it));
        unread.filter_map(|resource| match self.snapshot.why_hidden(resource) {
            Some(why) => Some((resource, why)),
            // A file's Workloads are of whichever namespaces were saved.
            None if resource == Resource::AllAdmissions => None,
            None => Some((resource, "the file has none")),
        })
    }
}

/// A message of the cluster may not start a line of its own, nor fill the screen.
fn one_line(text: &str) -> String {
    crate::status::shortened(text, EVIDENCE_SHOWN)
}
