//! Runs `kubectl logs` for any number of containers, with a bounded number of processes.
//!
//! A few containers each keep a process. More than that take turns, each going on from the last line that it printed.

use std::collections::HashMap;
use std::io;
use std::process::{Child, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::lines::{Bookmark, copy};
use crate::base::wording::quoted;
use crate::cli::live::kubectl::{Kubectl, KubectlError};
use crate::cli::live::say;
use crate::cli::{Result, streams};
use crate::status::Host;

/// The most processes at one time, and so the most containers that are followed without a break.
pub const MOST_FOLLOWED: usize = 16;
/// How long a followed log gets to end by itself, once its workload has.
const GRACE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(10);

/// One container's log.
#[derive(Clone)]
pub struct Log {
    pub pod: String,
    pub uid: String,
    pub container: String,
    /// Whether nothing more will be written to it.
    pub is_complete: bool,
    pub is_first_failure: bool,
}

impl Log {
    /// `None` until the container has run.
    pub fn of(host: Host, container: &str) -> Option<Self> {
        host.has_started(container).then(|| Self {
            pod: host.pod_name().into(),
            uid: host.pod_uid().into(),
            container: container.into(),
            is_complete: host.has_ended(),
            is_first_failure: false,
        })
    }

    fn id(&self) -> [String; 3] {
        [self.pod.clone(), self.uid.clone(), self.container.clone()]
    }
}

#[derive(Default)]
struct Progress {
    bookmark: Bookmark,
    is_done: bool,
    has_warned: bool,
}

/// A running `kubectl logs`.
struct Reader {
    log: Log,
    child: Child,
    copier: JoinHandle<(Bookmark, io::Result<()>)>,
    complaints: JoinHandle<String>,
}

/// Dropping it stops every process.
pub struct Readers {
    kubectl: Kubectl,
    is_prefixed: bool,
    tail: Option<u32>,
    progress: HashMap<[String; 3], Progress>,
    running: Vec<Reader>,
    /// Whether standard output has no reader any more.
    is_closed: bool,
    /// Why a log could not be read, if that has happened since the last `finish` began.
    refusal: Option<KubectlError>,
}

impl Readers {
    pub fn new(kubectl: Kubectl, is_prefixed: bool, tail: Option<u32>) -> Self {
        let (progress, running) = (HashMap::new(), Vec::new());
        Self { kubectl, is_prefixed, tail, progress, running, is_closed: false, refusal: None }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_closed || self.kubectl.interrupt.has_come()
    }

    /// Prints what is new in each log, and goes on for `pause`. With `stays_open`, the processes outlive the call.
    pub fn follow(&mut self, logs: Vec<Log>, stays_open: bool, pause: Duration) -> Result {
        // The pods that a restart has replaced may take long to stop.
        let is_wanted = |reader: &Reader| logs.iter().any(|it| it.uid == reader.log.uid && it.pod == reader.log.pod);
        if stays_open && self.running.len() == MOST_FOLLOWED {
            self.stop(|reader| !is_wanted(reader))?;
        }
        let start = Instant::now();
        self.start_each(logs, stays_open)?;
        self.wait_while(|_| start.elapsed() < pause)
    }

    /// Prints the rest of each log. Returns whether there has been any log at all.
    pub fn finish(&mut self, logs: Vec<Log>) -> Result<bool> {
        let start = Instant::now();
        self.wait_while(|readers| !readers.running.is_empty() && start.elapsed() < GRACE)?;
        self.stop(|_| true)?;
        self.refusal = None;
        self.start_each(logs, false)?;
        self.wait_while(|readers| !readers.running.is_empty())?;
        match self.refusal.take() {
            Some(refusal) => Err(refusal.into()),
            None => Ok(!self.progress.is_empty()),
        }
    }

    fn start_each(&mut self, logs: Vec<Log>, stays_open: bool) -> Result {
        for log in logs {
            let id = log.id();
            if !self.is_prefixed {
                self.introduce(&log);
            }
            if self.running.iter().any(|it| it.log.id() == id) || self.progress.get(&id).is_some_and(|it| it.is_done) {
                continue;
            }
            self.wait_while(|readers| readers.running.len() >= MOST_FOLLOWED)?;
            if self.is_stopped() {
                break;
            }
            let bookmark = self.progress.entry(id).or_default().bookmark;
            self.running.push(self.start(log, bookmark, stays_open)?);
        }
        Ok(())
    }

    /// Says whose log comes next, for output whose lines do not name their pod.
    fn introduce(&self, log: &Log) {
        if self.progress.contains_key(&log.id()) {
            return;
        }
        let (container, pod) = (quoted(&log.container), quoted(&log.pod));
        if log.is_first_failure {
            say(&format!("Container {container} of pod {pod} failed first. Its log:"));
        } else if !self.progress.is_empty() {
            say(&format!("Going on with the new pod {pod}."));
        }
    }

    fn start(&self, log: Log, bookmark: Bookmark, stays_open: bool) -> Result<Reader, KubectlError> {
        let mut command = self.kubectl.command(&["logs", &log.pod, "--container", &log.container, "--timestamps"]);
        if stays_open {
            command.arg("--follow");
        }
        if let Some(time) = bookmark.time {
            command.arg(format!("--since-time={time}"));
        } else if let Some(lines) = self.tail {
            command.arg(format!("--tail={lines}"));
        }
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let prefix = if self.is_prefixed { format!("[{}] ", log.pod) } else { String::new() };
        let copier = thread::spawn(move || stdout.map_or((bookmark, Ok(())), |stdout| copy(stdout, bookmark, &prefix)));
        let complaints = thread::spawn(move || stderr.and_then(|it| io::read_to_string(it).ok()).unwrap_or_default());
        Ok(Reader { log, child, copier, complaints })
    }

    /// Collects the processes that end meanwhile.
    fn wait_while(&mut self, condition: impl Fn(&Self) -> bool) -> Result {
        while condition(self) && !self.is_stopped() {
            match self.running.iter().position(|reader| reader.copier.is_finished()) {
                Some(ended) => {
                    let reader = self.running.swap_remove(ended);
                    self.collect(reader)?;
                }
                None => thread::sleep(TICK),
            }
        }
        Ok(())
    }

    fn stop(&mut self, is_doomed: impl Fn(&Reader) -> bool) -> Result {
        while let Some(doomed) = self.running.iter().position(&is_doomed) {
            let mut reader = self.running.swap_remove(doomed);
            reader.child.kill().ok();
            self.collect(reader)?;
        }
        Ok(())
    }

    fn collect(&mut self, mut reader: Reader) -> Result {
        let (bookmark, written) = reader.copier.join().unwrap_or((Bookmark::default(), Ok(())));
        if written.is_err() {
            self.is_closed = true;
            reader.child.kill().ok();
        }
        let status = reader.child.wait().map_err(KubectlError::from)?;
        streams::written(written)?;
        let progress = self.progress.entry(reader.log.id()).or_default();
        progress.bookmark = bookmark;
        progress.is_done = status.success() && reader.log.is_complete;
        // A process that a signal ended has no code, and no complaint.
        if status.code().is_none_or(|code| code == 0) {
            return Ok(());
        }
        let error = KubectlError::from_stderr(&reader.complaints.join().unwrap_or_default());
        if error.is_forbidden() {
            return Err(error.into());
        }
        if !std::mem::replace(&mut progress.has_warned, true) {
            say(&format!("warning: the log of pod {} broke off: {error}", quoted(&reader.log.pod)));
        }
        // A pod that is deleted after its log was printed has lost nothing.
        if bookmark.time.is_none() {
            self.refusal = Some(error);
        }
        Ok(())
    }
}

impl Drop for Readers {
    fn drop(&mut self) {
        for reader in &mut self.running {
            reader.child.kill().and_then(|()| reader.child.wait()).ok();
        }
    }
}
