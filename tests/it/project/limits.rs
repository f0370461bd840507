//! `docs/limits.md` states every limit.

use crate::support::*;

#[test]
fn the_manual_states_every_limit() {
    let (code, page) = (read(repo("src/base/limits.rs")), read(repo("docs/limits.md")).replace(',', ""));
    let numbers: Vec<_> = page.split(|c: char| !c.is_ascii_digit()).collect();
    let constants: Vec<_> =
        code.lines().filter_map(|line| line.strip_prefix("pub const ")?.split_once(" = ")).collect();
    assert!(constants.len() > 20);
    let is_stated = |value: &str| match value.trim_end_matches(';').replace('_', "").split_once(" << ") {
        Some((count, "10")) => page.contains(&format!("{count} KiB")),
        Some((count, "20")) => page.contains(&format!("{count} MiB")),
        _ => numbers.contains(&value.trim_end_matches(';').replace('_', "").as_str()),
    };
    let missing = constants.iter().filter(|(_, value)| !is_stated(value));
    assert_none(&missing.map(|(name, value)| format!("docs/limits.md lacks {name} = {value}")).collect::<Vec<_>>());
}

#[test]
fn a_list_that_is_too_long_is_told_the_limit() {
    let namespaces: Vec<_> = (0..257).map(|index| format!("team-{index}")).collect();
    let found = diagnostics(&format!("cluster.queues.q.namespaces = {namespaces:?}\n"), &[]);
    assert!(found.iter().any(|it| it.mentions("257 items, and the limit is 256")));
}

#[test]
fn a_flag_that_is_too_deep_is_told_the_limit() {
    let found = diagnostics("name = 'a'\nimage = 'a:1'", &["--set", &format!("vars{}=1", ".a".repeat(32))]);
    assert_mentions(&found, &["more than 32 tables deep"]);
}
