//! Turns kubectl's complaints into one sentence each.

use std::time::Duration;
use std::{fmt, io};

use crate::base::source::io_reason;
use crate::base::wording::counted;
use crate::k8s::Kind;

/// How kubectl starts a line that passes on a warning from the server.
pub const WARNING: &str = "Warning:";
const FORBIDDEN: &str = "(Forbidden)";

#[derive(Debug, PartialEq)]
pub enum KubectlError {
    NotRun(String),
    Unreachable(String),
    /// The cluster lacks the CRD of this resource or kind.
    NoSuchKind(String),
    /// kubectl's own lines: the server's reasons, mostly.
    Refused(Vec<String>),
    /// kubectl succeeded, but did not print the objects that it was asked for.
    Nonsense,
    /// kubectl was stopped after this long. What it was doing may have been done.
    TimedOut(Duration),
}

impl KubectlError {
    /// 2 if no server answered, and 1 if one refused.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::NotRun(_) | Self::Unreachable(_) | Self::TimedOut(_) => 2,
            Self::NoSuchKind(_) | Self::Refused(_) | Self::Nonsense => 1,
        }
    }

    /// Whether the server refused because the user lacks a permission.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Refused(lines) if lines.iter().any(|line| line.contains(FORBIDDEN)))
    }

    /// kubectl's line for each thing that was forbidden, unless something else went wrong too.
    pub fn only_forbidden(&self) -> Option<&[String]> {
        match self {
            Self::Refused(lines) if !lines.is_empty() && lines.iter().all(|line| line.contains(FORBIDDEN)) => {
                Some(lines)
            }
            _ => None,
        }
    }

    pub fn from_stderr(stderr: &str) -> Self {
        let quoted_after = |marker| Some(stderr.split_once(marker)?.1.split('"').next()?.to_owned());
        let lines = stderr.lines().map(str::trim);
        let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !is_noise(line)).collect();
        // A webhook that is down is also "connection refused", but there the server did answer.
        let answered = lines.iter().any(|line| line.starts_with("Error from server"));
        let causes = [
            ("connection refused", "the connection was refused"),
            ("was refused", "the connection was refused"),
            ("no such host", "its host name is unknown"),
            ("i/o timeout", "the connection timed out"),
            ("x509:", "its certificate is not trusted"),
            ("getting credentials", "kubectl's credential plugin failed"),
            ("Unable to connect to the server", "the connection failed"),
        ];
        if let Some((_, cause)) = causes.iter().find(|(sign, _)| stderr.contains(sign))
            && !answered
        {
            return Self::Unreachable((*cause).into());
        }
        let kind = quoted_after("doesn't have a resource type \"").or_else(|| quoted_after("no matches for kind \""));
        if let Some(kind) = kind {
            return Self::NoSuchKind(kind);
        }
        let plain = |line: &str| line.trim_start_matches("error: ").replace("\"STDIN\"", "it");
        Self::Refused(lines.into_iter().map(plain).collect())
    }
}

/// Log lines such as `E0102 15:04:05.000000 ...`, and warnings.
fn is_noise(line: &str) -> bool {
    let stamp = line.split(' ').next().and_then(|word| word.strip_prefix(['E', 'W', 'I']));
    line.starts_with(WARNING) || stamp.is_some_and(|date| date.len() == 4 && date.parse::<u16>().is_ok())
}

/// kubectl could not be started, or waited for.
impl From<io::Error> for KubectlError {
    fn from(error: io::Error) -> Self {
        Self::NotRun(if error.kind() == io::ErrorKind::NotFound {
            "kubectl is not on the PATH; install it, as pwc reaches clusters through it".into()
        } else {
            format!("kubectl cannot be run: {}", io_reason(&error))
        })
    }
}

impl fmt::Display for KubectlError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRun(sentence) => f.write_str(sentence),
            Self::Unreachable(cause) => {
                write!(f, "cannot reach the cluster ({cause}); check KUBECONFIG and `--context`")
            }
            Self::NoSuchKind(name) => {
                // kubectl names either the kind or its resource.
                let is_named =
                    |kind: &Kind| name.eq_ignore_ascii_case(kind.name()) || name.eq_ignore_ascii_case(&kind.plural());
                match [Kind::JobSet, Kind::LeaderWorkerSet].into_iter().find(is_named) {
                    Some(kind) => {
                        write!(f, "{kind} is not installed on this cluster: it has no {} CRD", kind.resource())
                    }
                    None => write!(
                        f,
                        "the cluster has no CRD for {name} in this version; install Kueue, or set `cluster.kueue`"
                    ),
                }
            }
            Self::Refused(lines) if lines.is_empty() => f.write_str("kubectl failed without saying why"),
            Self::Refused(lines) => {
                let lines: Vec<_> = lines.iter().map(|line| shortened(line)).collect();
                write!(f, "kubectl says: {}", lines.join("\n  "))
            }
            Self::Nonsense => f.write_str("kubectl printed something other than Kubernetes objects"),
            Self::TimedOut(limit) => write!(
                f,
                "kubectl gave no answer in {}; check the connection, or raise `--request-timeout`",
                counted(limit.as_secs(), "second")
            ),
        }
    }
}

/// A webhook may quote a whole pod template, between the field's name and what is wrong with it.
fn shortened(line: &str) -> String {
    const KEPT: usize = 400;
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= 3 * KEPT {
        return line.to_owned();
    }
    let start: String = characters.iter().take(KEPT).collect();
    let end: String = characters.iter().skip(characters.len() - KEPT).collect();
    format!("{start} ... {end}")
}
