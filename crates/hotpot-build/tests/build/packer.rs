//! The pack writer, and the runtime's virtual file system over what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use hotpot_build::Digest;
use hotpot_build::pack::{Asset, PackCompression, Packer};
use hotpot_runtime::id_of;
use hotpot_runtime::index::checksum;
use hotpot_runtime::pack::{Compression, Pack};
use hotpot_runtime::vfs::{self, ChangeKind, LoadError, Vfs};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const MIB: usize = 1 << 20;

/// A folder of assets and its pack.
struct Game {
    root: tempfile::TempDir,
    assets: BTreeMap<String, Digest>,
    compression: PackCompression,
}

impl Game {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let mut game = Self {
            root: tempfile::tempdir().unwrap(),
            assets: BTreeMap::new(),
            compression: PackCompression::None,
        };
        fs::create_dir(game.folder()).unwrap();
        files.iter().for_each(|(path, bytes)| game.set(path, bytes));
        game.update();
        game
    }

    fn folder(&self) -> PathBuf {
        self.root.path().join("loose")
    }

    fn pack(&self) -> PathBuf {
        self.root.path().join("game.hpak")
    }

    fn set(&mut self, path: &str, bytes: &[u8]) {
        let file = self.folder().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
        self.assets.insert(path.into(), Digest::of(bytes));
    }

    fn write(&self, pack: PathBuf) -> hotpot_build::Result<bool> {
        let packer = Packer {
            state: pack.with_extension("state"),
            pack,
            folder: self.folder(),
            compression: self.compression,
        };
        packer.update(self.assets.iter().rev().map(|(path, &digest)| Asset { path, digest }).collect())
    }

    fn update(&self) -> bool {
        self.write(self.pack()).unwrap()
    }

    #[track_caller]
    fn assert_pack_is_as_new(&self) {
        let elsewhere = tempfile::tempdir().unwrap();
        self.write(elsewhere.path().join("new.hpak")).unwrap();
        assert!(fs::read(self.pack()).unwrap() == fs::read(elsewhere.path().join("new.hpak")).unwrap());
        let mut vfs = mounted(&[self.pack()]);
        vfs.set_verify(true);
        assert!(vfs.paths().iter().eq(self.assets.keys()));
        assert!(
            self.assets
                .keys()
                .all(|path| *vfs.find(path).unwrap() == *fs::read(self.folder().join(path)).unwrap())
        );
    }
}

fn mounted(layers: &[PathBuf]) -> Vfs {
    let mut vfs = Vfs::new();
    layers.iter().for_each(|layer| vfs.mount(layer).unwrap());
    vfs
}

fn noise(seed: u8, size: usize) -> Vec<u8> {
    (0..size.div_ceil(8))
        .flat_map(|at| checksum(&(at << 8 | usize::from(seed)).to_le_bytes()).to_le_bytes())
        .take(size)
        .collect()
}

fn changes(vfs: &mut Vfs) -> Vec<(String, ChangeKind)> {
    vfs.reload().unwrap().into_iter().map(|change| (change.path, change.kind)).collect()
}

#[test]
fn entries_are_aligned_shared_and_compressed_only_where_it_pays() {
    let mut game = Game::new(&[
        ("a", &[7; 999]),
        ("b/same", &[7; 999]),
        ("noise", &noise(0, 70_001)),
        ("z", &noise(1, 70_001)),
    ]);
    for compression in [PackCompression::None, PackCompression::Lz4, PackCompression::Zstd] {
        game.compression = compression;
        game.update();
        game.assert_pack_is_as_new();
        let bytes = fs::read(game.pack()).unwrap();
        let [a, same, noise, z] =
            ["a", "b/same", "noise", "z"].map(|path| Pack::open(&bytes).unwrap().find(path).unwrap());
        assert_eq!((a.compression(), noise.compression()), (compression.into(), Compression::None));
        assert_eq!(a.record().blob, same.record().blob);
        assert_eq!(
            [(a, 64), (noise, 4096), (z, 4096)].map(|(entry, to)| entry.record().blob.offset.get() % to),
            [0; 3]
        );
    }
    Game::new(&[]).assert_pack_is_as_new();
    Game::new(&[("streamed", &vec![1; 32 * MIB + 1]), ("tail", b"end")]).assert_pack_is_as_new();
}

#[test]
fn an_update_reads_only_what_changed_and_repairs_a_damaged_pack() {
    let mut game = Game::new(&[("kept", b"old"), ("edited", b"one")]);
    assert!(!game.update());
    fs::remove_file(game.folder().join("kept")).unwrap();
    game.set("edited", b"two");
    assert!(game.update());

    game.set("kept", b"old");
    let mut bytes = fs::read(game.pack()).unwrap();
    bytes[64] ^= 1;
    fs::write(game.pack(), bytes).unwrap();
    assert!(game.update());
    game.assert_pack_is_as_new();
}

#[test]
fn a_failed_update_leaves_the_last_pack() {
    let mut game = Game::new(&[("a", b"one")]);
    let before = fs::read(game.pack()).unwrap();
    game.set("a", b"two");
    fs::write(game.folder().join("a"), "other").unwrap();
    assert!(game.write(game.pack()).unwrap_err().to_string().contains("changed while"));
    assert_eq!(fs::read(game.pack()).unwrap(), before);
}

#[test]
fn a_pack_that_is_mapped_open_or_linked_is_never_written_over() {
    let mut game = Game::new(&[("big", &noise(0, MIB)), ("small", b"0")]);
    let mut edit_thrice = |tag: u8| {
        for edit in 0..3 {
            game.set("small", &[tag, edit]);
            game.update();
        }
        (game.pack(), fs::read(game.pack()).unwrap())
    };
    let (pack, before) = edit_thrice(1);
    let mapped = vfs::Asset::map(&pack).unwrap();
    let (_, next) = edit_thrice(2);
    assert!(*mapped == *before);

    let mut open = fs::File::open(&pack).unwrap();
    let (_, last) = edit_thrice(3);
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut open, &mut bytes).unwrap();
    assert!(bytes == next);

    fs::hard_link(&pack, pack.with_extension("shipped")).unwrap();
    edit_thrice(4);
    assert!(fs::read(pack.with_extension("shipped")).unwrap() == last);
    game.assert_pack_is_as_new();
}

#[test]
fn later_layers_hide_earlier_ones_by_path_and_by_id() {
    let base = Game::new(&[("a", b"base"), ("b", b"base"), ("deep/c", b"base")]);
    let patch = Game::new(&[("b", b"patch"), ("deep/c", b"patch")]);
    let loose = Game::new(&[("deep/c", b"mod"), (".hidden/d", b"")]);
    let mut vfs = mounted(&[base.pack(), patch.pack(), loose.folder()]);
    for (path, expected) in [("a", "base"), ("b", "patch"), ("deep/c", "mod")] {
        assert_eq!(&*vfs.find(path).unwrap(), expected.as_bytes());
        assert_eq!(&*vfs.get(id_of(path)).unwrap(), expected.as_bytes());
    }
    assert!(vfs.paths().into_iter().eq(["a", "b", "deep/c"]));
    for path in ["A", "deep", "../game.hpak", "deep/../a", ".hidden/d"] {
        assert!(matches!(vfs.find(path), Err(LoadError::UnknownPath(_))), "{path}");
    }
    assert!(vfs.unmount(loose.folder()) && !vfs.unmount(loose.folder()));
    assert_eq!(&*vfs.find("deep/c").unwrap(), b"patch");
}

#[test]
fn a_reload_lists_what_loads_differently_and_old_bytes_stay_valid() {
    use ChangeKind::{Added, Modified, Removed};
    let mut game = Game::new(&[("edited", b"one"), ("gone", b""), ("hidden", b"one"), ("kept", b"same")]);
    let mut loose = Game::new(&[("hidden", b"mod")]);
    let mut vfs = mounted(&[game.pack(), loose.folder()]);
    let held = vfs.find("edited").unwrap();
    assert_eq!(changes(&mut vfs), []);

    ["edited", "hidden", "new"].iter().for_each(|path| game.set(path, b"two"));
    game.assets.remove("gone");
    game.update();
    assert_eq!(
        changes(&mut vfs),
        [("edited".into(), Modified), ("gone".into(), Removed), ("new".into(), Added)]
    );
    assert_eq!((&*held, &*vfs.find("edited").unwrap()), (&b"one"[..], &b"two"[..]));
    assert!(matches!(vfs.get(id_of("gone")), Err(LoadError::UnknownId(_))));

    loose.set("hidden", b"longer");
    assert_eq!(changes(&mut vfs), [("hidden".into(), Modified)]);
    fs::remove_dir_all(loose.folder()).unwrap();
    assert_eq!(changes(&mut vfs), [("hidden".into(), Modified)]);
    assert_eq!(&*vfs.find("hidden").unwrap(), b"two");

    fs::write(game.folder().join("cut"), &fs::read(game.pack()).unwrap()[..100]).unwrap();
    fs::rename(game.folder().join("cut"), game.pack()).unwrap();
    assert!(vfs.reload().unwrap_err().to_string().contains("game.hpak: the file is cut short"));
    assert_eq!(&*vfs.find("kept").unwrap(), b"same");
}

#[test]
fn checksums_are_checked_on_request() {
    let game = Game::new(&[("a", b"one")]);
    let mut bytes = fs::read(game.pack()).unwrap();
    bytes[64] ^= 1;
    fs::write(game.pack(), bytes).unwrap();
    let mut vfs = mounted(&[game.pack()]);
    assert_eq!(&*vfs.find("a").unwrap(), b"nne");
    vfs.set_verify(true);
    assert!(vfs.find("a").unwrap_err().to_string().contains("checksum"));
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_updated_pack_equals_a_new_one(
        compression in prop::sample::select(&[PackCompression::None, PackCompression::Lz4, PackCompression::Zstd][..]),
        edits in prop::collection::vec((0..6_u8, prop::option::weighted(0.8, (0..3_u8, 0..7_usize))), 16),
    ) {
        // Large enough that the last pack is kept as a spare.
        let mut game = Game::new(&[("3 ballast", &noise(9, MIB))]);
        game.compression = compression;
        for (name, content) in edits {
            match content.map(|(seed, size)| (seed, [0, 1, 64, 100, 5000, 65_536, 70_000][size])) {
                Some((0, size)) => game.set(&name.to_string(), &vec![1; size]),
                Some((seed, size)) => game.set(&name.to_string(), &noise(seed, size)),
                None => drop(game.assets.remove(&name.to_string())),
            }
            game.update();
            game.assert_pack_is_as_new();
        }
    }
}
