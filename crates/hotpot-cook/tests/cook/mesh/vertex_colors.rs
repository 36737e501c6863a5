use hotpot_cook::mesh::{self, Cooked, Format, NoFiles, Recipe, Source, Target};
use hotpot_runtime::mesh::{Semantic, VertexFormat};
use serde_json::json;

use super::ply_and_stl::{binary_stl, ply};
use super::support::*;

/// The first vertex's `COLOR_0` in a `.glb`, read from its bytes.
fn glb_color(cooked: &Cooked) -> [f32; 3] {
    let json = json_of(cooked);
    let number = |value: &serde_json::Value| value.as_u64().unwrap_or(0) as usize;
    let accessor = &json["accessors"][number(&json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])];
    let view = &json["bufferViews"][number(&accessor["bufferView"])];
    let bytes = &binary_chunk(cooked)[number(&view["byteOffset"]) + number(&accessor["byteOffset"])..];
    [0, 1, 2].map(|channel| match number(&accessor["componentType"]) {
        5121 => f32::from(bytes[channel]) / 255.0,
        5123 => f32::from(u16::from_le_bytes(bytes.as_chunks().0[channel])) / 65535.0,
        _ => f32::from_le_bytes(bytes.as_chunks().0[channel]),
    })
}

fn decoded(cooked: &Cooked) -> Cooked {
    mesh::hmesh_to_glb(&cooked.bytes, 0, &NoFiles).unwrap()
}

fn color_format(cooked: &Cooked) -> VertexFormat {
    let model = open(cooked);
    model.attribute(&model.parts()[0], Semantic::Color0).unwrap().attribute.format
}

fn srgb_steps(linear: [f32; 3]) -> [f32; 3] {
    linear
        .map(|v| 255.0 * if v <= 0.003_130_8 { 12.92 * v } else { 1.055 * libm::powf(v, 1.0 / 2.4) - 0.055 })
}

const PAINTED: &str = "v 0 0 0 128 3 255\nv 1 0 0 128 3 255\nv 0 1 0 128 3 255\nf 1 2 3";

#[test]
fn painted_colours_become_linear_in_a_glb_and_stay_bytes_in_an_hmesh() {
    let ply = String::from_utf8(ply("ascii")).unwrap().replace("\n255\n0\n0\n", "\n128\n3\n255\n");
    let lua = "return { indices = {0,1,2}, vertices = { {pos={0,0},@}, {pos={1,0},@}, {pos={0,1},@} } }";
    let layer = r#"LayerElementColor: 0 {
      MappingInformationType: "AllSame"
      ReferenceInformationType: "Direct"
      Colors: *4 {
        a: 0.501961,0.011765,1,1
      }
    }
    PolygonVertexIndex"#;
    for (format, text) in [
        (Format::Obj, PAINTED.to_owned()),
        (Format::Obj, format!("{TRIANGLE}#MRGB {}\nf 1 2 3", "ff8003ff".repeat(3))),
        (Format::Ply, ply),
        (Format::Lua, lua.replace('@', "color={128,3,255}")),
        (Format::Fbx, super::fbx::cube(1.0, false, "").replace("PolygonVertexIndex", layer)),
    ] {
        let hmesh = cook(format, &text, "");
        assert_eq!(color_format(&hmesh), VertexFormat::Unorm8x4);
        for glb in [cook(format, &text, "container = 'glb'"), decoded(&hmesh)] {
            assert_near(glb_color(&glb), [0.215_86, 0.000_91, 1.0], 2e-5);
        }
        assert!(mesh::hmesh_to_obj(&hmesh.bytes, 0).unwrap().0.contains(" 0.5019608 0.011764706 1\n"));
    }
}

#[test]
fn the_unmarked_bytes_of_an_earlier_release_decode_as_they_are() {
    let mut earlier = cook_obj(PAINTED, "");
    let mark = [(-0.0_f32).to_le_bytes(); 3].concat();
    let at = earlier.bytes.windows(mark.len()).rposition(|bytes| bytes == mark).unwrap();
    earlier.bytes[at..][..mark.len()].fill(0);
    assert_eq!(glb_color(&decoded(&earlier)), [128.0, 3.0, 255.0].map(|byte| byte / 255.0));
    assert!(mesh::hmesh_to_obj(&earlier.bytes, 0).unwrap().0.contains(" 0.5019608 0.011764706 1\n"));
}

#[test]
fn dark_linear_colours_stay_within_one_srgb_step() {
    const DARK: [f32; 3] = [0.001, 0.002, 0.005];
    let mut file = Gltf::default();
    let mut attributes = file.triangle();
    attributes["COLOR_0"] = file.add(&[DARK; 3]).into();
    let source = file.finish(json!({"meshes": [{"primitives": [{"attributes": attributes}]}]}));
    for (settings, format) in [
        ("", VertexFormat::Unorm16x4),
        ("vertices = 'float'", VertexFormat::Float32x4),
        ("vertices = 'fixed'", VertexFormat::Unorm8x4),
        ("convention = 'd3d'", VertexFormat::Unorm8x4Bgra),
        ("vertex-color-space = 'srgb'", VertexFormat::Unorm8x4),
    ] {
        let hmesh = cook(Format::Gltf, &source, settings);
        assert_eq!(color_format(&hmesh), format);
        assert_near(srgb_steps(glb_color(&decoded(&hmesh))), srgb_steps(DARK), 0.501);
        assert_eq!(triangles(&hmesh)[0][0].color[3], 1.0);
    }
    assert_near(glb_color(&cook(Format::Gltf, &source, "container = 'glb'")), DARK, 1e-5);
    assert_eq!(glb_color(&cook(Format::Gltf, &source, "container = 'glb'; vertices = 'float'")), DARK);
}

#[test]
fn either_colour_space_can_be_set_and_raylib_gets_the_sources() {
    let as_painted = [128.0, 3.0, 255.0].map(|byte| byte / 255.0);
    assert_eq!(glb_color(&cook_obj(PAINTED, "container = 'glb'; source-color-space = 'linear'")), as_painted);
    let linear = cook_obj(PAINTED, "vertex-color-space = 'linear'");
    assert_near(Vec3::from_slice(&triangles(&linear)[0][0].color), [0.215_86, 0.000_91, 1.0], 2e-5);

    let recipe = Recipe::new(&settings(""), &Target::preset("raylib").unwrap()).unwrap();
    let source = Source { format: Format::Obj, input: &PAINTED, files: &NoFiles };
    assert_eq!(glb_color(&mesh::cook(&source, &recipe, None).unwrap()), as_painted);
}

#[test]
fn stl_facets_are_coloured_by_either_convention() {
    let colors = |header: &[u8], words: [u16; 2]| {
        let mut file = binary_stl();
        file[6..][..header.len()].copy_from_slice(header);
        for (facet, word) in words.into_iter().enumerate() {
            file[84 + 50 * facet + 48..][..2].copy_from_slice(&word.to_le_bytes());
        }
        let cooked = cook(Format::Stl, file, "");
        assert_eq!(cooked.warnings, [""; 0]);
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|position| corners_at(&cooked, position)[0].color)
    };
    let [red, green, blue] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    assert_eq!(colors(b"", [0x801F, 0]), [blue, [1.0; 4]]);
    assert_eq!(colors(b"COLOR=\0\xFF\0\xFF", [0x001F, 0x8000]), [red, green]);
    assert_eq!(colors(b"COLOR=\0\xFF\0\xFF", [0, 0]), [green, green]);
    assert_eq!(colors(b"", [0x2020, 0x2020]), [[1.0; 4]; 2]);
}
