//! What one run of a program costs.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mib: f64,
}

impl Cost {
    /// Worse than any run.
    pub const WORST: Self = Self { wall_ms: f64::INFINITY, cpu_ms: 0.0, peak_mib: 0.0 };

    /// The better time and the worse memory.
    pub fn with(self, other: Self) -> Self {
        let faster = if other.wall_ms < self.wall_ms { other } else { self };
        Self { peak_mib: self.peak_mib.max(other.peak_mib), ..faster }
    }
}

/// Runs `command`, which must succeed and print `expected`, so that it did the work that is being timed.
pub fn run(command: &mut Command, expected: &str) -> io::Result<Cost> {
    let started = Instant::now();
    #[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
    let mut child =
        command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    // Only the end is kept, since a child's peak memory counts ours at the time that it starts.
    let (mut stdout, mut printed) = (child.stdout.take().expect("it is piped"), Vec::new());
    while (&mut stdout).take(1 << 16).read_to_end(&mut printed)? > 0 {
        printed.drain(..printed.len().saturating_sub(4096));
    }
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    let wall_ms = started.elapsed().as_secs_f64() * 1e3;
    let printed = String::from_utf8_lossy(&printed);
    if status != 0 || !printed.contains(expected) {
        return Err(io::Error::other(format!("{command:?} did not print {expected}:\n{printed}")));
    }
    let ms = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    let unit = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    Ok(Cost {
        wall_ms,
        cpu_ms: ms(usage.ru_utime) + ms(usage.ru_stime),
        peak_mib: usage.ru_maxrss as f64 / f64::from(unit),
    })
}
