//! Namespaces, labels and annotations.

use super::node::{Node, report_name};
use crate::diagnostic::{Sink, codes};
use crate::units::names::{dns_label, label_key, label_value};

const ANNOTATION_BYTES: usize = 256 << 10;

/// The metadata of a whole object, apart from its name.
pub fn check_object(metadata: Node, sink: &mut Sink) {
    let namespace = metadata.get("namespace");
    if namespace.exists() {
        namespace.check_name(sink, dns_label);
    }

    for field in ["resourceVersion", "uid", "managedFields"] {
        if metadata.get(field).is_set() {
            (metadata
                .get(field)
                .refuse(sink, "is for the API server to write"))
            .help("remove it");
        }
    }
    super::fields::check(metadata, sink);
}

pub fn check_labels(labels: Node, sink: &mut Sink) {
    for label in labels.entries() {
        if let Err(invalid) = label_key(label.name) {
            report_name(sink, label.key(), invalid);
        }
        label.check_name(sink, label_value);
    }
}

pub fn check_annotations(annotations: Node, sink: &mut Sink) {
    for annotation in annotations.entries() {
        // Unlike a label's, an annotation's prefix may have capitals.
        if let Err(invalid) =
            label_key(annotation.name).or_else(|_| label_key(&annotation.name.to_ascii_lowercase()))
        {
            report_name(sink, annotation.key(), invalid);
        }
    }
    let size = |annotation: &Node| annotation.name.len() + annotation.text().len();
    let total: usize = annotations
        .entries()
        .map(|annotation| size(&annotation))
        .sum();
    if total > ANNOTATION_BYTES
        && let Some(largest) = annotations.entries().max_by_key(size)
    {
        let message =
            format!("the annotations hold {total} bytes, and the limit is {ANNOTATION_BYTES}");
        (sink.report(codes::INVALID_VALUE, largest.key(), message))
            .label("the largest")
            .help("keep large data in a ConfigMap");
    }
}
