//! What the specifications of glTF and its extensions say of the less usual files.

use glam::Mat4;
use hotpot_cook::mesh::{Cooked, Format};
use image::ImageFormat;
use serde_json::{Value, json};

use super::support::*;

/// One triangle with the first material if there is one, and the rest of the file as in `root`.
fn with_triangle(mut root: Value) -> Vec<u8> {
    let mut file = Gltf::default();
    let mut primitive = json!({"attributes": file.triangle()});
    if root["materials"].is_array() {
        primitive["material"] = 0.into();
    }
    root["meshes"] = json!([{"primitives": [primitive]}]);
    root["images"] = json!([{"bufferView": file.view(&image(ImageFormat::Png))}]);
    file.finish(root)
}

fn glb(source: &[u8], settings: &str) -> Value {
    json_of(&cook(Format::Gltf, source, &format!("container = 'glb'; {settings}")))
}

/// The model as an `.hmesh`, cooked directly and by way of a `.glb`, with no warning.
fn both_ways(source: &[u8]) -> [Cooked; 2] {
    let cooked = [source, &cook(Format::Gltf, source, "container = 'glb'").bytes]
        .map(|bytes| cook(Format::Gltf, bytes, ""));
    assert_eq!(cooked[0].warnings, [""; 0]);
    cooked
}

#[track_caller]
fn assert_has_corner(corners: &[[Corner; 3]], position: impl Into<Vec3>) {
    let position = position.into();
    let is_there = corners.as_flattened().iter().any(|corner| corner.position.abs_diff_eq(position, 1e-3));
    assert!(is_there, "{position} in {corners:?}");
}

fn weights_rising_to_one(file: &mut Gltf, node: usize) -> Value {
    let keys = file.add(&[[0.0], [1.0]]);
    json!([{"samplers": [{"input": keys, "output": keys}], "channels": [{"sampler": 0, "target": {"node": node, "path": "weights"}}]}])
}

#[test]
fn credits_and_the_scenes_name_reach_a_glb_and_cost_no_warning() {
    let asset = json!({"copyright": "© A. Maker", "extras": {"license": "CC-BY-4.0"}});
    let root = json!({"asset": asset, "nodes": [{"mesh": 0}], "scenes": [{"name": "Yard", "nodes": [0]}]});
    let source = with_triangle(root);
    assert_eq!(cook(Format::Gltf, &source, "").warnings, [""; 0]);
    for settings in ["", "batch = true; source-up-axis = 'z'"] {
        let json = glb(&source, settings);
        assert_eq!(
            [&json["asset"]["copyright"], &json["asset"]["extras"]],
            [&asset["copyright"], &asset["extras"]]
        );
        assert_eq!(json["scenes"][0]["name"], "Yard");
    }
}

#[test]
fn only_versions_that_load_as_2_0_are_read() {
    let refuses =
        |asset: Value, words| assert_refused(Format::Gltf, json!({"asset": asset}).to_string(), "in:", words);
    refuses(json!({"version": "20.0"}), "glTF 20.0 is not");
    refuses(json!({"version": "2.1", "minVersion": "2.1"}), "needs glTF 2.1");
    refuses(json!({"version": "2.1", "minVersion": "2.0"}), "nothing to cook");
}

#[test]
fn indices_of_scenes_cameras_and_lights_are_checked() {
    for root in [
        json!({"scene": 1, "scenes": [{}]}),
        json!({"nodes": [{"camera": 0}]}),
        json!({"nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}]}),
    ] {
        assert_refused(Format::Gltf, with_triangle(root), "in:", "out of range");
    }
}

#[test]
fn another_scenes_light_does_not_shine_on_the_default_one() {
    let source = with_triangle(json!({
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}, {"mesh": 0}],
        "scenes": [{"nodes": [0]}, {"nodes": [1]}],
        "scene": 1,
    }));
    let cooked = super::nodes::cook_for("godot", Format::Gltf, &source, "").unwrap();
    assert_eq!(json_of(&cooked)["nodes"], json!([{"mesh": 0}]));
    assert_warns(&cooked, "default scene");
}

#[test]
fn tangents_without_normals_are_ignored() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes.as_object_mut().unwrap().remove("NORMAL");
    attributes["TANGENT"] = file.add(&[[0.0, 1.0, 0.0, -1.0]; 3]).into();
    let source = file.finish(json!({"meshes": [{"primitives": [{"attributes": attributes}]}]}));
    assert_eq!(triangles(&cook(Format::Gltf, source, "tangents = true"))[0][0].tangent, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn implied_flat_normals_turn_with_a_morph() {
    let mut file = Gltf::default();
    let square = file.add(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    let fold = file.add(&[[0.0; 3], [0.0; 3], [0.0; 3], [0.0, 0.0, 1.0]]);
    let primitive = json!({"attributes": {"POSITION": square}, "mode": 5, "targets": [{"POSITION": fold}]});
    for cooked in both_ways(&file.finish(json!({"meshes": [{"primitives": [primitive], "weights": [1]}]}))) {
        let triangles = triangles(&cooked);
        assert_has_corner(&triangles, [1.0; 3]);
        for triangle in triangles {
            triangle.iter().for_each(|corner| assert_near(corner.normal, cross(&triangle).normalize(), 0.01));
        }
    }
}

#[test]
fn a_skinned_meshs_primitive_without_joints_follows_its_node() {
    let mut file = Gltf::default();
    let (rigid, mut skinned) = (file.triangle(), file.triangle());
    skinned["JOINTS_0"] = file.add(&[[0.0; 4]; 3]).into();
    skinned["WEIGHTS_0"] = file.add(&[[1.0, 0.0, 0.0, 0.0]; 3]).into();
    let targets = json!([{"POSITION": file.add(&[[0.0, 0.0, 2.0]; 3])}]);
    let root = json!({
        "meshes": [{"primitives": [{"attributes": rigid, "targets": targets}, {"attributes": skinned}]}],
        "nodes": [{"mesh": 0, "skin": 0, "translation": [5, 0, 0]}, {"translation": [0, 7, 0]}],
        "skins": [{"joints": [1]}],
        "animations": weights_rising_to_one(&mut file, 0),
    });
    for cooked in both_ways(&file.finish(root)) {
        let corners = posed(&cooked, Some(1.0));
        assert_eq!(corners.len(), 2);
        assert_has_corner(&corners, [5.0, 0.0, 2.0]);
        assert_has_corner(&corners, [0.0, 7.0, 0.0]);
    }
}

#[test]
fn instances_morph_with_their_node_and_must_agree_in_number() {
    let instanced = |scales: &[[f32; 3]]| {
        let mut file = Gltf::default();
        let attributes =
            json!({"TRANSLATION": file.add(&[[0.0; 3], [5.0, 0.0, 0.0]]), "SCALE": file.add(scales)});
        let root = json!({
            "meshes": [{"primitives": [{"attributes": file.triangle(), "targets": [{"POSITION": file.add(&[[0.0, 0.0, 2.0]; 3])}]}]}],
            "nodes": [{"mesh": 0, "weights": [0.5], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}],
            "animations": weights_rising_to_one(&mut file, 0),
        });
        file.finish(root)
    };
    for cooked in both_ways(&instanced(&[[1.0; 3]; 2])) {
        for (time, height) in [(None, 1.0), (Some(1.0), 2.0)] {
            assert_has_corner(&posed(&cooked, time), [0.0, 0.0, height]);
            assert_has_corner(&posed(&cooked, time), [5.0, 0.0, height]);
        }
    }
    assert_refused(Format::Gltf, instanced(&[[1.0; 3]]), "in:", "differ in number");
}

#[test]
fn a_sheared_matrix_puts_vertices_where_it_says() {
    for matrix in [
        [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1],
        [-2, 1, 3, 0, 1, 4, 1, 0, 2, -1, 5, 0, 0, 0, 0, 1],
        [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 0, 0, 0, 1],
    ] {
        let nodes = json!([{"mesh": 0, "translation": [0, 0, 1]}, {"matrix": matrix, "children": [0]}]);
        let matrix = Mat4::from_cols_array(&matrix.map(|number| number as f32));
        for cooked in both_ways(&with_triangle(json!({"nodes": nodes, "scenes": [{"nodes": [1]}]}))) {
            for point in [Vec3::ZERO, Vec3::X, Vec3::Y] {
                assert_has_corner(&triangles(&cooked), matrix.transform_point3(point + Vec3::Z));
            }
        }
    }
}

#[test]
fn a_pointer_to_a_nodes_transform_animates_it() {
    let mut file = Gltf::default();
    let sampler =
        json!({"input": file.add(&[[0.0], [1.0]]), "output": file.add(&[[0.0; 3], [0.0, 0.0, 4.0]])});
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}});
    let root = json!({
        "extensionsUsed": ["KHR_animation_pointer"],
        "meshes": [{"primitives": [{"attributes": file.triangle()}]}],
        "nodes": [{"mesh": 0}],
        "animations": [{"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}],
    });
    for cooked in both_ways(&file.finish(root)) {
        assert_has_corner(&posed(&cooked, Some(0.5)), [0.0, 0.0, 2.0]);
    }
}

#[test]
fn specular_and_glossiness_become_metal_and_roughness() {
    let convert = |old: Value| {
        let materials = json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}]);
        cook(Format::Gltf, with_triangle(json!({"materials": materials, "textures": [{"source": 0}]})), "")
    };
    // The extension's own example, and a red plastic.
    for (diffuse, specular, base, metallic) in [
        ([0, 0, 0, 1], [1.0, 0.766, 0.336], [1.0, 0.766, 0.336], 1.0),
        ([1, 0, 0, 1], [0.04; 3], [1.0, 0.0, 0.0], 0.0),
    ] {
        let cooked =
            convert(json!({"diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.9}));
        let factors = open(&cooked).materials()[0].factors;
        assert_near(Vec3::from_slice(&{ factors.base_color }), base, 1e-6);
        assert_near([factors.metallic, factors.roughness, 0.0], [metallic, 0.1, 0.0], 1e-6);
        assert_eq!(cooked.warnings, [""; 0]);
    }
    // Between the two, both models scatter 0.5 × (1 - 0.3) and reflect 0.3.
    let cooked = convert(json!({"diffuseFactor": [0.5, 0.5, 0.5, 1], "specularFactor": [0.3, 0.3, 0.3]}));
    let factors = open(&cooked).materials()[0].factors;
    let (base, metal) = (factors.base_color[0], factors.metallic);
    assert_near([0.96 * base * (1.0 - metal), 0.04 + (base - 0.04) * metal, 0.0], [0.35, 0.3, 0.0], 1e-5);
}

#[test]
fn a_volume_is_as_thick_under_compact_positions_and_lengths_follow_the_scale() {
    let source = with_triangle(json!({
        "materials": [{"extensions": {"KHR_materials_volume": {"thicknessFactor": 0.25, "attenuationDistance": 3}}}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "range": 5}]}},
    }));
    for (settings, scale) in [("", 1.0), ("vertices = 'float'", 1.0), ("scale = 4", 4.0)] {
        let json = glb(&source, settings);
        let number = |pointer: &str| json.pointer(pointer).and_then(Value::as_f64).unwrap_or(1.0);
        let lengths = [
            number("/materials/0/extensions/KHR_materials_volume/thicknessFactor")
                * number("/nodes/0/scale/0"),
            number("/materials/0/extensions/KHR_materials_volume/attenuationDistance"),
            number("/cameras/0/perspective/znear"),
            number("/extensions/KHR_lights_punctual/lights/0/range"),
        ];
        assert_eq!(lengths, [0.25, 3.0, 0.5, 5.0].map(|length| length * scale), "{settings}");
    }
}

#[test]
fn a_sampler_without_mips_stays_without() {
    let json = glb(
        &with_triangle(json!({
            "materials": [{"emissiveTexture": {"index": 0}}],
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071}],
        })),
        "",
    );
    assert_eq!(
        json["samplers"],
        json!([{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 10497}])
    );
}

#[test]
fn the_texture_transform_of_the_extensions_example_shows_the_lower_left_quarter() {
    let transform = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    let materials =
        json!([{"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}]);
    for cooked in both_ways(&with_triangle(json!({"materials": materials, "textures": [{"source": 0}]}))) {
        let model = open(&cooked);
        let [u, v] = model.get(model.materials()[0].textures)[0].transform([1.0, 1.0]);
        assert_near([u, v, 0.0], [0.5, 0.5, 0.0], 1e-6);
    }
}

#[test]
fn compressed_views_are_in_the_versions_that_the_extension_allows() {
    let cooked = cook_obj(format!("{TRIANGLE}f 1 2 3\nl 1 2\n"), "container = 'glb'; compress = true");
    let json = json_of(&cooked);
    let binary =
        &cooked.bytes[cooked.bytes.len() - json["buffers"][0]["byteLength"].as_u64().unwrap() as usize..];
    let views = json["bufferViews"].as_array().unwrap().iter().map(|view| {
        let packed = &view["extensions"]["EXT_meshopt_compression"];
        (packed["mode"].as_str().unwrap(), binary[packed["byteOffset"].as_u64().unwrap() as usize])
    });
    let expected = [("ATTRIBUTES", 0xA0), ("TRIANGLES", 0xE1), ("INDICES", 0xD1)];
    assert_eq!(std::collections::BTreeSet::from_iter(views), expected.into());
}
