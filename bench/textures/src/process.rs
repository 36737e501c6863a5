//! Runs a program, and measures its time and memory.

use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::Result;

/// The argument that makes this program run [`launch`].
pub const LAUNCH: &str = "--launch";

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// The peak of resident memory.
    pub mebibytes: f64,
}

/// Runs `command` to a successful end, and gives what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// A child's peak memory starts at its parent's, so a fresh, small copy of this program starts it.
pub fn measure(command: &Command) -> Result<Cost> {
    let mut launcher = Command::new(std::env::current_exe()?);
    launcher.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let printed = run(launcher.arg(LAUNCH).arg(command.get_program()).args(command.get_args()))?;
    let (seconds, mebibytes) = printed.trim().split_once(' ').ok_or("the launcher printed no cost")?;
    Ok(Cost { seconds: seconds.parse()?, mebibytes: mebibytes.parse()? })
}

/// Runs a command line, and prints its [`Cost`].
pub fn launch(words: &[String]) -> Result<()> {
    let (program, arguments) = words.split_first().ok_or("no command to launch")?;
    let cost = time(|| run(Command::new(program).args(arguments)))?;
    let unit = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    println!("{} {}", cost.seconds, getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 / unit);
    Ok(())
}

/// The processor time, in seconds, of all the programs that have been run so far.
pub fn processor_time() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The time that `work` takes, with no measure of memory.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<Cost> {
    let start = Instant::now();
    let _result = std::hint::black_box(work()?);
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), mebibytes: 0.0 })
}

/// Runs the contestants in turn, and gives each one's best time and worst memory.
pub fn race<const N: usize>(turns: u32, contestants: [&dyn Fn() -> Result<Cost>; N]) -> Result<[Cost; N]> {
    let mut costs = [Cost { seconds: f64::INFINITY, mebibytes: 0.0 }; N];
    for _ in 0..turns {
        for (contestant, cost) in contestants.iter().zip(&mut costs) {
            let Cost { seconds, mebibytes } = contestant()?;
            *cost = Cost { seconds: cost.seconds.min(seconds), mebibytes: cost.mebibytes.max(mebibytes) };
        }
    }
    Ok(costs)
}
