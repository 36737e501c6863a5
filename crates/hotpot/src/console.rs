//! Messages, results and exit codes, as text or as JSON lines.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

pub use hotpot_build::format_size as bytes;
use serde_json::{Value, json};

/// Why standard output could first not be written. The command goes on, and fails at its end.
static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Why a command did not succeed.
pub enum Failure {
    /// An asset or manifest is at fault: exit code 1.
    Fault(String),
    /// The same, and the messages have been printed.
    Reported,
    /// The command line is wrong: exit code 2.
    Usage(String),
}

impl Failure {
    /// A fault in the file at `path`.
    pub fn in_file(path: &std::path::Path, cause: impl Display) -> Self {
        Self::Fault(format!("{}: {cause}", path.display()))
    }

    /// Flags that are out of range, or that cannot go together, whatever the source holds.
    pub fn in_flags(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum MessageFormat {
    /// Text on standard error
    Human,
    /// One JSON object a line on standard output; errors are on standard error as well
    Json,
}

/// Where messages go.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Console {
    /// Print errors only
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print where the time went
    #[arg(long, global = true)]
    pub timings: bool,
    /// The form of messages
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
}

impl Console {
    /// Whether programs, not people, read the output.
    pub fn is_json(&self) -> bool {
        self.message_format == MessageFormat::Json
    }

    /// Prints a command's result on standard output.
    pub fn print(&self, result: impl Display) {
        note_stdout(write_stdout(format!("{result}\n").as_bytes()));
    }

    /// Whether something that was printed has been lost.
    pub fn has_failed(&self) -> bool {
        STDOUT_FAILURE.get().is_some()
    }

    /// Prints one JSON line, in JSON mode.
    pub fn event(&self, event: Value) {
        if self.is_json() {
            self.print(event);
        }
    }

    /// Tells a person what was done.
    pub fn status(&self, message: impl Display) {
        if !self.quiet && !self.is_json() {
            to_stderr(message);
        }
    }

    /// Reports something that the user may not have meant.
    pub fn warning(&self, message: impl Display) {
        self.event(json!({"event": "warning", "message": message.to_string()}));
        if !self.quiet {
            to_stderr(format_args!("warning: {message}"));
        }
    }

    /// Reports a failure.
    pub fn error(&self, message: impl Display) {
        self.event(json!({"event": "error", "message": message.to_string()}));
        to_stderr(format_args!("error: {message}"));
    }

    /// Reports how long a step took, under `--timings`.
    pub fn timing(&self, step: &str, elapsed: Duration) {
        if self.timings {
            to_stderr(format_args!("{:>10.1} ms  {step}", elapsed.as_secs_f64() * 1e3));
        }
    }

    /// Runs a step, and reports how long it took under `--timings`.
    pub fn time<T>(&self, step: &str, run: impl FnOnce() -> T) -> T {
        let started = std::time::Instant::now();
        let result = run();
        self.timing(step, started.elapsed());
        result
    }

    /// Reports a command's outcome and gives its exit code.
    pub fn finish(&self, outcome: Result<(), Failure>) -> ExitCode {
        let (message, code) = match outcome {
            Ok(()) => (None, 0),
            Err(Failure::Reported) => (None, 1),
            Err(Failure::Fault(message)) => (Some(message), 1),
            Err(Failure::Usage(message)) => (Some(message), 2),
        };
        if let Some(message) = message {
            self.error(message);
        }
        exit_code(code)
    }
}

/// `code`, unless that is success and standard output could not be written.
pub fn exit_code(code: u8) -> ExitCode {
    let Some(error) = STDOUT_FAILURE.get() else { return ExitCode::from(code) };
    to_stderr(format_args!("error: cannot write to standard output: {error}"));
    ExitCode::from(code.max(1))
}

/// Remembers a failed write to standard output. A closed pipe only means that the reader has had enough.
pub fn note_stdout(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        let _ = STDOUT_FAILURE.set(error);
    }
}

/// Writes through a duplicate of the descriptor, since `Stdout` hides that one is not open for writing.
#[cfg(unix)]
fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    use std::os::fd::AsFd;

    let stdout = io::stdout().lock();
    std::fs::File::from(stdout.as_fd().try_clone_to_owned()?).write_all(bytes)
}

#[cfg(not(unix))]
fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

/// Prints a line, in one piece. A closed pipe is not an error.
pub fn to_stderr(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
