use std::io;
use std::path::{Path, PathBuf};

use super::Analysis;
use crate::base::source::{FileKind, Loader, Span};
use crate::compile::{Compilation, Input, Purpose, Request, Root, compile};
use crate::document::LinkKind;

const BASE: &str = "partial = true
image = 'base:1'
vars = { size = 'v6e-16', max-len = 8 }
[cluster]
priorities.urgent = 2000
pools.tpu.accelerator = 'v6e-16'
queues.research.quota.tpu.slices = 1
";

const SPEC: &str = r#"extends = "base.toml"
name = "job"
image = "own:2"
accelerator = "${{ vars.size }}"
queue = "research"
priority = "Urgent"
done_when = ["train"]
command = "run ${{ 'vars.size' ~ vars['max-len'] }} ${{ name }}"
sidecars.log.image = "log:1"
mounts.data = { path = "/data", empty = "disk", on = "log" }
[groups.serve]
[groups.train]
image = "train:3"
depends_on = { serve = "ready" }
"#;

struct Files<'a>(&'a str);

impl Loader for Files<'_> {
    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        match path.to_str() {
            Some("spec.toml") => Ok(self.0.into()),
            Some("base.toml") => Ok(BASE.into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.read(path, 0).map(|_| path.to_owned())
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.read(path, 0).map(|text| FileKind::File { bytes: text.len() as u64 })
    }

    fn list(&self, _: &Path, _: usize) -> io::Result<Vec<std::ffi::OsString>> {
        Err(io::ErrorKind::NotADirectory.into())
    }
}

fn compiled(spec: &str, purpose: Purpose) -> Compilation {
    let inputs = vec![Input::named(Root::File("spec.toml".into()))];
    compile(&Files(spec), &Request { inputs, purpose, ..Request::default() })
}

fn analysis(compilation: &Compilation) -> &Analysis {
    compilation.specs[0].analysis.as_ref().unwrap()
}

/// A cursor just inside the first `text` in the spec.
fn cursor(analysis: &Analysis, spec: &str, text: &str) -> Span {
    let at = spec.find(text).unwrap() + 1;
    Span::new(analysis.document.span.source, at..at)
}

/// Each link as `kind use -> file:definition value`.
fn links(compilation: &Compilation) -> Vec<String> {
    let text = |span| compilation.sources.text(span).unwrap();
    let each = analysis(compilation).links.iter().map(|link| {
        let file = &compilation.sources.get(link.to.source).unwrap().name;
        let value = link.value.map(text).unwrap_or_default();
        format!("{:?} {} -> {file}:{} {value}", link.kind, text(link.from), text(link.to)).trim_end().to_owned()
    });
    let mut links: Vec<_> = each.collect();
    links.sort();
    links
}

#[test]
fn each_use_links_to_its_definition_with_or_without_errors() {
    for spec in [SPEC.to_owned(), format!("nmae = 1\nslices = \n{SPEC}comm")] {
        let expected = [
            r#"Base "base.toml" -> base.toml:"#,
            r#"Container "log" -> spec.toml:log log"#,
            r#"Group "train" -> spec.toml:train [groups.train]"#,
            "Group serve -> spec.toml:serve [groups.serve]",
            "Override image -> base.toml:image 'base:1'",
            r#"Override image -> spec.toml:image "own:2""#,
            "Pool tpu -> base.toml:tpu tpu",
            r#"Priority "Urgent" -> base.toml:urgent 2000"#,
            r#"Queue "research" -> base.toml:research research"#,
            r#"Variable name -> spec.toml:name "job""#,
            "Variable vars.size -> base.toml:size 'v6e-16'",
            "Variable vars['max-len'] -> base.toml:max-len 8",
        ];
        assert_eq!(links(&compiled(&spec, Purpose::Analyze)), expected);
    }
}

#[test]
fn a_cursor_finds_its_key_its_value_and_its_link() {
    let compilation = compiled(SPEC, Purpose::Analyze);
    let analysis = analysis(&compilation);
    let in_expression = cursor(analysis, SPEC, "vars.size");
    let found = analysis.key_at(in_expression).unwrap();
    assert_eq!((found.path, found.is_key, found.node.text()), (vec!["accelerator"], false, Some("v6e-16")));
    assert_eq!(analysis.links_at(in_expression).map(|link| link.kind).collect::<Vec<_>>(), [LinkKind::Variable]);
    assert_eq!(analysis.workload.as_ref().unwrap().groups.len(), 2);
    assert_eq!(analysis.cluster.pools.len(), 1);
}

#[test]
fn a_half_typed_key_is_in_the_tree_under_its_table() {
    let spec = format!("{SPEC}work\nnodes = 2\n");
    let compilation = compiled(&spec, Purpose::Analyze);
    let analysis = analysis(&compilation);
    let found = analysis.key_at(cursor(analysis, &spec, "work")).unwrap();
    assert_eq!((found.path, found.is_key), (vec!["groups", "train", "work"], true));
    assert_eq!(analysis.key_at(cursor(analysis, &spec, "nodes")).unwrap().path, ["groups", "train", "nodes"]);
    assert!(analysis.workload.is_none());
}

#[test]
fn a_missing_base_is_the_only_error_and_leaves_a_tree() {
    let compilation = compiled(&SPEC.replace("base.toml", "gone.toml"), Purpose::Analyze);
    assert_eq!(compilation.diagnostics.iter().map(|found| found.code.name).collect::<Vec<_>>(), ["unreadable-file"]);
    assert_eq!(analysis(&compilation).document.get("image").unwrap().text(), Some("own:2"));
}

#[test]
fn every_prefix_of_a_spec_has_a_tree() {
    for end in 0..=SPEC.len() {
        let compilation = compiled(&SPEC[..end], Purpose::Analyze);
        assert!(compilation.specs[0].analysis.is_some(), "{}", &SPEC[..end]);
    }
}

#[test]
fn checking_keeps_no_analysis() {
    assert!(compiled(SPEC, Purpose::Check).specs[0].analysis.is_none());
}
