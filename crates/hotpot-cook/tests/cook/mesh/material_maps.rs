//! Materials of other workflows, as glTF's five textures and their factors.

use hotpot_cook::mesh::{self, Cooked, Format, Source};
use hotpot_cook::texture::Usage;
use hotpot_runtime::mesh::{AlphaMode, Factors};
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

use super::materials::textured;
use super::support::*;

const BROWN: [u8; 4] = [200, 100, 50, 255];
const BASE_COLOR: &str = "/pbrMetallicRoughness/baseColorTexture";
const METALLIC_ROUGHNESS: &str = "/pbrMetallicRoughness/metallicRoughnessTexture";

fn png(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(side, side, |x, y| texel(x, y).into()).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// An image of four flat quarters, in reading order.
fn quartered(side: u32, quarters: [[u8; 4]; 4]) -> Vec<u8> {
    png(side, |x, y| quarters[(2 * (2 * y / side) + 2 * x / side) as usize])
}

fn grey(side: u32, quarters: [u8; 4]) -> Vec<u8> {
    quartered(side, quarters.map(|value| [value, value, value, 255]))
}

fn brown(alphas: [u8; 4]) -> Vec<u8> {
    quartered(16, alphas.map(|alpha| [200, 100, 50, alpha]))
}

/// A model cooked to a `.glb`, and its first material's factors, which an `.hmesh` must agree on.
struct Look {
    glb: Cooked,
    factors: Factors,
}

impl Look {
    #[track_caller]
    fn of(format: Format, model: &[u8], files: &[(&str, &[u8])]) -> Self {
        let [hmesh, glb] =
            ["", "container = 'glb'"].map(|settings| try_cook(format, model, settings, files).unwrap());
        let look = Self { glb, factors: open(&hmesh).materials()[0].factors };
        let decoded = Self { glb: mesh::hmesh_to_glb(&hmesh.bytes, 0, &Folder(files)).unwrap(), ..look };
        assert_eq!(decoded.material()["alphaMode"], look.material()["alphaMode"]);
        for pointer in [BASE_COLOR, METALLIC_ROUGHNESS, "/normalTexture", "/occlusionTexture"] {
            assert!(decoded.image(pointer) == look.image(pointer), "the containers differ at {pointer}");
        }
        look
    }

    #[track_caller]
    fn of_mtl(statements: &str, files: &[(&str, &[u8])]) -> Self {
        let (comment, statements) = statements.split_once('|').unwrap_or(("", statements));
        let library = format!("{comment}\nnewmtl wood\n{}", statements.replace(';', "\n"));
        Self::of(
            Format::Obj,
            textured("a.mtl").as_bytes(),
            &[files, &[("a.mtl", library.as_bytes())]].concat(),
        )
    }

    fn material(&self) -> Value {
        json_of(&self.glb)["materials"][0].take()
    }

    fn image(&self, pointer: &str) -> Option<RgbaImage> {
        let (json, number) = (json_of(&self.glb), |value: &Value| value.as_u64().unwrap() as usize);
        let texture = &json["textures"][number(&self.material().pointer(pointer)?["index"])];
        let view = &json["bufferViews"][number(&json["images"][number(&texture["source"])]["bufferView"])];
        let bytes = &binary_chunk(&self.glb)[number(&view["byteOffset"])..][..number(&view["byteLength"])];
        Some(image::load_from_memory(bytes).unwrap().into_rgba8())
    }

    /// One channel at the middle of each quarter of a texture.
    #[track_caller]
    fn quarters(&self, pointer: &str, channel: usize) -> [u8; 4] {
        let image = self.image(pointer).unwrap();
        [(1, 1), (3, 1), (1, 3), (3, 3)]
            .map(|(x, y)| image[(image.width() * x / 4, image.height() * y / 4)][channel])
    }
}

#[test]
fn an_opacity_map_becomes_the_base_colours_alpha() {
    let holes = [255, 0, 0, 255];
    let in_green = quartered(16, holes.map(|value| [9, value, 9, 255]));
    for (statements, map, mode) in [
        ("map_d o.png", grey(16, holes), AlphaMode::Mask),
        ("d 0; map_d o.png", grey(64, holes), AlphaMode::Mask),
        ("map_d o.png", grey(8, holes), AlphaMode::Mask),
        ("map_d o.png", brown(holes), AlphaMode::Mask),
        ("map_Tr o.png", grey(16, holes.map(|value| !value)), AlphaMode::Mask),
        ("map_d -imfchan g o.png", in_green, AlphaMode::Blend),
        ("d 0.5; map_d o.png", grey(16, holes), AlphaMode::Blend),
    ] {
        let look = Look::of_mtl(
            &format!("map_Kd c.png; {statements}"),
            &[("c.png", &brown([255; 4])), ("o.png", &map)],
        );
        assert_eq!(
            (look.quarters(BASE_COLOR, 3), look.quarters(BASE_COLOR, 0)),
            (holes, [200; 4]),
            "{statements}"
        );
        assert_eq!((look.factors.alpha_mode, &look.glb.warnings[..]), (mode, &[][..]), "{statements}");
        assert!(look.factors.base_color[3] >= 0.5);
    }
    let alone = Look::of_mtl("Kd 1 0 0; map_d o.png", &[("o.png", &grey(16, [255, 0, 128, 255]))]);
    assert_eq!(
        (alone.quarters(BASE_COLOR, 3), alone.quarters(BASE_COLOR, 1)),
        ([255, 0, 128, 255], [255; 4])
    );
    assert_eq!(
        (alone.factors.alpha_mode, alone.factors.base_color),
        (AlphaMode::Blend, [1.0, 0.0, 0.0, 1.0])
    );
}

#[test]
fn maps_that_tile_differently_are_packed_as_they_are_seen() {
    let (color, holes) = (grey(8, [10, 20, 30, 40]), grey(16, [255, 0, 0, 255]));
    let look = Look::of_mtl("map_Kd -s 2 2 1 c.png; map_d o.png", &[("c.png", &color), ("o.png", &holes)]);
    let image = look.image(BASE_COLOR).unwrap();
    let texels = [(1, 1), (5, 1), (9, 1), (9, 5), (13, 13)].map(|at| [image[at][0], image[at][3]]);
    assert_eq!(texels, [[10, 255], [20, 255], [10, 0], [30, 0], [40, 255]]);
    assert!(look.material().pointer(BASE_COLOR).unwrap()["extensions"].is_null());
}

#[test]
fn the_diffuse_textures_own_alpha_chooses_the_alpha_mode() {
    let disc = png(64, |x, y| {
        let radius = Vec3::new(x as f32 - 32.0, y as f32 - 32.0, 0.0).length();
        [0, 200, 0, ((25.0 - radius) * 170.0) as u8]
    });
    for (file, mode) in [
        (brown([255; 4]), AlphaMode::Opaque),
        (brown([0; 4]), AlphaMode::Opaque),
        (brown([255, 0, 0, 255]), AlphaMode::Mask),
        (disc, AlphaMode::Mask),
        (brown([255, 0, 128, 255]), AlphaMode::Blend),
        (brown([200; 4]), AlphaMode::Blend),
    ] {
        let files: &[(&str, &[u8])] = &[("c.png", &file)];
        let lua = r#"return { vertices = { {0,0}, {1,0}, {0,1} }, indices = {0,1,2}, materials = { { texture = "c.png" } } }"#;
        for look in [
            Look::of_mtl("map_Kd c.png", files),
            Look::of_mtl("map_Kd c.png; map_d c.png", files),
            Look::of(Format::Lua, lua.as_bytes(), files),
            Look::of(Format::Fbx, fbx("", &[("DiffuseColor", "c.png")]).as_bytes(), files),
        ] {
            assert_eq!(look.factors.alpha_mode, mode);
        }
    }
}

#[test]
fn every_way_of_writing_opacity_in_mtl_is_read() {
    for (statements, alpha) in [
        ("d 0.25", 0.25),
        ("Tr 0.75", 0.25),
        ("Tr 1", 1.0),
        ("d -halo 0.25", 0.25),
        ("illum 4; Tf 0.25", 0.25),
        ("illum 4; Tf 0 0 0", 1.0),
    ] {
        let factors = Look::of_mtl(statements, &[]).factors;
        assert_eq!(
            (factors.base_color[3], factors.alpha_mode == AlphaMode::Blend),
            (alpha, alpha < 1.0),
            "{statements}"
        );
    }
}

/// A cube whose Phong material has `properties`, each a name and its numbers, and `textures`.
fn fbx(properties: &str, textures: &[(&str, &str)]) -> String {
    let property = |text: &str| {
        let (name, numbers) = text.trim().split_once(' ')?;
        Some(format!(
            "P: \"{name}\", \"{}\", \"\", \"A\",{numbers}\n",
            if numbers.contains(',') { "Color" } else { "Number" }
        ))
    };
    let properties: String = properties.split(';').filter_map(property).collect();
    let mut objects = format!(
        "Material: 3, \"Material::m\", \"\" {{\nShadingModel: \"phong\"\nProperties70: {{\n{properties}}}\n}}\n"
    );
    let mut connections = String::from("C: \"OO\",3,2\n");
    for ((slot, file), id) in textures.iter().zip(4..) {
        objects += &format!("Texture: {id}, \"Texture::t\", \"\" {{\nRelativeFilename: \"{file}\"\n}}\n");
        connections += &match slot.parse::<u32>() {
            Ok(layered) => format!("C: \"OO\",{id},{layered}\n"),
            Err(_) => format!("C: \"OP\",{id},3, \"{slot}\"\n"),
        };
    }
    (super::fbx::cube(1.0, false, "").replace("Objects: {\n", &format!("Objects: {{\n{objects}")))
        .replace("Connections: {\n", &format!("Connections: {{\n{connections}"))
}

#[test]
fn every_way_of_writing_opacity_in_fbx_is_read() {
    for (properties, alpha) in [
        ("TransparentColor 1,1,1; TransparencyFactor 0.75", 0.25),
        ("TransparentColor 0,0,0; TransparencyFactor 1", 1.0),
        ("TransparentColor 0.75,0.75,0.75; TransparencyFactor 1", 0.25),
        ("TransparencyFactor 0.75", 0.25),
        ("TransparencyFactor 1", 1.0),
        ("TransparentColor 1,1,1", 1.0),
        ("TransparentColor 1,1,1; Opacity 0.25", 0.25),
        ("TransparentColor 1,1,1; TransparencyFactor 1; Opacity 1", 1.0),
    ] {
        let factors = Look::of(Format::Fbx, fbx(properties, &[]).as_bytes(), &[]).factors;
        assert_eq!(
            (factors.base_color[3], factors.alpha_mode == AlphaMode::Blend),
            (alpha, alpha < 1.0),
            "{properties}"
        );
    }
    for slot in ["TransparentColor", "TransparencyFactor"] {
        let model = fbx("TransparentColor 1,1,1; TransparencyFactor 1", &[(slot, "o.png")]);
        let look = Look::of(Format::Fbx, model.as_bytes(), &[("o.png", &grey(16, [255, 0, 0, 255]))]);
        assert_eq!((look.quarters(BASE_COLOR, 3), look.factors.base_color[3]), ([255, 0, 0, 255], 1.0));
    }
}

#[test]
fn the_layers_of_an_fbx_texture_are_composited() {
    let layered =
        "Objects: {\nLayeredTexture: 90, \"LayeredTexture::l\", \"\" {\nBlendModes: 4,2\nAlphas: 1,1\n}\n";
    let model = (fbx("", &[("90", "c.png"), ("90", "dirt.png")]).replace("Objects: {\n", layered))
        .replace("Connections: {\n", "Connections: {\nC: \"OP\",90,3, \"DiffuseColor\"\n");
    let files: &[(&str, &[u8])] = &[("c.png", &brown([255; 4])), ("dirt.png", &grey(16, [255, 0, 51, 255]))];
    let look = Look::of(Format::Fbx, model.as_bytes(), files);
    assert_eq!((look.quarters(BASE_COLOR, 0), &look.glb.warnings[..]), ([200, 0, 40, 200], &[][..]));
}

#[test]
fn separate_maps_are_packed_and_no_factor_cancels_them() {
    let (rough, metal) = ([10, 60, 110, 160], [255, 0, 0, 255]);
    let packed = quartered(16, [0, 1, 2, 3].map(|at| [255, rough[at], metal[at], 255]));
    let files: &[(&str, &[u8])] = &[
        ("r.png", &grey(32, rough)),
        ("gloss.png", &grey(16, rough.map(|value| !value))),
        ("m.png", &grey(16, metal)),
        ("orm.png", &packed),
    ];
    for statements in [
        "Ns 250; map_Pr r.png; map_Pm m.png",
        "Pm 0; Pr 0; map_Pr r.png; map_Pm m.png",
        "Ns 250; map_Ns gloss.png; map_Pm m.png",
        "# Blender MTL File|Ns 250; Pm 0.5; map_Ns r.png; refl m.png",
        "map_Pr orm.png; map_Pm orm.png",
        "map_Pr -imfchan r r.png; map_Pm -imfchan b orm.png",
    ] {
        let look = Look::of_mtl(statements, files);
        assert_eq!(
            [1, 2].map(|channel| look.quarters(METALLIC_ROUGHNESS, channel)),
            [rough, metal],
            "{statements}"
        );
        assert_eq!(
            (look.factors.metallic, look.factors.roughness, &look.glb.warnings[..]),
            (1.0, 1.0, &[][..])
        );
    }
    let look = Look::of_mtl("Pm 1; map_Pr r.png", files);
    assert_eq!([1, 2].map(|channel| look.quarters(METALLIC_ROUGHNESS, channel)), [rough, [255; 4]]);
    let look = Look::of_mtl("Pr 0.5; map_Pm m.png", files);
    assert_eq!((look.quarters(METALLIC_ROUGHNESS, 1), look.factors.roughness), ([255; 4], 0.5));
    let look =
        Look::of(Format::Fbx, fbx("Shininess 25", &[("ShininessExponent", "gloss.png")]).as_bytes(), files);
    assert_eq!(
        (look.quarters(METALLIC_ROUGHNESS, 1), look.factors.roughness, look.factors.metallic),
        (rough, 1.0, 0.0)
    );
}

#[test]
fn a_missing_map_leaves_its_value_alone() {
    let Factors { metallic, roughness, emissive, .. } =
        Look::of_mtl("Ns 250; map_Pm gone.png; map_Pr gone.png; map_Ke gone.png", &[]).factors;
    assert_eq!((metallic, roughness, emissive), (0.0, 0.5, [0.0; 3]));
}

#[test]
fn a_texture_replaces_its_colour_where_the_exporter_means_it_to() {
    let color = |statements| Look::of_mtl(statements, &[("c.png", &brown([255; 4]))]).factors.base_color;
    assert_eq!(color("# Blender MTL File: 'None'|Kd 0.8 0.8 0.8; map_Kd c.png"), [1.0; 4]);
    assert_eq!(color("Kd 0.8 0.5 0.8; map_Kd c.png"), [0.8, 0.5, 0.8, 1.0]);
}

#[test]
fn a_grey_ambient_map_is_occlusion_and_a_repeated_one_is_nothing() {
    let files: &[(&str, &[u8])] = &[("c.png", &brown([255; 4])), ("a.png", &grey(16, [255, 128, 0, 64]))];
    let look = Look::of_mtl("map_Kd c.png; map_Ka a.png", files);
    assert_eq!(look.quarters("/occlusionTexture", 0), [255, 128, 0, 64]);
    let look = Look::of_mtl("map_Kd a.png; map_Ka ./a.png", files);
    assert_eq!((look.image("/occlusionTexture"), &look.glb.warnings[..]), (None, &[][..]));
}

#[test]
fn heights_become_normals_and_leave_the_colour_alone() {
    // Higher to the right, so the normals lean left.
    let ramp = |tint: u8| png(16, move |x, _| [16 * x as u8, 16 * x as u8, tint.min(16 * x as u8), 255]);
    let files: &[(&str, &[u8])] = &[("h.png", &ramp(255)), ("c.png", &ramp(0))];
    for statements in ["bump h.png", "disp h.png", "map_Kd c.png; map_bump c.png"] {
        let look = Look::of_mtl(statements, files);
        let [x, y, z] = [0, 1, 2].map(|channel| f32::from(look.quarters("/normalTexture", channel)[0]));
        assert_near([x, y, z], [96.0, 128.0, 251.0], 3.0);
        assert_eq!(look.glb.warnings, [""; 0]);
    }
    assert_eq!(
        Look::of_mtl("map_Kd c.png; map_bump c.png", files).quarters(BASE_COLOR, 0),
        [64, 192, 64, 192]
    );

    let tilted = quartered(16, [[128, 200, 232, 255]; 4]);
    let files: &[(&str, &[u8])] = &[("x.png", &tilted), ("rock_nor_dx.png", &tilted), ("h.png", &ramp(255))];
    for (statements, green) in
        [("bump x.png", 200), ("norm x.png; bump h.png", 200), ("norm rock_nor_dx.png", 55)]
    {
        assert_eq!(Look::of_mtl(statements, files).quarters("/normalTexture", 1), [green; 4], "{statements}");
    }
}

#[test]
fn a_glb_keeps_specular_colour_in_its_extension() {
    let extension = |look: &Look| look.material()["extensions"]["KHR_materials_specular"].take();
    let look = Look::of_mtl("Ns 250; Ks 0.5 0.25 0; map_Ks s.png", &[("s.png", &quartered(16, [BROWN; 4]))]);
    assert_eq!(extension(&look)["specularColorFactor"], json!([1.0, 0.5, 0.0]));
    assert_eq!(look.quarters("/extensions/KHR_materials_specular/specularColorTexture", 1), [100; 4]);
    assert!(
        json_of(&look.glb)["extensionsUsed"].as_array().unwrap().contains(&json!("KHR_materials_specular"))
    );
    assert!(extension(&Look::of_mtl("Ns 250; Ks 0.5 0.5 0.5", &[])).is_null());
}

/// A triangle whose material's textures are `images`, embedded.
fn gltf(material: Value, images: &[&[u8]]) -> Vec<u8> {
    let mut file = Gltf::default();
    let attributes = file.triangle();
    let views: Vec<_> = images.iter().map(|image| json!({"bufferView": file.view(image)})).collect();
    file.finish(json!({
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "textures": Vec::from_iter((0..views.len()).map(|source| json!({"source": source}))),
        "images": views,
        "materials": [material],
    }))
}

#[test]
fn a_specular_glossiness_texture_becomes_metal_and_roughness() {
    // Gold, paint, silver and paint again. 56 is a dielectric's 4% in sRGB.
    let diffuse = quartered(16, [[0, 0, 0, 255], BROWN, [0, 0, 0, 255], [200, 100, 50, 128]]);
    let specular =
        quartered(16, [[255, 226, 155, 255], [56, 56, 56, 0], [250, 250, 250, 200], [56, 56, 56, 100]]);
    let old = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
    let model =
        gltf(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}), &[&diffuse, &specular]);
    let look = Look::of(Format::Gltf, &model, &[]);
    assert_eq!(look.quarters(METALLIC_ROUGHNESS, 1), [0, 255, 55, 155]);
    assert_eq!(look.quarters(METALLIC_ROUGHNESS, 2), [255, 0, 255, 0]);
    assert_eq!(
        [1, 3].map(|channel| look.quarters(BASE_COLOR, channel)),
        [[226, 100, 250, 100], [255, 255, 255, 128]]
    );
    assert_eq!((look.factors.metallic, look.factors.roughness, &look.glb.warnings[..]), (1.0, 1.0, &[][..]));
}

#[test]
fn an_image_that_is_both_colour_and_occlusion_is_two_textures() {
    let material =
        json!({"occlusionTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let model = gltf(material, &[&grey(16, [128; 4])]);
    let source = Source { format: Format::Gltf, input: &model, files: &Folder(&[]) };
    let textures = mesh::references(&source).unwrap().textures.into_iter();
    let listed: Vec<_> = textures.map(|texture| (texture.usage, texture.embedded.unwrap().name)).collect();
    assert_eq!(listed, [(Usage::Color, "0-image.png".into()), (Usage::Mask, "0-image.mask.png".into())]);
    let json = json_of(&cook(Format::Gltf, &model, "container = 'glb'"));
    assert_ne!(json["images"][0]["bufferView"], json["images"][1]["bufferView"]);
    assert_eq!(Vec::from_iter([0, 1].map(|texture| &json["textures"][texture]["source"])), [0, 1]);
}
