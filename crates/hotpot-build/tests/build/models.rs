use hotpot_runtime::PixelFormat;
use hotpot_runtime::mesh::Model;
use hotpot_runtime::texture::Texture;
use serde_json::json;

use crate::project::{Project, assert_says, desc, image, png};

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n";

fn obj(project: &Project, texture: &str) {
    project
        .write("models/a.obj", format!("mtllib a.mtl\n{TRIANGLE}"))
        .write("models/a.mtl", format!("newmtl m\nmap_Kd {texture}\n"));
}

pub fn buffer(size: f32) -> Vec<u8> {
    [0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0]
        .map(f32::to_le_bytes)
        .concat()
}

/// A triangle whose normal map is `image`, with `buffers` after the first, which is `g.bin`.
pub fn gltf(image: serde_json::Value, image_size: usize) -> String {
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"normalTexture": {"index": 0}}],
        "textures": [{"source": 0}],
        "images": [image],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [9, 1, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 60}, {"buffer": 0, "byteOffset": 60, "byteLength": image_size}],
        "buffers": [{"uri": "g.bin", "byteLength": 60 + image_size}],
    });
    gltf.to_string()
}

fn images_of(project: &Project, path: &str) -> Vec<String> {
    let bytes = project.read(path);
    let model = Model::open(&bytes).unwrap();
    model.images().iter().map(|image| model.text(image.path).to_owned()).collect()
}

#[test]
fn a_model_points_to_its_cooked_textures_and_its_companions_are_not_copied() {
    let project = Project::new();
    project
        .write("m/g.gltf", gltf(json!({"uri": "../t/bumps.png"}), 4))
        .write("m/g.bin", [buffer(1.0), vec![0; 4]].concat());
    let built = project.write("t/bumps.png", png(1)).write("m/loose.bin", "data").build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/m/g.hmesh", "desktop/m/loose.bin", "desktop/t/bumps.dds"]);
    assert_eq!(images_of(&project, "cooked/desktop/m/g.hmesh"), ["../t/bumps.dds"]);
    assert_eq!(desc(&project.read("cooked/desktop/t/bumps.dds")).format, PixelFormat::Bc5);
    assert_says(&built.explained, &["usage = \"normal\" from a model's material"]);

    assert_eq!(
        project.write("m/g.bin", [buffer(2.0), vec![0; 4]].concat()).build_as_if_clean().cooked,
        ["m/g.gltf"]
    );
    assert_eq!(project.write("t/bumps.png", png(2)).build_as_if_clean().cooked, ["t/bumps.png"]);
    assert_eq!(project.rename("m/g.gltf", "m/h.gltf").build_as_if_clean().counts(), [0, 1, 2, 0]);
}

/// A project whose model has one red texel, of alpha 0, beside blue ones, as its base colour.
fn with_hidden_red(material: serde_json::Value) -> Project {
    let mut model: serde_json::Value = gltf(json!({"uri": "t.tga"}), 4).parse().unwrap();
    model["materials"][0] = material;
    model["materials"][0]["pbrMetallicRoughness"] = json!({"baseColorTexture": {"index": 0}});
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 4, 0, 32, 0x28];
    let image = [&header[..], &[0, 0, 255, 0], &[255, 0, 0, 255].repeat(15)].concat();
    let project = Project::new();
    project.write("g.gltf", model.to_string()).write("t.tga", image);
    project.write("g.bin", [buffer(1.0), vec![0; 4]].concat());
    project
}

#[test]
fn an_opaque_gltf_material_shows_the_colour_under_any_alpha() {
    for (mode, texel) in [("OPAQUE", [255, 0, 0, 255]), ("BLEND", [0, 0, 255, 0])] {
        let project = with_hidden_red(json!({"alphaMode": mode}));
        project.manifest("[platform.desktop]\nformat = 'rgba8'").build_as_if_clean();
        let file = project.read("cooked/desktop/t.dds");
        assert_eq!(Texture::open(&file).unwrap().image(0, 0, 0).unwrap().data[..4], texel, "{mode}");
    }
}

#[test]
fn a_gltf_models_jpeg_is_not_turned_by_its_exif() {
    let mut jpeg = image(8, 4, 1, image::ImageFormat::Jpeg);
    jpeg.splice(
        2..2,
        *b"\xFF\xE1\x00\x22Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0",
    );
    let project = with_hidden_red(json!({}));
    project.write("t.tga", &jpeg).write("loose.jpg", &jpeg).build_as_if_clean();
    let width = |path| Texture::open(&project.read(path)).unwrap().desc().width;
    assert_eq!([width("cooked/desktop/t.dds"), width("cooked/desktop/loose.dds")], [8, 4]);
}

#[test]
fn a_glbs_images_are_neither_flipped_nor_premultiplied() {
    let project = with_hidden_red(json!({"alphaMode": "BLEND"}));
    project.manifest("[platform.bevy]").build_as_if_clean();
    let plain = project.read("cooked/bevy/t.ktx2");
    project.manifest("[platform.bevy]\nflip-y = true\npremultiply = true").build_as_if_clean();
    assert_eq!(project.read("cooked/bevy/t.ktx2"), plain);
}

#[test]
fn an_embedded_texture_is_a_job_of_its_own() {
    let project = Project::new();
    project.write("g.gltf", gltf(json!({"bufferView": 1, "mimeType": "image/png"}), png(1).len()));
    project.write("g.bin", [buffer(1.0), png(1)].concat()).build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/g.hmesh", "desktop/g.textures/0-image.dds"]);
    assert_eq!(images_of(&project, "cooked/desktop/g.hmesh"), ["g.textures/0-image.dds"]);
    assert_eq!(project.write("g.bin", [buffer(2.0), png(1)].concat()).build_as_if_clean().cooked, ["g.gltf"]);
    assert_eq!(project.write("g.gltf", "{").build().summary.failed, 1);
    assert_eq!(project.outputs().len(), 2);
}

#[test]
fn material_libraries_and_missing_textures_are_dependencies() {
    let project = Project::new();
    obj(&project, "wood.png");
    assert_says(
        &project.write("b.obj", TRIANGLE).build_as_if_clean().warnings,
        &["models/a.obj", "wood.png"],
    );
    assert_says(&project.build().warnings, &["wood.png"]);
    assert_eq!(
        project.write("models/wood.png", png(1)).build_as_if_clean().cooked,
        ["models/a.obj", "models/wood.png"]
    );
    assert_eq!(
        project.write("models/a.mtl", "newmtl m\nKd 1 0 0\nmap_Kd wood.png\n").build_as_if_clean().cooked,
        ["models/a.obj"]
    );
}

#[test]
fn a_name_in_the_wrong_case_is_found_and_reported() {
    let project = Project::new();
    obj(&project, r"Tex\Wood.PNG");
    let built = project.write("models/tex/wood.png", png(1)).build_as_if_clean();
    assert_says(&built.warnings, &["Tex/Wood.PNG", "models/tex/wood.png"]);
    assert_eq!(images_of(&project, "cooked/desktop/models/a.hmesh"), ["tex/wood.dds"]);
}

#[test]
fn a_model_reaches_outside_only_where_it_is_allowed() {
    let project = Project::new();
    obj(&project, "../../common/wood.png");
    assert_says(
        &project.write("../common/wood.png", png(1)).build().errors,
        &["models/a.obj", "outside the source folder", "allow"],
    );
    assert!(project.outputs().is_empty());
    project.manifest("allow = ['../common']").build_as_if_clean();
    assert_eq!(images_of(&project, "cooked/desktop/models/a.hmesh"), ["../external/common/wood.dds"]);
    assert_eq!(
        project.write("../common/wood.png", png(2)).build_as_if_clean().cooked,
        ["../common/wood.png"]
    );
    assert_eq!(project.manifest("").build().summary.failed, 1);
}

#[test]
fn a_glb_refers_only_to_images_that_its_target_loads() {
    let project = Project::new();
    obj(&project, "wood.png");
    project.write("models/wood.png", png(1)).write("loose.png", png(2));
    assert_eq!(project.build_for("bevy").errors, "");
    assert_eq!(project.outputs(), ["bevy/loose.ktx2", "bevy/models/a.glb", "bevy/models/wood.ktx2"]);
    assert_says(&project.text("cooked/bevy/models/a.glb"), &["\"wood.ktx2\""]);
}

#[test]
fn a_lua_table_of_vertices_is_a_mesh_and_any_other_lua_a_script() {
    let project = Project::new();
    project
        .write("a.lua", "return { vertices = { {0,0,0}, {1,0,0}, {0,1,0} }, indices = {0,1,2} }")
        .write("b.lua", "return { speed = 3 }");
    project.build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/a.hmesh", "desktop/b.lua"]);
    project.manifest("[[rule]]\nmatch = 'a.lua'\nkind = 'copy'").build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/a.lua", "desktop/b.lua"]);
}

#[test]
fn an_image_that_models_read_in_two_ways_is_cooked_for_each() {
    let project = Project::new();
    for (name, slot) in [("a", "map_Kd"), ("b", "norm")] {
        project.write(&format!("{name}.obj"), format!("mtllib {name}.mtl\n{TRIANGLE}"));
        project.write(&format!("{name}.mtl"), format!("newmtl m\n{slot} x.png\n"));
    }
    assert_eq!(project.write("x.png", png(1)).build_as_if_clean().warnings, "");
    for (model, texture, format) in [("a", "x.color.dds", PixelFormat::Bc7), ("b", "x.dds", PixelFormat::Bc5)]
    {
        assert_says(&project.text(&format!("cooked/desktop/{model}.hmesh")), &[texture]);
        assert_eq!(desc(&project.read(&format!("cooked/desktop/{texture}"))).format, format);
    }
    project.manifest("[[rule]]\nmatch = 'x.png'\nusage = 'data'").build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/a.hmesh", "desktop/b.hmesh", "desktop/x.dds"]);
}
