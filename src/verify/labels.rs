//! The syntax and the size of labels and annotations.

use super::report::{Blame, report_name};
use crate::base::diagnostic::{Sink, codes};
use crate::k8s::names::{label_key, label_value};
use crate::k8s::view::Cursor;

const ANNOTATION_BYTES: usize = 256 << 10;

pub fn check_labels(labels: Cursor, sink: &mut Sink) {
    for label in labels.entries() {
        if let Err(invalid) = label_key(label.name) {
            report_name(sink, label.key(), invalid);
        }
        label.check_name(sink, label_value);
    }
}

pub fn check_annotations(annotations: Cursor, sink: &mut Sink) {
    let size = |annotation: &Cursor| annotation.name.len() + annotation.text().len();
    let mut total = 0;
    for annotation in annotations.entries() {
        total += size(&annotation);
        // Unlike a label's, an annotation's prefix may have capitals.
        if let Err(invalid) = label_key(annotation.name).or_else(|_| label_key(&annotation.name.to_ascii_lowercase())) {
            report_name(sink, annotation.key(), invalid);
        }
    }
    if total > ANNOTATION_BYTES
        && let Some(largest) = annotations.entries().max_by_key(size)
    {
        let message = format!("the annotations hold {total} bytes, and the limit is {ANNOTATION_BYTES}");
        sink.report(codes::INVALID_VALUE, largest.key(), message)
            .label("the largest")
            .help("keep large data in a ConfigMap");
    }
}
