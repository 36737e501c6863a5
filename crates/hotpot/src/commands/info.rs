//! `hotpot info`.

use std::path::PathBuf;

use crate::console::{Console, Failure};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// A texture, mesh, atlas or pack
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, _console: &Console) -> Result<(), Failure> {
    files::read(&args.file)?;
    Err(Failure::in_file(&args.file, "not a file that hotpot reads"))
}
