//! Damaged files may be refused, but never panic or give an output that does not open.

use hotpot_cook::mesh::{self, Format, NoFiles};

use super::support::*;
use super::{fbx, gltf, lua, ply_and_stl};

/// Every prefix, and then copies with a few bytes changed.
fn damaged(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut state = 0x2545_F491_4F6C_DD1D_u64;
    let mut random = move |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    let mutants = (0..1500).map(move |_| {
        let mut copy = file.to_vec();
        for _ in 0..=random(2) {
            let at = random(copy.len());
            copy[at] = match random(4) {
                0 => random(256) as u8,
                1 => [0, 1, 0x7F, 0xFF][random(4)],
                2 => file[random(file.len())],
                _ => b'0' + random(10) as u8,
            };
        }
        copy
    });
    (0..file.len()).map(|length| file[..length].to_vec()).chain(mutants)
}

#[test]
fn damaged_sources_are_refused_or_cook_to_valid_files() {
    let mtl: &[u8] = b"newmtl m\nKd 1 0 0\nd 0.5\nmap_Bump -s 2 2 n.png -bm 2\n";
    let obj = format!(
        "mtllib a.mtl\n{TRIANGLE}v 1 1 1 0 0 0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl m\nf 1/1/1 2/1/1 \\\n-1/1/1 3/1/1 2\nl 1 2\np 4\n"
    );
    for (format, file) in [
        (Format::Obj, obj.clone().into_bytes()),
        (Format::Gltf, gltf::animated()),
        (Format::Gltf, cook(Format::Gltf, gltf::animated(), "container = 'glb'; compress = true").bytes),
        (Format::Fbx, fbx::cube(1.0, true, "").into()),
        (Format::Ply, ply_and_stl::ply("ascii")),
        (Format::Ply, ply_and_stl::ply("binary_big_endian")),
        (Format::Stl, ply_and_stl::binary_stl()),
        (Format::Stl, ply_and_stl::text_stl().into()),
        (Format::Lua, lua::COMMON.into()),
    ] {
        let settings = ["", "batch = true; lods = 1; meshlets = true; tangents = true", "container = 'glb'"];
        let mut refused = 0;
        for (bytes, settings) in damaged(&file).zip(settings.iter().cycle()) {
            match try_cook(format, &bytes, settings, &[("a.mtl", mtl)]) {
                Ok(cooked) if settings.contains("glb") => assert!(json_of(&cooked).is_object()),
                Ok(cooked) => drop(open(&cooked)),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{format:?}");
    }
    assert!(
        damaged(mtl)
            .filter(|mtl| try_cook(Format::Obj, obj.as_bytes(), "", &[("a.mtl", mtl)]).is_err())
            .count()
            > 10
    );
}

#[test]
fn a_damaged_hmesh_is_refused_or_safe_to_use() {
    for mut cooked in
        [cook(Format::Gltf, gltf::animated(), ""), cook_obj(grid(4), "lods = 1; meshlets = true")]
    {
        let file = cooked.bytes.clone();
        assert!(Model::open(&[&[0], &file[..]].concat()[1..]).is_ok(), "any alignment will do");
        for bytes in damaged(&file) {
            let Ok(model) = Model::open(&bytes) else { continue };
            assert_eq!(bytes.len(), file.len());
            let decodes = mesh::hmesh_to_obj(&bytes, 0).is_ok();
            assert_eq!(decodes, model.check_indices().is_ok());
            drop(mesh::hmesh_to_glb(&bytes, 0, &NoFiles));
            if decodes {
                cooked.bytes = bytes.clone();
                posed(&cooked, model.clips().first().map(|_| 0.5));
            }
        }
    }
}
