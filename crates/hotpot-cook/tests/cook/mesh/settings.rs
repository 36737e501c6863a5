use std::collections::{BTreeMap, BTreeSet};

use hotpot_cook::mesh::{Cooked, Format, Recipe, Target};
use hotpot_cook::texture::PRESETS;
use hotpot_runtime::mesh::{IndexFormat, Semantic, VertexFormat};

use super::support::*;

fn format_of(cooked: &Cooked, semantic: Semantic) -> Option<VertexFormat> {
    let model = open(cooked);
    model.attribute(&model.parts()[0], semantic).map(|reader| reader.attribute.format)
}

fn bits(corner: &Corner) -> [u32; 3] {
    corner.position.to_array().map(f32::to_bits)
}

/// Each triangle, from its least corner.
fn triangle_set(triangles: impl Iterator<Item = [[u32; 3]; 3]>) -> Vec<[[u32; 3]; 3]> {
    let mut set: Vec<_> =
        triangles.map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]].into_iter().min().unwrap()).collect();
    set.sort_unstable();
    set
}

#[test]
fn a_mesh_of_65536_vertices_gets_wide_indices_or_splits_without_cracks() {
    let text = grid(256);
    let (whole, split) = (cook_obj(&text, ""), cook_obj(&text, "indices = 'u16'"));
    assert_eq!((whole.summary.vertices, open(&whole).parts()[0].index_format), (65536, IndexFormat::U32));
    assert_eq!((split.summary.parts, split.summary.triangles), (2, 130_050));
    assert_eq!(whole.summary.gpu_bytes, 65536 * 12 + 130_050 * 12);
    assert!(split.summary.vertices < 65536 + 300);
    for part in open(&split).parts() {
        assert!(
            part.index_format == IndexFormat::U16 && open(&split).indices(part, 0).all(|index| index < 65535)
        );
    }
    let [whole, split] = [whole, split].map(|cooked| triangles(&cooked));
    let set = |triangles: &[[Corner; 3]]| {
        triangle_set(triangles.iter().map(|triangle| triangle.each_ref().map(bits)))
    };
    assert!(set(&whole) == set(&split));
    let normals: BTreeMap<_, _> =
        whole.iter().flatten().map(|corner| (bits(corner), corner.normal)).collect();
    assert!(split.iter().flatten().all(|corner| normals[&bits(corner)] == corner.normal));
}

#[test]
fn a_lower_limit_repeats_few_vertices() {
    let cooked = cook_obj(grid(100), "max-vertices = 1000");
    assert!(open(&cooked).parts().iter().all(|part| part.vertex_count <= 1000));
    assert!(cooked.summary.parts <= 12 && cooked.summary.vertices < 10_700, "{:?}", cooked.summary);
}

#[test]
fn order_suits_the_vertex_cache_whatever_the_source_order_and_thread_count() {
    let text = grid(200);
    let (vertices, mut faces): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with('v'));
    let mut key = 0_u32;
    faces.sort_by_cached_key(|_| {
        key = key.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        key
    });
    let numbers = faces.iter().flat_map(|face| face.split(' ').skip(1));
    let indices: Vec<u32> = numbers.map(|index| index.parse::<u32>().unwrap() - 1).collect();
    let misses = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, vertices.len(), 16, 0, 0).acmr;

    let shuffled = [&vertices[..], &faces].concat().join("\n");
    let with_threads = |count| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap()
            .install(|| cook_obj(&shuffled, ""))
    };
    let cooked = with_threads(1);
    assert!(with_threads(5).bytes == cooked.bytes);
    let ours: Vec<u32> = open(&cooked).indices(&open(&cooked).parts()[0], 0).collect();
    assert!(misses(&ours) <= 1.03 * misses(&meshopt::optimize_vertex_cache(&indices, vertices.len())));
    ours.iter().fold(0, |next, &index| {
        assert!(index <= next, "vertices are in the order of their first use");
        next.max(index + 1)
    });
}

#[test]
fn uvs_far_outside_the_image_are_neither_clamped_nor_coarse() {
    for (least, most, format) in
        [(-3.0, 1000.25, VertexFormat::Float32x2), (-3.0, 2.5, VertexFormat::Unorm16x2)]
    {
        let text = format!(
            "{TRIANGLE}v 1 1 0\nvt {least} 0\nvt {most} 0\nvt 0 0\nvt 0.0009765625 0\nf 1/1 2/2 3/3\nf 2/3 4/4 3/3"
        );
        let cooked = cook_obj(text, "");
        assert!(format_of(&cooked, Semantic::Uv0) == Some(format) && cooked.summary.uv_error <= 1.0 / 8192.0);
        for (position, u) in [([0.0; 3], least), ([1.0, 0.0, 0.0], most), ([1.0, 1.0, 0.0], 1.0 / 1024.0)] {
            assert!(
                corners_at(&cooked, position)
                    .iter()
                    .any(|corner| (corner.uv[0] - u).abs() <= cooked.summary.uv_error)
            );
        }
    }
}

#[test]
fn uvs_that_tile_far_but_snap_to_texels_lose_nothing_in_sixteen_bits() {
    let cook = |u: f32| cook_obj(format!("{TRIANGLE}vt -70.5 3\nvt {u} 0\nvt 0 -9.03125\nf 1/1 2/2 3/3"), "");
    assert_eq!(format_of(&cook(90.015_625), Semantic::Uv0), Some(VertexFormat::Unorm16x2));
    let uvs = triangles(&cook(90.015_625))[0].map(|corner| corner.uv);
    assert_eq!(uvs, [[-70.5, -2.0], [90.015_625, 1.0], [0.0, 10.031_25]]);
    assert_eq!(format_of(&cook(90.017), Semantic::Uv0), Some(VertexFormat::Float32x2));
}

#[test]
fn meshes_of_very_different_sizes_meet_exactly() {
    let text =
        "v 0.3337 0 0\nv 0.3337 1 0\nv -0.6663 0 0\nv 100.3337 0 0\no small\nf 1 2 3\no large\nf 2 1 4";
    let cooked = cook_obj(text, "");
    assert_eq!(
        (format_of(&cooked, Semantic::Position), cooked.summary.parts),
        (Some(VertexFormat::Unorm16x4), 2)
    );
    assert_eq!(triangles(&cooked).iter().flatten().map(bits).collect::<BTreeSet<_>>().len(), 4);
}

#[test]
fn positions_are_floats_where_sixteen_bits_would_lose_a_shape() {
    let text = format!("{TRIANGLE}v 90000 0 0\nv 0 90000 0\no pebble\nf 1 2 3\no ground\nf 1 4 5");
    let format = |text: &str, settings| format_of(&cook_obj(text, settings), Semantic::Position).unwrap();
    assert_eq!(format(&text, ""), VertexFormat::Float32x3);
    assert_eq!(format(&text, "position-error = 1"), VertexFormat::Unorm16x4);
    assert_eq!(format(&grid(3), "position-error = 1e-6"), VertexFormat::Float32x3);
}

#[test]
fn fixed_point_and_byte_order_are_what_the_apis_take() {
    let text = "v -1.5 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3";
    let first_vertex = |settings| open(&cook_obj(text, settings)).vertex_data()[..16].to_vec();
    let fixed = first_vertex("vertices = 'fixed'; normals = 'none'");
    assert_eq!((&fixed[..4], &fixed[12..]), (&(-0x18000_i32).to_le_bytes()[..], &[255, 0, 0, 255][..]));
    assert_eq!(first_vertex("convention = 'd3d'")[6..], [255, 255, 0, 0, 129, 0, 0, 0, 255, 255]);
    let too_large = try_cook(Format::Obj, text.as_bytes(), "vertices = 'fixed'; scale = 30000", &[]);
    assert!(too_large.unwrap_err().message.contains("smaller scale"));
}

#[test]
fn normals_and_attributes_are_as_asked() {
    let text = format!("{TRIANGLE}v 0 0 1\nvt 0 0\nvn 1 0 0\nf 1/1/1 2/1/1 3/1/1\nf 2/1/1 1/1/1 4/1/1");
    let vertices = |settings| cook_obj(&text, settings).summary.vertices;
    assert_eq!(
        ["normals = 'flat'", "normals = 'smooth'", "normals = 'smooth'; smooth-angle = 89"].map(vertices),
        [6, 4, 6]
    );
    let stride = |settings| open(&cook_obj(&text, settings)).parts()[0].stride;
    assert_eq!(
        ["", "tangents = true", "attributes = ['uv']", "attributes = ['position']"].map(stride),
        [16, 20, 12, 8]
    );
}

#[test]
fn levels_of_detail_halve_with_rising_errors_and_keep_split_borders() {
    let cooked = cook_obj(grid(100), "lods = 3; max-vertices = 6000");
    let model = open(&cooked);
    for part in model.parts() {
        let lods = model.get(part.lods);
        assert!(lods.len() == 3 && lods[0].error > 0.0 && lods.is_sorted_by_key(|lod| lod.error));
        assert!(lods[2].index_count <= part.index_count / 7);
        let border = |level| {
            let indices: Vec<_> = model.indices(part, level).collect();
            let edges: BTreeSet<_> =
                indices.chunks(3).flat_map(|t| [(t[0], t[1]), (t[1], t[2]), (t[2], t[0])]).collect();
            edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a))).copied().collect::<Vec<_>>()
        };
        assert_eq!(border(3), border(0));
    }
}

#[test]
fn meshlets_hold_every_triangle_within_their_spheres_and_face_outwards() {
    let cooked = cook_obj(grid(30), "meshlets = true; winding = 'cw'");
    let (model, part) = (open(&cooked), &open(&cooked).parts()[0]);
    let position =
        |vertex: u32| Vec3::from_slice(&model.attribute(part, Semantic::Position).unwrap().get(vertex));
    let mut indices = Vec::new();
    for meshlet in model.get(part.meshlets) {
        let corners = &model.get(part.meshlet_triangles)[meshlet.triangle_offset as usize..]
            [..3 * meshlet.triangle_count as usize];
        for &corner in corners {
            let vertex =
                model.get(part.meshlet_vertices)[meshlet.first_vertex as usize + usize::from(corner)].get();
            assert!(position(vertex).distance(meshlet.center.into()) <= meshlet.radius);
            indices.push(vertex);
        }
        assert!(meshlet.vertex_count <= 64 && meshlet.cone_axis[2] > 0.9);
    }
    let set = |indices: Vec<u32>| {
        triangle_set(indices.as_chunks().0.iter().map(|triangle| triangle.map(|index| [index; 3])))
    };
    assert!(set(indices) == set(model.indices(part, 0).collect()));
}

#[test]
fn every_platform_has_defaults_and_refuses_what_it_cannot_load() {
    let recipe = |platform, text| Recipe::new(&settings(text), &Target::preset(platform).unwrap());
    PRESETS.iter().for_each(|platform| drop(recipe(platform, "").unwrap()));
    for (platform, text, fix) in [
        ("gles1", "indices = 'u32'", "set indices = u16"),
        ("gles1", "vertices = 'compact'", "set vertices = fixed or float"),
        ("bevy", "vertices = 'compact'", "set vertices = float"),
        ("bevy", "compress = true", "set compress = false"),
        ("raylib", "container = 'hmesh'", "set container = glb"),
        ("desktop", "container = 'glb'; vertices = 'fixed'", "set vertices = float"),
        ("desktop", "scale = -1", "above 0"),
    ] {
        let message = recipe(platform, text).unwrap_err().message;
        assert!(message.contains(fix), "{message}");
    }
    assert!(recipe("d3d", "container = 'glb'").unwrap().ignored.is_empty());
}

#[test]
fn a_glb_keeps_to_gltf_and_says_so() {
    let asked = cook_obj(grid(3), "container = 'glb'; convention = 'd3d'; lods = 2");
    assert_eq!(asked.bytes, cook_obj(grid(3), "container = 'glb'").bytes);
    assert_warns(&asked, "handedness, winding, color-order, lods");
    assert!(json_of(&cook_obj(grid(3), "container = 'glb'; vertices = 'float'"))["extensionsUsed"].is_null());
}
