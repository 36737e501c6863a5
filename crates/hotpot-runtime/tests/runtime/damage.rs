use hotpot_runtime::Error;
use hotpot_runtime::atlas::Atlas;
use hotpot_runtime::index::checksum;
use hotpot_runtime::mesh::Model;
use hotpot_runtime::pack::Pack;

use crate::{ATLAS, LZ4_PACK, MESH, PACK, ZSTD_PACK};

type Reader = fn(&[u8]) -> Result<(), Error>;

const INDEXED: [(&[u8], Reader); 4] =
    [(ATLAS, read_atlas), (PACK, read_pack), (LZ4_PACK, read_pack), (ZSTD_PACK, read_pack)];

fn read_atlas(bytes: &[u8]) -> Result<(), Error> {
    let atlas = Atlas::open(bytes)?;
    for sprite in atlas.sprites() {
        assert!(
            atlas.page(sprite.page).is_some()
                && sprite.uvs.as_flattened().iter().all(|at| (0.0..=1.0).contains(at))
        );
        atlas.find(sprite.name);
    }
    for animation in atlas.animations() {
        assert!(animation.frames().all(|frame| atlas.sprite(frame).is_some()));
        atlas.find_animation(animation.name);
    }
    Ok(())
}

fn read_pack(bytes: &[u8]) -> Result<(), Error> {
    let pack = Pack::open(bytes)?;
    for entry in pack.entries() {
        pack.find(entry.path());
        assert!(entry.bytes().is_none_or(|bytes| bytes.len() == entry.size()));
        let _ = entry.read_into(&mut [0; 4096]);
    }
    pack.entries().try_for_each(|entry| entry.verify())
}

fn index_offset(file: &[u8]) -> usize {
    u64::from_le_bytes(file[16..24].try_into().unwrap()) as usize
}

#[test]
fn short_newer_and_foreign_files_are_told_apart() {
    let read_mesh: Reader = |bytes| Model::open(bytes).map(drop);
    for (file, read) in INDEXED.into_iter().chain([(MESH, read_mesh)]) {
        read(&[&[0], file].concat()[1..]).expect("any alignment will do");
        for length in 4..file.len() {
            assert!(matches!(read(&file[..length]), Err(Error::Truncated { .. })), "{length} bytes");
        }
        let newer = [&file[..4], &[2], &file[5..]].concat();
        assert_eq!(read(&newer), Err(Error::NewerVersion { found: 2, supported: 1 }));
        assert!(matches!(read(b"\x89PNG and so on"), Err(Error::WrongKind(_))) && read(b"").is_err());
    }
}

#[test]
fn a_flipped_bit_in_a_header_an_index_or_an_entry_is_noticed() {
    for (file, read) in INDEXED {
        let entries = Pack::open(file).into_iter().flat_map(|pack| pack.entries());
        let stored = entries.flat_map(|entry| {
            (0..entry.stored().len()).map(move |at| at + entry.record().blob.offset.get() as usize)
        });
        for at in (0..32).chain(stored).chain(index_offset(file)..file.len()) {
            let mut damaged = file.to_vec();
            damaged[at] ^= 1 << (at % 8);
            assert!(read(&damaged).is_err(), "byte {at}");
        }
    }
}

#[test]
fn a_false_index_with_a_true_checksum_never_reads_out_of_range() {
    for (file, read) in INDEXED {
        let (start, mut refused) = (index_offset(file), 0);
        for (at, value) in (start..file.len()).flat_map(|at| [0, 1, 2, 0x7F, 0xFF].map(|value| (at, value))) {
            let mut damaged = file.to_vec();
            damaged[at] = value;
            let sum = checksum(&damaged[start..]);
            damaged[24..32].copy_from_slice(&sum.to_le_bytes());
            refused += usize::from(read(&damaged).is_err());
        }
        assert!(refused > file.len() - start, "only {refused} were refused");
    }
}
