//! The text that reaches a program: its arguments and its environment.

use indexmap::IndexSet;

use super::commands::Invocation;
use super::report::Blame;
use super::unexpanded;
use crate::base::SmallMap;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{Extent, did_you_mean, nearest, quoted};
use crate::k8s::Kind;
use crate::k8s::view::{Cursor, SLICE_VARIABLES, Token, injected_variables, references, tokens, uses_tpus};

/// Linux's `MAX_ARG_STRLEN`, which counts the closing NUL.
const STRING_BYTES: usize = 128 << 10;
/// How many variables a misspelt name is compared with, which bounds the work on a huge spec.
const SUGGESTIONS: usize = 200;

/// The variables that a container has so far.
struct Scope<'a> {
    names: SmallMap<&'a str, ()>,
    /// With `envFrom`, any name may exist.
    is_open: bool,
    has_tpus: bool,
    /// Variables that the controller adds after the container's own, so `env` cannot refer to them.
    late: Vec<&'a str>,
}

impl Scope<'_> {
    fn has(&self, name: &str) -> bool {
        // The kubelet describes each Service, and GKE's webhook each TPU slice.
        let of_service = name.ends_with("_SERVICE_HOST") || name.contains("_SERVICE_PORT");
        let of_slice = self.has_tpus && (name.starts_with("TPU_") || name.starts_with("MEGASCALE_"));
        self.names.contains_key(name) || (of_service || of_slice) && !self.late.contains(&name)
    }
}

pub fn check(container: Cursor, invocation: &Invocation, kind: Kind, sink: &mut Sink) {
    // In a JobSet the TPU variables come from GKE's webhook, whose order is unknown.
    let is_late = |name: &&str| {
        if kind == Kind::LeaderWorkerSet { !name.starts_with("LWS_") } else { !name.starts_with("TPU_") }
    };
    let (late, early): (Vec<_>, Vec<_>) = injected_variables(kind, container).into_iter().partition(is_late);
    let mut scope = Scope {
        names: early.into_iter().map(|name| (name, ())).collect(),
        late,
        is_open: container.get("envFrom").is_set(),
        has_tpus: uses_tpus(container),
    };
    for variable in container.get("env").items() {
        let (name, value) = (variable.get("name").text(), variable.get("value"));
        check_text(value, name.len() + 1, &scope, sink);
        scope.names.insert(name, ());
    }
    if kind == Kind::LeaderWorkerSet
        && scope.has_tpus
        && let [Some(only), None] | [None, Some(only)] = SLICE_VARIABLES.map(|name| container.get("env").named(name))
    {
        let name = only.get("name");
        name.report(
            sink,
            codes::PARTIAL_TPU_VARIABLES,
            format!("with `{}` set, LeaderWorkerSet adds none of its TPU variables", name.text()),
        )
        .help("leave it out, or set both `TPU_WORKER_HOSTNAMES` and `TPU_WORKER_ID`");
    }
    scope.names.extend(scope.late.drain(..).map(|name| (name, ())));
    for word in &invocation.words {
        check_text(*word, 0, &scope, sink);
    }
    unexpanded::check(container, invocation, &|name| scope.has(name), sink);
}

/// `overhead` is what Linux counts besides the text: a variable's name and `=`.
fn check_text(node: Cursor, overhead: usize, scope: &Scope, sink: &mut Sink) {
    let text = node.text();
    let mut bytes = overhead + text.len();
    if bytes >= STRING_BYTES {
        // Kubernetes halves each `$$`.
        bytes -= tokens(text).filter(|token| *token == Token::EscapedDollar).count();
    }
    if text.contains('\0') {
        node.report(sink, codes::UNPASSABLE_TEXT, "a program cannot be given text with a NUL character")
            .help("remove the `\\u0000`, or encode the data");
    } else if bytes >= STRING_BYTES {
        let message =
            format!("this is {bytes} bytes, and Linux passes a program at most {} in one piece", STRING_BYTES - 1);
        node.report(sink, codes::UNPASSABLE_TEXT, message).help("put it in a file, in the image or a ConfigMap");
    }
    let unknown = references(text).filter(|name| is_upper_case(name) && !scope.is_open && !scope.has(name));
    for name in unknown.collect::<IndexSet<_>>() {
        let help = match nearest(name, scope.names.keys().copied().take(SUGGESTIONS)) {
            _ if scope.late.contains(&name) => {
                "the controller adds it after those in `env`, so only `command` and `args` can use it".into()
            }
            Some(nearest) => did_you_mean(&format!("$({name})"), &[format!("$({nearest})")]).extent(Extent::Word),
            None => format!("define it in `env`; a script reads the image's variables as `${name}`").into(),
        };
        let message =
            format!("the container has no variable {}, so Kubernetes leaves `$({name})` as it is", quoted(name));
        node.report(sink, codes::UNKNOWN_VARIABLE, message).help(help);
    }
}

fn is_upper_case(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_uppercase())
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
}
