use std::process::Command;

use super::{Arguments, Fault, parse};

const VALID: &[&str] = &[
    "a=1 b=(x 'y z' $(c)) run --flag=\"$a\" >log 2>&1 </dev/null &",
    "if [ -f x ]; then a; elif b; then c; else d; fi >out",
    "for i in 1 2; do echo $i; done; for ((i = 0; i < 3; i++)); do :; done",
    "while read -r a; do echo \"${a%%,*}\" done; done < <(ls)",
    "until a\ndo b\ndone | tee -a log",
    "case $x in a | b) one ;; (c) two ;& *) ;; esac",
    "x=$(case a in a) echo ')' ;; esac) y=\"$(echo \"a'b\")\"",
    "f() { a; }; function g { b; }; function h() ( c )",
    "[[ $a =~ ^(x|y)+$ && ( -n $b || $c < d ) ]] && ! time e",
    "cat <<EOF | sh\nit's (\nEOF\ncat <<-'E'\n\t\"\n\tE\n",
    "echo $((1 << 2)) $[1 + 2] ${#a[@]} ${a:-\"}\"} a#b $$ $'it\\'s' `date` {a,b} # it's",
    "(cd a && b) || { c; exit 1; }; ((n++)); ((a; b); c)",
    "[[ $a =~ ^(x|y)#$ ]] && b",
    "a \\\n  --b |\n  c &&\n  # why\n  d",
    "exec 3>&1 {fd}>x; a <<<\"$b\" |& c; declare -A m=([k]=v); m[k]+=w",
];

const INVALID: &[(&str, &str)] = &[
    ("a --name=\"b", "double quote"),
    ("echo it's", "single quote"),
    ("echo `a", "back quote"),
    ("echo $(a", "`$(` has no `)`"),
    ("echo ${a", "`${` has no `}`"),
    ("if a; then b fi", "`if` has no `fi`"),
    ("if a; then fi", "`fi` is out of place"),
    ("for a in b do c; done", "`done` is out of place"),
    ("while a; do b", "`while` has no `done`"),
    ("case a in b) c", "`case` has no `esac`"),
    ("{ a }", "`{` has no `}`"),
    ("a &&", "it ends in the middle"),
    ("a\n&& b", "`&&` is out of place"),
    ("a &; b", "`;` is out of place"),
    ("a --mesh=(1,2)", "`(` is out of place"),
    ("a --token <TOKEN>\nb", "a line ends"),
    ("[[ -f a]]", "`[[` has no `]]`"),
];

fn bash_accepts(script: &str) -> bool {
    Command::new("bash").args(["-n", "-c", "--", script]).output().unwrap().status.success()
}

#[test]
fn verdicts_are_those_of_bash() {
    for script in VALID {
        assert!(bash_accepts(script) && parse(script).is_ok(), "{script}: {:?}", parse(script));
    }
    for (script, words) in INVALID {
        let is_named = matches!(parse(script), Err(Fault::Syntax { problem, .. }) if problem.contains(words));
        assert!(!bash_accepts(script) && is_named, "{script}: {:?}", parse(script));
    }
}

#[test]
fn no_script_that_bash_accepts_is_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut alarms = Vec::new();
    for _ in 0..3_000 {
        let [mut words, other] = [(); 2].map(|()| Vec::from_iter(random.choice(VALID).unwrap().split_inclusive(' ')));
        let at = random.usize(..words.len());
        words.splice(at..at + random.usize(..2), other.into_iter().skip(random.usize(..12)).take(random.usize(..3)));
        let script = words.concat();
        // Bash only warns of a here-document without an end, and exits 0 after an error in the other two.
        let is_comparable = !["[[", "for ((", "<<"].iter().any(|opener| script.contains(opener));
        if is_comparable && parse(&script).is_err() && bash_accepts(&script) {
            alarms.push(script);
        }
    }
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn arguments_are_read_only_where_the_shell_expands_them() {
    for (script, read) in [
        ("a \"$@\"", Arguments::All),
        ("a ${*:2}", Arguments::All),
        ("for x; do a $x; done", Arguments::All),
        ("cat <<E\n$@\nE", Arguments::All),
        ("cd x; . ./run.sh", Arguments::All),
        ("a $1 \"$(b ${2:-c})\"", Arguments::UpTo(2)),
        ("awk '{print $1}' \\$@ ${#a[@]} # $@", Arguments::None),
        ("f() { a \"$@\"; }; f", Arguments::None),
        ("source env.sh; a", Arguments::None),
    ] {
        assert_eq!(parse(script).unwrap().arguments, read, "{script}");
    }
}

#[test]
fn deep_nesting_is_given_up_on() {
    for opener in ["( ", "$(", "\"${a:-", "{ ", "if ", "case a in a) ", "f() ", "a=(", "<(", "$(($(("] {
        assert_eq!(parse(&opener.repeat(100_000)).err(), Some(Fault::TooDeep), "{opener}");
    }
}
