//! Ctrl-C and termination requests, which leave no temporary file behind.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use mipwave::io::remove_temp_files;

use crate::console;

/// The shell's convention for a command that SIGINT ended.
const INTERRUPTED_EXIT_CODE: i32 = 130;

static GRACEFUL_SHUTDOWN: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn install_handler() -> Result<()> {
    install_system_handler().context("cannot install the Ctrl-C handler")
}

/// Makes the first interrupt only set [`was_interrupted`], for work that can stop between files.
pub fn enable_graceful_shutdown() {
    GRACEFUL_SHUTDOWN.store(true, Relaxed);
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

fn handle_interrupt(reraise_signal: impl FnOnce()) {
    if GRACEFUL_SHUTDOWN.load(Relaxed) && !INTERRUPTED.swap(true, Relaxed) {
        return console::note("Finishing the files in progress. Interrupt again to stop at once.");
    }
    remove_temp_files(|| {
        reraise_signal();
        std::process::exit(INTERRUPTED_EXIT_CODE)
    })
}

/// SIGHUP is left alone, so that `nohup` works. `ctrlc` cannot take SIGTERM without it.
#[cfg(unix)]
fn install_system_handler() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let handle_signals = move || {
        for signal in &mut signals {
            // A shell breaks out of a loop only if the signal itself ended the command.
            handle_interrupt(|| _ = emulate_default_handler(signal));
        }
    };
    std::thread::Builder::new().spawn(handle_signals).map(drop)
}

#[cfg(not(unix))]
fn install_system_handler() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| handle_interrupt(|| ()))
}
