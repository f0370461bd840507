//! Runs the user's kubectl. Every call has a time limit, and a slow one says that it is still waiting.

mod error;
mod process;

use std::process::Command;
use std::thread;
use std::time::Duration;

pub use error::KubectlError;

use super::interrupt::Interrupt;
use crate::base::json::Value;
use crate::base::units;
use crate::base::wording::quoted;
use crate::cli::Failure;
use crate::compile::Compilation;

/// The start of every call that reads objects.
pub const GET: &[&str] = &["get", "--ignore-not-found", "--output=json"];

/// How long a call may take by default. A credential plugin may have to open a browser.
const CALL_LIMIT: Duration = Duration::from_secs(120);
/// The further time for each object that a call is given, since kubectl sends them one by one.
const OBJECT_LIMIT: Duration = Duration::from_secs(1);

// Which cluster and namespace to talk to. `KUBECONFIG` reaches kubectl through the environment.
// clap would take a doc comment for the description of each command that has these flags.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Kubectl {
    /// The kubeconfig context to use [default: a spec's `cluster.context`, or the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace to work in [default: the context's]
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// How long one call of kubectl may take [default: 2m, and 1s for each object]
    // pwc keeps this time itself: kubectl's flag of the same name would turn off in-cluster credentials.
    #[arg(long, value_name = "T")]
    pub request_timeout: Option<units::Duration>,
    /// The command's own default for `request_timeout`.
    #[arg(skip)]
    pub timeout: Option<Duration>,
    /// Stops the call that is under way, and every later one.
    #[arg(skip)]
    pub interrupt: Interrupt,
}

/// All that one call said. A call that fails may still have done part of its work.
pub struct Reply {
    pub stdout: String,
    /// The server's warnings, without kubectl's prefix.
    pub warnings: Vec<String>,
    pub outcome: Result<(), KubectlError>,
}

impl Kubectl {
    /// The same, for specs whose `cluster.context` may name the only context that they are meant for.
    pub fn for_specs(&self, compilation: &Compilation) -> Result<Self, Failure> {
        match (&compilation.context(), &self.context) {
            (Some(wanted), Some(given)) if wanted != given => {
                let message = format!("`cluster.context` is {}, so {} cannot be used", quoted(wanted), quoted(given));
                Err(Failure::usage(message).help("drop `--context`, or name only that cluster's specs"))
            }
            (wanted, given) => Ok(Self { context: wanted.clone().or(given.clone()), ..self.clone() }),
        }
    }

    /// The objects that `kubectl get` finds.
    pub fn get(&self, arguments: &[&str], input: &[Value]) -> Result<Vec<Value>, KubectlError> {
        let output = self.run(&[GET, arguments].concat(), input)?;
        parse_objects(&output)
    }

    /// Applies objects server-side. `dry_run` is that flag with its value.
    pub fn apply(&self, manager: &str, dry_run: &str, objects: &[Value]) -> Reply {
        let manager = format!("--field-manager={manager}");
        // A kuberc file could otherwise turn forcing on.
        self.call(&["apply", "--server-side", "--force-conflicts=false", &manager, dry_run], objects)
    }

    /// Runs kubectl for its standard output.
    pub fn run(&self, arguments: &[&str], input: &[Value]) -> Result<String, KubectlError> {
        let Reply { stdout, outcome, .. } = self.call(arguments, input);
        outcome.map(|()| stdout)
    }

    /// Runs kubectl once. Objects in `input`, however many, reach it as `--filename=-`.
    pub fn call(&self, arguments: &[&str], input: &[Value]) -> Reply {
        let mut command = self.command(arguments);
        if !input.is_empty() {
            command.arg("--filename=-");
        }
        let stream = input.iter().map(|object| format!("{object}\n")).collect();
        let finished = process::run(command, stream, self.limit(input.len()), &self.interrupt);
        let outcome = match finished.succeeded {
            Ok(true) => Ok(()),
            Ok(false) => Err(KubectlError::from_stderr(&finished.stderr)),
            Err(error) => Err(error),
        };
        let warnings = finished.stderr.lines().filter_map(|line| line.strip_prefix(error::WARNING));
        Reply { stdout: finished.stdout, warnings: warnings.map(|it| it.trim().to_owned()).collect(), outcome }
    }

    /// kubectl with these arguments, aimed at this cluster and namespace.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("kubectl");
        command.args(arguments).args(self.flags());
        command
    }

    /// How long a call with this many objects may take. It is also how long pwc waits for a server to come back.
    pub fn limit(&self, objects: usize) -> Duration {
        // To kubectl too, 0 means that no limit was chosen.
        let chosen = self.request_timeout.filter(|limit| limit.seconds() > 0);
        let chosen = chosen.map(|limit| Duration::from_secs(limit.seconds().into()));
        let for_objects = OBJECT_LIMIT.saturating_mul(u32::try_from(objects).unwrap_or(u32::MAX));
        chosen.or(self.timeout).unwrap_or(CALL_LIMIT + for_objects)
    }

    pub fn flags(&self) -> impl Iterator<Item = String> {
        let flags = [("context", &self.context), ("namespace", &self.namespace)];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)))
    }

    /// The same cluster, in the namespace of an object.
    pub fn beside(&self, object: &Value) -> Self {
        let namespace = object["metadata"]["namespace"].as_str().map(str::to_owned);
        Self { namespace: namespace.or(self.namespace.clone()), ..self.clone() }
    }
}

/// One thread for each call, since they only wait.
pub fn in_parallel<T: Send>(
    items: impl IntoIterator<Item = T>,
    call: impl Fn(T) -> Result<Vec<Value>, KubectlError> + Sync,
) -> Vec<Result<Vec<Value>, KubectlError>> {
    thread::scope(|scope| {
        let calls: Vec<_> = items.into_iter().map(|item| scope.spawn(|| call(item))).collect();
        calls.into_iter().map(|call| call.join().unwrap_or(Err(KubectlError::Refused(Vec::new())))).collect()
    })
}

/// The objects in what `kubectl get --output=json` printed.
pub fn parse_objects(output: &str) -> Result<Vec<Value>, KubectlError> {
    if output.trim().is_empty() {
        return Ok(Vec::new());
    }
    let mut found: Value = serde_json::from_str(output).map_err(|_| KubectlError::Nonsense)?;
    let objects = match found.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        _ => vec![found],
    };
    objects_only(objects)
}

/// Refuses JSON that is not Kubernetes objects.
pub fn objects_only(objects: Vec<Value>) -> Result<Vec<Value>, KubectlError> {
    let is_object = |it: &Value| it["kind"].is_string() && it["metadata"]["name"].is_string();
    if objects.iter().all(is_object) { Ok(objects) } else { Err(KubectlError::Nonsense) }
}
