//! Validation against a cluster's own CustomResourceDefinitions.

mod pruning;
mod schema;

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::json::Value;
use crate::base::source::Span;
use crate::base::wording::{list, quoted};
use crate::k8s::Object;
use crate::k8s::view::Cursor;

/// The definitions given to `--crds`, by group and kind.
#[derive(Default)]
pub struct Crds(IndexMap<(String, String), Definition>);

struct Definition {
    /// The file that it came from.
    file: String,
    /// The versions that it serves.
    versions: IndexMap<String, Served>,
}

struct Served {
    schema: Value,
    /// Compiled on first use, since a cluster has many CRDs and a run needs few.
    validator: OnceLock<Option<jsonschema::Validator>>,
}

impl Crds {
    /// Reads each file's documents. Those of other kinds are skipped, as a controller's install manifest has many.
    pub fn parse(files: Vec<(String, Vec<Value>)>, sink: &mut Sink) -> Self {
        let mut crds = Self::default();
        let mut is_any_found = false;
        let names = list(files.iter().map(|(file, _)| file).take(3), "or");
        for (file, documents) in files {
            for document in documents.into_iter().filter(|it| it["kind"] == "CustomResourceDefinition") {
                is_any_found = true;
                let name = quoted(document["metadata"]["name"].as_str().unwrap_or_default());
                if let Err(fault) = crds.add(&file, document) {
                    report_bad(format!("the CRD {name} in `{file}` {fault}"), sink);
                }
            }
        }
        if !is_any_found {
            let place = if names.is_empty() { "what `--crds` names" } else { &names };
            report_bad(format!("there is no CustomResourceDefinition in {place}"), sink);
        }
        crds
    }

    /// The error completes "the CRD ...".
    fn add(&mut self, file: &str, mut document: Value) -> Result<(), String> {
        if document["apiVersion"] != "apiextensions.k8s.io/v1" {
            return Err("is not of `apiextensions.k8s.io/v1`".into());
        }
        let text = |path: &str| {
            let value = document.pointer(&format!("/{}", path.replace('.', "/"))).and_then(Value::as_str);
            value.map(str::to_owned).ok_or_else(|| format!("has no `{path}`"))
        };
        let key = (text("spec.group")?, text("spec.names.kind")?);
        let listed = document.pointer_mut("/spec/versions").and_then(Value::as_array_mut);
        let mut versions = IndexMap::new();
        for version in listed.filter(|listed| !listed.is_empty()).ok_or("has no `spec.versions`")? {
            let name = version["name"].as_str().ok_or("has a version without a `name`")?.to_owned();
            let is_served = (version["served"].as_bool())
                .ok_or_else(|| format!("does not say whether {} is `served`", quoted(&name)))?;
            let schema = version.pointer_mut("/schema/openAPIV3Schema").filter(|schema| schema.is_object());
            let schema = schema.ok_or_else(|| format!("has no `openAPIV3Schema` for {}", quoted(&name)))?.take();
            if is_served {
                versions.insert(name, Served { schema, validator: OnceLock::new() });
            }
        }
        let definition = Definition { file: file.to_owned(), versions };
        match self.0.get(&key) {
            Some(rival) if !rival.schemas().eq(definition.schemas()) => {
                Err(format!("differs from the one in `{}`, and a cluster has only one", rival.file))
            }
            _ => {
                self.0.insert(key, definition);
                Ok(())
            }
        }
    }

    pub fn validate(&self, object: &Object, sink: &mut Sink) {
        let (root, kind) = (Cursor::root(object), object.kind());
        let api = root.get("apiVersion");
        let (group, version) = api.text().split_once('/').unwrap_or_default();
        // Kubernetes' own groups have no dot, or end in this.
        if !group.contains('.') || group.ends_with(".k8s.io") {
            return;
        }
        let Some(definition) = self.0.get(&(group.to_owned(), kind.to_owned())) else {
            let message = format!("`--crds` has no definition of {kind} (`{group}`), so that kind was not validated");
            sink.report(codes::MISSING_CRD, Span::default(), message)
                .help("add its CRD; if these are all that the cluster has, its controller is not installed");
            return;
        };
        let file = &definition.file;
        let Some(served) = definition.versions.get(version) else {
            let help = match list(definition.versions.keys(), "and") {
                none if none.is_empty() => format!("the CRD in `{file}` serves no version at all"),
                others => format!("the CRD in `{file}` serves {others}; give the controller's release in `[cluster]`"),
            };
            api.report(sink, codes::CRD_MISMATCH, format!("the cluster does not serve {kind} as `{}`", api.text()))
                .help(help);
            return;
        };
        pruning::check(root, &served.schema, file, sink);
        match served.validator.get_or_init(|| schema::compile(&served.schema)) {
            Some(validator) => schema::check(root, validator, file, sink),
            None => {
                let message = format!("the CRD of {kind} in `{file}` has a malformed schema for `{version}`");
                report_bad(message, sink);
            }
        }
    }
}

impl Definition {
    fn schemas(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.versions.iter().map(|(name, served)| (name, &served.schema))
    }
}

fn report_bad(message: String, sink: &mut Sink) {
    sink.report(codes::BAD_CRD, Span::default(), message)
        .help("`kubectl get crd -o yaml` prints the ones that the cluster has");
}
