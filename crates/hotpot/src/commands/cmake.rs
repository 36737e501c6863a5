//! `hotpot cmake`.

use std::path::{Path, PathBuf};

use crate::console::{Console, Failure};
use crate::files;

const MODULE: &str = include_str!("../../cmake/Hotpot.cmake");

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, such as cmake/Hotpot.cmake [default: standard output]
    #[arg(short, long = "out", alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    match args.out {
        None => console.print(MODULE.trim_end()),
        Some(path) if files::extension(&path) != "cmake" => {
            return Err(Failure::Usage(format!("{}: end the name in .cmake", path.display())));
        }
        // CMake would take a new time on the file as a reason to configure again.
        Some(path) if std::fs::read(&path).is_ok_and(|old| old == MODULE.as_bytes()) => {}
        Some(path) => files::write(&path, MODULE.as_bytes(), &[] as &[&Path])?,
    }
    Ok(())
}
