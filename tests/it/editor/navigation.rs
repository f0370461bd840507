//! Hovers, inlay hints and definitions.

use serde_json::json;

use super::session::*;
use crate::support::*;

#[test]
fn a_hover_gives_the_docs_and_what_was_worked_out() {
    let cases = [
        ("tt‸l = '1h'", "How long a finished job stays"),
        ("[sidecars.log.reso‸urces]", "`sidecars.NAME.resources`"),
        ("accelerator = 'v6e-16'\nsli‸ces = 2", "2 slices of v6e 4x4: 8 hosts, 32 chips"),
        ("[groups.a]\nnodes = 2\naccelerator = 'a2-high‸gpu-8g'", "2 nodes of a2-highgpu-8g: 16 GPUs"),
        ("workdir = '‸/${{ vars.model.layers * 2 }}'", "Comes to `\"/16\"`."),
        ("vars.list = [1, 2]\nargs = '$‸{{ vars.list }}'", "Comes to `[1, 2]`."),
        ("workdir = '/${{ vars.si‸ze }}'", "`vars.size` is `\"v6e-16\"`, from line 4 of `base.pwc.toml`."),
        ("vars.t = { a = 3e-4 }\nflags = '‸${{ vars.t }}'", "Comes to `{ a = 3e-4 }`."),
        ("run_id = 'a'\nworkdir = '/${{ na‸me }}'", "`name` is `\"job-a\"`"),
        ("max_re‸starts = 9", "Overrides `3`, from line 3 of `base.pwc.toml`."),
        ("queue = 'rese‸arch'", "- `tpu`: 2 slices of v6e 4x4, and can borrow 3"),
        ("priority = 'urg‸ent'", "Its value is `2000`"),
        ("allow = ['suspicious-value/tiny-m‸emory']", "memory"),
        // A user's text cannot close the code span that it is in.
        ("vars.x = '`![a](b)'\nworkdir = '‸/${{ vars.x }}'", "Comes to `` \"/`![a](b)\" ``."),
    ];
    let mut session = Session::new();
    let fault = |(typed, expected): (&str, &str)| {
        let hover = session.at_cursor("hover", &format!("{HEAD}{typed}"));
        let shown = hover["contents"]["value"].as_str().unwrap_or_default();
        (!shown.contains(expected)).then(|| format!("{typed}\nshows {shown}"))
    };
    assert_none(&Vec::from_iter(cases.into_iter().filter_map(fault)));
    assert_eq!(session.at_cursor("hover", "# na‸me"), json!(null));
}

#[test]
fn hints_show_the_size_of_each_group_and_pool() {
    let mut session = Session::new();
    let plain = format!("{HEAD}accelerator = 'v6e-16'\nslices = 2\n");
    assert_eq!(session.hints(SPEC, &plain), ["4 2 slices of v6e 4x4: 8 hosts, 32 chips"]);
    assert_eq!(
        session.hints(SPEC, &format!("{plain}[groups.a]\n[groups.b]\nslices = 1\n")),
        ["5 2 slices of v6e 4x4: 8 hosts, 32 chips", "6 1 slice of v6e 4x4: 4 hosts, 16 chips"]
    );
    assert_eq!(session.hints("base.pwc.toml", BASE), ["8 8 slices of v6e 4x4: 32 hosts, 128 chips"]);
}

#[test]
fn a_name_leads_to_its_definition() {
    let cases = [
        ("extends = 'base.p‸wc.toml'".to_owned(), "base.pwc.toml", 0),
        (format!("{HEAD}workdir = '/${{{{ vars.si‸ze }}}}'"), "base.pwc.toml", 3),
        (format!("{HEAD}queue = 'pr‸od'"), "base.pwc.toml", 10),
        (format!("{HEAD}cluster.queues.new.quota.t‸pu.slices = 0"), "base.pwc.toml", 8),
        (format!("{HEAD}ima‸ge = 'own:1'"), "base.pwc.toml", 1),
        (format!("{HEAD}done_when = ['‸b']\n[groups.a]\n[groups.b]"), SPEC, 5),
        (format!("{HEAD}mounts.code = {{ path = '/code', files = ['a b/r‸un.sh'] }}"), "a%20b/run.sh", 0),
    ];
    let mut session = Session::new();
    session.folder.write("a b/run.sh", "true\n");
    for (typed, file, line) in cases {
        let found = session.at_cursor("definition", &typed);
        let found = Vec::from_iter(
            found.as_array().unwrap().iter().map(|it| (text(&it["uri"]), &it["range"]["start"]["line"])),
        );
        assert_eq!(found, [(session.uri(file).as_str(), &json!(line))], "{typed}");
    }
}
