//! Follows `extends` from a spec's own file, to find its stack of layers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{Access, Files, OpenedRoot, Root};
use super::layer::{Layer, Stack};
use super::{Link, LinkKind, Node};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, SourceId, Span};
use crate::base::wording::quoted;
use crate::base::{limits, parallel};

/// A spec whose files have been read and parsed.
pub struct Loaded {
    pub stack: Stack,
    /// The identities of its own file and of its bases. A base that is missing is there by its path.
    pub files: Vec<Arc<Path>>,
    /// The folder that the paths in each of those files start from, its own first.
    pub folders: Vec<(SourceId, PathBuf)>,
    /// From each path in an `extends` to its file.
    pub links: Vec<Link>,
    pub sink: Sink,
}

/// Parses the roots in parallel. Those with a base that no earlier call has parsed then find their bases in turn.
pub fn load(roots: &[&OpenedRoot<'_>], files: &mut Files<'_>) -> Vec<Loaded> {
    let parsed = parallel::map(roots, |opened| {
        let mut sink = Sink::default();
        let own = own_layer(opened, files, &mut sink);
        let (loaded, has_all_files) = with_bases(opened, own, Access::Known(files), sink.clone());
        (loaded, (!has_all_files).then_some((opened, sink)))
    });
    let completed = parsed.into_iter().map(|(loaded, again)| match again {
        Some((opened, sink)) => with_bases(opened, loaded.stack.own, Access::Any(files), sink).0,
        None => loaded,
    });
    completed.collect()
}

fn own_layer(opened: &OpenedRoot<'_>, files: &Files<'_>, sink: &mut Sink) -> Option<Layer> {
    let name = opened.root.name();
    let parsed = match &opened.file {
        Ok(file) => file.parse(&files.sources, files.is_spec_key),
        Err(reason) => {
            sink.report(codes::UNREADABLE_FILE, Span::default(), format!("cannot read `{name}`: {reason}"));
            return None;
        }
    };
    // It may be a link to anywhere.
    if let Some(identity) = &opened.identity
        && let Some(error) = files.withhold(&parsed, identity, At::new(&name, Span::default()), opened.root)
    {
        sink.extend([error]);
        return None;
    }
    sink.extend(parsed.diagnostics);
    parsed.layer
}

/// Also tells whether `files` gave access to all that was needed.
fn with_bases(opened: &OpenedRoot<'_>, own: Option<Layer>, files: Access<'_, '_>, mut sink: Sink) -> (Loaded, bool) {
    let mut walk = Walk {
        spec: opened.root,
        files,
        sink: &mut sink,
        chain: vec![(opened.identity.clone(), opened.root.name().into())],
        visited: Vec::new(),
        bases: Vec::new(),
        folders: Vec::new(),
        links: Vec::new(),
        weight: 0,
        cluster_weight: 0,
        has_all_files: true,
    };
    if let Some(own) = &own {
        walk.add_bases_of(own, opened.root.folder());
    }
    let files = opened.identity.iter().cloned().chain(walk.visited).collect();
    let Walk { bases, folders, links, has_all_files, .. } = walk;
    (Loaded { stack: Stack { bases, own }, files, folders, links, sink }, has_all_files)
}

/// One spec's walk through its bases, depth first.
struct Walk<'a, 'loader> {
    spec: &'a Root,
    files: Access<'a, 'loader>,
    sink: &'a mut Sink,
    /// The files that lead to the current one, outermost first: the identity of each, and its path as written.
    chain: Vec<(Option<Arc<Path>>, PathBuf)>,
    visited: Vec<Arc<Path>>,
    bases: Vec<Arc<Layer>>,
    folders: Vec<(SourceId, PathBuf)>,
    links: Vec<Link>,
    weight: usize,
    cluster_weight: usize,
    has_all_files: bool,
}

impl Walk<'_, '_> {
    /// Returns whether all of them could be added.
    fn add_bases_of(&mut self, layer: &Layer, folder: &Path) -> bool {
        self.weight += layer.weight - layer.cluster_weight;
        self.cluster_weight += layer.cluster_weight;
        self.folders.push((layer.span.source, folder.to_owned()));
        let mut is_complete = true;
        for entry in &layer.extends {
            is_complete &= self.add_base(entry, folder);
        }
        is_complete
    }

    /// Adds the file that one entry of `extends` names, after that file's own bases. Returns whether it could.
    fn add_base(&mut self, entry: &Node, folder: &Path) -> bool {
        if entry.is_broken() {
            return false;
        }
        let Some(written) = entry.text() else {
            let message = format!("`extends` takes paths as text, not {}", entry.value.kind());
            self.sink
                .report(codes::WRONG_TYPE, entry.span, message)
                .help("write `extends = \"base.pwc.toml\"`, or a list of paths");
            return false;
        };
        let path = folder.join(written);
        let identity = self.files.identity(&path);
        self.has_all_files &= identity.is_some();
        let identity = match identity {
            None => return false,
            Some(Ok(identity)) => identity,
            Some(Err(reason)) => {
                self.visited.push(path.into());
                self.report_unreadable(entry, &reason);
                return false;
            }
        };
        if let Some(circle) = self.circle_through(&identity) {
            self.sink
                .report(codes::CYCLE, entry.span, format!("files extend each other: {circle}"))
                .label("this closes the circle")
                .help("move what they share into a base that extends neither");
            return false;
        }
        if self.visited.contains(&identity) {
            self.link(entry, &identity);
            return true;
        }
        if let Some(message) = self.past_limit() {
            self.sink.report(codes::LIMIT_EXCEEDED, entry.span, message).help("merge some of the bases");
            return false;
        }
        self.visited.push(Arc::clone(&identity));
        let Some(layer) = self.open(entry, &identity) else {
            return false;
        };

        self.chain.push((Some(identity), path.clone()));
        let is_complete = self.add_bases_of(&layer, path.parent().unwrap_or(folder));
        self.chain.pop();
        if is_complete {
            self.bases.push(layer);
        }
        is_complete
    }

    fn open(&mut self, entry: &Node, identity: &Path) -> Option<Arc<Layer>> {
        let base = self.files.base(identity);
        self.has_all_files &= base.is_some();
        let base = base?.inspect_err(|reason| self.report_unreadable(entry, reason)).ok()?;
        if let Some(error) = self.files.withhold(&base, identity, At::new(entry.text()?, entry.span), self.spec) {
            self.sink.extend([error]);
            return None;
        }
        self.link(entry, identity);
        self.sink.extend(base.diagnostics);
        base.layer
    }

    fn link(&mut self, entry: &Node, identity: &Path) {
        if let Some(source) = self.files.source_of(identity) {
            let to = Span::new(source, 0..0);
            self.links.push(Link { kind: LinkKind::Base, from: entry.span, to, value: None });
        }
    }

    /// `a -> b -> a`, if this file is already on the way to the current one.
    fn circle_through(&self, identity: &Path) -> Option<String> {
        let start = self.chain.iter().position(|(open, _)| open.as_deref() == Some(identity))?;
        let circle = self.chain.iter().skip(start).chain(self.chain.get(start));
        Some(circle.map(|(_, path)| path.display().to_string()).collect::<Vec<_>>().join(" -> "))
    }

    /// Why there is no room for another base.
    fn past_limit(&self) -> Option<String> {
        if self.chain.len() > limits::EXTENDS_DEPTH {
            Some(format!("`extends` goes more than {} files deep", limits::EXTENDS_DEPTH))
        } else if self.visited.len() >= limits::LAYERS {
            Some(format!("this spec extends more than {} files", limits::LAYERS))
        } else if self.cluster_weight > limits::CLUSTER_BYTES {
            Some(format!(
                "the `[cluster]` of this spec and its bases takes more than {} MiB",
                limits::CLUSTER_BYTES >> 20
            ))
        } else if self.weight > limits::EXPANDED_BYTES {
            Some(format!("this spec and its bases take more than {} MiB", limits::EXPANDED_BYTES >> 20))
        } else {
            None
        }
    }

    fn report_unreadable(&mut self, entry: &Node, reason: &str) {
        let message = format!("cannot read {}: {reason}", quoted(entry.text().unwrap_or_default()));
        self.sink
            .report(codes::UNREADABLE_FILE, entry.span, message)
            .help("the path is relative to the file that holds it, and takes no expressions");
    }
}
