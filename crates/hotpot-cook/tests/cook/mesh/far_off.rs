use std::fmt::Write;

use glam::DVec3;
use hotpot_cook::mesh::{self, Cooked, Format};

use super::support::*;

const SITE: DVec3 = DVec3::new(500_000.0, 4_000_000.0, 120.0);

/// The corners of 72 triangles, each 10 cm a side.
fn corners(origin: DVec3) -> Vec<DVec3> {
    let cell = |cell: u32| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|(x, y)| origin + DVec3::new((cell % 6 + x).into(), (cell / 6 + y).into(), 0.0) / 10.0)
    };
    (0..36).flat_map(cell).collect()
}

fn each_triangle(corners: &[DVec3], text: impl Fn(usize, [String; 3]) -> String, separator: &str) -> String {
    let corner = |point: DVec3| point.to_array().map(|value| format!("{value:.3}")).join(separator);
    corners
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .map(|(index, triangle)| text(3 * index, triangle.map(corner)))
        .collect()
}

fn obj(corners: &[DVec3]) -> String {
    each_triangle(corners, |_, [a, b, c]| format!("v {a}\nv {b}\nv {c}\nf -3 -2 -1\n"), " ")
}

fn ply(corners: &[DVec3], is_binary: bool) -> Vec<u8> {
    let mut header =
        format!("ply\nformat {} 1.0\n", if is_binary { "binary_little_endian" } else { "ascii" });
    write!(header, "element vertex 216\nproperty double x\nproperty double y\nproperty double z\n").unwrap();
    header += "element face 72\nproperty list uchar uchar vertex_indices\nend_header\n";
    let mut file = header.into_bytes();
    if is_binary {
        file.extend(corners.iter().flat_map(DVec3::to_array).flat_map(f64::to_le_bytes));
        file.extend((0..72).flat_map(|face| [3, 3 * face, 3 * face + 1, 3 * face + 2]));
    } else {
        file.extend(each_triangle(corners, |_, points| points.join("\n") + "\n", " ").bytes());
        file.extend(each_triangle(corners, |at, _| format!("3 {at} {} {}\n", at + 1, at + 2), "").bytes());
    }
    file
}

/// Asserts that decoding gives each of `expected`, to a millimetre, and nothing else.
#[track_caller]
fn assert_keeps(cooked: &Cooked, expected: &[DVec3]) {
    assert_eq!(cooked.summary.triangles, expected.len() / 3);
    let (text, _) = mesh::hmesh_to_obj(&cooked.bytes, 0).unwrap();
    let point =
        |line: &str| DVec3::from_slice(&Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap())));
    let decoded: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect();
    for (points, others) in [(expected, &decoded[..]), (&decoded, expected)] {
        for point in points {
            assert!(others.iter().any(|other| other.distance(*point) < 1e-3), "{point} is on one side only");
        }
    }
}

#[test]
fn a_model_at_map_coordinates_keeps_its_detail_and_its_place() {
    for origin in [SITE, -SITE + 0.123, DVec3::new(0.0, 0.0, 70_000.0)] {
        let corners = corners(origin);
        let facet = |_, [a, b, c]: [String; 3]| {
            format!("facet normal 0 0 1\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet\n")
        };
        let lua = format!(
            "return {{ vertices = {{ {} }}, indices = {{ {} }} }}",
            each_triangle(&corners, |_, [a, b, c]| format!("{{{a}}}, {{pos={{{b}}}}}, {{{c}}},"), ","),
            (0..216).map(|index| index.to_string()).collect::<Vec<_>>().join(","),
        );
        for (format, file) in [
            (Format::Obj, obj(&corners).into_bytes()),
            (Format::Ply, ply(&corners, false)),
            (Format::Ply, ply(&corners, true)),
            (Format::Stl, format!("solid\n{}endsolid", each_triangle(&corners, facet, " ")).into()),
            (Format::Lua, lua.into()),
        ] {
            for settings in ["", "vertices = 'float'", "batch = true"] {
                assert_keeps(&cook(format, &file, settings), &corners);
            }
            let glb = cook(format, &file, "container = 'glb'; vertices = 'float'");
            assert_keeps(&cook(Format::Gltf, glb.bytes, ""), &corners);
        }
    }
}

#[test]
fn objects_far_from_each_other_each_keep_their_detail() {
    let (near, far) = (corners(DVec3::ZERO), corners(SITE));
    let cooked = cook_obj(format!("o marker\n{}o site\n{}", obj(&near), obj(&far)), "");
    assert_keeps(&cooked, &[near, far].concat());
    assert_eq!({ open(&cooked).nodes()[0].local.translation }, [0.0; 3]);
}

#[test]
fn an_ordinary_model_away_from_the_origin_gets_no_translation() {
    let cooked = cook_obj(obj(&corners(DVec3::new(300.0, -20.0, 1000.0))), "");
    assert_eq!({ open(&cooked).nodes()[0].local.translation }, [0.0; 3]);
}
