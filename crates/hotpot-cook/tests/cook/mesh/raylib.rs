//! Models for raylib. checks/raylib_animation.py plays them in raylib itself.

use glam::{Mat4, Quat};
use hotpot_cook::mesh::{Cooked, Format};
use hotpot_runtime::mesh::{Interpolation, Semantic};
use image::ImageFormat;
use serde_json::{Value, json};

use super::nodes::{cook_for, reread};
use super::support::*;

fn for_raylib(source: &[u8]) -> Cooked {
    cook_for("raylib", Format::Gltf, source, "").unwrap()
}

/// Two skins in centimetres, whose rest pose is not their bind pose, with a prop on a joint and a floor.
/// The first skin lists a child before its parent, and a node that is no joint lies between those.
fn rig(scales: [f32; 2]) -> Vec<u8> {
    let mut file = Gltf::default();
    let (rigid, mut skinned) = (file.triangle(), file.triangle());
    skinned["JOINTS_0"] = file.add(&[[1.0, 0.0, 0.0, 0.0], [0.0; 4], [0.0; 4]]).into();
    skinned["WEIGHTS_0"] = file.add(&[[1.0, 0.0, 0.0, 0.0]; 3]).into();
    let binds = [1.0, 2.0].map(|x| file.add(&[Mat4::from_scale(Vec3::splat(100.0 * x)).to_cols_array(); 2]));
    let times = file.add(&[[0.25], [1.0]]);
    let outputs = [
        file.add(&[0.0, 1.5].map(|angle| Quat::from_rotation_z(angle).to_array())),
        file.add(&[[0.0; 3], [50.0, 0.0, 0.0]]),
        file.add(&scales.map(|scale| [scale; 3])),
    ];
    let targets = [(3, "rotation", "LINEAR"), (2, "translation", "STEP"), (1, "scale", "LINEAR")];
    file.finish(json!({
        "meshes": [{"primitives": [{"attributes": skinned}]}, {"primitives": [{"attributes": rigid}]}],
        "nodes": [
            {"children": [1, 4], "scale": [0.01, 0.01, 0.01], "rotation": Quat::from_rotation_x(1.0).to_array()},
            {"name": "hip", "children": [2], "translation": [0, 100, 0]},
            {"children": [3]},
            {"name": "hand", "children": [5], "translation": [30, 0, 0]},
            {"mesh": 0, "skin": 0},
            {"mesh": 1, "scale": [-50, 50, 50]},
            {"mesh": 1, "translation": [3, 0, 0]},
            {"mesh": 0, "skin": 1},
        ],
        "skins": [{"joints": [3, 1], "inverseBindMatrices": binds[0]}, {"joints": [1, 3], "inverseBindMatrices": binds[1]}],
        "animations": [{
            "samplers": ([0, 1, 2].map(|at| json!({"input": times, "output": outputs[at], "interpolation": targets[at].2}))),
            "channels": ([0, 1, 2].map(|at| json!({"sampler": at, "target": {"node": targets[at].0, "path": targets[at].1}}))),
        }],
    }))
}

#[track_caller]
fn assert_same_triangles(actual: &[[Corner; 3]], expected: &[[Corner; 3]]) {
    assert_eq!(actual.len(), expected.len());
    for wanted in expected {
        let is_near = |a: &Corner, b: &Corner| {
            a.position.abs_diff_eq(b.position, 2e-3) && a.normal.abs_diff_eq(b.normal, 0.01)
        };
        let is_it = |triangle: &[Corner; 3]| {
            (0..3).any(|turn| (0..3).all(|at| is_near(&triangle[(at + turn) % 3], &wanted[at])))
        };
        assert!(actual.iter().any(is_it), "{wanted:?} is not in {actual:?}");
    }
}

#[test]
fn any_rig_becomes_one_skin_in_its_bind_pose_that_moves_the_same() {
    for (scales, names) in [
        ([1.0; 2], &["hip", "hand", "static"][..]),
        ([1.0, 3.0], &["scale of hip", "hip", "scale of hand", "hand", "static"]),
    ] {
        let glb = for_raylib(&rig(scales));
        assert_eq!(glb.warnings, [""; 0]);
        let (source, cooked) = (cook(Format::Gltf, rig(scales), "vertices = 'float'"), reread(&glb));
        for time in [None, Some(0.0), Some(0.6), Some(1.0)] {
            assert_same_triangles(&posed(&cooked, time), &posed(&source, time));
        }

        let json = json_of(&glb);
        let joints = Vec::from_iter(
            json["skins"][0]["joints"].as_array().unwrap().iter().map(|joint| joint.as_u64().unwrap()),
        );
        assert_eq!(Vec::from_iter(joints.iter().map(|&joint| &json["nodes"][joint as usize]["name"])), names);
        let model = open(&cooked);
        let worlds = Vec::from_iter(model.nodes().iter().map(|node| node.world));
        assert_eq!(model.skins().len(), 1);
        for node in model.nodes().iter().filter(|node| !model.parts_of(node).is_empty()) {
            assert!(model.attribute(&model.parts_of(node)[0], Semantic::Weights).is_some());
            for matrix in model.joint_matrices(node, &worlds).chain([node.world]) {
                assert!(Mat4::from_cols_array_2d(&{ matrix.0 }).abs_diff_eq(Mat4::IDENTITY, 1e-5));
            }
        }
        // Version 6 takes its last frame at exactly 1, and needs a key after that.
        for channel in model.get(model.clips()[0].channels) {
            let times = model.get(channel.times);
            assert!(channel.interpolation == Interpolation::Linear && times[0].get() == 0.0);
            assert!((1.00001..1.001).contains(&times[times.len() - 1].get()));
        }
    }
}

#[test]
fn mirrors_morphs_and_texture_transforms_are_baked() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["TEXCOORD_1"] = file.add(&[[0.25, 0.5]; 3]).into();
    attributes["COLOR_0"] = file.add(&[[1.0; 4]; 3]).into();
    attributes["COLOR_1"] = file.add(&[[0.0; 4]; 3]).into();
    let texture = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [4, 4], "offset": [1, 0]}}});
    let root = json!({
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0, "targets": [{"POSITION": file.add(&[[0.0, 0.0, 2.0]; 3])}]}]}],
        "nodes": [{"mesh": 0, "scale": [-1, 1, 1], "weights": [0.5]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": texture}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": file.view(&image(ImageFormat::Png))}],
    });
    let glb = for_raylib(&file.finish(root));
    let json = json_of(&glb);
    assert_eq!(json["nodes"], json!([{"mesh": 0}]));
    assert_eq!(json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"], json!({"index": 0}));
    assert_eq!(json["meshes"][0]["primitives"][0]["attributes"]["COLOR_1"], Value::Null);
    let cooked = reread(&glb);
    assert_eq!(
        (cross(&triangles(&cooked)[0]), corners_at(&cooked, [-1.0, 0.0, 1.0])[0].uv),
        (Vec3::Z, [2.0, 2.0])
    );
}

#[test]
fn only_materials_that_blend_keep_their_alpha() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["COLOR_0"] = file.add(&[[1.0, 1.0, 1.0, 0.0]; 3]).into();
    let material =
        |mode| json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}});
    let primitives = [0, 1].map(|material| json!({"attributes": attributes, "material": material}));
    let root =
        json!({"meshes": [{"primitives": primitives}], "materials": [material("OPAQUE"), material("BLEND")]});
    let cooked = reread(&for_raylib(&file.finish(root)));
    let alphas = |[corner, ..]: [Corner; 3]| {
        (corner.color[3], open(&cooked).materials()[corner.material as usize].factors.base_color[3])
    };
    assert_eq!(Vec::from_iter(triangles(&cooked).into_iter().map(alphas)), [(1.0, 1.0), (0.0, 0.5)]);
}

#[test]
fn only_joints_that_vertices_follow_count_against_the_limit() {
    let with_weighted = |weighted: usize| {
        let mut file = Gltf::default();
        let positions =
            Vec::from_iter((0..300).map(|at| [at as f32, (at % 3) as f32 / 2.0, (at % 2) as f32]));
        let joints = Vec::from_iter((0..300).map(|at| [(299 - at % weighted) as f32, 0.0, 0.0, 0.0]));
        let attributes = json!({"POSITION": file.add(&positions), "JOINTS_0": file.add(&joints), "WEIGHTS_0": file.add(&[[1.0, 0.0, 0.0, 0.0]; 300])});
        let sampler = json!({"input": file.add(&[[0.0], [1.0]]), "output": file.add(&[[0.0; 3], [1.0; 3]])});
        let mut nodes = vec![json!({}); 300];
        nodes[0]["children"] = (1..300).collect();
        nodes.push(json!({"mesh": 0, "skin": 0}));
        file.finish(json!({
            "meshes": [{"primitives": [{"attributes": attributes}]}],
            "nodes": nodes,
            "skins": [{"joints": Vec::from_iter(0..300)}],
            "animations": [{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        }))
    };
    let (source, cooked) = (
        cook(Format::Gltf, with_weighted(256), "vertices = 'float'"),
        reread(&for_raylib(&with_weighted(256))),
    );
    assert_eq!({ open(&cooked).skins()[0].joints.count }, 256);
    assert_same_triangles(&posed(&cooked, Some(0.5)), &posed(&source, Some(0.5)));
    let message = cook_for("raylib", Format::Gltf, &with_weighted(257), "").map(drop).unwrap_err().message;
    assert!(message.contains("256 joints") && message.contains("split it"), "{message}");
}
