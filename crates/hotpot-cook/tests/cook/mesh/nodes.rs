//! What a game finds of a model's nodes, and what is drawn on them.

use hotpot_cook::mesh::{self, Cooked, Format, NoFiles, Recipe, Source, Target};
use image::ImageFormat;
use serde_json::{Value, json};

use super::support::*;

/// Cooks a `.glb` for a preset.
pub fn cook_for(platform: &str, format: Format, source: &[u8], text: &str) -> hotpot_cook::Result<Cooked> {
    let recipe = Recipe::new(&settings(text), &Target::preset(platform).unwrap())?;
    mesh::cook(&Source { format, input: &source, files: &NoFiles }, &recipe, None)
}

/// A `.glb` as an `.hmesh`, which the runtime can pose.
pub fn reread(glb: &Cooked) -> Cooked {
    cook(Format::Gltf, &glb.bytes, "vertices = 'float'")
}

#[track_caller]
pub fn node<'a>(json: &'a Value, name: &str) -> &'a Value {
    json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap()
}

/// How many triangles have any area, at rest or at a time in the first clip.
pub fn drawn(cooked: &Cooked, time: Option<f32>) -> usize {
    posed(cooked, time).iter().filter(|triangle| cross(triangle).length() > 1e-6).count()
}

fn glb(source: &[u8], settings: &str) -> Cooked {
    cook(Format::Gltf, source, &format!("container = 'glb'; {settings}"))
}

/// Three meshes of a triangle, each with a material and an image of its own, and the rest as in `root`.
fn with_meshes(mut file: Gltf, mut root: Value) -> Vec<u8> {
    let attributes = file.triangle();
    let each = |object: &mut dyn FnMut(usize) -> Value| Value::from_iter((0..3).map(object));
    root["meshes"] = each(&mut |at| json!({"primitives": [{"attributes": attributes, "material": at}]}));
    root["materials"] = each(&mut |at| json!({"name": format!("m{at}"), "emissiveTexture": {"index": at}}));
    root["textures"] = each(&mut |at| json!({"source": at}));
    root["images"] = each(&mut |_| json!({"bufferView": file.view(&image(ImageFormat::Png))}));
    file.finish(root)
}

fn count(json: &Value, list: &str) -> usize {
    json[list].as_array().map_or(0, Vec::len)
}

fn referenced_images(source: &[u8]) -> usize {
    mesh::references(&Source { format: Format::Gltf, input: &source, files: &NoFiles })
        .unwrap()
        .textures
        .len()
}

#[test]
fn a_named_node_is_its_mesh_and_keeps_its_transform() {
    let nodes = json!([
        {"name": "Crate", "mesh": 0, "translation": [1.5, 2.0, 3.0], "scale": [2.0, 2.0, 2.0], "children": [1]},
        {"name": "Lid", "mesh": 1},
    ]);
    let source = with_meshes(Gltf::default(), json!({"nodes": nodes}));
    for settings in ["", "compress = true", "position-error = 0.01"] {
        let cooked = cook_for("threejs", Format::Gltf, &source, settings).unwrap();
        assert_eq!(json_of(&cooked)["nodes"], nodes, "{settings}");
        corners_at(&reread(&cooked), [3.5, 2.0, 3.0]);
    }
    let json = json_of(&cook_obj(format!("o Crate\n{TRIANGLE}f 1 2 3\n"), "container = 'glb'"));
    assert_eq!(json["nodes"], json!([{"name": "Crate", "mesh": 0}]));
}

#[test]
fn float_positions_compress_as_well_as_whole_numbers() {
    let [named, nameless] = ["o Hill\n", ""]
        .map(|name| cook_obj(format!("{name}{}", grid(80)), "container = 'glb'; compress = true"));
    assert!(
        named.bytes.len() < nameless.bytes.len() * 11 / 10,
        "{} {}",
        named.bytes.len(),
        nameless.bytes.len()
    );
    assert_eq!(named.summary.position_error, nameless.summary.position_error);
    assert_eq!(triangles(&reread(&named)), triangles(&reread(&nameless)));
}

#[test]
fn gpu_instances_stay_instanced_where_the_engine_loads_them() {
    let mut file = Gltf::default();
    let places = Vec::from_iter((0..100).map(|x| [2.0 * x as f32, 0.0, 0.0]));
    let attributes = json!({"TRANSLATION": file.add(&places), "_COLOR_0": file.add(&[[1.0, 0.0, 0.0]; 100])});
    let nodes = json!([{"name": "Grass", "mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}]);
    let source = with_meshes(file, json!({"nodes": nodes}));
    for (platform, nodes) in [("threejs", 1), ("web", 1), ("bevy", 101), ("godot", 101), ("raylib", 101)] {
        let cooked = cook_for(platform, Format::Gltf, &source, "scale = 2").unwrap();
        let json = json_of(&cooked);
        let kept = json["nodes"][0].pointer("/extensions/EXT_mesh_gpu_instancing/attributes/_COLOR_0");
        assert_eq!(count(&json, "nodes"), nodes, "{platform}");
        assert_eq!(kept.is_some(), nodes == 1);
        assert_eq!(drawn(&reread(&cooked), None), 100);
        corners_at(&reread(&cooked), [398.0, 0.0, 0.0]);
    }
}

#[test]
fn material_variants_keep_their_materials() {
    let mut file = Gltf::default();
    let attributes = file.triangle();
    let primitive = |blue: usize| {
        let mappings = json!([{"material": 1, "variants": [0]}, {"material": blue, "variants": [1]}]);
        json!({"attributes": attributes, "material": 1, "extensions": {"KHR_materials_variants": {"mappings": mappings}}})
    };
    let variants = json!({"KHR_materials_variants": {"variants": [{"name": "Red"}, {"name": "Blue"}]}});
    let materials = [("unused", 0.0), ("red", 0.1), ("blue", 0.2), ("navy", 0.3)];
    let source = file.finish(json!({
        "extensionsUsed": ["KHR_materials_variants"],
        "extensions": variants,
        "materials": materials.map(|(name, metal)| json!({"name": name, "pbrMetallicRoughness": {"metallicFactor": metal}})),
        "meshes": [{"primitives": [primitive(2), primitive(3)]}],
    }));
    for settings in ["", "batch = true; merge-materials = true"] {
        let cooked = cook_for("bevy", Format::Gltf, &source, settings).unwrap();
        let json = json_of(&cooked);
        let name = |primitive: usize, variant: usize| {
            let mapping = &json["meshes"][0]["primitives"][primitive]["extensions"]["KHR_materials_variants"]
                ["mappings"][variant];
            assert_eq!(mapping["variants"], json!([variant]));
            &json["materials"][mapping["material"].as_u64().unwrap() as usize]["name"]
        };
        assert_eq!([name(0, 0), name(0, 1), name(1, 0), name(1, 1)], ["red", "blue", "red", "navy"]);
        assert_eq!(
            (&json["extensions"], count(&json, "materials"), cooked.warnings.len()),
            (&variants, 3, 0)
        );
    }
    let hmesh = cook(Format::Gltf, &source, "");
    assert_eq!(open(&hmesh).materials().len(), 1);
    assert_warns(&hmesh, "KHR_materials_variants");
}

#[test]
fn every_scene_is_kept_where_it_can_be_loaded_and_what_none_reaches_is_not() {
    let nodes =
        json!([{"name": "Lost", "mesh": 0}, {"name": "Menu", "mesh": 1}, {"name": "Level", "mesh": 2}]);
    let scenes = json!([{"name": "menu", "nodes": [1]}, {"name": "level", "nodes": [2]}]);
    let source = with_meshes(Gltf::default(), json!({"nodes": nodes, "scenes": scenes, "scene": 1}));
    assert_eq!(referenced_images(&source), 2);
    for (platform, settings, kept) in
        [("threejs", "", 2), ("bevy", "batch = true", 2), ("raylib", "", 1), ("godot", "", 1)]
    {
        let json = json_of(&cook_for(platform, Format::Gltf, &source, settings).unwrap());
        assert_eq!(
            ["scenes", "nodes", "meshes", "materials", "images"].map(|list| count(&json, list)),
            [kept; 5]
        );
        assert_eq!(
            json["scenes"][json["scene"].as_u64().unwrap() as usize],
            json!({"name": "level", "nodes": [kept - 1]})
        );
    }
    let hmesh = cook(Format::Gltf, &source, "");
    let model = open(&hmesh);
    assert_eq!(
        (hmesh.summary.parts, model.images().len(), model.text(model.materials()[0].name)),
        (1, 1, "m2")
    );
    assert_warns(&hmesh, "default scene");
}

#[test]
fn a_hidden_node_and_all_under_it_become_markers() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let source = with_meshes(
        Gltf::default(),
        json!({
            "extensionsRequired": ["KHR_node_visibility"],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
            "nodes": [
                {"name": "Rock", "mesh": 0},
                {"name": "Collider", "mesh": 1, "translation": [4.0, 0.0, 0.0], "children": [2], "extensions": hidden},
                {"name": "Lamp", "mesh": 2, "extensions": {"KHR_node_visibility": {"visible": true}, "KHR_lights_punctual": {"light": 0}}},
            ],
            "scenes": [{"nodes": [0, 1]}],
        }),
    );
    assert_eq!(referenced_images(&source), 1);
    let json = json_of(&glb(&source, ""));
    assert_eq!(
        node(&json, "Collider"),
        &json!({"name": "Collider", "translation": [4.0, 0.0, 0.0], "children": [2]})
    );
    assert_eq!(
        (node(&json, "Lamp"), count(&json, "meshes"), count(&json, "images")),
        (&json!({"name": "Lamp"}), 1, 1)
    );
    let hmesh = cook(Format::Gltf, &source, "");
    assert_eq!((drawn(&hmesh, None), open(&hmesh).nodes().len()), (1, 3));
    assert_warns(&hmesh, "`Collider`, `Lamp`");
}

#[test]
fn clips_show_and_hide_nodes() {
    let mut file = Gltf::default();
    let samplers = [[[0.0], [1.0], [3.0]], [[0.0], [2.0], [4.0]]].map(|times| file.add(&times)).into_iter();
    let values = [[[0.0], [1.0], [0.0]], [[1.0], [0.0], [1.0]]].map(|values| file.add(&values));
    let samplers = Vec::from_iter(
        samplers
            .zip(values)
            .map(|(input, output)| json!({"input": input, "output": output, "interpolation": "STEP"})),
    );
    let channels = [0, 1].map(|node| {
        let pointer = format!("/nodes/{node}/extensions/KHR_node_visibility/visible");
        json!({"sampler": node, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}})
    });
    let source = with_meshes(
        file,
        json!({
            "nodes": [{"mesh": 0, "children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 1}],
            "scenes": [{"nodes": [0]}],
            "animations": [{"samplers": samplers, "channels": channels}],
        }),
    );
    assert_eq!(referenced_images(&source), 2);
    let for_raylib = reread(&cook_for("raylib", Format::Gltf, &source, "").unwrap());
    for cooked in [cook(Format::Gltf, &source, "batch = true"), reread(&glb(&source, "")), for_raylib] {
        assert_eq!([0.5, 1.5, 2.5, 3.5, 4.0].map(|time| drawn(&cooked, Some(time))), [0, 2, 1, 0, 0]);
    }
    assert_eq!(drawn(&cook(Format::Gltf, &source, ""), None), 0);
}

#[test]
fn a_file_of_markers_cooks() {
    let nodes =
        json!([{"name": "Spawn", "translation": [1.0, 0.0, 2.0], "extras": {"team": 2}}, {"camera": 0}]);
    let cameras = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]);
    let source = json!({"asset": {"version": "2.0"}, "nodes": nodes, "cameras": cameras}).to_string();
    for settings in ["", "compress = true; batch = true"] {
        let cooked = glb(source.as_bytes(), settings);
        assert_eq!((&json_of(&cooked)["nodes"], &json_of(&cooked)["buffers"]), (&nodes, &Value::Null));
        let hmesh = reread(&cooked);
        assert_eq!(open(&hmesh).nodes()[0].world.point([0.0; 3]), [1.0, 0.0, 2.0]);
        mesh::hmesh_to_glb(&hmesh.bytes, 0, &NoFiles).unwrap();
    }
}

#[test]
fn a_camera_looks_the_same_way_after_a_change_of_axes() {
    let cameras = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]);
    let source =
        json!({"asset": {"version": "2.0"}, "nodes": [{"camera": 0}], "cameras": cameras}).to_string();
    let cooked = glb(source.as_bytes(), "source-up-axis = 'z'");
    assert_eq!(json_of(&cooked)["nodes"][1]["camera"], 0);
    // It looked along -Z, which was down.
    assert_near(open(&reread(&cooked)).nodes()[1].world.vector([0.0, 0.0, -1.0]), Vec3::NEG_Y, 1e-6);
}

#[test]
fn far_off_nodes_keep_their_spacing() {
    let nodes = [0.01, 1.12].map(|x| json!({"mesh": 0, "translation": [4e6 + x, 0.0, 0.0]}));
    let source = with_meshes(Gltf::default(), json!({"nodes": nodes}));
    let x = |json: &Value, node: usize| json["nodes"][node]["translation"][0].as_f64().unwrap();
    assert!((x(&json_of(&glb(&source, "")), 1) - 4_000_001.12).abs() < 1e-6);

    let batched = cook(Format::Gltf, &source, "batch = true");
    let model = open(&batched);
    let (origin, bounds) = (f64::from(model.nodes()[0].local.translation[0]), model.parts()[0].bounds);
    let ends = [bounds.min[0], bounds.max[0]].map(|end| (origin + f64::from(end) - 4e6) as f32);
    assert_near([ends[0], ends[1], 0.0], [0.01, 2.12, 0.0], 1e-3);

    let for_raylib = cook_for("raylib", Format::Gltf, &source, "").unwrap();
    let json = json_of(&for_raylib);
    assert_warns(&for_raylib, "moved by");
    assert!((open(&reread(&for_raylib)).header().bounds.size()[0] - 2.11).abs() < 1e-4, "{json}");
}

#[test]
fn batching_scales_a_volumes_thickness_with_each_node() {
    let mut file = Gltf::default();
    let root = json!({
        "meshes": [{"primitives": [{"attributes": file.triangle(), "material": 0}]}],
        "materials": [{"extensions": {"KHR_materials_volume": {"thicknessFactor": 0.5, "attenuationDistance": 7}}}],
        "nodes": [{"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "scale": [3, 3, 3]}, {"name": "Uneven", "mesh": 0, "scale": [1, 5, 1]}],
    });
    let json = json_of(&glb(&file.finish(root), "batch = true"));
    let thicknesses = |name| {
        let primitives = json["meshes"][node(&json, name)["mesh"].as_u64().unwrap() as usize]["primitives"]
            .as_array()
            .unwrap();
        Vec::from_iter(primitives.iter().map(|primitive| {
            let volume = &json["materials"][primitive["material"].as_u64().unwrap() as usize]["extensions"]["KHR_materials_volume"];
            assert_eq!(volume["attenuationDistance"], 7);
            volume["thicknessFactor"].as_f64().unwrap()
        }))
    };
    assert_eq!((thicknesses("batch"), thicknesses("Uneven")), (vec![1.0, 1.5], vec![0.5]));
}

#[test]
fn made_normals_and_tangents_turn_with_a_morph() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes.as_object_mut().unwrap().remove("TANGENT");
    // A quarter turn about Y.
    let target = json!({"POSITION": file.add(&[[0.0; 3], [-1.0, 0.0, -1.0], [0.0; 3]]), "NORMAL": file.add(&[[1.0, 0.0, -1.0]; 3])});
    let source = file.finish(json!({"meshes": [{"primitives": [{"attributes": attributes, "targets": [target]}], "weights": [1]}]}));
    for settings in ["tangents = true", "tangents = true; normals = 'smooth'"] {
        for cooked in [cook(Format::Gltf, &source, settings), reread(&glb(&source, settings))] {
            for corner in triangles(&cooked)[0] {
                assert_near(corner.normal, Vec3::X, 0.01);
                assert_near(Vec3::from_slice(&corner.tangent), Vec3::NEG_Z, 0.01);
            }
        }
    }
}

#[test]
fn morphs_of_uvs_and_colours_and_all_extras_reach_a_glb() {
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["COLOR_0"] = file.add(&[[1.0; 3]; 3]).into();
    let targets =
        json!([{"COLOR_0": file.add(&[[0.0, -1.0, -1.0]; 3])}, {"TEXCOORD_0": file.add(&[[0.25, 0.5]; 3])}]);
    let sampler = json!({"input": file.add(&[[0.0]]), "output": file.add(&[[1.0], [1.0]])});
    let source = file.finish(json!({
        "meshes": [{"primitives": [{"attributes": attributes, "targets": targets, "extras": {"sound": "wood"}}], "weights": [1, 1]}],
        "nodes": [{"mesh": 0}],
        "animations": [{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}], "extras": {"loop": true}}],
    }));
    let cooked = glb(&source, "");
    let json = json_of(&cooked);
    assert_eq!(
        (&json["meshes"][0]["primitives"][0]["extras"]["sound"], &json["animations"][0]["extras"]["loop"]),
        (&json!("wood"), &json!(true))
    );
    // The preset for raylib applies the weights, which shows what the first .glb holds.
    let corner =
        corners_at(&reread(&cook_for("raylib", Format::Gltf, &cooked.bytes, "").unwrap()), [0.0, 1.0, 0.0])
            [0];
    assert_eq!((corner.color, corner.uv), ([1.0, 0.0, 0.0, 1.0], [0.25, 0.5]));
    assert_warns(&cook(Format::Gltf, &source, ""), "morphs of UVs or colours");
}
