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
        Some(path) if path.exists() && !is_module(&path) => {
            return Err(Failure::in_file(&path, "this is not hotpot's CMake module: choose another output"));
        }
        Some(path) => files::write(&path, MODULE.as_bytes(), &[] as &[&Path])?,
    }
    Ok(())
}

/// Whether a file is empty, or is any version of the module.
fn is_module(path: &Path) -> bool {
    std::fs::read_to_string(path)
        .is_ok_and(|text| text.is_empty() || text.lines().take(2).eq(MODULE.lines().take(2)))
}
