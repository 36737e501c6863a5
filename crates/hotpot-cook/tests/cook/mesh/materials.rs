use hotpot_cook::mesh::{self, Format, Links, Recipe, Source, Target};
use hotpot_cook::texture::Usage;
use hotpot_runtime::mesh::Slot;
use image::ImageFormat;
use serde_json::json;

use super::support::*;

pub fn textured(library: &str) -> String {
    format!("mtllib {library}\n{TRIANGLE}vt 0 0\nvt 1 0\nvt 0 1\nusemtl wood\nf 1/1 2/2 3/3\n")
}

/// A triangle with an embedded cutout, and a normal map and an occlusion map beside it.
fn mixed_textures() -> Vec<u8> {
    let mut file = Gltf::default();
    let (attributes, view) = (file.triangle(), file.view(&image(ImageFormat::Png)));
    file.finish(json!({
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "images": [{"name": "../leaf?", "bufferView": view}, {"uri": "my%20normal.png"}, {"uri": "orm.png"}],
        "textures": [{"source": 0}, {"source": 1}, {"source": 2}],
        "materials": [{
            "alphaMode": "MASK", "alphaCutoff": 0.25, "normalTexture": {"index": 1}, "occlusionTexture": {"index": 2},
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 2}},
            "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": 1}}},
        }],
    }))
}

#[test]
fn paths_may_have_spaces_backslashes_and_options() {
    let mtl = b"newmtl wood\nmap_Kd -s 2 2 2 tex\\old wood.png \nmap_Bump n.png -bm 0.5\nmap_Ks C:\\art\\shine - 1.png\nmap_d tex/old wood.png";
    let files: &[(&str, &[u8])] = &[
        ("lib/my room.mtl", mtl),
        ("lib/tex/old wood.png", b""),
        ("lib/n.png", b""),
        ("lib/shine - 1.png", b""),
    ];
    let cooked = try_cook(Format::Obj, textured("lib\\my room.mtl").as_bytes(), "", files).unwrap();
    assert!(cooked.warnings.is_empty(), "{:?}", cooked.warnings);
    let model = open(&cooked);
    let textures = model.get(model.materials()[0].textures);
    let found: Vec<_> = textures
        .iter()
        .map(|texture| (texture.slot, model.text(model.images()[texture.image as usize].path)))
        .collect();
    assert_eq!(
        found,
        [
            (Slot::BaseColor, "lib/tex/old wood.png"),
            (Slot::Normal, "lib/n.png"),
            (Slot::Specular, "lib/shine - 1.png")
        ]
    );
    assert_eq!({ textures[1].strength }, 0.5);
    // The file's (0.25, 0.25) tiles to (0.5, 0.5), and V is flipped on both sides.
    assert_eq!(textures[0].transform([0.25, 0.75]), [0.5, 0.5]);
}

#[test]
fn a_normal_map_brings_tangents_whose_bitangent_points_up_the_image() {
    let files: &[(&str, &[u8])] = &[("a.mtl", b"newmtl wood\nnorm n.png"), ("n.png", b"")];
    for (settings, sign) in [("", 1.0), ("uv-origin = 'bottom-left'", 1.0), ("convention = 'd3d'", -1.0)] {
        let corner =
            triangles(&try_cook(Format::Obj, textured("a.mtl").as_bytes(), settings, files).unwrap())[0][0];
        assert_eq!(corner.tangent, [1.0, 0.0, 0.0, sign]);
        assert_eq!(corner.normal.cross(Vec3::X) * sign, Vec3::Y);
    }
}

#[test]
fn missing_files_are_named_and_refused_ones_fail() {
    let cook = |library: &str, mtl: &str| {
        try_cook(Format::Obj, textured(library).as_bytes(), "", &[("a.mtl", mtl.as_bytes())])
    };
    assert_warns(&cook("gone.mtl", "").unwrap(), "`gone.mtl` is missing");
    assert_warns(&cook("a.mtl b.mtl", "newmtl wood\nmap_Kd gone.png").unwrap(), "`gone.png` is missing");
    assert_warns(&cook("a.mtl", "newmtl stone").unwrap(), "`wood`");
    assert!(cook("x/../../b.mtl", "").unwrap_err().message.contains("`../b.mtl`: outside"));
    assert!(cook("a.mtl", "newmtl wood\nmap_Kd ../x.png").unwrap_err().message.contains("outside"));
    assert!(cook("a.mtl", "newmtl wood\n\nKd red").unwrap_err().located("in").starts_with("a.mtl:3:"));
    assert!(cook("a.mtl", "newmtl wood\nKd 1 0,5 0,5").unwrap_err().message.contains("`0,5`"));
    assert!(cook("a.mtl", "newmtl wood\nKd\u{A0}1 0 0").unwrap_err().located("in").starts_with("a.mtl:2:"));
}

#[test]
fn references_give_each_image_once_with_the_usage_of_its_slots() {
    let (bytes, files) = (mixed_textures(), Folder(&[("my normal.png", b""), ("orm.png", b"")]));
    let textures =
        mesh::references(&Source { format: Format::Gltf, input: &bytes, files: &files }).unwrap().textures;
    let found: Vec<_> = textures
        .iter()
        .map(|texture| (texture.file.as_deref(), texture.usage, texture.alpha_cutoff))
        .collect();
    assert_eq!(
        found,
        [
            (None, Usage::Cutout, Some(0.25)),
            (Some("my normal.png"), Usage::Normal, None),
            (Some("orm.png"), Usage::Data, None)
        ]
    );
    assert_eq!(
        textures[0].embedded,
        Some(mesh::Embedded { name: "0-leaf_.png".into(), bytes: image(ImageFormat::Png) })
    );

    let (text, files) = (textured("a.mtl"), Folder(&[("a.mtl", b"newmtl wood\nmap_Kd gone.png")]));
    let references = mesh::references(&Source { format: Format::Obj, input: &text, files: &files }).unwrap();
    assert_eq!((references.companions, references.textures), (vec!["a.mtl".to_owned()], vec![]));
}

#[test]
fn a_linked_glb_refers_only_to_images_that_its_platform_loads() {
    let (bytes, files) = (mixed_textures(), Folder(&[("my normal.png", b""), ("orm.png", b"")]));
    let source = Source { format: Format::Gltf, input: &bytes, files: &files };
    let keys = mesh::references(&source).unwrap().textures.into_iter().map(|texture| texture.key);
    let links: Links = keys.zip(["a b.ktx2", "n.ktx2"].map(str::to_owned)).collect();
    let cook = |platform| {
        mesh::cook(
            &source,
            &Recipe::new(&settings(""), &Target::preset(platform).unwrap()).unwrap(),
            Some(&links),
        )
    };

    let cooked = cook("threejs").unwrap();
    let json = json_of(&cooked);
    assert_eq!(json["images"], json!([{"uri": "a%20b.ktx2"}, {"uri": "n.ktx2"}]));
    assert!(json["extensionsRequired"].as_array().unwrap().contains(&json!("KHR_texture_basisu")));
    assert_warns(&cooked, "`orm.png` is left out");
    assert!(cook("godot").unwrap_err().message.contains("container = png"));
    let json = json_of(&cook("bevy").unwrap());
    assert!(json["extensionsRequired"].is_null() && json["textures"][0]["source"] == 0);
    let cooked = cook("desktop").unwrap();
    let (model, image) = (open(&cooked), open(&cooked).images()[0]);
    assert_eq!((model.text(image.path), image.data.count), ("a b.ktx2", 0));
}

#[test]
fn a_model_that_stands_alone_keeps_its_images_and_names_what_it_cannot() {
    let files: &[(&str, &[u8])] =
        &[("my normal.png", &image(ImageFormat::Bmp)), ("orm.png", &image(ImageFormat::Jpeg))];
    let hmesh = try_cook(Format::Gltf, &mixed_textures(), "", files).unwrap();
    assert_eq!(open(&hmesh).get(open(&hmesh).images()[0].data), image(ImageFormat::Png));
    assert_warns(&hmesh, "KHR_materials_clearcoat");

    let glb = json_of(&try_cook(Format::Gltf, &mixed_textures(), "container = 'glb'", files).unwrap());
    let kinds: Vec<_> = glb["images"].as_array().unwrap().iter().map(|image| &image["mimeType"]).collect();
    assert_eq!(kinds, ["image/png", "image/png", "image/jpeg"]);
    let material = &glb["materials"][0];
    assert_eq!(
        material["extensions"]["KHR_materials_clearcoat"]["clearcoatNormalTexture"],
        material["normalTexture"]
    );
    assert_eq!(
        json_of(&mesh::hmesh_to_glb(&hmesh.bytes, 0, &Folder(files)).unwrap())["images"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn materials_that_differ_only_in_name_merge_when_asked() {
    let mtl = b"newmtl a\nmap_Kd x.png\nnewmtl b\nmap_Kd y.png\nnewmtl c\nmap_Kd x.png\nnewmtl d\nmap_Kd x.png\nKd 1 0 0";
    let faces = ["a", "b", "c", "d"].map(|name| format!("usemtl {name}\nf 1 2 3\n")).concat();
    let draws = |settings| {
        let text = format!("mtllib a.mtl\n{TRIANGLE}{faces}");
        let cooked = try_cook(Format::Obj, text.as_bytes(), settings, &[("a.mtl", mtl)]).unwrap();
        let model = open(&cooked);
        let name = |material: u32| model.text(model.materials()[material as usize].name);
        model
            .parts()
            .iter()
            .map(|part| name(part.material).repeat(part.index_count as usize / 3))
            .collect::<Vec<_>>()
    };
    assert_eq!(draws(""), ["a", "b", "c", "d"]);
    assert_eq!(draws("merge-materials = true"), ["aa", "b", "d"]);
}

#[test]
fn names_that_are_not_utf_8_never_give_one_material_for_another() {
    let text = [b"mtllib a.mtl\n", TRIANGLE.as_bytes(), b"usemtl gr\xFCn\nf 1 2 3"].concat();
    let cook = |mtl: &[u8]| try_cook(Format::Obj, &text, "", &[("a.mtl", mtl)]);
    let cooked = cook(b"newmtl gr\xFCn\nKd 0 1 0").unwrap();
    assert_eq!({ open(&cooked).materials()[0].factors.base_color }, [0.0, 1.0, 0.0, 1.0]);
    assert_warns(&cooked, "not UTF-8");
    let message = cook(b"newmtl gr\xE4n\nnewmtl gr\xFCn").unwrap_err().located("in");
    assert!(message.starts_with("a.mtl:2:") && message.contains("not UTF-8"), "{message}");
}
