//! Meshes that are large enough to be read and worked on in several shares at once.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hotpot_cook::mesh::{self, Cooked, Format};
use hotpot_runtime::mesh::Semantic;

use super::support::*;

const FLOAT: &str = "vertices = 'float'";

/// The positions and faces of [`grid`], but with the two halves of every `quads`th square joined.
fn lists(side: u32, quads: usize) -> (Vec<[f32; 3]>, Vec<Vec<u32>>) {
    let text = grid(side as usize);
    let numbers = |line: &str| line[2..].split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f32>>();
    let of_kind = |kind| text.lines().filter(move |line| line.starts_with(kind)).map(numbers);
    let halves: Vec<Vec<u32>> =
        of_kind('f').map(|face| face.iter().map(|&at| at as u32 - 1).collect()).collect();
    let square = |(number, halves): (usize, &[Vec<u32>])| {
        if number % quads == quads - 1 {
            vec![[&halves[0][..], &halves[1][2..]].concat()]
        } else {
            halves.to_vec()
        }
    };
    (
        of_kind('v').map(|xyz| xyz.try_into().unwrap()).collect(),
        halves.chunks(2).enumerate().flat_map(square).collect(),
    )
}

#[test]
fn a_long_ply_file_is_read_in_order_whatever_its_lines_and_face_sizes() {
    let expected = cook_obj(grid(130), "").bytes;
    for quads in [usize::MAX, 10_000, 1] {
        let (positions, faces) = lists(130, quads);
        let header = |encoding| {
            format!(
                "ply\nformat {encoding} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
                 element face {}\nproperty list uchar int vertex_indices\nend_header\n",
                positions.len(),
                faces.len()
            )
        };
        let (mut binary, mut text) = (header("binary_little_endian").into_bytes(), String::new());
        binary.extend(positions.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        positions.iter().for_each(|[x, y, z]| writeln!(text, "{x} {y} {z}").unwrap());
        for face in &faces {
            binary.extend([face.len() as u8].into_iter().chain(face.iter().flat_map(|at| at.to_le_bytes())));
            text += &face.iter().fold(face.len().to_string(), |line, at| format!("{line} {at}"));
            text += "\n";
        }
        assert!(cook(Format::Ply, binary, "").bytes == expected);
        for (from, to) in [("", ""), ("\n", " \r\n\r\n"), (" ", "\n"), ("\n", " ")] {
            assert!(
                cook(Format::Ply, header("ascii") + &text.replace(from, to), "").bytes == expected,
                "{to:?}"
            );
        }
        let broken = header("ascii") + &text.replace("\n129 129 ", "\n129 x ");
        assert_refused(Format::Ply, broken, "in:16909:", "`x`");
    }
}

#[test]
fn a_long_stl_file_keeps_its_solids_apart() {
    let (positions, faces) = lists(80, usize::MAX);
    let mut text = String::new();
    for (number, faces) in faces.chunks(5000).enumerate() {
        writeln!(text, "solid {}{number}", "facet ".repeat(500)).unwrap();
        for face in faces {
            text += "facet normal 0 0 0\nouter loop\n";
            face.iter()
                .map(|&at| positions[at as usize])
                .for_each(|[x, y, z]| writeln!(text, "vertex {x} {y} {z}").unwrap());
            text += "endloop\nendfacet\n";
        }
        text += "endsolid\n";
    }
    let cooked = cook(Format::Stl, &text, "");
    let sizes: Vec<_> = open(&cooked).parts().iter().map(|part| part.index_count / 3).collect();
    assert_eq!(sizes, [5000, 5000, 2482]);
    assert!(triangles(&cooked).iter().all(|triangle| cross(triangle).z == 1.0));
    let cut = &text[..text.rfind("vertex").unwrap()];
    assert_refused(Format::Stl, cut, &format!("in:{}:", cut.lines().count() + 1), "cut short");
}

/// A grid whose UVs are mirrored about its middle column.
fn mirrored(side: u32) -> String {
    let (positions, faces) = lists(side, usize::MAX);
    let mut text = String::new();
    for [x, y, z] in positions {
        writeln!(text, "v {x} {y} {z}\nvt {} {}", (x - (side / 2) as f32).abs() / 256.0, y / 256.0).unwrap();
    }
    for face in faces {
        text += &face.iter().fold("f".to_owned(), |line, at| format!("{line} {0}/{0}", at + 1));
        text += "\n";
    }
    text
}

#[test]
fn tangents_made_in_cells_are_those_of_the_whole_mesh() {
    let cooked = cook_obj(mirrored(131), &format!("{FLOAT}; tangents = true; normals = 'smooth'"));
    assert_eq!(cooked.summary.vertices, 131 * 132);
    let corners = triangles(&cooked).into_flattened();
    let whole = meshopt::generate_tangents(
        None,
        &corners.iter().map(|corner| corner.position.to_array()).collect::<Vec<_>>(),
        &corners.iter().map(|corner| corner.normal.to_array()).collect::<Vec<_>>(),
        &corners.iter().map(|corner| corner.uv).collect::<Vec<_>>(),
        meshopt::TangentOptions::Compatible,
    );
    for (corner, [x, y, z, w]) in corners.iter().zip(whole) {
        assert_near(Vec3::from_slice(&corner.tangent), [x, y, z], 1e-4);
        assert_eq!(corner.tangent[3], -w);
    }
}

fn with_threads(count: usize, text: &str, settings: &str) -> Cooked {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(|| cook_obj(text, settings))
}

#[test]
fn a_level_made_in_regions_has_no_cracks_and_spares_the_detail() {
    // Flat but for one corner, which an even halving would wear down.
    let flatten = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["v", x, y, _] if x.len() > 2 || y.len() > 2 => format!("v {x} {y} 0\n"),
        _ => format!("{line}\n"),
    };
    let text: String = grid(330).lines().map(flatten).collect();
    let settings = format!("{FLOAT}; normals = 'none'; lods = 1; meshlets = true");
    let cooked = with_threads(1, &text, &settings);
    assert!(with_threads(3, &text, &settings).bytes == cooked.bytes);
    let (model, part) = (open(&cooked), &open(&cooked).parts()[0]);
    let lod = model.get(part.lods)[0];
    assert!(lod.index_count <= part.index_count / 2 && lod.error < 1e-3, "{lod:?}");

    let mut edges = BTreeMap::new();
    for &[a, b, c] in model.indices(part, 1).collect::<Vec<_>>().as_chunks().0 {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry([from.min(to), from.max(to)]).or_insert(0) += if from < to { 1 } else { -1 };
        }
    }
    let positions = model.attribute(part, Semantic::Position).unwrap();
    let is_on_rim = |&vertex: &u32| positions.get(vertex)[..2].iter().any(|&at| at == 0.0 || at == 329.0);
    assert!(edges.iter().all(|(ends, &balance)| balance == 0 || ends.iter().all(is_on_rim)));

    let mut clustered = BTreeSet::new();
    for meshlet in model.get(part.meshlets) {
        let vertices = &model.get(part.meshlet_vertices)[meshlet.first_vertex as usize..];
        let corners =
            model.get(part.meshlet_triangles)[meshlet.triangle_offset as usize..].as_chunks::<3>().0;
        let corners = corners[..meshlet.triangle_count as usize].iter();
        clustered.extend(corners.map(|corners| corners.map(|corner| vertices[usize::from(corner)].get())));
    }
    assert!(clustered == model.indices(part, 0).collect::<Vec<_>>().as_chunks().0.iter().copied().collect());
}

#[test]
fn a_long_obj_that_is_decoded_cooks_to_the_same_triangles() {
    let cooked = cook_obj(mirrored(101), FLOAT);
    let again = cook_obj(mesh::hmesh_to_obj(&cooked.bytes, 0).unwrap().0, FLOAT);
    let set = |cooked| -> BTreeSet<_> {
        let corner =
            |corner: Corner| (corner.position.to_array().map(f32::to_bits), corner.uv.map(f32::to_bits));
        triangles(cooked).into_iter().map(|triangle| triangle.map(corner)).collect()
    };
    assert!(set(&cooked) == set(&again) && again.summary.triangles == 20_000);
}
