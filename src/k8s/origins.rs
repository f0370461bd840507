//! Which text caused each field of an object.

use compact_str::CompactString;

use crate::base::SmallMap;
use crate::base::source::Span;

/// A tree that mirrors part of an object. A step is a field's name or, in a list, an [`super::item_name`],
/// so that merging does not shift it. A field with no span of its own takes its nearest ancestor's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origins {
    pub span: Option<Span>,
    /// The span of the key, for a field that the user named.
    pub key: Option<Span>,
    /// The origin of another list item with the same name, or of a value that a patch replaced.
    pub earlier: Option<Span>,
    /// Whether pwc added this volume. A patch that removes such a volume removes its mounts too.
    pub is_added: bool,
    children: SmallMap<CompactString, Origins>,
}

impl Origins {
    pub fn child(&self, step: &str) -> Option<&Self> {
        self.children.get(step)
    }

    pub fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    /// The span of the field at `path`, or of its nearest recorded ancestor.
    pub fn find(&self, path: &[impl AsRef<str>]) -> Span {
        let descent = path.iter().scan(self, |node, step| {
            *node = node.child(step.as_ref())?;
            Some(*node)
        });
        let nearest = descent.filter_map(|node| node.span).last();
        nearest.or(self.span).unwrap_or_default()
    }

    pub fn entry(&mut self, path: &[impl AsRef<str>]) -> &mut Self {
        path.iter().fold(self, |node, step| node.children.entry(step.as_ref().into()).or_default())
    }

    pub fn set(&mut self, span: Span) {
        if !span.is_nowhere() && self.span != Some(span) {
            self.earlier = self.span.replace(span);
        }
    }

    /// For a field whose name the user chose too.
    pub fn set_named(&mut self, key: Span, span: Span) {
        self.set(span);
        self.key = Some(key).filter(|key| !key.is_nowhere());
    }

    /// Takes over all of `other`, which wins where both have a span.
    pub fn absorb(&mut self, other: Self) {
        if self.span.is_none() && self.children.is_empty() {
            *self = other;
            return;
        }
        if let Some(span) = other.span {
            self.set(span);
        }
        self.key = other.key.or(self.key);
        for (step, child) in other.children {
            self.children.entry(step).or_default().absorb(child);
        }
    }
}
