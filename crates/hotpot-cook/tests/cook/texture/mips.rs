use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn colour_is_filtered_in_linear_light_and_data_and_alpha_are_not() {
    let checker = png(2, 2, |x, y| if x == y { WHITE } else { BLACK });
    for (usage, grey) in [("color", 188), ("data", 128)] {
        assert_eq!(texels(&cook(&checker, &format!("usage={usage}")), 1), [[grey, grey, grey, 255]]);
        assert_eq!(
            texels(&cook(&checker, &format!("usage={usage} max-size=1")), 0),
            [[grey, grey, grey, 255]]
        );
        assert_eq!(texels(&cook(&row(&[WHITE, [0; 4]]), &format!("usage={usage}")), 1)[0][3], 128);
    }
}

#[test]
fn cutouts_keep_their_coverage() {
    let file = png(64, 64, |x, y| [0, 200, 0, (u32::from(noise(x, y)[0]).pow(2) / 255) as u8]);
    let passing = |cooked: &Cooked, level| {
        let texels = texels(cooked, level);
        100 * texels.iter().filter(|texel| texel[3] >= 128).count() / texels.len()
    };
    for text in
        ["", "format=bc1a", "format=bc3", "format=bc7", "format=rgba5551", "format=etc2-a1", "max-size=32"]
    {
        let cooked = cook(&file, &format!("usage=cutout {text}"));
        for level in 0..cooked.desc.levels - 3 {
            assert!(
                passing(&cooked, level).abs_diff(29) <= 5,
                "{text}: {}% at level {level}",
                passing(&cooked, level)
            );
        }
    }
    assert_eq!(passing(&cook(&file, ""), 3), 0);
}

#[test]
fn normals_are_renormalised() {
    let file = row(&[[255, 128, 128, 255], [128, 128, 255, 255]]);
    assert_eq!(texels(&cook(&file, "usage=normal"), 1), [[218, 128, 218, 255]]);
}

#[test]
fn a_normal_map_without_z_is_not_bent() {
    assert_eq!(texels(&cook(&row(&[[200, 128, 0, 255]; 2]), "usage=normal"), 1), [[200, 128, 0, 255]]);
}

#[test]
fn odd_sizes_lose_nothing() {
    let cooked = cook(&png(5, 3, |_, _| RED), "");
    assert_eq!(
        (0..cooked.desc.levels).map(|index| level(&cooked, index).dimensions()).collect::<Vec<_>>(),
        [(5, 3), (2, 1), (1, 1)]
    );
    assert_eq!(texels(&cook(&row(&[BLACK, BLACK, WHITE]), "usage=data"), 1)[0][0], 85);
    let blocks = cook(&png(12, 12, |_, _| RED), "format=bc1");
    assert_eq!([0, 1, 2, 3].map(|level| stored(&blocks, level).len()), [72, 32, 8, 8]);
}

#[test]
fn thin_images_have_whole_chains_in_every_format() {
    for format in formats() {
        for (width, height, levels) in [(1, 8, 4), (8, 1, 4), (8, 2, 4), (1, 1, 1)] {
            let container = if Container::Ktx2.stored(format).is_some() { "ktx2" } else { "ktx" };
            let cooked =
                cook(&png(width, height, |_, _| RED), &format!("format={format} container={container}"));
            assert_eq!(Texture::open(&cooked.bytes).unwrap().desc().levels, levels, "{format}");
            assert_eq!(level(&cooked, levels - 1).dimensions(), (1, 1), "{format}");
        }
    }
}

#[test]
fn each_axis_has_its_own_wrap() {
    let file = png(16, 16, |x, y| [if x == 0 { 255 } else { 0 }, if y == 0 { 255 } else { 0 }, 0, 255]);
    let corner = |wrap| level(&cook(&file, &format!("usage=data filter=tent wrap={wrap}")), 1)[(7, 7)].0;
    assert_eq!(corner("repeat,clamp"), [32, 0, 0, 255]);
    assert_eq!(corner("mirror,repeat"), [0, 32, 0, 255]);
}

#[test]
fn hand_made_levels_are_used_and_the_chain_is_completed() {
    let files = [png(8, 4, |_, _| RED), png(4, 2, |_, _| WHITE)];
    let cooked = try_cook(&files, "").unwrap();
    let colors =
        |cooked: &Cooked| (0..cooked.desc.levels).map(|level| texels(cooked, level)[0]).collect::<Vec<_>>();
    assert_eq!(colors(&cooked), [RED, WHITE, WHITE, WHITE]);
    assert_eq!(colors(&cook(&cooked.bytes, "container=dds")), colors(&cooked));
    assert_eq!(colors(&cook(&cooked.bytes, "max-size=4")), [WHITE; 3]);
    assert_eq!(colors(&cook(&cooked.bytes, "mips=full")), [RED; 4]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_solid_image_stays_solid_under_any_filter_and_size(
        (width, height, to_width, to_height) in (1..90_u32, 1..90_u32, 1..40_u32, 1..40_u32),
        (color, alpha) in (any::<[u8; 3]>(), 1..=255_u8),
        filter in prop::sample::select(&["box", "tent", "mitchell", "kaiser", "lanczos"]),
        wrap in prop::sample::select(&["clamp", "repeat", "mirror"]),
    ) {
        let texel = [color[0], color[1], color[2], alpha];
        let cooked = cook(&png(width, height, |_, _| texel), &format!("resize={to_width}x{to_height} filter={filter} wrap={wrap}"));
        for level in 0..cooked.desc.levels {
            prop_assert!(texels(&cooked, level).iter().all(|&found| found == texel));
        }
    }

    #[test]
    fn resizing_agrees_with_another_library(width in 8..60_u32, height in 8..60_u32, to in 15..70_u32, lanczos: bool) {
        use image::imageops::{FilterType, resize};
        let image = RgbaImage::from_fn(width, height, |x, y| noise(x, y).map(|value| 64 + value / 2).into());
        let (name, theirs) = if lanczos { ("lanczos", FilterType::Lanczos3) } else { ("tent", FilterType::Triangle) };
        let ours = level(&cook(&saved(image.clone(), ImageFormat::Png), &format!("usage=data resize={to}x{to} filter={name}")), 0);
        let theirs = resize(&image, to, to, theirs);
        // The two treat edges differently.
        let margin = 3 * to.div_ceil(width.min(height)) + 1;
        for (x, y) in (margin..to.saturating_sub(margin)).map(|at| (at, to - 1 - at)) {
            assert_near(ours[(x, y)].0, theirs[(x, y)].0, 1);
        }
    }
}
