//! Turns a JobSet or LWS into a spec.
//!
//! The importer does not repeat what the compiler adds to a pod. It compiles a draft and compares:
//!
//! 1. `first_draft` recognises the features that make pwc add things, such as hardware and Pathways.
//! 2. `pod` turns whatever the manifest has beyond the compiled draft into keys.
//! 3. `patch` puts what no key can express into `patch`.
//! 4. `notes` reports what still differs.
//!
//! Throughout, `wanted` is a piece of the manifest, and `built` or `twin` is the same piece of the compiled draft.
//! A `recognise` function belongs to step 1, and an `absorb` function to step 2 or 3.

mod align;
mod assemble;
mod built;
mod claims;
mod command;
mod concessions;
mod container;
mod debug;
mod draft;
mod first_draft;
mod hosts;
mod inheritance;
mod lifecycle;
mod live;
mod merge_patch;
mod mounts;
mod normalize;
mod notes;
mod patch;
mod pathways;
mod pathways_containers;
mod pod;
mod pod_template;
mod serving;
mod spelling;
mod variables;
mod workload;
mod xla_flags;
mod xpk_wrapper;

use super::Imported;
use super::json::{entries, items, text};
use crate::base::json::Value;
use crate::base::limits::{self, IMPORTED_ITEMS, IMPORTED_VALUES};
use crate::base::wording::{Invalid, list, nearest, quoted};
use crate::k8s::{Kind, yaml};
use built::Built;
use draft::{Reading, SpecDraft};
use first_draft::first_draft;
use normalize::{Repairs, normalize};

/// `source` is the YAML or JSON that `objects` were read from.
pub fn import(mut objects: Vec<Value>, source: &str) -> Result<Imported, Invalid> {
    let (mut repairs, mut unreported) = (Repairs::default(), Repairs::default());
    for (object, typed) in objects.iter_mut().zip(yaml::spellings(source).iter().chain(std::iter::repeat(&Value::Null)))
    {
        let is_workload = Kind::of(object).is_some_and(Kind::is_workload);
        spelling::restore(object, typed, if is_workload { &mut repairs } else { &mut unreported });
    }
    let workloads = take_workloads(&mut objects)?;
    if workloads.iter().map(weight).sum::<usize>() > IMPORTED_VALUES {
        let message = format!(
            "the workload has more than {IMPORTED_VALUES} values, or more than {IMPORTED_ITEMS} in one list or table"
        );
        return Err(Invalid::new(message, "no spec holds that much; move data into the image or a ConfigMap"));
    }
    let workloads: Vec<_> = workloads.into_iter().map(|object| normalized(object, &mut repairs)).collect();
    let others: Vec<_> = objects.into_iter().map(|object| normalized(object, &mut unreported)).collect();

    let mut imported = refine(first_draft(&workloads, &others, Reading::Idiomatic)?);
    if let Some(error) = imported.compilation.diagnostics.iter().find(|it| it.is_error()) {
        let mut literal = refine(first_draft(&workloads, &others, Reading::Literal)?);
        if !literal.compilation.has_errors() {
            literal.notes.insert(0, format!("the pods are written out as they are, since {}", error.message));
            imported = literal;
        }
    }
    imported.notes.splice(0..0, notes::repairs(&repairs));
    Ok(imported)
}

/// The number of values, with one more for each 64 bytes of text. A list or table of more than `IMPORTED_ITEMS`
/// counts as `IMPORTED_VALUES`.
fn weight(value: &Value) -> usize {
    let children = || items(value).iter().chain(entries(value).map(|(_, child)| child));
    let own = if children().count() > IMPORTED_ITEMS { IMPORTED_VALUES } else { 1 + text(value).len() / 64 };
    children().map(weight).fold(own, usize::saturating_add)
}

fn normalized(mut object: Value, repairs: &mut Repairs) -> Value {
    normalize(&mut object, repairs);
    object
}

/// Runs steps 2 to 4, compiling the draft again after each one that changes the spec.
fn refine(mut draft: SpecDraft) -> Imported {
    let steps: [fn(&mut SpecDraft, &Built); 4] =
        [pod::absorb_containers, pod::absorb_metadata, patch::absorb, notes::compare];
    let (mut spec, mut compilation) = assemble::compile(&mut draft);
    for step in steps {
        if compilation.has_errors() {
            break;
        }
        let built = Built::new(&compilation);
        align::align(&mut draft, &built);
        step(&mut draft, &built);
        draft.has_container_keys = true;
        if assemble::write(&mut draft).text != spec {
            (spec, compilation) = assemble::compile(&mut draft);
        }
    }
    if let Some(note) = draft.repeated_name {
        draft.notes.push(note);
    }
    Imported { spec, notes: draft.notes, compilation }
}

/// The first JobSet, or the first LWS and those that can be groups beside it: `NAME-prefill` and `NAME-decode`.
fn take_workloads(objects: &mut Vec<Value>) -> Result<Vec<Value>, Invalid> {
    let Some(first) = objects.iter().find(|it| Kind::of(it).is_some_and(Kind::is_workload)).cloned() else {
        let kinds: indexmap::IndexSet<_> = objects.iter().filter_map(|it| it["kind"].as_str()).take(8).collect();
        let holds = if kinds.is_empty() {
            "no Kubernetes object".to_owned()
        } else {
            format!("only {}", list(kinds.iter().map(|kind| kind.escape_debug()), "and"))
        };
        let near = kinds
            .iter()
            .filter(|kind| **kind != "Job")
            .find_map(|kind| nearest(kind, [Kind::JobSet, Kind::LeaderWorkerSet].map(Kind::name)));
        let help = match near {
            Some(kind) => format!("Kubernetes spells it `kind: {kind}`"),
            None => "pwc imports those two kinds, and Kueue's objects as a `[cluster]`".to_owned(),
        };
        return Err(Invalid::new(format!("there is no JobSet or LeaderWorkerSet here: it holds {holds}"), help));
    };
    let version = Kind::of(&first).map(Kind::api_version).unwrap_or_default();
    if first["apiVersion"] != version {
        let message = format!("the {} has `apiVersion` {}", text(&first["kind"]), quoted(text(&first["apiVersion"])));
        return Err(Invalid::new(message, format!("pwc reads `{version}`")));
    }
    let stem = |object: &Value| {
        let (stem, _) = text(&object["metadata"]["name"]).rsplit_once('-')?;
        (object["kind"] == Kind::LeaderWorkerSet).then(|| (stem.to_owned(), object["metadata"]["namespace"].clone()))
    };
    let shared = if pathways::is_present(&first) { None } else { stem(&first) };
    let mut names = Vec::new();
    let belongs = |object: &mut Value| {
        let name = object["metadata"]["name"].clone();
        let fits = *object == first || (shared.is_some() && stem(object) == shared);
        let is_new = fits && !names.contains(&name) && names.len() < limits::GROUPS;
        if is_new {
            names.push(name);
        }
        is_new
    };
    Ok(objects.extract_if(.., belongs).collect())
}
