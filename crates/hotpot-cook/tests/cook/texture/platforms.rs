use hotpot_cook::texture::{PRESETS, Usage};

use super::*;

fn on(platform: &str, width: u32, height: u32, text: &str) -> hotpot_cook::Result<Cooked> {
    cook_for(
        Target::preset(platform).unwrap(),
        &[png(width, height, |x, _| if x < width / 2 { RED } else { WHITE })],
        text,
    )
}

#[test]
fn every_usage_cooks_to_something_that_each_preset_loads() {
    let sources = [png(10, 6, |_, _| WHITE), png(10, 6, |x, _| [9, 99, 199, x as u8 * 28])];
    for name in PRESETS {
        let target = Target::preset(name).unwrap();
        let mut listed = target.loads.iter().flat_map(|loads| &loads.formats);
        assert!(listed.all(|format| format == "astc" || PixelFormat::from_name(format).is_some()), "{name}");
        for usage in <Usage as clap::ValueEnum>::value_variants() {
            let recipe = Recipe::new(settings(&format!("usage={usage}")), target.clone()).unwrap();
            assert_eq!(
                serde_json::from_str::<Recipe>(&serde_json::to_string(&recipe).unwrap()).unwrap(),
                recipe
            );
            for (source, has_alpha) in sources.iter().zip([false, true]) {
                let cooked = match texture::cook(&[Input { name: "", bytes: source }], &recipe) {
                    Err(error)
                        if !cfg!(all(feature = "astc", feature = "basis"))
                            && error.message.contains("no codec") =>
                    {
                        continue;
                    }
                    cooked => cooked.unwrap_or_else(|error| panic!("{usage} on {name}: {error}")),
                };
                let format = Format::setting_for(cooked.desc.format);
                assert!(target.loads(recipe.container, format), "{usage} on {name}: {format}");
                assert!(
                    !has_alpha || format.has_alpha() || !cooked.warnings.is_empty(),
                    "{usage} on {name}: {format}"
                );
            }
        }
    }
}

#[test]
fn auto_follows_the_usage() {
    let format = |platform, text| on(platform, 8, 8, text).unwrap().desc.format.to_string();
    assert_eq!(
        ["", "usage=normal", "usage=hdr", "usage=pixel-art"].map(|text| format("desktop", text)),
        ["bc7", "bc5", "bc6h", "rgba8"]
    );
    assert_eq!(
        ["desktop-legacy", "gles3", "gles1"].map(|platform| format(platform, "")),
        ["bc1", "etc2", "rgb565"]
    );
    let grey = [png(8, 8, |x, _| [x as u8, x as u8, x as u8, 255])];
    let desktop =
        |text| cook_for(Target::preset("desktop").unwrap(), &grey, text).unwrap().desc.format.to_string();
    assert_eq!(
        [desktop("usage=mask"), desktop("usage=data"), format("desktop", "usage=mask")],
        ["bc4", "bc7", "bc7"]
    );
}

#[test]
fn sizes_are_fitted_so_that_uvs_stay_right() {
    for (platform, text, from, to) in [
        ("desktop", "resize=blocks", [250, 250], [252, 252]),
        ("desktop", "format=bc7", [1, 1], [4, 4]),
        ("desktop", "max-size=10", [40, 20], [8, 8]),
        ("web", "format=rgba8", [4100, 4], [4096, 4]),
        ("ios", "format=pvrtc-4", [16, 8], [16, 16]),
        ("gles2", "mips=full", [6, 6], [8, 8]),
        ("gles2", "mips=none", [6, 6], [6, 6]),
        ("gles1", "", [1100, 90], [1024, 64]),
    ] {
        let cooked = on(platform, from[0], from[1], text).unwrap();
        assert_eq!(
            ([cooked.desc.width, cooked.desc.height], cooked.desc.true_size),
            (to, to),
            "{platform} {text}"
        );
        assert!(from == to || cooked.notes.iter().any(|note| note.contains(&format!("{}×{}", to[0], to[1]))));
        if from[0] > 16 && !text.contains("pvrtc") {
            let top = level(&cooked, 0);
            assert!(
                top[(to[0] / 2 - 2, 0)][1] < 100 && top[(to[0] / 2 + 1, 0)][1] > 200,
                "{platform} {text}"
            );
        }
    }
}

#[test]
fn exact_images_are_never_resampled_to_fit() {
    let plain = on("desktop", 10, 6, "usage=ui").unwrap().desc;
    assert_eq!((plain.format, plain.width, plain.levels), (PixelFormat::Rgba8, 10, 1));
    for (platform, text, padded) in [
        ("desktop", "format=bc1", 12),
        ("gles1", "", 16),
        ("bevy", "format=bc1", 12),
        ("gles1", "container=pvr", 16),
    ] {
        let cooked = on(platform, 10, 6, &format!("usage=pixel-art {text}")).unwrap();
        let desc = *Texture::open(&cooked.bytes).unwrap().desc();
        assert_eq!((desc.width, desc.height, desc.true_size), (padded, 8, [10, 6]), "{platform}");
        assert_eq!([4, 5].map(|x| level(&cooked, 0)[(x, 5)].0), [RED, WHITE]);
    }
}

#[test]
fn what_a_platform_cannot_load_is_refused_with_the_fix() {
    for (platform, text, fix) in [
        ("gles1", "format=bc7", "rgb565"),
        ("love", "container=ktx2", "dds"),
        ("love", "mips=2", "none or full"),
        ("gles1", "shape=cube", "2d"),
        ("gles1", "resize=20x20", "16x16"),
    ] {
        let message = on(platform, 16, 16, text).unwrap_err().message;
        assert!(message.contains(platform) && message.contains(fix), "{message}");
    }
    assert!(try_cook(&[png(20, 8, |_, _| RED)], "format=pvrtc-4").unwrap_err().message.contains("16x8"));
}

#[test]
fn an_image_keeps_its_size_and_texels_wherever_any_format_loads_it() {
    let source = |x: u32, y: u32| [x as u8 * 7, y as u8 * 6, 99, 255];
    for name in PRESETS.into_iter().filter(|&name| name != "gles1") {
        let cooked = cook_for(Target::preset(name).unwrap(), &[png(35, 38, source)], "").unwrap();
        assert_eq!(
            (cooked.desc.width, cooked.desc.height, cooked.size_cost.is_resized),
            (35, 38, false),
            "{name}"
        );
        let top = level(&cooked, 0);
        [(0, 0), (17, 20), (34, 37)]
            .into_iter()
            .for_each(|(x, y)| assert_near(top[(x, y)].0, source(x, y), 12));
    }
    assert!(on("gles1", 35, 38, "").unwrap().size_cost.is_resized);
    assert!(on("android", 4100, 4, "").unwrap().size_cost.is_resized);
    assert!(!on("android", 4100, 4, "max-size=64").unwrap().size_cost.is_resized);
    let [kept, blocks] = ["", "resize=blocks"].map(|text| on("desktop", 35, 38, text).unwrap());
    assert_eq!(kept.size_cost.blocks_would_save, kept.desc.gpu_bytes() - blocks.desc.gpu_bytes());
}

#[test]
fn raylib_gets_a_whole_chain_that_it_reads_exactly_or_one_level() {
    let square = on("raylib", 32, 32, "").unwrap();
    let linear_size = word(&square.bytes, 20) as usize;
    assert_eq!((square.desc.levels, linear_size + linear_size / 3), (6, square.bytes.len() - 128));
    for (width, height, text) in [(64, 8, ""), (24, 24, ""), (16, 16, "format=bgra8"), (35, 38, "")] {
        let desc = on("raylib", width, height, text).unwrap().desc;
        assert_eq!((desc.width, desc.height, desc.levels), (width, height, 1));
    }
    assert!(on("raylib", 32, 32, "mips=3").unwrap_err().message.contains("none or full"));
}

#[test]
fn godot_gets_no_one_bit_alpha_and_mips_only_where_it_sizes_them_right() {
    assert!(on("godot", 8, 8, "format=bc1a").unwrap_err().message.contains("godot cannot load bc1a"));
    assert_eq!(
        [(16, 8), (12, 12)].map(|(width, height)| on("godot", width, height, "").unwrap().desc.levels),
        [5, 1]
    );
}

#[test]
fn love_leaves_pixel_art_uncompressed_in_any_container() {
    assert_eq!(on("love", 8, 8, "usage=pixel-art container=dds").unwrap().desc.format, PixelFormat::Rgba8);
    assert!(on("love", 8, 8, "usage=pixel-art").unwrap().bytes.starts_with(b"\x89PNG"));
}

#[test]
fn threejs_gets_a_panorama_bottom_row_first_with_no_mips() {
    let sky = image::Rgb32FImage::from_fn(64, 32, |_, y| [if y < 16 { 8.0 } else { 0.25 }; 3].into());
    let files = [saved(sky, ImageFormat::Hdr)];
    let cook = |text| cook_for(Target::preset("threejs").unwrap(), &files, text);
    let cooked = cook("").unwrap();
    assert_eq!((cooked.desc.levels, image_at(&cooked, 0, 0).into_rgb32f()[(0, 0)].0), (1, [0.25; 3]));
    assert!(cooked.bytes.len() < files[0].len());
    assert!(cook("shape=cube").unwrap_err().message.contains("shape = 2d"));
}

#[test]
fn threejs_gets_cubes_and_arrays_only_in_formats_that_it_loads_as_such() {
    let strip = [png(60, 10, |x, y| [noise(x, y)[0], noise(x, y)[1], 0, 255])];
    let cook = |text: &str| cook_for(Target::preset("threejs").unwrap(), &strip, text);
    for text in ["shape=cube", "shape=array", "shape=cube usage=pixel-art", "shape=cube min-psnr=60"] {
        assert!(cook(text).unwrap().desc.format.is_basis(), "{text}");
    }
    for text in ["shape=cube format=rgba8", "shape=array format=bc7", "usage=data format=etc2"] {
        assert!(cook(text).unwrap_err().message.contains("set format to auto"), "{text}");
    }
}

#[test]
fn a_png_that_cooking_would_only_enlarge_is_passed_through() {
    let mut indexed = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut indexed, 64, 64);
    encoder.set_color(::png::ColorType::Indexed);
    encoder.set_depth(::png::BitDepth::Two);
    encoder.set_compression(::png::Compression::High);
    encoder.set_palette(vec![0, 0, 0, 200, 0, 0, 0, 200, 0, 0, 0, 200]);
    encoder.set_trns(vec![0]);
    let rows = Vec::from_iter((0..1024).map(|at| noise(at % 48, 0)[0]));
    encoder.write_header().unwrap().write_image_data(&rows).unwrap();
    let cook = |text| cook_for(Target::unlimited(), &[indexed.clone()], text).unwrap().bytes;
    let shown = |file: &[u8]| image::load_from_memory(file).unwrap().into_rgba8();
    let (source, cooked) = (shown(&indexed), cook("container=png"));
    assert!(cooked.len() <= indexed.len());
    assert!(source.pixels().zip(shown(&cooked).pixels()).all(|(a, b)| a == b || a[3] + b[3] == 0));
    let flipped = shown(&cook("container=png flip-y=true"));
    assert!((0..64).all(|x| flipped[(x, 0)][3] == source[(x, 63)][3]));
}

#[test]
fn a_setting_that_changes_nothing_says_why() {
    let idle = |platform, text: &str| {
        let recipe = Recipe::new(settings(text), Target::preset(platform).unwrap()).unwrap();
        recipe.idle_settings(&recipe.settings, &[]).join("\n")
    };
    assert_eq!(
        idle("android", "rdo=1"),
        "rdo has no effect: it applies to bc1, bc3 and bc7, not to astc-6x6"
    );
    for text in ["dither=ordered", "normal-y=down", "usage=normal rdo=1", "format=rgba8 effort=best"] {
        assert!(idle("desktop", text).contains("has no effect"), "{text}");
    }
    assert_eq!(
        idle("desktop", "rdo=1 effort=best metric=perceptual resize=blocks") + &idle("gles1", "dither=none"),
        ""
    );
}
