//! Hashes the code that cooks into `HOTPOT_CODE`, which is part of every job's key.
//!
//! Checkouts between two releases share a version number but not their output, and they share a cache.
//! A packaged crate has no neighbours, but a lock file of its own, which holds their checksums.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

const CODE: [&str; 8] = [
    "../hotpot-codec/src",
    "../hotpot-cook/src",
    "../hotpot-native/build",
    "../hotpot-native/src",
    "../hotpot-runtime/src",
    "src/job.rs",
    "../../Cargo.lock",
    "Cargo.lock",
];

fn main() -> std::io::Result<()> {
    let mut hasher = Xxh3::new();
    for path in CODE.map(Path::new).into_iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        add(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=HOTPOT_CODE={:016x}", hasher.digest());
    Ok(())
}

fn add(path: &Path, hasher: &mut Xxh3) -> std::io::Result<()> {
    if path.is_file() {
        // A checkout on Windows may have other line endings, and must have the same keys.
        std::fs::read(path)?.split(|&byte| byte == b'\r').for_each(|text| hasher.update(text));
        return Ok(());
    }
    let mut names =
        path.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    names.iter().try_for_each(|name| add(&path.join(name), hasher))
}
