//! The manual shows only specs that compile, output that pwc prints, and links that lead somewhere.

use std::path::PathBuf;

use crate::support::*;

fn pages() -> Vec<PathBuf> {
    let mut pages = files(repo("docs"), ".md");
    pages.push(repo("README.md"));
    pages
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A block is a whole spec if it names a workload or describes a cluster, and extends nothing. The tutorial makes
/// mistakes on purpose, and has its own test.
#[test]
fn every_complete_spec_compiles_without_a_warning() {
    let mut checked = 0;
    for path in pages().into_iter().filter(|path| file_name(path) != "tutorial.md") {
        let page = read(&path);
        for spec in blocks(&page, "toml") {
            let table: toml::Table = spec.parse().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            let is_bare_cluster = table.len() == 1 && table.contains_key("cluster");
            if (table.contains_key("name") || is_bare_cluster) && !table.contains_key("extends") {
                // Someone else's cluster builds nothing.
                let verb = if is_bare_cluster && spec.contains("managed = false") { "check" } else { "build" };
                let outcome = Scratch::new().pwc_with_stdin(&[verb, "-", "--deny-warnings"], spec);
                assert_eq!(outcome.code, 0, "{}:\n{spec}\n{}", path.display(), outcome.stderr);
                checked += 1;
            }
        }
    }
    assert!(checked > 10);
}

#[test]
fn the_readme_shows_an_example_and_its_real_diagnostic() {
    let readme = read(repo("README.md"));
    let (spec, session) = (blocks(&readme, "toml")[0], blocks(&readme, "console")[0]);
    assert!(read(repo("examples/tpu-minimal.pwc.toml")).ends_with(spec));
    let lines = read(repo("examples/tpu-minimal.yaml")).lines().count();
    assert!(readme.contains(&format!("[{lines} lines of YAML](examples/tpu-minimal.yaml)")));
    let (command, shown) = session.split_once('\n').unwrap();
    let args = shlex::split(command.strip_prefix("$ pwc ").unwrap()).unwrap();
    let outcome = run(pwc_command(repo("")).args(args), b"");
    assert_eq!(outcome.stderr.trim_end(), shown.trim_end());
}

#[test]
fn the_page_on_sweeps_shows_the_real_plan() {
    let page = read(repo("docs/sweeps.md"));
    let (command, shown) = blocks(&page, "console")[0].split_once('\n').unwrap();
    let outcome = pwc_in(repo(""), &Vec::from_iter(command.split(' ').skip(2)));
    assert!(outcome.ok().starts_with(shown), "{}", outcome.stdout);
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let mut faults = Vec::new();
    for path in pages() {
        let page = read(&path);
        let targets = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.starts_with("http")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let slug = |heading: &str| {
                heading
                    .trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace(['`', ',', '.', ':', '\''], "")
                    .replace(' ', "-")
            };
            let has_anchor = || read(&linked).lines().any(|line| line.starts_with('#') && slug(line) == anchor);
            if !linked.exists() || !(anchor.is_empty() || has_anchor()) {
                faults.push(format!("{} links to {target}", path.display()));
            }
        }
    }
    let readme = read(repo("README.md"));
    let is_listed = |name: &str| readme.contains(&format!("(docs/{name})"));
    let unlisted = files(repo("docs"), ".md").into_iter().filter(|page| !is_listed(file_name(page)));
    faults.extend(unlisted.map(|page| format!("the README does not list {}", page.display())));
    assert_none(&faults);
}
