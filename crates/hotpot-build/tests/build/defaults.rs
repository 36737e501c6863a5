//! What a build with no settings makes of ordinary files.

use hotpot_cook::texture::decode::Level;
use hotpot_runtime::texture::Texture;
use hotpot_runtime::{ColorSpace, PixelFormat};
use image::ImageFormat::{Jpeg, Png, Tga};
use serde_json::json;

use crate::models::{TRIANGLE, buffer, gltf};
use crate::project::{Project, assert_says, desc, image, png};

pub fn drawn(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(width, height, |x, y| texel(x, y).into()).write_to(&mut file, Png).unwrap();
    file.into_inner()
}

fn gradient(width: u32, height: u32) -> Vec<u8> {
    drawn(width, height, |x, y| [x as u8, y as u8, 90, 255])
}

fn noise(side: u32) -> Vec<u8> {
    drawn(side, side, |x, y| {
        let mixed = (y * side + x + 1).wrapping_mul(0x9E37_79B9).rotate_left(13).wrapping_mul(0x85EB_CA6B);
        (mixed | 0xFF).to_be_bytes()
    })
}

/// Level 0 of a texture or an image file.
pub fn texels(file: &[u8]) -> image::RgbaImage {
    match Texture::open(file) {
        Ok(texture) => Level::new(&texture, 0).unwrap().decode(0).unwrap().into_rgba8(),
        Err(_) => image::load_from_memory(file).unwrap().into_rgba8(),
    }
}

/// A project whose glTF model has `file`, called `name`, as its base colour.
fn with_model(name: &str, file: &[u8], sampler: serde_json::Value) -> Project {
    let mut model: serde_json::Value = gltf(json!({"uri": name}), 4).parse().unwrap();
    model["materials"][0] = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    (model["samplers"], model["textures"][0]["sampler"]) = (json!([sampler]), json!(0));
    let project = Project::new();
    project
        .write("g.gltf", model.to_string())
        .write(name, file)
        .write("g.bin", [buffer(1.0), vec![0; 4]].concat());
    project
}

#[test]
fn a_sprite_keeps_its_size_and_the_summary_says_what_that_costs() {
    let project = Project::new();
    project.write("hero.png", gradient(35, 38));
    for _ in 0..2 {
        let summary = project.build_as_if_clean().summary;
        assert_eq!((summary.uncompressed, summary.blocks_would_save, summary.resized), (1, 4936, 0));
    }
    assert_eq!(texels(&project.read("cooked/desktop/hero.dds")), texels(&gradient(35, 38)));
    assert_eq!(project.build_for("gles1").summary.resized, 1);
    assert_eq!(project.manifest("[platform.desktop]\nresize = 'blocks'").build().summary.uncompressed, 0);
    let cooked = desc(&project.read("cooked/desktop/hero.dds"));
    assert_eq!((cooked.format, cooked.width, cooked.height), (PixelFormat::Bc7, 36, 40));
}

#[test]
fn on_the_web_what_is_not_compressed_is_an_image_file_no_larger_than_its_source() {
    let sources = [
        ("odd.png", gradient(35, 38), "odd.png"),
        ("photo.jpeg", image(35, 38, 1, Jpeg), "photo.jpeg"),
        ("raw.tga", image(35, 38, 1, Tga), "raw.png"),
        ("noise.png", noise(16), "noise.png"),
        ("floor_pixelart.png", gradient(16, 16), "floor_pixelart.png"),
    ];
    let project = Project::new();
    project.manifest("[platform.web]").write("even.png", gradient(36, 40));
    sources.iter().for_each(|(name, file, _)| _ = project.write(name, file));
    project.build_as_if_clean();
    assert_eq!(desc(&project.read("cooked/web/even.ktx2")).format, PixelFormat::Etc1s);
    for (name, source, output) in &sources {
        let cooked = project.read(&format!("cooked/web/{output}"));
        let shown = image::load_from_memory_with_format(source, image::ImageFormat::from_path(name).unwrap());
        assert!(cooked.len() <= source.len() && texels(&cooked) == shown.unwrap().into_rgba8(), "{name}");
    }
    assert_eq!(project.build().counts(), [0, 0, 6, 0]);

    // The name follows the content, and a damaged source keeps its last good output.
    project.write("odd.png", gradient(36, 36)).write("even.png", gradient(37, 40)).build_as_if_clean();
    assert_eq!(project.write("even.png", &gradient(37, 40)[..20]).build().summary.failed, 1);
    assert_eq!(project.outputs()[0], "web/even.png");
    assert!(project.outputs().contains(&"web/odd.ktx2".into()));
}

#[test]
fn a_size_that_an_engine_misloads_from_a_texture_file_stays_a_png() {
    for (platform, width, height) in [("bevy", 64, 1), ("raylib", 35, 38)] {
        let (project, source) = (Project::new(), gradient(width, height));
        assert_eq!(project.write("a.png", &source).build_for(platform).summary.resized, 0);
        assert_eq!(texels(&project.read(&format!("cooked/{platform}/a.png"))), texels(&source));
    }
}

#[test]
fn only_a_large_filtered_image_of_a_model_is_resampled() {
    for (side, filter, expected) in [
        (130, 9729, (PixelFormat::Bc7, 132)),
        (130, 9728, (PixelFormat::Rgba8, 130)),
        (10, 9729, (PixelFormat::Rgba8, 10)),
    ] {
        let project = with_model("t.png", &gradient(side, side), json!({"magFilter": filter}));
        assert_eq!(project.build_as_if_clean().summary.resized, 0);
        let cooked = desc(&project.read("cooked/desktop/t.dds"));
        assert_eq!((cooked.format, cooked.width), expected);
    }
}

#[test]
fn a_palette_that_is_sampled_with_nearest_keeps_its_colours() {
    let palette = gradient(8, 8);
    let project = with_model("t.png", &palette, json!({"magFilter": 9728}));
    for output in
        ["desktop/t.dds", "android/t.ktx2", "gles1/t.ktx", "web/t.png", "raylib/t.png", "bevy/t.ktx2"]
    {
        assert_eq!(project.build_for(output.split('/').next().unwrap()).errors, "");
        assert_eq!(texels(&project.read(&format!("cooked/{output}"))), texels(&palette), "{output}");
    }
}

#[test]
fn a_nearest_image_that_must_grow_keeps_its_hard_edges() {
    let checks = drawn(10, 10, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [200, 0, 0, 255] });
    let project = with_model("t.png", &checks, json!({"magFilter": 9728}));
    project.build_for("gles2");
    let (source, cooked) = (texels(&checks), texels(&project.read("cooked/gles2/t.ktx")));
    assert_eq!(cooked.dimensions(), (16, 16));
    assert!(
        cooked
            .enumerate_pixels()
            .all(|(x, y, texel)| *texel == source[((2 * x + 1) * 10 / 32, (2 * y + 1) * 10 / 32)])
    );
}

#[test]
fn sixteen_bit_heights_keep_their_steps_or_a_warning_says_so() {
    let mut file = std::io::Cursor::new(Vec::new());
    let heights = image::ImageBuffer::from_fn(16, 16, |x, y| image::Luma([(y * 16 + x) as u16]));
    heights.write_to(&mut file, Png).unwrap();
    let project = Project::new();
    project.write("heightmap.png", file.get_ref());
    for platform in ["raylib", "love"] {
        assert_eq!(project.build_for(platform).warnings, "");
        assert!(project.read(&format!("cooked/{platform}/heightmap.png")) == *file.get_ref());
    }
    assert_eq!(project.build_for("web").warnings, "");
    assert_eq!(desc(&project.read("cooked/web/heightmap.ktx2")).format, PixelFormat::R16f);
    assert_says(&project.build_for("gles2").warnings, &["heightmap.png", "8 bits"]);
}

#[test]
fn a_models_images_get_gpu_formats_with_mips_for_bevy_and_raylib() {
    let project = with_model("t.png", &gradient(64, 32), json!({}));
    for (platform, name, format, size) in
        [("bevy", "t.ktx2", PixelFormat::Bc7, [64, 32]), ("raylib", "t.dds", PixelFormat::Bc1, [64, 64])]
    {
        assert_eq!(project.build_for(platform).errors, "");
        let cooked = desc(&project.read(&format!("cooked/{platform}/{name}")));
        assert_eq!((cooked.format, [cooked.width, cooked.height], cooked.levels), (format, size, 7));
        let model = project.text(&format!("cooked/{platform}/g.glb"));
        assert!(model.contains(name) && !model.contains("KHR_texture_basisu"), "{model}");
    }
}

#[test]
fn an_engine_that_takes_only_image_files_gets_the_source() {
    let jpeg = image(64, 64, 1, Jpeg);
    let project = with_model("t.jpg", &jpeg, json!({}));
    project.manifest("[platform.godot]").build_as_if_clean();
    assert!(
        project.read("cooked/godot/t.jpg") == jpeg && project.text("cooked/godot/g.glb").contains("t.jpg")
    );
    project.manifest("[platform.godot]\nmax-size = 32").build_as_if_clean();
    assert_eq!(texels(&project.read("cooked/godot/t.png")).width(), 32);
}

#[test]
fn nothing_but_basis_is_put_behind_its_extension() {
    for (file, settings, output) in [
        (gradient(64, 64), "min-psnr = 20", "t.ktx2"),
        (gradient(64, 64), "min-psnr = 90", "t.png"),
        (noise(16), "", "t.png"),
    ] {
        let project = with_model("t.png", &file, json!({}));
        let built = project.manifest(&format!("[platform.threejs]\n{settings}")).build_as_if_clean();
        assert_eq!((&*built.warnings, &*project.outputs()[1]), ("", &*format!("threejs/{output}")));
        let is_basis = Texture::open(&project.read(&format!("cooked/threejs/{output}")))
            .is_ok_and(|it| it.desc().format.is_basis());
        assert_eq!(is_basis, output == "t.ktx2");
        assert_eq!(project.text("cooked/threejs/g.glb").contains("KHR_texture_basisu"), is_basis);
    }
}

#[test]
fn names_siblings_and_texels_decide_the_usage() {
    let hill = |green: fn(u8) -> u8| {
        drawn(8, 8, move |x, y| [100 + 8 * x as u8, green(100 + 8 * y as u8), 250, 255])
    };
    let project = Project::new();
    project.write("rock_nor_gl.png", hill(|up| up)).write("rock_nor_dx.png", hill(|up| 255 - up));
    project
        .write("T_Crate_N.png", hill(|up| up))
        .write("T_Crate_D.png", png(1))
        .write("play_normal.png", png(2));
    project
        .write("a.obj", format!("mtllib a.mtl\n{TRIANGLE}"))
        .write("a.mtl", "newmtl m\nnorm a_NormalDX.png\n");
    let built = project.write("a_NormalDX.png", hill(|up| 255 - up)).build_as_if_clean();
    let cooked = |name: &str| project.read(&format!("cooked/desktop/{name}.dds"));
    for name in ["rock_nor_dx", "T_Crate_N", "a_NormalDX"] {
        assert_eq!(desc(&cooked(name)).format, PixelFormat::Bc5);
        let (found, twin) = (texels(&cooked(name)), texels(&cooked("rock_nor_gl")));
        assert!(found.iter().zip(twin.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
    }
    assert!(
        ["T_Crate_D", "play_normal"].iter().all(|name| desc(&cooked(name)).color_space == ColorSpace::Srgb)
    );
    assert_says(
        &built.explained,
        &["play_normal.png: usage is not normal", "T_Crate_N.png: usage = \"normal\" from its name"],
    );
}

#[test]
fn sources_that_share_a_stem_each_get_a_name() {
    let project = Project::new();
    project.write("a.png", png(1)).write("a.jpg", image(8, 8, 2, Jpeg)).write("a.tga", image(8, 8, 3, Tga));
    project.write("m.obj", format!("mtllib m.mtl\n{TRIANGLE}")).write("m.mtl", "newmtl m\nmap_Kd a.jpg\n");
    project.write("m.stl", "solid m\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid m\n");
    assert_says(
        &project.build_as_if_clean().warnings,
        &["a.jpg: it is cooked to a.jpg.dds, since a.png takes the name a.dds"],
    );
    assert_eq!(
        project.outputs(),
        ["a.dds", "a.jpg.dds", "a.tga.dds", "m.hmesh", "m.stl.hmesh"].map(|name| format!("desktop/{name}"))
    );
    assert_says(&project.text("cooked/desktop/m.hmesh"), &["a.jpg.dds"]);
    project.remove("a.png").remove("a.tga").build_as_if_clean();
    assert_eq!(project.outputs()[..2], ["desktop/a.dds", "desktop/m.hmesh"]);
}

#[test]
fn working_files_ship_only_when_a_rule_says_so() {
    let project = Project::new();
    project.write("level.blend", "BLENDER").write("sky.KRA", "PK").write("sky.png", png(1));
    assert_eq!(
        (project.build_as_if_clean().summary.working_files, project.outputs()),
        (2, vec!["desktop/sky.dds".into()])
    );
    let built = project.manifest("[[rule]]\nmatch = '*.blend'\nkind = 'copy'").build_as_if_clean();
    assert_eq!((built.summary.working_files, &*project.outputs()[0]), (1, "desktop/level.blend"));
}

#[test]
fn a_file_that_only_has_the_extension_of_an_asset_is_told_how_to_ship() {
    for name in ["level1.stl", "level1.ply", "level1.fbx", "level1.hdr"] {
        let project = Project::new();
        let errors = project.write(name, "(supertux-level (version 3))\n").build().errors;
        assert_says(&errors, &[name, "kind = \"copy\""]);
    }
}

#[test]
fn a_setting_that_changes_nothing_anywhere_is_a_warning() {
    let project = Project::new();
    project.write("a.png", png(1)).write("notes.txt", "");
    for (manifest, warning) in [
        ("[platform.android]\nrdo = 1.5", "hotpot.toml:2: `rdo` has no effect: it applies to bc1"),
        ("[[rule]]\nmatch = '*.png'\nlods = 2", "hotpot.toml:3: `lods` has no effect: no model"),
        ("[[rule]]\nmatch = '*.txt'\nusage = 'ui'", "hotpot.toml:3: `usage` has no effect: no texture"),
        ("[[rule]]\nmatch = '*.png'\npin = true", "hotpot.toml:3: `pin` has no effect"),
        ("[platform.android]\n[platform.desktop]\n[[rule]]\nmatch = '*.png'\nrdo = 1.5", ""),
    ] {
        for _ in 0..2 {
            let warnings = project.manifest(manifest).build().warnings;
            assert!(
                warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
                "{manifest}: {warnings}"
            );
        }
    }
    assert_eq!(project.build_for("android").warnings, "");
}

#[test]
fn a_rule_for_some_of_an_atlas_is_followed_or_reported() {
    let project = Project::new();
    project.write("s/a.png", gradient(16, 16)).write("s/b.png", gradient(12, 12));
    let with_rule =
        |rule| format!("[[atlas]]\nname = 's'\nmatch = 's/*'\n[[rule]]\nmatch = 's/a.png'\n{rule}");
    for (rule, format, warning) in [
        ("usage = 'pixel-art'", PixelFormat::Rgba8, ""),
        ("format = 'bc1'", PixelFormat::Bc7, "only some of its sprites"),
    ] {
        let warnings = project.manifest(&with_rule(rule)).build_as_if_clean().warnings;
        assert!(warnings.contains(warning) && warnings.is_empty() == warning.is_empty(), "{warnings}");
        assert_eq!(desc(&project.read("cooked/desktop/s-0.dds")).format, format);
    }
}
