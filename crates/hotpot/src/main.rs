//! The `hotpot` command line: arguments, progress and messages.

mod commands;
mod console;
mod describe;
mod files;
mod heap;
mod huge_pages;
mod model_files;
mod panics;
#[cfg(any(windows, test))]
mod wildcards;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::console::{Console, Failure};

/// Turns the files that artists save into the bytes that GPUs want.
#[derive(Parser)]
#[command(name = "hotpot", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Local threads; 0 with --remote-exec sends every job to the farm [default: all cores]
    #[arg(short, long, global = true, value_name = "N", help_heading = "Global options", value_parser = clap::value_parser!(u16).range(..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    console: Console,
}

fn main() -> ExitCode {
    let started = Instant::now();
    let mut cli = match Cli::try_parse_from(arguments()) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => {
            console::note_stdout(help.print().and_then(|()| std::io::stdout().flush()));
            return console::exit_code(0);
        }
    };
    // On Windows it is for the program to expand `*.png`.
    #[cfg(windows)]
    if let Err(failure) = wildcards::expand_inputs(&mut cli.command) {
        return cli.console.finish(Err(failure));
    }
    if let commands::Command::Build(args) = &mut cli.command {
        // Threads are still needed to plan, and for what the farm fails to do.
        args.send_everything = cli.jobs.take_if(|jobs| *jobs == 0).is_some();
    }
    panics::describe_briefly();
    let inputs = cli.command.inputs();
    let outcome =
        start_threads(cli.jobs).and_then(|()| panics::guard(&inputs, || cli.command.run(&cli.console)));
    cli.console.timing("total", started.elapsed());
    cli.console.finish(outcome)
}

/// The command line, with `--flip-y true` joined into `--flip-y=true`. A switch cannot take any word
/// that follows it, since that is usually a file.
fn arguments() -> Vec<OsString> {
    let mut words: Vec<OsString> = Vec::new();
    for word in std::env::args_os() {
        let is_long_flag = |last: &str| last.len() > 2 && last.starts_with("--") && !last.contains('=');
        match words.last_mut() {
            Some(last) if (word == "true" || word == "false") && last.to_str().is_some_and(is_long_flag) => {
                last.extend(["=".into(), word]);
            }
            _ => words.push(word),
        }
    }
    words
}

fn start_threads(jobs: Option<u16>) -> Result<(), Failure> {
    match jobs {
        None => Ok(()),
        Some(0) => Err(Failure::Usage("-j 0 leaves no thread to do the work".into())),
        Some(threads) => rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .map_err(|error| Failure::Fault(format!("cannot start {threads} threads: {error}"))),
    }
}
