//! One module a command.

mod info;

use crate::console::{Console, Failure};

/// What to do.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Describe a cooked file
    Info(info::Args),
}

impl Command {
    /// Runs the command.
    pub fn run(self, console: &Console) -> Result<(), Failure> {
        match self {
            Self::Info(args) => info::run(args, console),
        }
    }
}
