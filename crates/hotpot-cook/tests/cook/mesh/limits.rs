//! The stated limits, and the shapes on which simple algorithms take quadratic time.

use std::f32::consts::TAU;
use std::fmt::Write;

use hotpot_cook::mesh::{self, Format};
use serde_json::json;

use super::support::*;
use super::{fbx, lua, ply_and_stl};

/// A grid of `side` by `side` vertices, placed `count` times.
fn forest(side: usize, count: usize) -> Vec<u8> {
    let mut file = Gltf::default();
    let corners = triangles(&cook_obj(grid(side), "")).into_flattened();
    let positions = file.add(&corners.iter().map(|corner| corner.position.to_array()).collect::<Vec<_>>());
    file.finish(json!({
        "meshes": [{"primitives": [{"attributes": {"POSITION": positions}}]}],
        "nodes": vec![json!({"mesh": 0}); count],
        "scenes": [{"nodes": Vec::from_iter(0..count)}],
    }))
}

#[test]
fn instances_cannot_multiply_a_small_file_without_limit() {
    let file = forest(100, 2300);
    let batched = try_cook(Format::Gltf, &file, "batch = true", &[]);
    assert!(batched.unwrap_err().message.contains("more than 134217728 indices"));
    let as_text = mesh::hmesh_to_obj(&cook(Format::Gltf, file, "").bytes, 0);
    assert!(as_text.unwrap_err().message.contains("too large for OBJ"));
}

#[test]
fn counts_past_the_limit_are_refused_before_anything_is_allocated() {
    let ply = String::from_utf8(ply_and_stl::ply("ascii")).unwrap();
    assert_refused(Format::Ply, ply.replace("vertex 4", "vertex 536870913"), "in:4:", "more than 536870912");
    assert_refused(Format::Ply, ply.replace("vertex 4", "vertex 536870912"), "in:", "no room");
    assert_refused(Format::Obj, format!("{TRIANGLE}f 1 2 536870912"), "in:4:", "536870912 is out of range");
}

#[test]
fn a_face_has_at_most_100_000_corners() {
    let obj = |corners: usize| format!("{TRIANGLE}f 1 2{}", " 3".repeat(corners - 2));
    assert_eq!(cook_obj(obj(100_000), "").summary.triangles, 1);
    assert_refused(Format::Obj, obj(100_001), "in:4:", "100,000 corners");
    let ply = String::from_utf8(ply_and_stl::ply("ascii")).unwrap();
    let ply = ply.replace("\n4\n", &format!("\n100001{}\n", " 0".repeat(99_997)));
    assert_refused(Format::Ply, ply, "in:", "100,000 corners");
    let fbx = fbx::cube(1.0, false, "").replace("Index: *24", "Index: *100021");
    assert_refused(
        Format::Fbx,
        fbx.replace("a: 0,2,3,", &format!("a: 0,2,{}", "3,".repeat(99_998))),
        "in:",
        "100,000 corners",
    );
}

#[test]
fn a_name_may_be_continued_over_any_number_of_lines() {
    let cooked = cook_obj(format!("{TRIANGLE}o {}end\nf 1 2 3", "word \\\n".repeat(200_000)), "");
    assert!(open(&cooked).text(open(&cooked).meshes()[0].name) == "word ".repeat(200_000) + "end");
}

#[test]
fn lua_tables_nest_32_deep() {
    let nested = |depth: usize| {
        let inner = format!("notes = {}{}, indices", "{".repeat(depth - 1), "}".repeat(depth - 1));
        lua::COMMON.replace("indices", &inner)
    };
    assert_eq!(cook(Format::Lua, nested(32), "").summary.triangles, 1);
    assert_refused(Format::Lua, nested(33), "in:8:", "nested more than 32 deep");
}

#[test]
fn fbx_nodes_nest_1024_deep() {
    let nested = |depth: usize| {
        let (mut models, mut links) = (String::new(), String::new());
        for id in 3..depth + 2 {
            writeln!(models, "  Model: {id}, \"Model::\", \"Null\" {{\n  }}").unwrap();
            writeln!(links, "  C: \"OO\",{id},{}", id - 1).unwrap();
        }
        fbx::cube(1.0, false, "")
            .replace("}\nConnections: {\n", &format!("{models}}}\nConnections: {{\n{links}"))
    };
    assert_eq!(cook(Format::Fbx, nested(1024), "").summary.triangles, 12);
    assert_refused(Format::Fbx, nested(1025), "in:", "nested more than 1024 deep");
}

#[test]
fn json_nests_less_than_128_deep() {
    let nested = |depth: usize| {
        let mut file = Gltf::default();
        let attributes = file.triangle();
        let extras = (1..depth).fold(json!(0), |inner, _| json!([inner]));
        file.finish(json!({"meshes": [{"primitives": [{"attributes": attributes}]}], "extras": extras}))
    };
    assert_eq!(cook(Format::Gltf, nested(127), "").summary.triangles, 1);
    assert_refused(Format::Gltf, nested(128), "in:", "recursion limit");
}

#[test]
fn a_small_fbx_file_cannot_ask_for_gigabytes() {
    let words = |words: [u32; 3]| words.map(u32::to_le_bytes).concat();
    let mesh = [b"L", &[1; 8][..], b"S\0\0\0\0", b"S\x04\0\0\0Mesh"].concat();
    let packed_doubles = [&b"d"[..], &words([3 << 27, 1, 0])].concat();
    let mut file = [b"Kaydara FBX Binary  \0\x1A\0", &7400_u32.to_le_bytes()[..]].concat();
    for (name, count, values) in
        [("Objects", 0, &[][..]), ("Geometry", 3, &mesh), ("Vertices", 1, &packed_doubles)]
    {
        file.extend(
            [&words([1000, count, values.len() as u32])[..], &[name.len() as u8], name.as_bytes(), values]
                .concat(),
        );
    }
    file.resize(1013, 0);
    assert_refused(Format::Fbx, file, "in:", "256 times its size");
}

#[test]
fn every_step_copes_with_20_000_triangles_on_one_vertex() {
    const RIM: usize = 20_000;
    let mut text = grid(20) + "v 0 0 -5\n";
    text += &"vt 0 0\n".repeat(401);
    for step in 0..RIM {
        let (sin, cos) = (step as f32 * TAU / RIM as f32).sin_cos();
        let (own, next) = (402 + step, 402 + (step + 1) % RIM);
        writeln!(
            text,
            "v {} {} -105\nvt {cos} {sin}\nf 401/401 {own}/{own} {next}/{next}",
            100.0 * cos,
            100.0 * sin
        )
        .unwrap();
    }
    let cooked = cook_obj(text, "vertices = 'float'; tangents = true; lods = 1; meshlets = true");
    let tip = corners_at(&cooked, [0.0, 0.0, -5.0]);
    assert_eq!(tip.len(), RIM);
    assert!(tip.iter().all(|corner| corner.normal.z > 0.999 && corner.tangent[0] > 0.99));
    let (model, part) = (open(&cooked), &open(&cooked).parts()[0]);
    let in_meshlets: u32 = model.get(part.meshlets).iter().map(|meshlet| meshlet.triangle_count).sum();
    assert_eq!(in_meshlets, part.index_count / 3);
}
