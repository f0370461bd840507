//! `pwc krm`: a kustomize generator. kustomize ignores a function's `results`, so mistakes go to standard error.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::files::{self, STDIN};
use super::root::RootFlag;
use super::specs::{self, Options, Specs, TargetName};
use super::{Failure, Result, streams};
use crate::base::json::Value;
use crate::base::wording::{list, quoted, suggest};
use crate::render::manifests;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kustomize build --enable-alpha-plugins --enable-exec .

with this file listed under `generators` in kustomization.yaml:

  apiVersion: pwc.dev/v1
  kind: Build
  metadata:
    name: workloads
    annotations:
      config.kubernetes.io/function: |
        exec: {path: pwc, args: [krm]}
  spec:
    files: [train.pwc.toml]
    target: jobset        # optional, as --target
    set: [slices=4]       # optional, as --set")]
pub struct Krm {
    #[command(flatten)]
    root: RootFlag,
}

const FIELDS: [&str; 3] = ["files", "target", "set"];

impl Krm {
    pub fn run(self) -> Result {
        let request = files::manifests(Path::new(STDIN))?;
        let config = match request.as_slice() {
            [list] if list["kind"] == "ResourceList" => &list["functionConfig"],
            _ => {
                return Err(Failure::input("standard input is not one ResourceList")
                    .help("kustomize runs this command; `pwc krm --help` shows how"));
            }
        };
        let compilation = specs(config, self.root)?.build()?;
        streams::print(&manifests::resource_list(&compilation.objects().collect::<Vec<_>>()))
    }
}

fn specs(config: &Value, root: RootFlag) -> Result<Specs> {
    if config["apiVersion"] != "pwc.dev/v1" || config["kind"] != "Build" {
        return Err(
            Failure::input("the generator's config is not a `pwc.dev/v1` `Build`").help("`pwc krm --help` shows one")
        );
    }
    let name = quoted(config["metadata"]["name"].as_str().unwrap_or_default());
    let mistake = |message: String| Failure::input(format!("generator {name}: {message}"));
    let spec = &config["spec"];
    let tables = [(config, "", &["apiVersion", "kind", "metadata", "spec"][..]), (spec, "spec.", &FIELDS)];
    for (table, prefix, known) in tables {
        let mut keys = table.as_object().into_iter().flat_map(|table| table.keys());
        if let Some(key) = keys.find(|key| !known.contains(&key.as_str())) {
            let help = suggest(key, known.iter().copied())
                .unwrap_or_else(|| format!("`spec` takes {}", list(FIELDS, "and")).into());
            return Err(mistake(format!("unknown field {}", quoted(&format!("{prefix}{key}")))).help(help));
        }
    }
    let field = |key: &str, example: &str| {
        texts(&spec[key]).ok_or_else(|| {
            mistake(format!("`spec.{key}` takes text, or a list of it")).help(format!("write `{key}: {example}`"))
        })
    };

    let files = field("files", "[train.pwc.toml]")?;
    if files.is_empty() || files.iter().any(|file| [STDIN, ""].contains(file)) {
        return Err(mistake("`spec.files` must name files or folders".to_owned())
            .help("write `files: [train.pwc.toml]`, from the folder of the kustomization"));
    }
    let targets = field("target", "jobset")?.into_iter().flat_map(|names| names.split(','));
    let targets = targets.map(|name| {
        TargetName::from_str(name.trim(), true).map_err(|_| {
            mistake(format!("unknown target {}", quoted(name))).help("the targets are `jobset`, `lws` and `kueue`")
        })
    });
    let overrides = field("set", "[slices=4]")?.into_iter().map(|text| {
        specs::assignment(text).map_err(|help| mistake(format!("{} in `spec.set` has no `=`", quoted(text))).help(help))
    });
    Ok(Specs {
        paths: files.into_iter().map(PathBuf::from).collect(),
        options: Options {
            set: overrides.collect::<Result<_>>()?,
            target: targets.collect::<Result<_>>()?,
            root,
            ..Options::default()
        },
    })
}

fn texts(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        single => Some(vec![single.as_str()?]),
    }
}
