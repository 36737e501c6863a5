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
fn names_imply_usages() {
    for (name, usage) in [
        ("a/Wall_Normal.PNG", Some(Usage::Normal)),
        ("brick_nor_gl_4k.exr", Some(Usage::Normal)),
        ("crate-orm.tga", Some(Usage::Data)),
        ("rock_ao.png", Some(Usage::Mask)),
        ("sky.hdr", Some(Usage::Hdr)),
        ("normal_maps/abnormal.png", None),
        ("hero_normal_idle.png", None),
        ("hero_normal_01.png", None),
        ("ui/play_button_normal@2x.png", None),
        ("robot_arm.png", None),
        ("brick_arm_2k.jpg", Some(Usage::Data)),
        ("Crate_Normal_OpenGL.png", Some(Usage::Normal)),
        ("wall_normal_map@2x.png", Some(Usage::Normal)),
    ] {
        assert_eq!(Usage::from_name(name), usage, "{name}");
    }
}

#[test]
fn sizes_are_fitted_so_that_uvs_stay_right() {
    for (platform, text, from, to) in [
        ("desktop", "", [250, 250], [252, 252]),
        ("desktop", "", [1, 1], [4, 4]),
        ("desktop", "max-size=10", [40, 20], [8, 8]),
        ("web", "format=rgba8", [4100, 4], [4096, 4]),
        ("ios", "format=pvrtc-4", [16, 8], [16, 16]),
        ("gles2", "", [6, 6], [8, 8]),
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
fn raylib_gets_no_more_than_four_thirds_of_the_top_level() {
    for (width, height, text) in [(32, 32, ""), (64, 8, ""), (24, 40, ""), (16, 2, "format=bgra8")] {
        let desc = on("raylib", width, height, text).unwrap().desc;
        assert!(desc.levels > 1 && desc.total_bytes() <= desc.level_bytes(0) * 4 / 3);
    }
}
