//! Lets a command that has children, or something to say, outlive Ctrl-C for a moment.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a program that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;
const TICK: Duration = Duration::from_millis(50);

/// Whether Ctrl-C or SIGTERM has come. The default value catches no signal, and so always says no.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From here on the first signal is only noted. A second one ends pwc at once.
    pub fn catch() -> Self {
        let has_come = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // If these fail, the signal ends pwc as it would have.
            flag::register_conditional_shutdown(signal, INTERRUPTED.into(), has_come.clone()).ok();
            flag::register(signal, has_come.clone()).ok();
        }
        Self(has_come)
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Sleeps until `time` has passed, or the signal has come.
    pub fn sleep(&self, time: Duration) {
        let start = Instant::now();
        while start.elapsed() < time && !self.has_come() {
            thread::sleep(TICK);
        }
    }
}
