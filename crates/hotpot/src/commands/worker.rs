//! `hotpot worker`.

use std::path::{Path, PathBuf};

use hotpot_build::remote::worker;

use crate::console::{Console, Failure};

#[derive(clap::Args)]
pub struct Args {
    /// Cook nothing, but copy this program with its libraries into DIR, for --remote-worker on other systems
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let Some(folder) = args.bundle else { return Ok(worker::run(Path::new(""))?) };
    worker::bundle(&folder)?;
    console.status(format_args!("Wrote a worker to {}", folder.display()));
    Ok(())
}
