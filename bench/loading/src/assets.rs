//! Small assets, in random order, from loose files, a stored zip and a pack.

use std::ffi::{CString, c_char};
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::ptr::null;

use hotpot_runtime::id_of;
use hotpot_runtime::pack::Pack;
use hotpot_runtime::vfs::{Asset, Vfs};
use zip::write::SimpleFileOptions;

use crate::race::{Score, race, verdict};
use crate::{Result, hotpot, read, scramble};

unsafe extern "C" {
    fn c_loose(files: *const *const c_char, count: usize, every_byte: bool) -> u64;
    fn c_pack(
        file: *const c_char,
        ids: *const u64,
        paths: *const *const c_char,
        count: usize,
        every_byte: bool,
    ) -> u64;
    fn c_vfs(file: *const c_char, ids: *const u64, count: usize, every_byte: bool) -> u64;
}

/// Makes the assets, of 256 bytes to 4 KiB, and gives their paths.
fn prepare(root: &Path, count: usize) -> Result<Vec<String>> {
    let mut paths =
        Vec::from_iter((0..count).map(|index| format!("group{:02}/asset{index:05}.dat", index / 100)));
    std::fs::create_dir_all(root)?;
    let mut zip = zip::ZipWriter::new(File::create(root.join("assets.zip"))?);
    for (index, path) in paths.iter().enumerate() {
        let bytes =
            Vec::from_iter((0..256 + scramble(index) % 3841).map(|at| scramble(index << 12 | at) as u8));
        let file = root.join("assets").join(path);
        std::fs::create_dir_all(file.parent().unwrap())?;
        std::fs::write(file, &bytes)?;
        zip.start_file(
            path,
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )?;
        zip.write_all(&bytes)?;
    }
    zip.finish()?;
    std::fs::write(root.join("hotpot.toml"), "source = \"assets\"\n[platform.desktop]\npack = true\n")?;
    hotpot(root, &["build", "--no-cache"])?;
    paths.sort_by_key(|path| scramble(id_of(path) as usize));
    Ok(paths)
}

pub fn run(root: &Path, count: usize) -> Result<()> {
    let paths = prepare(root, count)?;
    // Short relative paths are the cheapest for loose files.
    std::env::set_current_dir(root.join("cooked/desktop"))?;
    let (pack_file, zip_file) = (c"../desktop.hpak", root.join("assets.zip"));
    let pack_path = pack_file.to_str()?;
    let ids = Vec::from_iter(paths.iter().map(|path| id_of(path)));
    let c_strings =
        paths.iter().map(|path| CString::new(&**path)).collect::<std::result::Result<Vec<_>, _>>()?;
    let c_paths = Vec::from_iter(c_strings.iter().map(|path| path.as_ptr()));

    for every_byte in [false, true] {
        let loose = || paths.iter().map(|path| read(&std::fs::read(path).unwrap(), every_byte)).sum();
        let zipped = || {
            let mut zip =
                zip::ZipArchive::new(BufReader::with_capacity(4096, File::open(&zip_file).unwrap())).unwrap();
            let mut bytes = Vec::new();
            let load = |path: &String| {
                bytes.clear();
                zip.by_name(path).unwrap().read_to_end(&mut bytes).unwrap();
                read(&bytes, every_byte)
            };
            paths.iter().map(load).sum()
        };
        let by_id = || {
            let map = Asset::map(pack_path).unwrap();
            let pack = Pack::open(&map).unwrap();
            ids.iter().map(|&id| read(pack.get(id).unwrap().bytes().unwrap(), every_byte)).sum()
        };
        let by_path = || {
            let map = Asset::map(pack_path).unwrap();
            let pack = Pack::open(&map).unwrap();
            paths.iter().map(|path| read(pack.find(path).unwrap().bytes().unwrap(), every_byte)).sum()
        };
        let layered = || {
            let mut vfs = Vfs::new();
            vfs.mount(pack_path).unwrap();
            ids.iter().map(|&id| read(&vfs.get(id).unwrap(), every_byte)).sum()
        };
        // SAFETY: every array has `count` items, and every string ends with a NUL.
        let scores = unsafe {
            race(
                15,
                [
                    ("loose files, Rust", &loose),
                    ("loose files, C", &|| c_loose(c_paths.as_ptr(), count, every_byte)),
                    ("stored zip, the `zip` crate", &zipped),
                    ("pack by ID, Rust", &by_id),
                    ("pack by path, Rust", &by_path),
                    ("VFS by ID, Rust", &layered),
                    ("pack by ID, C", &|| {
                        c_pack(pack_file.as_ptr(), ids.as_ptr(), null(), count, every_byte)
                    }),
                    ("pack by path, C", &|| {
                        c_pack(pack_file.as_ptr(), null(), c_paths.as_ptr(), count, every_byte)
                    }),
                    ("VFS by ID, C", &|| c_vfs(pack_file.as_ptr(), ids.as_ptr(), count, every_byte)),
                ],
            )
        };
        assert!(
            scores.iter().all(|score| score.sum == scores[0].sum),
            "the contestants read different bytes"
        );
        println!(
            "\n{count} assets, reading {}\n",
            if every_byte { "every byte" } else { "a byte of each page" }
        );
        report(&scores, count);
    }
    Ok(())
}

fn report(scores: &[Score], count: usize) {
    let (loose, zip) = (scores[0].seconds.min(scores[1].seconds), scores[2].seconds);
    println!(
        "| From | Each | Against loose (8x) | Against zip (3x) | Allocations in all |\n|---|---|---|---|---|"
    );
    for (index, Score { name, seconds, allocations, .. }) in scores.iter().enumerate() {
        // The targets are for the large pack.
        let judged = |met| if count >= 10_000 { format!(", {}", verdict(met)) } else { String::new() };
        let ratio =
            |peer: f64, target: f64| format!("{:.1}x{}", peer / seconds, judged(peer / seconds >= target));
        let rest = if index < 3 {
            "| |".into()
        } else {
            format!("{} | {} | {allocations}", ratio(loose, 8.0), ratio(zip, 3.0))
        };
        println!("| {name} | {:.0} ns | {rest} |", seconds * 1e9 / count as f64);
    }
}
