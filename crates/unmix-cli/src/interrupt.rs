//! Ctrl-C ends the process at once, except while a file is being written.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

struct Flags {
    may_end_at_once: Arc<AtomicBool>,
    was_requested: Arc<AtomicBool>,
}

/// The handlers stay for good: removing one would leave its signal ignored.
static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { may_end_at_once: Arc::new(true.into()), was_requested: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, Arc::clone(&flags.may_end_at_once))
            .and_then(|_| flag::register(signal, Arc::clone(&flags.was_requested)))
            .expect("these signals can be handled");
    }
    flags
});

/// While this lives, an interrupt is only noted, so that unfinished files can be deleted first.
pub struct Deferred(&'static Flags);

impl Deferred {
    pub fn new() -> Self {
        FLAGS.was_requested.store(false, Ordering::SeqCst);
        FLAGS.may_end_at_once.store(false, Ordering::SeqCst);
        Self(&FLAGS)
    }

    pub fn was_requested(&self) -> bool {
        self.0.was_requested.load(Ordering::SeqCst)
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        self.0.may_end_at_once.store(true, Ordering::SeqCst);
    }
}
