use std::f32::consts::FRAC_1_SQRT_2;

use hotpot_cook::mesh::{self, Cooked, Format, NoFiles};
use hotpot_runtime::mesh::Semantic;
use serde_json::{Value, json};

use super::support::*;

fn placed(nodes: Value) -> Vec<u8> {
    let mut file = Gltf::default();
    let attributes = file.triangle();
    file.finish(json!({"meshes": [{"primitives": [{"attributes": attributes}]}], "nodes": nodes}))
}

/// A triangle whose second corner follows a joint that turns a quarter about Z in one second, whose
/// third corner a morph raises by 2 meanwhile, and whose root moves along Z.
pub fn animated() -> Vec<u8> {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["JOINTS_0"] = file.add(&[[0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0; 4]]).into();
    attributes["WEIGHTS_0"] = file.add(&[[1.0, 0.0, 0.0, 0.0]; 3]).into();
    let morph = file.add(&[[0.0; 3], [0.0; 3], [0.0, 2.0, 0.0]]);
    let binds = [0.0, -0.5].map(|x| glam::Mat4::from_translation(Vec3::X * x).to_cols_array());
    let (binds, times, weights) = (file.add(&binds), file.add(&[[0.0], [1.0]]), file.add(&[[0.0], [1.0]]));
    let turns = file.add(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]]);
    let moves = file.add(&[0.0, 0.0, 8.0, 0.0, 4.0, 0.0].map(|z| [0.0, 0.0, z]));
    let channel = |sampler, node, path| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    file.finish(json!({
        "meshes": [{"primitives": [{"attributes": attributes, "targets": [{"POSITION": morph}]}]}],
        "nodes": [{"translation": [0.5, 0, 0]}, {"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [0]}],
        "skins": [{"joints": [2, 0], "inverseBindMatrices": binds}],
        "animations": [{
            "samplers": [
                {"input": times, "output": turns},
                {"input": times, "output": weights},
                {"input": times, "output": moves, "interpolation": "CUBICSPLINE"},
            ],
            "channels": [channel(0, 0, "rotation"), channel(1, 1, "weights"), channel(2, 2, "translation")],
        }],
    }))
}

#[test]
fn a_skinned_and_morphed_model_poses_the_same_through_every_output() {
    let (sin, cos) = 22.5_f32.to_radians().sin_cos();
    let quarter_way = [[0.0, 0.0, 1.75], [0.5 + 0.5 * cos, 0.5 * sin, 1.75], [0.0, 1.5, 1.75]];
    let end = [[0.0, 0.0, 4.0], [0.5, 0.5, 4.0], [0.0, 3.0, 4.0]];
    let assert_poses = |cooked: &Cooked, change: fn([f32; 3]) -> [f32; 3]| {
        for (time, expected) in [(0.25, quarter_way), (7.0, end)] {
            let corners = posed(cooked, Some(time))[0];
            for point in expected.map(change) {
                assert!(
                    corners.iter().any(|corner| corner.position.abs_diff_eq(point.into(), 1e-4)),
                    "{point:?} in {corners:?}"
                );
            }
        }
    };
    let cook = |bytes: &[u8], settings| cook(Format::Gltf, bytes, settings);
    for settings in ["", "batch = true", "vertices = 'fixed'"] {
        assert_poses(&cook(&animated(), settings), |point| point);
    }
    for settings in
        ["container = 'glb'", "container = 'glb'; compress = true", "container = 'glb'; vertices = 'float'"]
    {
        assert_poses(&cook(&cook(&animated(), settings).bytes, ""), |point| point);
    }
    let converted = cook(&animated(), "convention = 'd3d'; up-axis = 'z'; scale = 2");
    assert_poses(&converted, |[x, y, z]| [2.0 * x, 2.0 * z, 2.0 * y]);
    let decoded = mesh::hmesh_to_glb(&converted.bytes, 0, &NoFiles).unwrap();
    assert_poses(&cook(&decoded.bytes, "scale = 0.5"), |point| point);
}

#[test]
fn mirrored_instances_are_not_inside_out_once_baked() {
    for (scale, is_mirror) in [([-1, 1, 1], true), ([-1, -1, 1], false)] {
        for (convention, forward) in [("gl", 1.0), ("d3d", -1.0)] {
            let (source, settings) =
                (placed(json!([{"mesh": 0, "scale": scale}])), format!("convention = '{convention}'"));
            let batched = cook(Format::Gltf, &source, &format!("{settings}; batch = true"));
            let (obj, _) = mesh::hmesh_to_obj(&cook(Format::Gltf, &source, &settings).bytes, 0).unwrap();
            assert!(open(&batched).nodes().iter().all(|node| !node.world.mirrors()));
            for triangle in [triangles(&batched)[0], triangles(&cook_obj(obj, ""))[0]] {
                assert_eq!((cross(&triangle), triangle[0].normal), (Vec3::Z * forward, Vec3::Z * forward));
            }
            assert_eq!(
                triangles(&batched)[0][0].tangent,
                [-1.0, 0.0, 0.0, if is_mirror { -forward } else { forward }]
            );
        }
    }
}

#[test]
fn instances_stay_instances_unless_batched() {
    let instances = (0..30).map(|x| json!({"mesh": 0, "translation": [2 * x, 0, 0]}));
    let source = placed(instances.chain([json!({"name": "spawn"})]).collect());
    let (kept, batched) = (cook(Format::Gltf, &source, ""), cook(Format::Gltf, &source, "batch = true"));
    assert_eq!((kept.summary.triangles, triangles(&kept).len()), (1, 30));
    assert_eq!((batched.summary.triangles, batched.summary.parts), (30, 1));
    assert_eq!(open(&kept).header().bounds, open(&batched).header().bounds);
    let model = open(&batched);
    assert_eq!(
        model.nodes().iter().map(|node| model.text(node.name)).collect::<Vec<_>>(),
        ["spawn", "batch"]
    );
    let limited = cook(Format::Gltf, &source, "batch = true; max-vertices = 60");
    assert_eq!((limited.summary.parts, limited.summary.vertices), (2, 90));
}

#[test]
fn weights_sum_to_exactly_one_over_the_strongest_four_joints() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["JOINTS_0"] = file.add(&[[0.0, 1.0, 2.0, 3.0]; 3]).into();
    attributes["WEIGHTS_0"] = file.add(&[[0.25; 4], [0.5, 0.5, 0.0, 0.0], [0.1, 0.3, 0.25, 0.2]]).into();
    attributes["JOINTS_1"] = file.add(&[[4.0, 0.0, 0.0, 0.0]; 3]).into();
    attributes["WEIGHTS_1"] = file.add(&[[0.0; 4], [0.0; 4], [0.15, 0.0, 0.0, 0.0]]).into();
    let root = json!({
        "meshes": [{"primitives": [{"attributes": attributes}]}],
        "nodes": [{}, {}, {}, {}, {}, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": [0, 1, 2, 3, 4]}],
    });
    let cooked = cook(Format::Gltf, file.finish(root), "");
    assert_warns(&cooked, "strongest four");
    let (model, part) = (open(&cooked), &open(&cooked).parts()[0]);
    let bytes = |semantic| {
        let offset = usize::from(model.attribute(part, semantic).unwrap().attribute.offset);
        model
            .vertex_bytes(part)
            .chunks(part.stride.into())
            .map(|vertex| &vertex[offset..offset + 4])
            .collect::<Vec<_>>()
    };
    assert_eq!(bytes(Semantic::Weights), [[64, 64, 64, 63], [128, 127, 0, 0], [85, 71, 57, 42]]);
    assert_eq!(bytes(Semantic::Joints)[2], [1, 2, 3, 4]);
}

#[test]
fn strips_fans_and_loops_become_lists_that_face_one_way() {
    let mut file = Gltf::default();
    let strip =
        file.add(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
    let fan = file.add(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
    let primitives = [(strip, 5), (fan, 6), (fan, 2), (fan, 3), (fan, 1), (fan, 0)];
    let primitives =
        primitives.map(|(positions, mode)| json!({"attributes": {"POSITION": positions}, "mode": mode}));
    let cooked = cook(Format::Gltf, file.finish(json!({"meshes": [{"primitives": primitives}]})), "");
    assert_eq!(triangles(&cooked).iter().map(cross).collect::<Vec<_>>(), [Vec3::Z; 5]);
    assert_eq!((cooked.summary.lines, cooked.summary.points), (9, 4));
}

#[test]
fn a_matrix_may_mirror_or_flatten() {
    for matrix in
        [[0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1], [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 5, 6, 7, 1]]
    {
        let bounds =
            open(&cook(Format::Gltf, placed(json!([{"mesh": 0, "matrix": matrix}])), "")).header().bounds;
        assert_near(bounds.min, [5.0, 6.0, 7.0], 1e-5);
        assert_near(bounds.max, [8.0, 8.0, 7.0], 1e-5);
    }
}

#[test]
fn cameras_and_extras_reach_a_glb_and_are_named_for_an_hmesh() {
    let source = placed(json!([{"mesh": 0, "extras": {"door": true}}]));
    assert_eq!(
        json_of(&cook(Format::Gltf, &source, "container = 'glb'"))["nodes"][0]["extras"],
        json!({"door": true})
    );
    assert_warns(&cook(Format::Gltf, &source, ""), "extras");
}

#[test]
fn contradictions_are_refused() {
    let refuses = |source: Vec<u8>, words| assert_refused(Format::Gltf, source, "in:", words);
    refuses(placed(json!([{"mesh": 1}])), "out of range");
    refuses(placed(json!([{"children": [1]}, {"children": [0]}])), "own ancestor");
    refuses(placed(json!([{"children": [2]}, {"children": [2]}, {}])), "two parents");
    let with_accessor = |accessor: Value| {
        let mut file = Gltf::default();
        file.add(&[[0.0, 0.0, f32::INFINITY]; 3]);
        file.finish(
            json!({"accessors": [accessor], "meshes": [{"primitives": [{"attributes": {"POSITION": 1}}]}]}),
        )
    };
    refuses(
        with_accessor(json!({"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"})),
        "finite",
    );
    refuses(
        with_accessor(json!({"bufferView": 0, "componentType": 5126, "count": u32::MAX, "type": "VEC3"})),
        "do not fit",
    );
    refuses(
        with_accessor(json!({"componentType": 5126, "count": 300_000_000, "type": "VEC3"})),
        "more data than",
    );
    refuses(
        Gltf::default().finish(json!({"extensionsRequired": ["KHR_draco_mesh_compression"]})),
        "KHR_draco",
    );
    refuses("[".repeat(100_000).into(), "recursion limit");
    assert_refused(Format::Gltf, "{\n\"asset\": {},\n}", "in:3:", "JSON");
}
