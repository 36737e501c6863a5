//! Atlases, judged by redrawing each sprite from the pages and the metadata.

use std::collections::BTreeSet;
use std::io::Cursor;

use hotpot_cook::atlas::{self, AtlasSettings, Cooked, Sprite};
use hotpot_cook::texture::decode::Level;
use hotpot_cook::texture::{PRESETS, Recipe, Target};
use hotpot_runtime::atlas::Atlas;
use hotpot_runtime::texture::Texture;
use image::{Rgba, RgbaImage};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);
const PNG: &str = "container = 'png'";

type Named = (String, RgbaImage);

fn cook_for(target: Target, images: &[Named], layout: &str, pages: &str) -> hotpot_cook::Result<Cooked> {
    let encode = |(_, image): &Named| {
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        png.into_inner()
    };
    let files = Vec::from_iter(images.iter().map(encode));
    let sprites = Vec::from_iter(images.iter().zip(&files).map(|((name, _), bytes)| Sprite {
        name,
        bytes,
        pixel_art: name.contains("pixel"),
    }));
    let settings: AtlasSettings = toml::from_str(layout).unwrap();
    atlas::cook("ui/sheet", &sprites, &settings, &Recipe::new(toml::from_str(pages).unwrap(), target)?)
}

fn cook(images: &[Named], layout: &str, pages: &str) -> Cooked {
    cook_for(Target::unlimited(), images, layout, pages).unwrap()
}

fn solid(name: &str, width: u32, height: u32, color: Rgba<u8>) -> Named {
    (name.into(), RgbaImage::from_pixel(width, height, color))
}

/// Opaque, with no two texels alike, and unlike the picture of any other `seed`.
fn patterned(name: &str, width: u32, height: u32, seed: u8) -> Named {
    (name.into(), RgbaImage::from_fn(width, height, |x, y| Rgba([x as u8, y as u8, seed, 255])))
}

fn framed((name, image): Named, [left, top, right, bottom]: [u32; 4]) -> Named {
    let mut frame = RgbaImage::new(left + image.width() + right, top + image.height() + bottom);
    image::imageops::replace(&mut frame, &image, left.into(), top.into());
    (name, frame)
}

/// A level of a page, with rows in the order that they are stored.
fn level(cooked: &Cooked, page: usize, level: u32) -> RgbaImage {
    let bytes = &cooked.pages[page].bytes;
    match Texture::open(bytes) {
        Ok(texture) => Level::new(&texture, level).unwrap().decode(0).unwrap().into_rgba8(),
        Err(_) => image::load_from_memory(bytes).unwrap().into_rgba8(),
    }
}

/// Samples each sprite's quad at the centres of its texels, as a game would.
fn assert_redraws(cooked: &Cooked, images: &[Named]) {
    let atlas = Atlas::open(&cooked.hatlas).unwrap();
    let pages = Vec::from_iter((0..cooked.pages.len()).map(|page| level(cooked, page, 0)));
    assert_eq!(atlas.sprites().len(), images.len());
    for (name, source) in images {
        let sprite = atlas.find(name).unwrap();
        let (page, [origin, right, _, below]) = (&pages[sprite.page], sprite.uvs);
        let mut drawn = RgbaImage::new(sprite.source_size[0], sprite.source_size[1]);
        for (x, y) in (0..sprite.size[1]).flat_map(|y| (0..sprite.size[0]).map(move |x| (x, y))) {
            let (across, down) =
                ((x as f32 + 0.5) / sprite.size[0] as f32, (y as f32 + 0.5) / sprite.size[1] as f32);
            let [u, v] = [0, 1]
                .map(|at| origin[at] + across * (right[at] - origin[at]) + down * (below[at] - origin[at]));
            let texel = page[((u * page.width() as f32) as u32, (v * page.height() as f32) as u32)];
            if texel[3] != 0 {
                drawn[(x + sprite.offset[0], y + sprite.offset[1])] = texel;
            }
        }
        assert!(drawn == *source, "{name} is not redrawn from {sprite:?}");
    }
}

fn sheet(cooked: &Cooked, page: usize) -> Value {
    serde_json::from_slice(&cooked.sheets[page].1).unwrap()
}

#[test]
fn neighbours_never_bleed_through_filters_blocks_or_mips() {
    let mut images = Vec::from_iter((0..8).map(|n| solid(&format!("blue{n}"), 5 + n % 3, 5 + n / 3, BLUE)));
    images.push(solid("red", 5, 5, RED));
    for (layout, pages) in [
        ("", "format = 'bc1'\nmips = 3"),
        ("", "format = 'bc1'"),
        ("", "format = 'bc7'\nmips = 2\nflip-y = true"),
        ("extrude = 0", "format = 'bc3'\nmips = 3"),
        ("padding = 3", "format = 'rgba8'\nmips = 4"),
        ("", "format = 'rgba8'\nmips = 3\nfilter = 'tent'"),
        ("", "format = 'rgba8'\nmips = 3\nfilter = 'lanczos'"),
    ] {
        let cooked = cook(&images, layout, pages);
        let (atlas, desc) = (Atlas::open(&cooked.hatlas).unwrap(), cooked.pages[0].desc);
        for number in 0..desc.levels {
            let texels = level(&cooked, 0, number);
            // The texels, on each axis, that a bilinear sample within a sprite's rectangle can weigh.
            let reached = |sprite: hotpot_runtime::atlas::Sprite| {
                [0, 1].map(|axis| {
                    let side = [texels.width(), texels.height()][axis] as f32;
                    let ends = [0, 2].map(|corner| sprite.uvs[corner][axis] * side - 0.5);
                    let (low, high) = (ends[0].min(ends[1]) + 1e-3, ends[0].max(ends[1]) - 1e-3);
                    low.floor() as u32..=(high.ceil().min(side - 1.0) as u32)
                })
            };
            let [across, down] = reached(atlas.find("red").unwrap());
            for (x, y) in down.flat_map(|y| across.clone().map(move |x| (x, y))) {
                let Rgba([red, _, blue, alpha]) = texels[(x, y)];
                assert!(
                    alpha == 0 || (red > 250 && blue < 2),
                    "{pages}: level {number} has {red}, {blue} at {x}, {y}"
                );
                assert!(alpha == 255 || layout == "extrude = 0", "{pages}: level {number} fades at {x}, {y}");
            }
            let mut taken = BTreeSet::new();
            for sprite in atlas.sprites() {
                let block = desc.format.info().block_width << number;
                let [across, down] = [0, 1].map(|at| {
                    sprite.position[at] / block..=(sprite.position[at] + sprite.size[at] - 1) / block
                });
                assert!(
                    down.flat_map(|y| across.clone().map(move |x| (x, y))).all(|block| taken.insert(block))
                );
            }
        }
    }
}

#[test]
fn trimming_is_recorded_and_the_border_repeats_the_trimmed_edge() {
    let images = [framed(solid("a.png", 3, 5, RED), [2, 1, 5, 2])];
    let cooked = cook(&images, "", PNG);
    let expected = json!({
        "frames": {"a.png": {
            "frame": {"x": 1, "y": 1, "w": 3, "h": 5},
            "rotated": false,
            "trimmed": true,
            "spriteSourceSize": {"x": 2, "y": 1, "w": 3, "h": 5},
            "sourceSize": {"w": 10, "h": 8},
        }},
        "meta": {"app": "hotpot", "image": "sheet-0.png", "size": {"w": 5, "h": 7}, "scale": "1"},
    });
    assert_eq!(sheet(&cooked, 0), expected);
    assert_eq!(level(&cooked, 0, 0), RgbaImage::from_pixel(5, 7, RED));
    assert_eq!(sheet(&cook(&images, "trim = false", PNG), 0)["frames"]["a.png"]["frame"]["w"], 10);
}

#[test]
fn a_turned_sprite_lies_clockwise_and_keeps_its_upright_size() {
    let images = [framed(patterned("tall", 3, 30, 1), [2, 1, 5, 2]), patterned("wide", 30, 3, 2)];
    let cooked = cook(&images, "rotate = true", PNG);
    let atlas = Atlas::open(&cooked.hatlas).unwrap();
    let turned = atlas.sprites().find(|sprite| sprite.rotated).unwrap();
    let ([x, y], [width, height]) = (turned.position, turned.size);
    assert_eq!(
        level(&cooked, 0, 0)[(x + height - 1, y)].0[..2],
        [0, 0],
        "the top left goes to the top right"
    );
    assert_eq!(
        sheet(&cooked, 0)["frames"][turned.name]["frame"],
        json!({"x": x, "y": y, "w": width, "h": height})
    );
    assert_redraws(&cooked, &images);
}

#[test]
fn sprites_spill_onto_more_pages_and_one_too_large_is_refused() {
    let names = ["a/x.png", "b/x.png", "c.png", "\"quoted\"\n.png", "grön 草.png"];
    let mut images = Vec::from_iter(names.iter().zip(0..).map(|(name, seed)| patterned(name, 40, 40, seed)));
    let settings = "container = 'png'\nmax-size = 64";
    let cooked = cook(&images, "", settings);
    assert_redraws(&cooked, &images);
    assert_eq!(
        (cooked.pages.len(), &*cooked.pages[4].name, &*cooked.sheets[4].0),
        (5, "ui/sheet-4.png", "ui/sheet-4.json")
    );
    let related = json!(["sheet-1.json", "sheet-2.json", "sheet-3.json", "sheet-4.json"]);
    assert_eq!(sheet(&cooked, 0)["meta"]["related_multi_packs"], related);
    let listed = (0..5)
        .flat_map(|page| Vec::from_iter(sheet(&cooked, page)["frames"].as_object().unwrap().keys().cloned()));
    assert_eq!(BTreeSet::from_iter(listed), names.map(String::from).into());

    images.push(patterned("whole page.png", 64, 63, 9));
    assert_redraws(&cook(&images, "padding = 2", settings), &images);
    images.push(solid("huge.png", 100, 100, RED));
    let error = cook_for(Target::unlimited(), &images, "", settings).unwrap_err();
    assert!(
        error.located("").starts_with("huge.png: the sprite is 100×100")
            && error.message.contains("max-size")
    );
}

#[test]
fn a_page_is_not_added_when_another_order_avoids_it() {
    let sizes = [(14, 2), (2, 14), (3, 5), (3, 5), (3, 5)];
    let images =
        Vec::from_iter(sizes.iter().zip(0..).map(|(&(w, h), n)| patterned(&format!("{n}x"), w, h, n)));
    assert_eq!(cook(&images, "rotate = true", "container = 'png'\nmax-size = 16").pages.len(), 1);
}

#[test]
fn equal_pictures_are_stored_once_and_empty_ones_are_kept() {
    let images = [
        patterned("a", 20, 20, 0),
        framed(patterned("b", 20, 20, 0), [3, 4, 0, 0]),
        ("empty".into(), RgbaImage::new(50, 50)),
    ];
    let cooked = cook(&images, "", PNG);
    let atlas = Atlas::open(&cooked.hatlas).unwrap();
    assert_eq!(atlas.find("a").unwrap().position, atlas.find("b").unwrap().position);
    assert_eq!(atlas.find("empty").unwrap().size, [1, 1]);
    assert_redraws(&cooked, &images);
}

#[test]
fn frames_are_in_natural_order() {
    let names = [
        "walk_10.png",
        "walk_2.png",
        "walk_01.png",
        "run/1.png",
        "run/0.png",
        "idle1.png",
        "Die (2).png",
        "Die (1).png",
    ];
    let cooked = cook(&names.map(|name| solid(name, 2, 2, RED)), "", PNG);
    let walk = ["walk_01.png", "walk_2.png", "walk_10.png"];
    let expected =
        json!({"Die": ["Die (1).png", "Die (2).png"], "run": ["run/0.png", "run/1.png"], "walk": walk});
    assert_eq!(sheet(&cooked, 0)["animations"], expected);
    let atlas = Atlas::open(&cooked.hatlas).unwrap();
    let frames = atlas.animation(atlas.find_animation("walk").unwrap()).unwrap().frames();
    assert_eq!(Vec::from_iter(frames.map(|frame| atlas.sprite(frame).unwrap().name)), walk);
    assert!(atlas.sprites().skip(5).map(|sprite| sprite.name).eq(walk));
}

#[test]
fn an_animation_stays_on_one_page_when_that_costs_no_page() {
    let frame =
        |n: u32| patterned(&format!("{}{}", ["a", "b", "c"][n as usize % 3], n / 3), 20 + n / 3, 28, n as u8);
    let cooked = cook(&Vec::from_iter((0..12).map(frame)), "", "container = 'png'\nmax-size = 64");
    let atlas = Atlas::open(&cooked.hatlas).unwrap();
    assert_eq!((atlas.pages().len(), atlas.animations().len()), (3, 3));
    for animation in atlas.animations() {
        assert_eq!(
            BTreeSet::from_iter(animation.frames().map(|frame| atlas.sprite(frame).unwrap().page)).len(),
            1
        );
    }
}

#[test]
fn mixed_sizes_fill_most_of_a_page_whatever_their_order_and_the_threads() {
    let mut images = Vec::from_iter(
        (0..200).map(|n| patterned(&format!("{n}x"), 4 + n * 7 % 37, 4 + n * 11 % 29, n as u8)),
    );
    let cooked = cook(&images, "extrude = 0", PNG);
    let used: u32 = images.iter().map(|(_, image)| image.width() * image.height()).sum();
    assert!(
        used * 100 >= cooked.pages[0].desc.width * cooked.pages[0].desc.height * 97,
        "{:?}",
        cooked.notes
    );
    images.reverse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let again = pool.install(|| cook(&images, "extrude = 0", PNG));
    assert!(
        again.hatlas == cooked.hatlas
            && again.sheets == cooked.sheets
            && again.pages[0].bytes == cooked.pages[0].bytes
    );
}

#[test]
fn every_preset_takes_pages_as_they_are_laid_out() {
    let images = [
        framed(patterned("a", 13, 7, 0), [1, 1, 1, 1]),
        patterned("b", 30, 1, 1),
        ("c".into(), RgbaImage::new(1, 1)),
    ];
    for (preset, pages) in
        PRESETS.iter().flat_map(|preset| ["", "mips = 'full'", "usage = 'ui'"].map(|pages| (preset, pages)))
    {
        match cook_for(Target::preset(preset).unwrap(), &images, "", pages) {
            Ok(cooked) => {
                assert!(!cooked.notes.concat().contains("resampled"), "{preset}: {:?}", cooked.notes)
            }
            Err(error) => assert!(error.message.contains("no codec"), "{preset} with {pages}: {error}"),
        }
    }
}

#[test]
fn unused_space_does_not_give_opaque_sprites_an_alpha_channel() {
    let images = [solid("a", 30, 30, RED), solid("b", 5, 5, BLUE)];
    let cooked = cook_for(Target::preset("gles1").unwrap(), &images, "", "").unwrap();
    assert_eq!(cooked.pages[0].desc.format, hotpot_runtime::PixelFormat::Rgb565);
    assert_eq!(cook(&images, "", "format = 'bc1'").warnings, [""; 0]);
}

#[test]
fn what_cannot_be_an_atlas_is_refused_with_the_cause() {
    let images = [solid("a", 2, 2, RED)];
    let refusal =
        |images: &[Named], pages| cook_for(Target::unlimited(), images, "", pages).unwrap_err().message;
    assert!(refusal(&[], "").contains("no sprites"));
    assert!(refusal(&[images[0].clone(), images[0].clone()], "").contains("cannot be told apart"));
    assert!(refusal(&images, "resize = '50%'").contains("never resampled"));
    assert!(refusal(&images, "mips = 40").contains("lower mips"));
    assert!(refusal(&images, "shape = 'cube'").contains("2D"));
    let recipe = Recipe::new(Default::default(), Target::unlimited()).unwrap();
    let error = atlas::cook(
        "a",
        &[Sprite { name: "bad.png", bytes: b"", pixel_art: false }],
        &Default::default(),
        &recipe,
    )
    .unwrap_err();
    assert_eq!(error.file.as_deref(), Some("bad.png"));
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_sprites_are_redrawn_and_keep_their_distance(
        shapes in prop::collection::vec((1..40_u32, 1..40_u32, any::<[bool; 4]>()), 1..30),
        (rotate, flip, pow2) in any::<(bool, bool, bool)>(),
        (padding, extrude, max_size) in (0..4_u32, 0..3_u32, 64..200_u32),
    ) {
        let sprite = |(n, &(width, height, edges)): (usize, &(u32, u32, [bool; 4]))| {
            framed(patterned(&format!("{}-{n}", n % 4), width, height, n as u8), edges.map(u32::from))
        };
        let images = Vec::from_iter(shapes.iter().enumerate().map(sprite));
        let layout = format!("rotate = {rotate}\npadding = {padding}\nextrude = {extrude}");
        let resize = if pow2 { "resize = 'pow2'" } else { "" };
        let cooked = cook(&images, &layout, &format!("format = 'rgba8'\nmax-size = {max_size}\nflip-y = {flip}\n{resize}"));
        assert_redraws(&cooked, &images);
        let atlas = Atlas::open(&cooked.hatlas).unwrap();
        for side in atlas.pages().flat_map(|page| page.size) {
            prop_assert!(side <= max_size && (side.is_power_of_two() || !pow2));
        }
        for (a, b) in atlas.sprites().flat_map(|a| atlas.sprites().map(move |b| (a, b))) {
            let is_before = |a: &hotpot_runtime::atlas::Sprite, b: &hotpot_runtime::atlas::Sprite| {
                (0..2).any(|axis| a.position[axis] + a.size_on_page()[axis] + padding + 2 * extrude <= b.position[axis])
            };
            prop_assert!(a == b || a.page != b.page || is_before(&a, &b) || is_before(&b, &a));
        }
    }
}

fn speckled(name: &str, side: u32) -> Named {
    let texel = |x: u32, y: u32| {
        let [r, g, b, _] = (y * side + x + 1)
            .wrapping_mul(0x9E37_79B9)
            .rotate_left(13)
            .wrapping_mul(0x85EB_CA6B)
            .to_be_bytes();
        Rgba([r, g, b, 255])
    };
    (name.into(), RgbaImage::from_fn(side, side, texel))
}

fn page_formats(cooked: &Cooked) -> Vec<String> {
    cooked.pages.iter().map(|page| page.desc.format.to_string()).collect()
}

#[test]
fn a_sprite_that_the_usual_format_would_ruin_takes_a_better_one() {
    let on = |platform, images: &[Named], pages| {
        cook_for(Target::preset(platform).unwrap(), images, "", pages).unwrap()
    };
    let small = [solid("a.png", 20, 20, RED), speckled("b.png", 16)];
    assert_eq!(page_formats(&on("android", &small[..1], "")), ["astc-6x6"]);
    for pages in ["", "flip-y = true"] {
        let cooked = on("android", &small, pages);
        assert_eq!(page_formats(&cooked), ["rgba8"]);
        assert_redraws(&cooked, &small);
    }
    assert_eq!(page_formats(&on("android", &small, "format = 'astc-6x6'")), ["astc-6x6"]);

    // One small sprite does not cost a large page its compression.
    let large = [solid("a.png", 600, 600, Rgba([255; 4])), speckled("b.png", 16)];
    let cooked = on("desktop", &large, "");
    assert_eq!(page_formats(&cooked), ["bc7", "rgba8"]);
    assert_redraws(&cooked, &large);
    assert_eq!(
        Vec::from_iter(on("love", &large, "").pages.iter().map(|page| &*page.name)),
        ["ui/sheet-0.dds", "ui/sheet-1.png"]
    );
}

#[test]
fn pixel_art_among_other_sprites_is_not_compressed() {
    let images = [solid("a.png", 600, 600, Rgba([255; 4])), patterned("pixel.png", 16, 16, 1)];
    for (images, formats) in [(&images[..], &["bc7", "rgba8"][..]), (&images[1..], &["rgba8"])] {
        let cooked = cook_for(Target::preset("desktop").unwrap(), images, "", "").unwrap();
        assert_eq!(page_formats(&cooked), formats);
        assert_redraws(&cooked, images);
    }
}

#[test]
fn a_nine_patch_loses_its_markers_and_keeps_its_margins() {
    let picture = framed(patterned("button.9.png", 12, 14, 1), [2, 1, 2, 1]);
    let (name, mut marked) = framed(picture.clone(), [1; 4]);
    (5..=12).for_each(|x| marked[(x, 0)] = Rgba([0, 0, 0, 255]));
    (6..=10).for_each(|y| marked[(0, y)] = Rgba([0, 0, 0, 255]));
    let ninth_frame = patterned("walk.9.png", 8, 8, 2);
    let cooked = cook(&[(name, marked), ninth_frame.clone()], "", PNG);
    assert_redraws(&cooked, &[picture, ninth_frame]);
    let sheet: Value = serde_json::from_slice(&cooked.sheets[0].1).unwrap();
    let frame = &sheet["frames"]["button.9.png"];
    assert_eq!(frame["borders"], json!({"left": 4, "top": 5, "right": 4, "bottom": 6}));
    assert_eq!(frame["scale9Borders"], json!({"x": 4, "y": 5, "w": 8, "h": 5}));
    assert_eq!((&frame["trimmed"], &sheet["frames"]["walk.9.png"]["borders"]), (&json!(false), &Value::Null));
}
