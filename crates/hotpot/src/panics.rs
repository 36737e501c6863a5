//! Turns a panic, ours or a library's, into an error that names the input.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use crate::console::{Failure, to_stderr};

/// Has each panic print the one line that a bug report needs, unless a backtrace is asked for.
pub fn describe_briefly() {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
            to_stderr(format_args!("bug{place}: {}", panic.payload_as_str().unwrap_or("no message")));
        }));
    }
}

/// Runs a command on `inputs`.
pub fn guard(inputs: &[PathBuf], command: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    const FAULT: &str = "hotpot met a fault of its own";
    catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| {
        Err(match inputs {
            [] => Failure::Fault(FAULT.into()),
            [input] => Failure::in_file(input, format_args!("{FAULT} on this input")),
            [first, rest @ ..] => {
                Failure::in_file(first, format_args!("{FAULT} on this input or the {} after it", rest.len()))
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_is_a_fault_in_the_input() {
        let outcome = guard(&["wall.png".into()], || rayon::join(|| Ok(()), || panic!("in a decoder")).0);
        assert!(matches!(outcome, Err(Failure::Fault(message)) if message.starts_with("wall.png: ")));
    }
}
