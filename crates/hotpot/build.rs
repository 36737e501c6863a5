//! Links the program so that it starts quickly, and in little memory, on Linux.
//!
//! Linkers and C libraries differ in what they take, so each option is first tried on an empty program.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("HOST") != variable("TARGET") || !variable("TARGET").ends_with("-linux-gnu") {
        return Ok(());
    }
    let scratch = PathBuf::from(variable("OUT_DIR"));
    std::fs::write(scratch.join("probe.rs"), "fn main() {}")?;
    let options = [
        // Relocations as a bitmap, in a fiftieth of the room.
        Some(vec!["-Wl,-z,pack-relative-relocs".into()]),
        // Loading the shared C++ library is a third of the time before `main`. The symbol is `operator new`.
        static_cpp_library(&scratch)
            .map(|folder| vec![format!("-L{}", folder.display()), "-Wl,-u,_Znwm".into(), "-lstdc++".into()]),
    ];
    for arguments in options.into_iter().flatten().filter(|arguments| works(arguments, &scratch)) {
        // Any other arguments only make the trial a real one.
        println!("cargo::rustc-link-arg-bins={}", arguments[0]);
    }
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// A folder in which the linker finds only the static form of the C++ library, if the system has that.
fn static_cpp_library(scratch: &Path) -> Option<PathBuf> {
    const NAME: &str = "libstdc++.a";
    let mut driver = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    let found =
        String::from_utf8(driver.arg(format!("-print-file-name={NAME}")).output().ok()?.stdout).ok()?;
    std::fs::copy(found.trim(), scratch.join(NAME)).ok().map(|_| scratch.into())
}

/// Whether a program links with `arguments`, as this one would, and then runs.
fn works(arguments: &[String], scratch: &Path) -> bool {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(scratch.join("probe.rs")).arg("--out-dir").arg(scratch);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(scratch.join("probe")))
}
