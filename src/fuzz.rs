//! Entry points for `tests/fuzz`, and a quick seeded run of each. They take any bytes, and panic only on a fault.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use crate::base::source;
use crate::base::source::NoFiles;
use crate::base::units::{Duration, Quantity, Topology, Version};
use crate::base::wording::Invalid;
use crate::compile::{Compilation, Input, Request, Root, Targets, compile};
use crate::diff;
use crate::hardware;
use crate::import::{self, Surroundings};
use crate::ir::choices::Target;
use crate::k8s::yaml;
use crate::render::diagnostics::{self, Colour, Report};
use crate::render::manifests;
use crate::render::plan;

const JOB: &str =
    "name = 'job'\nimage = 'python:3.12'\nvars = { n = 2, text = 'a', list = [1, 'b'], table = { x = 1.5 } }\n";

/// What parses prints as text that parses to the same value.
pub fn units(bytes: &[u8]) {
    fn round_trip<T: FromStr<Err = Invalid> + Display + Debug + PartialEq>(text: &str) {
        if let Ok(value) = text.parse::<T>() {
            assert_eq!(value.to_string().parse(), Ok(value), "{text:?}");
        }
    }
    let text = String::from_utf8_lossy(bytes);
    round_trip::<Quantity>(&text);
    round_trip::<Duration>(&text);
    round_trip::<Topology>(&text);
    round_trip::<Version>(&text);
}

/// A name, and after a comma a topology.
pub fn accelerator(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (name, topology) = text.split_once(',').unwrap_or((&text, ""));
    if let Ok(selected) = hardware::select(name, topology.parse().ok(), None) {
        assert!(selected.hardware.hosts_per_slice() > 0);
    }
}

/// A `--set` flag on each line.
pub fn flags(bytes: &[u8]) {
    let overrides = String::from_utf8_lossy(bytes).lines().map(str::to_owned).collect();
    run(JOB.into(), Request { overrides, ..Request::default() });
}

pub fn expression(bytes: &[u8]) {
    let text = serde_json::Value::from(format!("${{{{ {} }}}}", String::from_utf8_lossy(bytes)));
    run(format!("{JOB}env.A = {text}").into(), Request::default());
}

/// A script, for the parser alone and then as a spec's `command`.
pub fn script(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(script) = crate::shell::parse(&text) {
        assert!(script.comments.iter().all(|comment| text[comment.range.clone()].starts_with('#')));
    }
    run(format!("{JOB}args = ['a']\ncommand = {}", serde_json::Value::from(text)).into(), Request::default());
}

/// The length chooses the targets, so that the examples serve as seeds.
pub fn spec(bytes: &[u8]) {
    let workload = [None, Some(Target::JobSet), Some(Target::Lws)][bytes.len() % 3];
    let targets = Targets { workload, kueue: workload.is_some() && bytes.len().is_multiple_of(2) };
    run(bytes.into(), Request { targets, ..Request::default() });
}

/// An argument on each line, after `workload`.
pub fn xpk(bytes: &[u8]) {
    struct EveryFile<'a>(&'a str);

    impl Surroundings for EveryFile<'_> {
        fn file(&self, _: &str) -> Result<String, Invalid> {
            Ok(self.0.to_owned())
        }

        fn variable(&self, _: &str) -> Option<String> {
            None
        }
    }

    let text = String::from_utf8_lossy(bytes);
    let submit: Vec<_> = ["job", "submit"].into_iter().chain(text.lines()).map(str::to_owned).collect();
    if let Ok(imported) = import::from_gcluster(&submit) {
        show(&imported.compilation);
    }
    let arguments: Vec<_> = ["workload"].into_iter().chain(text.lines()).map(str::to_owned).collect();
    if let Ok(imported) = import::from_xpk(&arguments, &EveryFile(&text)) {
        show(&imported.compilation);
    }
}

pub fn manifest(bytes: &[u8]) {
    let (text, _) = source::decode(bytes);
    import::template::Placeholders::find(&text);
    let Ok(objects) = yaml::objects(&text) else {
        return;
    };
    diff::diff(&[], &objects, &Default::default()).to_string();
    if let Ok(imported) = import::from_manifests(objects, &text) {
        show(&imported.compilation);
    }
}

fn run(bytes: Vec<u8>, request: Request) {
    let root = Root::Bytes { name: "spec".to_owned(), bytes };
    let inputs = vec![Input::named(root)];
    show(&compile(&NoFiles, &Request { inputs, ..request }));
}

/// Everything that the commands do with a compilation. Its YAML must read back as it was written.
fn show(compilation: &Compilation) {
    let report = Report {
        diagnostics: &compilation.diagnostics,
        sources: &compilation.sources,
        spec: None,
        has_several_specs: false,
    };
    diagnostics::human(&report, Colour::Off);
    diagnostics::json(&report);
    if !compilation.has_errors() {
        for spec in &compilation.specs {
            plan::plan(spec, compilation);
        }
        let objects: Vec<_> = compilation.objects().collect();
        let values = objects.iter().map(|object| object.value.clone()).collect();
        assert_eq!(yaml::objects(&manifests::yaml(&objects)).ok(), Some(values));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    const PIECES: &[&str] = &[
        "0",
        "-1",
        "2147483648",
        "99999999999999999999",
        "1e999",
        ".",
        "\"",
        "'",
        "[",
        "]",
        "{",
        "}",
        "=",
        ",",
        "\n",
        " ",
        "\\",
        "$",
        "$(",
        "${{",
        "}}",
        "*",
        "x",
        "é",
        "模",
        "\u{a0}",
        "\0",
        ": ",
        "- ",
        "&a",
        "*a",
        "null",
        "true",
    ];

    /// Feeds `target` its seeds from `folder`, each changed in a few places.
    fn mutate(target: fn(&[u8]), folder: &str, suffix: &str, rounds: usize) {
        let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.to_str().unwrap().ends_with(suffix));
        paths.sort();
        let seeds: Vec<_> = paths.iter().map(|path| std::fs::read(path).unwrap()).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..rounds {
            let mut bytes = random.choice(&seeds).unwrap().clone();
            for _ in 0..random.usize(1..3) {
                let donor: Vec<_> = random.choice(&seeds).unwrap().split_inclusive(|&byte| byte == b'\n').collect();
                let at = random.usize(..=bytes.len());
                let line_start = bytes[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
                if random.bool() {
                    bytes.splice(line_start..line_start, random.choice(donor).unwrap().iter().copied());
                } else {
                    let replaced = at..bytes.len().min(at + random.usize(..3));
                    bytes.splice(replaced, random.choice(PIECES).unwrap().bytes());
                }
            }
            let outcome = std::panic::catch_unwind(|| target(&bytes));
            assert!(outcome.is_ok(), "on this input:\n{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn units() {
        mutate(super::units, "tests/fuzz/seeds", ".units", 5000);
    }

    #[test]
    fn accelerators() {
        mutate(super::accelerator, "tests/fuzz/seeds", ".accelerator", 50);
    }

    #[test]
    fn flags() {
        mutate(super::flags, "tests/fuzz/seeds", ".flags", 1000);
    }

    #[test]
    fn expressions() {
        mutate(super::expression, "tests/fuzz/seeds", ".expression", 1000);
    }

    #[test]
    fn scripts() {
        mutate(super::script, "tests/fuzz/seeds", ".script", 500);
    }

    #[test]
    fn specs() {
        mutate(super::spec, "examples", ".toml", 1000);
    }

    #[test]
    fn xpk_commands() {
        mutate(super::xpk, "tests/fuzz/seeds", ".xpk", 500);
    }

    #[test]
    fn manifests() {
        mutate(super::manifest, "examples", ".yaml", 200);
    }
}
