use hotpot_cook::mesh::{self, Cooked, Format, Source};
use serde_json::json;

use super::materials::textured;
use super::support::*;

/// Cooks a model whose library names `written` as its colour, among empty files at `present`.
fn with_texture(written: impl AsRef<[u8]>, present: &[&str]) -> Cooked {
    let library = [b"newmtl wood\nmap_Kd ", written.as_ref()].concat();
    let files: Vec<_> =
        present.iter().map(|&path| (path, &[][..])).chain([("a.mtl", &library[..])]).collect();
    try_cook(Format::Obj, textured("a.mtl").as_bytes(), "", &files).unwrap()
}

fn image_paths(cooked: &Cooked) -> Vec<&str> {
    let model = open(cooked);
    model.images().iter().map(|image| model.text(image.path)).collect()
}

#[test]
fn a_texture_is_found_where_exporters_put_it() {
    for (written, present) in [
        ("wood.png", &["Textures/wood.png"][..]),
        ("wood.png", &["maps/wood.png"]),
        ("old.fbm/wood.png", &["model.fbm/wood.png"]),
        ("wood.png", &["textures/model/wood.png"]),
        (r"C:\art\red\wood.png", &["red/wood.png", "wood.png", "blue/wood.png"]),
        (r"..\..\art\red\wood.png", &["Textures/red/wood.png", "Textures/blue/wood.png"]),
        ("wood.png", &["wood.png", "textures/wood.png"]),
        ("wood.tga", &["wood.png"]),
        ("wood.tga", &["tex/wood.tga", "wood.png"]),
        ("/home/me/wood.DDS", &["images/wood.jpg"]),
        ("wood.psd", &["wood.png", "wood.psd"]),
        ("old_wood.png", &["old wood.png"]),
    ] {
        let cooked = with_texture(written, present);
        assert_eq!((image_paths(&cooked), &cooked.warnings[..]), (vec![present[0]], &[][..]), "{written}");
    }
}

#[test]
fn a_guess_among_several_names_them_all() {
    let cooked = with_texture("wood.png", &["maps/wood.png", "textures/wood.png"]);
    assert_warns(&cooked, "taken to be `textures/wood.png`, but could be `maps/wood.png`");
    assert_warns(&with_texture("wood.tga", &["wood.jpg", "wood.png"]), "`wood.png`, but could be `wood.jpg`");
    assert_warns(&with_texture("red/wood.png\nmap_Ke blue/wood.png", &["wood.png"]), "both taken to be");
}

#[test]
fn a_missing_texture_is_not_taken_from_another_models_folder() {
    assert_warns(&with_texture("wood.png", &["chair/wood.png"]), "`wood.png` is missing");
    assert_warns(&with_texture(b"t\xFCr.png", &["tür.png"]), "is not UTF-8");
}

#[test]
fn a_library_that_was_renamed_with_its_model_is_used() {
    let files = Folder(&[("model.mtl", b"newmtl wood\nKd 1 0 0")]);
    for text in [textured("untitled.mtl"), textured("x").replace("mtllib x", "")] {
        let source = Source { format: Format::Obj, input: &text, files: &files };
        assert_eq!(mesh::references(&source).unwrap().companions, ["model.mtl"]);
        let cooked = mesh::cook(&source, &recipe(""), None).unwrap();
        assert_eq!({ open(&cooked).materials()[0].factors.base_color }, [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(cooked.warnings, [""; 0]);
    }
    let both = try_cook(Format::Obj, textured("model.mtl gone.mtl").as_bytes(), "", files.0).unwrap();
    assert_warns(&both, "`gone.mtl` is missing");
}

#[test]
fn a_renamed_buffer_is_used_only_if_it_has_the_right_size() {
    let gltf = json!({
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "scene.bin", "byteLength": 36}],
    });
    let buffer = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let cook =
        |buffer: &[u8]| try_cook(Format::Gltf, gltf.to_string().as_bytes(), "", &[("model.bin", buffer)]);
    assert_eq!(cook(&buffer).unwrap().summary.triangles, 1);
    assert!(cook(&buffer.repeat(2)).unwrap_err().message.contains("`scene.bin` is missing, and `model.bin`"));
}
