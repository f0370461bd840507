//! `requires_pwc`.

use crate::support::{Scratch, build, diagnostics, refused_at, try_build};

const JOB: &str = "name = 'a'\nimage = 'app:1'\n";

#[test]
fn this_release_and_older_ones_change_nothing() {
    for oldest in ["0", "0.1", "0.2", "v0.2.0", ">= 0.2", env!("CARGO_PKG_VERSION")] {
        assert_eq!(build(&format!("requires_pwc = '{oldest}'\n{JOB}"), &["--deny-warnings"]), build(JOB, &[]));
    }
}

#[test]
fn a_newer_release_is_the_only_thing_reported() {
    let release = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    for newer in ["99", "0.100", &format!("{release}.99")] {
        let found = diagnostics(&format!("requires_pwc = '{newer}'\nextends = 'gone.toml'\nnew_key = 1\n{JOB}"), &[]);
        assert!(matches!(&*found, [only] if only.code == "pwc-too-old" && only.mentions(newer)), "{found:?}");
    }
}

#[test]
fn a_spec_cannot_lower_what_its_base_or_cluster_requires() {
    let spec = format!("requires_pwc = '0.1'\nextends = 'base.toml'\nnew_key = 1\n{JOB}");
    let base = "requires_pwc = '99.0'\ncluster.new_key = 1";
    let scratch = Scratch::with(&[("base.toml", base), ("a.toml", &spec), ("b.toml", JOB)]);
    for args in [&["a.toml"][..], &["b.toml", "--cluster", "base.toml"]] {
        let found = scratch.pwc(&[&["check", "--format", "json"], args].concat()).diagnostics();
        assert!(matches!(&*found, [only] if only.code == "pwc-too-old"), "{found:?}");
    }
    assert!(try_build(JOB, &["--set", "requires_pwc=0.1"]).stderr.contains("cannot be set by a flag"));
}

#[test]
fn what_is_no_version_is_refused() {
    for value in ["0.2", "'latest'", "''", "'<0.3'", "'0.2, <0.3'", "'${{ vars.pwc }}'"] {
        let error = refused_at(&format!("requires_pwc = {value}\n{JOB}"), value);
        assert!(error.mentions("`requires_pwc = \"0.2\"`"), "{error:?}");
    }
}
