use std::fmt::Write;

use hotpot_cook::mesh::Format;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::support::*;

/// One setting from each list, or none.
fn any_settings() -> impl Strategy<Value = String> {
    let choices: [&[&str]; 12] = [
        &[
            "vertices = 'float'",
            "vertices = 'fixed'",
            "vertices = 'compact'; position-error = 1e9; uv-error = 1",
        ],
        &["indices = 'u16'", "indices = 'u32'"],
        &["max-vertices = 3", "max-vertices = 10"],
        &["normals = 'flat'", "normals = 'smooth'", "normals = 'none'", "tangents = true"],
        &["handedness = 'left'"],
        &["winding = 'cw'"],
        &["uv-origin = 'bottom-left'"],
        &["up-axis = 'z'"],
        &["scale = 0.25"],
        &["batch = true"],
        &["lods = 2; meshlets = true"],
        &["container = 'glb'", "container = 'glb'; compress = true"],
    ];
    choices.map(|list| select([list, &[""; 2]].concat())).prop_map(|picks| picks.join(";"))
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_mesh_keeps_its_triangles_within_the_stated_error(
        points in vec(([-1.0_f32..1.0, -1.0..1.0, -1.0..1.0], [-1.0_f32..1.0, -1.0..1.0]), 30),
        faces in vec(([0..30_usize, 0..30, 0..30], select(&["", "", "", "o a", "o b", "usemtl m", "s 1", "s off"][..])), 1..60),
        (size, offset, uv_size) in (select(&[1e-2_f32, 1.0, 3000.0][..]), select(&[0.0_f32, 100.0][..]), select(&[0.5_f32, 3.0, 500.0][..])),
        settings in any_settings(),
    ) {
        let has = |words| settings.contains(words);
        prop_assume!(!(has("glb") && has("fixed")));
        let points: Vec<_> = points.iter().map(|(xyz, uv)| (xyz.map(|x| x * size + offset), uv.map(|u| u * uv_size + 0.5))).collect();
        let mut text = String::new();
        for ([x, y, z], [u, v]) in &points {
            writeln!(text, "v {x} {y} {z}\nvt {u} {v}")?;
        }
        let faces: Vec<_> = faces.into_iter().chain([([0, 1, 2], "")]).collect();
        for (corners, statement) in &faces {
            let [a, b, c] = corners.map(|corner| corner + 1);
            writeln!(text, "{statement}\nf {a}/{a} {b}/{b} {c}/{c}")?;
        }

        let first = cook_obj(&text, &settings);
        let cooked = if has("glb") { &cook(Format::Gltf, &first.bytes, "vertices = 'float'") } else { &first };
        let applies = |words| has(words) && !has("glb");
        let expected = |corner: usize| {
            let ([x, y, z], [u, v]) = points[corner];
            let z = if applies("'left'") { -z } else { z };
            let position = if applies("up-axis") { Vec3::new(x, -z, y) } else { Vec3::new(x, y, z) };
            (position * if has("scale") { 0.25 } else { 1.0 }, if applies("uv-origin") { [u, 1.0 - (1.0 - v)] } else { [u, 1.0 - v] })
        };
        let matches = |corner: &Corner, index: usize| {
            let (position, uv) = expected(index);
            corner.position.abs_diff_eq(position, first.summary.position_error)
                && (0..2).all(|axis| (corner.uv[axis] - uv[axis]).abs() <= first.summary.uv_error)
        };
        let mut left = triangles(cooked);
        for &([a, b, c], _) in faces.iter().filter(|([a, b, c], _)| a != b && b != c && c != a) {
            let wanted = if applies("'cw'") { [a, c, b] } else { [a, b, c] };
            let is_it = |triangle: &[Corner; 3]| (0..3).any(|turn| (0..3).all(|at| matches(&triangle[(at + turn) % 3], wanted[at])));
            let found = left.iter().position(is_it);
            prop_assert!(found.is_some(), "{:?} is missing", wanted.map(expected));
            let triangle = left.swap_remove(found.unwrap());
            prop_assert!(has("'none'") || triangle.iter().all(|corner| corner.normal.is_normalized()));
        }
        prop_assert!(left.is_empty());
    }
}
