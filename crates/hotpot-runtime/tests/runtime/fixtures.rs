use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hotpot_runtime::atlas::Atlas;
use hotpot_runtime::mesh::{Matrix, Model, Semantic, Transform};
use hotpot_runtime::pack::{Compression, Pack};
use hotpot_runtime::texture::Texture;
use hotpot_runtime::{Error, PixelFormat, id_of};

use crate::{ATLAS, LZ4_PACK, MESH, PACK, ZSTD_PACK};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[allow(unsafe_code)]
// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn packed(path: &str) -> &'static [u8] {
    Pack::open(PACK).unwrap().find(path).unwrap().bytes().unwrap()
}

#[test]
fn a_version_1_mesh_opens() {
    let model = Model::open(MESH).unwrap();
    let part = &model.parts()[0];
    let positions = model.attribute(part, Semantic::Position).unwrap();
    let mut corners =
        Vec::from_iter(model.indices(part, 0).map(|index| positions.get(index).map(|at| at.round() as i32)));
    corners.sort();
    assert_eq!(corners, [[0, 0, 0, 1], [0, 2, 0, 1], [0, 2, 0, 1], [1, 0, 0, 1], [1, 0, 0, 1], [1, 2, 0, 1]]);
    assert_eq!({ model.materials()[part.material as usize].factors.base_color }, [1.0, 0.5, 0.25, 1.0]);
    assert_eq!(model.text(model.images()[0].path), "brick.dds");

    let (mut locals, mut worlds) = ([Transform::IDENTITY; 3], [Matrix::IDENTITY; 3]);
    model.pose(Some((&model.clips()[0], 1.0)), &mut locals, &mut worlds);
    let tip = model.nodes().iter().position(|node| model.text(node.name) == "tip").unwrap();
    assert_eq!(worlds[tip].point([0.0; 3]), [2.0, 1.0, 0.0]);
}

#[test]
fn a_version_1_atlas_opens() {
    let atlas = Atlas::open(ATLAS).unwrap();
    assert!(atlas.pages().map(|page| page.name).eq(["sprites-0.dds", "sprites-1.dds"]));
    let walk = atlas.get(id_of("sprites/walk_2.png")).unwrap();
    assert_eq!((walk.size, walk.offset, walk.source_size), ([3, 5], [2, 1], [10, 8]));
    let page = Texture::open(packed(atlas.page(walk.page).unwrap().name)).unwrap().image(0, 0, 0).unwrap();
    let start = walk.position[1] as usize * page.row_pitch + walk.position[0] as usize * 4;
    assert_eq!(page.data[start..][..4], [255, 100, 0, 255]);
    let frames = atlas.animation(atlas.find_animation("sprites/walk").unwrap()).unwrap().frames();
    let names = frames.map(|frame| atlas.sprite(frame).unwrap().name);
    assert!(names.eq(["sprites/walk_1.png", "sprites/walk_2.png", "sprites/walk_10.png"]));
    assert_eq!((atlas.find("walk_2.png"), atlas.find_animation("sprites/run")), (None, None));
}

#[test]
fn a_version_1_pack_opens() {
    let pack = Pack::open(PACK).unwrap();
    assert_eq!(pack.entries().len(), 11);
    for entry in pack.entries() {
        entry.verify().unwrap();
        assert_eq!(pack.get(id_of(entry.path())).unwrap().path(), entry.path());
    }
    assert_eq!((packed("flag.hmesh"), packed("sprites.hatlas")), (MESH, ATLAS));
    assert_eq!((packed("text/grön.txt"), packed("text/empty.txt")), (&b"hej"[..], &b""[..]));
    assert!(pack.find("TEXT/a.txt").is_none() && pack.get(0_u64).is_none());
}

#[test]
fn version_1_compressed_packs_open_or_name_the_missing_feature() {
    let kinds = [
        (LZ4_PACK, Compression::Lz4, cfg!(feature = "lz4")),
        (ZSTD_PACK, Compression::Zstd, cfg!(feature = "zstd")),
    ];
    for (bytes, compression, is_built_in) in kinds {
        let text = Pack::open(bytes).unwrap().find("text/a.txt").unwrap();
        assert_eq!((text.compression(), text.bytes()), (compression, None));
        assert_eq!(text.read_into(&mut [0; 9]), Err(Error::BufferTooSmall { needed: 440, found: 9 }));
        match text.read_into(&mut [0; 500]) {
            Ok(bytes) => assert_eq!(bytes, b"All work and no play. ".repeat(20)),
            Err(error) => assert!(!is_built_in && error.to_string().contains(compression.name()), "{error}"),
        }
    }
}

#[test]
fn skipping_levels_keeps_the_last_level_of_whole_blocks() {
    let texture = Texture::open(packed("brick.dds")).unwrap();
    assert_eq!((texture.desc().format, texture.desc().levels), (PixelFormat::Bc1, 5));
    // 24×16 and 12×8 are whole blocks; 6×4 and the rest are not.
    assert_eq!([0, 1, 2, u32::MAX].map(|count| texture.skip_levels(count).skipped()), [0, 1, 1, 1]);
    let reduced = texture.skip_levels(1);
    assert_eq!((reduced.desc().width, reduced.desc().levels, reduced.desc().true_size), (12, 4, [12, 8]));
    assert!(
        reduced
            .images()
            .map(|image| (image.level + 1, image.data))
            .eq(texture.images().skip(1).map(|image| (image.level, image.data)))
    );
    assert!(reduced.image(4, 0, 0).is_none() && reduced.image(u32::MAX, 0, 0).is_none());
}

#[test]
fn loading_allocates_nothing() {
    let before = ALLOCATIONS.get();
    assert_eq!(Texture::open(packed("brick.dds")).unwrap().images().count(), 5);
    assert_eq!(Model::open(packed("flag.hmesh")).unwrap().parts().len(), 1);
    assert!(Atlas::open(packed("sprites.hatlas")).unwrap().find("sprites/bar.png").is_some());
    let text = Pack::open(LZ4_PACK).unwrap().find("text/a.txt").unwrap();
    assert_eq!(text.read_into(&mut [0; 440]).is_ok(), cfg!(feature = "lz4"));
    assert_eq!(ALLOCATIONS.get(), before);
}
