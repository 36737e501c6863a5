//! Times loading from Rust and from C, with a warm page cache, and checks each figure against its target.
//!
//! `$HOTPOT` is the program that cooks the assets, and `lua5.4` must be on the path.

mod assets;
mod mesh;
mod race;

use std::error::Error;
use std::path::Path;
use std::process::Command;

// Linked for `load.c`.
use hotpot_capi as _;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for count in [10, 10_000] {
        assets::run(&scratch.path().join(count.to_string()), count)?;
    }
    mesh::run(scratch.path())
}

fn hotpot(folder: &Path, arguments: &[&str]) -> Result<()> {
    let program = std::path::absolute(std::env::var_os("HOTPOT").ok_or("set HOTPOT to the hotpot program")?)?;
    let status = Command::new(program).current_dir(folder).arg("--quiet").args(arguments).status()?;
    if status.success() { Ok(()) } else { Err(format!("hotpot {} failed", arguments.join(" ")).into()) }
}

/// Reads every byte, or one from each memory page: enough that no page fault is left for later.
#[inline]
fn read(bytes: &[u8], every_byte: bool) -> u64 {
    if every_byte {
        bytes.as_chunks().0.iter().fold(0, |sum, word| sum ^ u32::from_le_bytes(*word)).into()
    } else {
        bytes.iter().step_by(4096).chain(bytes.last()).map(|&byte| u64::from(byte)).sum()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn consume(data: *const u8, size: usize, every_byte: bool) -> u64 {
    // SAFETY: `load.c` passes whole assets.
    read(unsafe { std::slice::from_raw_parts(data, size) }, every_byte)
}

/// A number that looks random, for the same files on every run.
fn scramble(number: usize) -> usize {
    hotpot_runtime::index::checksum(&number.to_le_bytes()) as usize
}
