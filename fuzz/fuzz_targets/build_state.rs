//! Any bytes in a file of a build's state.

#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hotpot_build::{Options, Session};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

const SOURCES: [(&str, &[u8]); 5] = [
    ("hotpot.toml", b"[platform.desktop]\nids = ['c']\npack = true\nbudget = '1 MiB'\nover-budget = 'fit'\n"),
    ("notes/a.txt", b"text"),
    ("a.obj", b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
    ("a.mtl", b"newmtl a\nmap_Kd a.tga\n"),
    ("a.tga", b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0abc"),
];

type Tree = Vec<(PathBuf, Vec<u8>)>;

/// A project, and what a clean build leaves in it.
struct Project {
    folder: tempfile::TempDir,
    state: Tree,
    outputs: Tree,
}

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    SOURCES.iter().for_each(|(path, bytes)| write(&folder.path().join(path), bytes));
    assert!(build(folder.path()));
    let (state, outputs) = read_cooked(folder.path());
    Project { folder, state, outputs }
});

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
}

fn build(folder: &Path) -> bool {
    Session::new(folder, Options::default()).build(&|_| {}).is_ok_and(|summary| summary.failed == 0)
}

/// The state's files, and the others.
fn read_cooked(folder: &Path) -> (Tree, Tree) {
    let entries = WalkDir::new(folder.join("cooked")).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap()))
        .partition(|(path, _)| path.starts_with(folder.join("cooked/.hotpot")))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [which, how, bytes @ ..] = input else { return };
    let Project { folder, state, outputs } = &*PROJECT;
    let folder = folder.path();
    fs::remove_dir_all(folder.join("cooked")).unwrap();
    state.iter().chain(outputs).for_each(|(path, bytes)| write(path, bytes));

    let (path, good) = &state[usize::from(*which) % state.len()];
    if how % 4 == 0 {
        // Damage is repaired.
        write(path, bytes);
        assert!(build(folder) && read_cooked(folder).1 == *outputs);
    } else {
        // A frame with a true checksum, which a fuzzer would never find, may mislead but not harm.
        let header = [bytes.len() as u64, xxh3_64(bytes)].map(u64::to_le_bytes);
        write(path, &[good, header.as_flattened(), bytes].concat());
        build(folder);
    }
    assert!(SOURCES.iter().all(|(path, bytes)| fs::read(folder.join(path)).unwrap() == *bytes));
});
