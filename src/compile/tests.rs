use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::base::source::FileKind;

/// Files in memory, as an editor has them, with the number of times that each has been read.
struct Buffers(HashMap<PathBuf, (String, AtomicUsize)>);

impl Loader for Buffers {
    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        let (text, reads) = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        reads.fetch_add(1, Ordering::Relaxed);
        Ok(text.clone().into_bytes())
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        if self.0.contains_key(path) { Ok(path.to_owned()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let (text, _) = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(FileKind::File { bytes: text.len() as u64 })
    }

    fn list(&self, _: &Path, _: usize) -> io::Result<Vec<OsString>> {
        Err(io::ErrorKind::NotADirectory.into())
    }

    fn root(&self) -> Option<&Path> {
        Some(Path::new("/"))
    }
}

const BASE: &str = "partial = true\nimage = \"app:1\"\naccelerator = \"v6e-16\"\nqueue = \"main\"\n";
const CLUSTER: &str = "[cluster.pools.tpu]\naccelerator = \"v6e-16\"\nslices = 2\n[cluster.queues.main]\n";

/// Compiles all the files, in this order.
fn build(files: &[(String, String)]) -> (Compilation, Buffers) {
    let buffers = files.iter().map(|(path, text)| (path.into(), (text.clone(), AtomicUsize::new(0))));
    let buffers = Buffers(buffers.collect());
    let inputs =
        files.iter().map(|(path, _)| Input { root: Root::File(path.into()), is_discovered: true, identity: None });
    (compile(&buffers, &Request { inputs: inputs.collect(), ..Request::default() }), buffers)
}

/// So that a few specs make one chunk, however many cores there are.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

fn job(number: usize, rest: &str) -> (String, String) {
    (format!("job{number}"), format!("extends = [\"base\", \"cluster\"]\nname = \"job{number}\"\n{rest}"))
}

fn shared(cluster: &str) -> [(String, String); 2] {
    [("base".into(), BASE.into()), ("cluster".into(), cluster.into())]
}

#[test]
fn each_file_is_read_once_and_the_order_of_the_inputs_is_kept() {
    let count = 2 * BATCH + 1;
    let files: Vec<_> = (0..count).map(|number| job(number, "")).chain(shared(CLUSTER)).collect();
    let (compilation, buffers) = build(&files);
    assert_eq!(compilation.diagnostics, []);
    assert!(buffers.0.values().all(|(_, reads)| reads.load(Ordering::Relaxed) == 1));
    let names = compilation.workloads.iter().map(|built| built.workload.name.value.clone());
    assert!(names.eq((0..count).map(|number| format!("job{number}"))));
}

#[test]
fn a_spec_lists_the_files_that_it_read_or_missed() {
    let (compilation, _) = build(&[job(0, ""), ("base".into(), BASE.into())]);
    let files: Vec<_> = compilation.specs[0].files.iter().map(|file| file.to_str().unwrap()).collect();
    assert_eq!(files, ["job0", "base", "cluster"]);
}

#[test]
fn specs_whose_cluster_differs_only_by_a_variable_do_not_share_it() {
    let cluster = format!("partial = true\n{}", CLUSTER.replace("slices = 2", "slices = \"${{ vars.size }}\""));
    let jobs = [job(0, "slices = 2\nvars.size = 2"), job(1, "slices = 2\nvars.size = 1")];
    let (compilation, _) = on_one_thread(|| build(&[jobs, shared(&cluster)].concat()));
    let [found] = compilation.diagnostics.as_slice() else { panic!("{:?}", compilation.diagnostics) };
    assert_eq!((found.code.name, found.specs.as_slice()), ("over-quota", ["job1".into()].as_slice()));
}

#[test]
fn specs_that_ship_the_same_file_read_it_once_and_share_its_bytes() {
    let mount = "mounts.code = { path = '/code', files = ['/run.sh'] }";
    let files: Vec<_> = (0..BATCH + 1).map(|number| job(number, mount)).chain(shared(CLUSTER)).collect();
    let inputs =
        files.iter().map(|(path, _)| Input { root: Root::File(path.into()), is_discovered: true, identity: None });
    let request = Request { inputs: inputs.collect(), ..Request::default() };
    let all = files.into_iter().chain([("/run.sh".into(), "date".into())]);
    let buffers = Buffers(all.map(|(path, text)| (path.into(), (text, AtomicUsize::new(0)))).collect());

    let compilation = compile(&buffers, &request);
    assert_eq!(compilation.diagnostics, []);
    assert_eq!(buffers.0[Path::new("/run.sh")].1.load(Ordering::Relaxed), 1);
    let bundles =
        Vec::from_iter(compilation.workloads.iter().flat_map(|it| it.workload.shipped()).map(|it| &it.value.bundle));
    assert!(bundles.len() == BATCH + 1 && bundles.iter().all(|bundle| Arc::ptr_eq(bundle, bundles[0])));
    assert!(compilation.has_read(Path::new("/run.sh")));
}

#[test]
fn the_runs_of_a_sweep_share_one_reading_and_one_config_map() {
    let spec = format!(
        "name = 'job'\nimage = 'app:1'\nenv.SEED = '${{{{ vars.seed }}}}'\nsweep.seed = {:?}\n\
         mounts.code = {{ path = '/code', files = ['/run.sh'] }}",
        Vec::from_iter(0..1000)
    );
    let files = [("job", spec), ("/run.sh", "date".into())];
    let buffers = Buffers(files.map(|(path, text)| (path.into(), (text, AtomicUsize::new(0)))).into());
    let inputs = vec![Input::named(Root::File("job".into()))];
    let compilation = compile(&buffers, &Request { inputs, ..Request::default() });
    assert_eq!(compilation.diagnostics, []);
    assert_eq!((compilation.workloads.len(), compilation.config_maps.len()), (1000, 1));
    assert!(buffers.0.values().all(|(_, reads)| reads.load(Ordering::Relaxed) == 1));
}

/// The codes of each of these jobs, when one thread takes them through the phases together.
fn codes_of_neighbours(jobs: &[&str], cluster: &str) -> Vec<Vec<&'static str>> {
    let files = Vec::from_iter(jobs.iter().enumerate().map(|(number, rest)| job(number, rest)).chain(shared(cluster)));
    assert!(jobs.len() <= CHUNK);
    let (compilation, _) = on_one_thread(|| build(&files));
    let codes_of = |name: &String| {
        let its_own = compilation.diagnostics.iter().filter(|found| found.specs.iter().any(|spec| **spec == **name));
        its_own.map(|found| found.code.name).collect()
    };
    files.iter().take(jobs.len()).map(|(name, _)| codes_of(name)).collect()
}

#[test]
fn a_field_is_judged_whatever_the_spec_before_had_there() {
    let [good, bad] = [1, -1].map(|user| format!("patch.container.securityContext.runAsUser = {user}"));
    let codes = codes_of_neighbours(&[&good, &bad, &bad, &good], CLUSTER);
    assert_eq!(codes, [&[][..], &["invalid-value"], &["invalid-value"], &[]]);
}

#[test]
fn a_field_that_passed_in_one_release_is_judged_again_in_another() {
    let [new, old] = ["0.12", "0.6"].map(|release| {
        format!("cluster.jobset = '{release}'\npatch.jobset.spec.failurePolicy.restartStrategy = 'Recreate'")
    });
    let codes = codes_of_neighbours(&[&new, &old, &old, &new], CLUSTER);
    assert_eq!(codes, [&[][..], &["version-too-old"], &["version-too-old"], &[]]);
}

#[test]
fn an_item_is_judged_though_the_spec_before_had_it_in_a_list_that_was_passed_over() {
    let [passed_over, judged] = ["'x'", "{ name = 'A' }"]
        .map(|first| format!("patch.job.template.metadata.managedFields = [{{ fieldsV1.env = [{first}, {{}}] }}]"));
    assert_eq!(codes_of_neighbours(&[&passed_over, &judged], CLUSTER), [&[][..], &["missing-key"]]);
}

#[test]
fn each_of_two_equal_specs_gets_its_warning() {
    let gated = "patch.container.lifecycle.stopSignal = 'SIGINT'\npatch.pod.os.name = 'linux'";
    assert_eq!(codes_of_neighbours(&[gated, gated], CLUSTER), [["feature-gate"], ["feature-gate"]]);
}
