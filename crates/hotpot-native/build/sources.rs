//! Finds the folder of a crate that this one depends on, which Cargo does not tell a build script.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The folder of the crate, at the exact version that our manifest asks for.
pub fn crate_folder(name: &str, version: &str) -> Result<PathBuf, Box<dyn Error>> {
    let pinned = format!("version = \"={version}\"");
    assert!(include_str!("../Cargo.toml").contains(&pinned), "Cargo.toml must ask for {name} {version}");
    // The crates of a registry lie side by side, in Cargo's home with their versions and when vendored without.
    let ours = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let beside = [format!("{name}-{version}"), name.to_owned()].map(|folder| ours.with_file_name(folder));
    match beside.into_iter().find(|folder| folder.is_dir()) {
        Some(folder) => Ok(folder),
        None => ask_cargo(&ours, name, &pinned),
    }
}

/// Asks about a package that needs only this crate, since Cargo would download all that a workspace needs.
/// With our lock file, it has everything already.
fn ask_cargo(ours: &Path, name: &str, pinned: &str) -> Result<PathBuf, Box<dyn Error>> {
    let manifest = Path::new(&env::var("OUT_DIR")?).join(name).join("Cargo.toml");
    std::fs::create_dir_all(manifest.with_file_name(""))?;
    let package = "[workspace]\n[package]\nname = 'question'\nedition = '2024'\n[lib]\npath = 'none.rs'";
    std::fs::write(&manifest, format!("{package}\n[dependencies.{name}]\n{pinned}\n"))?;
    if let Some(lock) = ours.ancestors().find_map(|folder| std::fs::read(folder.join("Cargo.lock")).ok()) {
        std::fs::write(manifest.with_extension("lock"), lock)?;
    }
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["metadata", "--format-version=1", "--filter-platform", &env::var("HOST")?]);
    let answer = cargo.arg("--manifest-path").arg(&manifest).stderr(Stdio::inherit()).output()?.stdout;
    let answer: serde_json::Value = serde_json::from_slice(&answer).unwrap_or_default();
    let package = answer["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let found = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(found.ok_or_else(|| format!("`cargo metadata` did not say where {name} is"))?.to_owned())
}
