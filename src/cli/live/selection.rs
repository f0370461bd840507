//! Which workloads a command's arguments mean. Each argument is a name, or a spec that stands for all its runs.

use std::collections::{HashMap, HashSet};

use super::kubectl::Kubectl;
use super::say;
use super::survey::Survey;
use crate::base::source::SourceMap;
use crate::base::wording::{counted, quoted};
use crate::cli::specs::{Options, Specs};
use crate::cli::{Failure, Result};
use crate::compile::{Compilation, Purpose};
use crate::k8s::{Object, labels};
use crate::status::{Summary, WorkloadKind};

/// The heading, in `--help`, of the flags that only a spec uses.
pub const SPEC_FLAGS: &str = "With a spec";

pub struct Selection {
    /// The cluster and the namespace in which to look.
    pub kubectl: Kubectl,
    names: Vec<String>,
    specs: Vec<NamedSpec>,
}

struct NamedSpec {
    path: String,
    compilation: Compilation,
    /// Whether `--set` chose among its runs, so that the others are not meant.
    is_pinned: bool,
}

impl Selection {
    /// Compiles the specs among `arguments`. It does not reach the cluster.
    pub fn new(arguments: &[String], options: &Options, kubectl: &Kubectl) -> Result<Self> {
        let (paths, names): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|it| is_spec(it));
        if paths.is_empty() && !options.set.is_empty() {
            return Err(Failure::usage("`--set` changes a spec, and no argument ends in `.toml`"));
        }
        if paths.is_empty() && options.cluster.is_some() {
            return Err(Failure::usage("`--cluster` is for specs, and no argument ends in `.toml`")
                .help("name a spec, or choose the cluster with `--context`"));
        }
        let specs = paths.into_iter().map(|path| NamedSpec::compile(path, options)).collect::<Result<Vec<_>>>()?;
        let kubectl = specs.iter().try_fold(kubectl.clone(), |kubectl, spec| kubectl.for_specs(&spec.compilation))?;

        let namespace = shared_namespace(&specs, !names.is_empty(), kubectl.namespace.as_deref())?;
        let kubectl = Kubectl { namespace, ..kubectl };
        Ok(Self { kubectl, names, specs })
    }

    /// The workloads that are meant, in the survey's order. Every argument must mean at least one.
    pub fn pick<'a>(&self, survey: &'a Survey) -> Result<Vec<&'a Summary>> {
        let mut picked = HashSet::new();
        for name in &self.names {
            picked.insert(survey.find(name).map_err(Failure::input)?.id());
        }
        for spec in &self.specs {
            picked.extend(spec.pick(survey)?.into_iter().map(Summary::id));
        }
        Ok(survey.workloads.iter().filter(|workload| picked.contains(&workload.id())).collect())
    }

    /// The object that a spec builds for this workload, or else for another of its runs, and the spec's text.
    pub fn built(&self, workload: &Summary) -> Option<(&Object, &SourceMap)> {
        self.specs.iter().find_map(|spec| {
            let same = spec.workloads().find(|object| object.name() == workload.name);
            let is_sibling =
                |object: &&Object| Some(run_of(object).unwrap_or(object.name())) == workload.run_of.as_deref();
            Some((same.or_else(|| spec.workloads().find(is_sibling))?, &spec.compilation.sources))
        })
    }
}

/// Whether an argument is a spec's path rather than a workload's name.
pub fn is_spec(argument: &str) -> bool {
    argument.ends_with(".toml")
}

/// The one namespace that the specs, the names and `--namespace` all mean. `None` is the context's.
fn shared_namespace(specs: &[NamedSpec], has_names: bool, flag: Option<&str>) -> Result<Option<String>> {
    let mut namespaces: Vec<_> =
        specs.iter().flat_map(NamedSpec::workloads).map(|object| object.namespace().or(flag)).collect();
    if has_names || flag.is_some() {
        namespaces.push(flag);
    }
    let first = namespaces.first().copied().flatten();
    let Some(&other) = namespaces.iter().find(|other| **other != first) else {
        return Ok(first.map(str::to_owned));
    };
    let [one, other] = [first, other].map(|it| it.map_or("the context's".to_owned(), quoted));
    let help = if specs.iter().any(NamedSpec::spans_namespaces) {
        "choose the runs of one namespace with `--set vars.NAME=VALUE`"
    } else {
        "a spec's `namespace` must agree with `--namespace`, and with that of the other arguments"
    };
    Err(Failure::usage(format!("the arguments mean two namespaces, {one} and {other}")).help(help))
}

impl NamedSpec {
    fn compile(path: String, options: &Options) -> Result<Self> {
        let compiled = Specs { paths: vec![path.clone().into()], options: options.clone() }.compile(Purpose::Build)?;
        // Its warnings are for `check` and `apply` to show.
        compiled.verdict().inspect_err(|_| compiled.tell(false))?;
        let mut spec = Self { path, compilation: compiled.compilation, is_pinned: false };
        if spec.workloads().next().is_none() {
            return Err(Failure::input(format!("{} describes no workload", quoted(&spec.path))));
        }
        spec.is_pinned = !options.set.is_empty() && spec.workloads().any(|object| run_of(object).is_some());
        Ok(spec)
    }

    fn workloads(&self) -> impl Iterator<Item = &Object> {
        self.compilation.objects().filter(|object| WorkloadKind::of(&object.value).is_some())
    }

    fn spans_namespaces(&self) -> bool {
        let runs = self.workloads().filter(|object| run_of(object).is_some());
        runs.map(Object::namespace).collect::<HashSet<_>>().len() > 1
    }

    fn pick<'a>(&self, survey: &'a Survey) -> Result<Vec<&'a Summary>> {
        let mut absent: HashMap<_, _> = self.workloads().map(|it| ((it.kind(), it.name()), it)).collect();
        let families: HashSet<_> = self.workloads().map(|it| (it.kind(), run_of(it).unwrap_or(it.name()))).collect();
        let mut found = Vec::new();
        for workload in &survey.workloads {
            let kind = workload.kind.kind().name();
            let is_built = absent.remove(&(kind, &workload.name)).is_some();
            let is_run = workload.run_of.as_deref().is_some_and(|name| families.contains(&(kind, name)));
            if is_built || (is_run && !self.is_pinned) {
                found.push(workload);
            }
        }
        let path = quoted(&self.path);
        if found.is_empty() {
            let help = survey.gaps.first().map_or("see `pwc list`, or pass `--namespace`", String::as_str);
            return Err(Failure::input(format!("this namespace has no workload from {path}")).help(help));
        }
        let absent_runs = absent.values().filter(|object| run_of(object).is_some()).count();
        if absent_runs > 0 {
            say(&format!("warning: the cluster lacks {} of {path}", counted(absent_runs, "run")));
        }
        Ok(found)
    }
}

/// The `name` in its spec, for a workload that has a `run_id`.
pub fn run_of(object: &Object) -> Option<&str> {
    object.value["metadata"]["labels"][labels::NAME].as_str()
}
