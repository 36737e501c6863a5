use super::*;

fn on(platform: &str, file: &[u8], text: &str) -> Cooked {
    cook_for(Target::preset(platform).unwrap(), &[file.to_vec()], text).unwrap()
}

fn grainy(amount: u8) -> Vec<u8> {
    png(64, 64, |x, y| {
        let [r, g, b, _] = noise(x, y).map(|value| value % amount);
        [x as u8 + r, y as u8 + g, 90 + b, 255]
    })
}

fn psnr(file: &[u8], cooked: &Cooked) -> f64 {
    let (source, found) = (
        image::load_from_memory(file).unwrap().into_rgb8(),
        DynamicImage::from(level(cooked, 0)).into_rgb8(),
    );
    let error: f64 =
        source.iter().zip(found.iter()).map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * source.len() as f64 / error).log10()
}

#[test]
fn a_floor_takes_the_smallest_format_that_reaches_it() {
    let file = grainy(12);
    let [bc1, bc7] = ["format=bc1", "format=bc7"].map(|text| psnr(&file, &on("desktop", &file, text)));
    for (floor, format) in
        [(bc1 - 0.05, "bc1"), (bc1 + 0.05, "bc7"), (bc7 - 0.05, "bc7"), (bc7 + 0.05, "rgba8")]
    {
        let cooked = on("desktop", &file, &format!("min-psnr={floor}"));
        assert_eq!(cooked.desc.format.to_string(), format, "{:?}", cooked.notes);
        assert!(psnr(&file, &cooked) >= floor && cooked.warnings.is_empty());
    }
}

#[test]
fn a_floor_that_a_fixed_format_misses_is_a_warning() {
    assert!(on("desktop", &grainy(100), "format=bc1 min-psnr=50").warnings[0].contains("min-psnr"));
}

#[test]
fn a_floor_keeps_alpha() {
    let soft = png(16, 16, |x, _| [255, 0, 0, x as u8 * 16]);
    let hard = png(16, 16, |x, _| if x < 7 { RED } else { [0; 4] });
    assert_eq!(on("desktop", &soft, "min-psnr=10").desc.format, PixelFormat::Bc7);
    assert_eq!(on("desktop", &soft, "min-psnr=30 usage=cutout").desc.format, PixelFormat::Bc7);
    assert_eq!(on("desktop", &hard, "min-psnr=30 usage=cutout").desc.format, PixelFormat::Bc1a);
}

#[test]
fn normals_near_the_horizon_are_judged_by_angle() {
    // There a small error in X is a large one in the Z that a shader works out from it.
    let file = png(64, 64, |x, y| [255 - noise(x, y)[0] % 40 / (1 + x as u8 % 2 * 40), 128, 140, 255]);
    let red_error = |cooked: &Cooked| {
        let source = image::load_from_memory(&file).unwrap().into_rgba8();
        source
            .pixels()
            .zip(texels(cooked, 0))
            .map(|(a, b)| (f64::from(a[0]) - f64::from(b[0])).powi(2))
            .sum::<f64>()
    };
    let bc5 =
        10.0 * (255.0 * 255.0 * 2.0 * 4096.0 / red_error(&on("desktop", &file, "usage=normal"))).log10();
    assert_eq!(
        on("desktop", &file, &format!("usage=normal min-psnr={}", bc5 - 1.0)).desc.format,
        PixelFormat::Rgba8
    );
}

fn survey(platform: &str, bytes: &[u8], text: &str) -> Vec<texture::Choice> {
    texture::survey(
        &[Input { name: "", bytes }],
        &Recipe::new(settings(text), Target::preset(platform).unwrap()).unwrap(),
    )
    .unwrap()
}

#[test]
fn a_survey_knows_the_exact_size_of_each_choice_and_ranks_their_losses() {
    let file = grainy(40);
    for platform in ["desktop", "gles1", "gles3"] {
        let choices = survey(platform, &file, "");
        assert_eq!(choices[0].gpu_bytes, on(platform, &grainy(2), "").desc.gpu_bytes());
        for choice in &choices {
            let size = choice.max_size.map_or(String::new(), |side| format!("max-size={side}"));
            assert_eq!(
                on(platform, &file, &format!("format={} {size}", choice.format)).desc.gpu_bytes(),
                choice.gpu_bytes
            );
        }
        assert!(
            choices[1..]
                .iter()
                .all(|choice| choice.loss > choices[0].loss || choice.gpu_bytes >= choices[0].gpu_bytes)
        );
        assert_eq!(choices.last().unwrap().size, [4, 4]);
    }
    let estimate = 10.0 * (3.0 * 4096.0 / survey("desktop", &file, "")[1].loss).log10();
    assert!((estimate - psnr(&file, &on("desktop", &file, "format=bc1"))).abs() < 0.5);
}

#[test]
fn a_survey_keeps_what_is_fixed() {
    assert!(survey("desktop", &grainy(9), "usage=ui").iter().all(|choice| choice.max_size.is_none()));
    assert!(
        survey("desktop", &grainy(9), "format=bc3")
            .iter()
            .all(|choice| choice.format == Format::Fixed(PixelFormat::Bc3))
    );
}

#[test]
fn a_survey_may_resample_to_whole_blocks() {
    let choices = survey("desktop", &png(35, 38, |x, y| [x as u8, y as u8, 0, 255]), "");
    let listed = Vec::from_iter(choices[..2].iter().map(|it| (it.format.to_string(), it.size)));
    assert_eq!(listed, [("rgba8".into(), [35, 38]), ("bc7".into(), [36, 40])]);
}

/// Opaque noise of some `strength`, which is harder to encode the stronger it is.
fn noisy(side: u32, strength: u8) -> Vec<u8> {
    png(side, side, |x, y| {
        let [r, g, b, _] = noise(x, y).map(|value| value % strength);
        [r, g, b, 255]
    })
}

#[test]
fn auto_ruins_nothing_and_takes_the_first_format_that_does_not() {
    let ladders: [(&str, &[&str]); 5] = [
        ("desktop", &["bc7", "rgba8"]),
        ("android", &["astc-6x6", "astc-5x5", "astc-4x4", "rgba8"]),
        ("gles3", &["etc2", "rgba8"]),
        ("raylib", &["bc1", "bgra8"]),
        ("web", &["etc1s", "uastc", "rgba8"]),
    ];
    for (platform, ladder) in ladders {
        let mut taken = std::collections::BTreeSet::new();
        for (side, floor, strength) in [4, 30, 36, 44, 255]
            .map(|it| (16, 30.0, it))
            .into_iter()
            .chain([(132, 25.0, 44), (132, 25.0, 255)])
        {
            let file = noisy(side, strength);
            let reaches = |format: &&&str| {
                psnr(&file, &on(platform, &file, &format!("format={format} mips=none"))) >= floor
            };
            let format = on(platform, &file, "mips=none").desc.format.to_string();
            assert_eq!(format, *ladder.iter().find(reaches).unwrap(), "{platform}: {side}, {strength}");
            taken.insert(format);
        }
        assert!(taken.len() >= ladder.len().min(3), "{platform}: {taken:?}");
    }
}

#[test]
fn a_transparent_margin_does_not_hide_a_ruined_sprite() {
    let sprite = png(128, 128, |x, y| {
        if x < 8 && y < 8 { [noise(x, y)[0], noise(x, y)[1], noise(x, y)[2], 255] } else { [0; 4] }
    });
    assert_eq!(on("desktop", &sprite, "").desc.format, PixelFormat::Rgba8);
}

#[test]
fn the_floor_sees_damage_in_one_part_of_a_large_image_and_parts_agree_on_it() {
    let file =
        png(
            512,
            512,
            |x, y| if y >= 320 { [noise(x, y)[0], noise(x, y)[1], noise(x, y)[2], 255] } else { RED },
        );
    let recipe = Recipe::new(settings("mips=none"), Target::preset("desktop-legacy").unwrap()).unwrap();
    let inputs = [Input { name: "", bytes: &file }];
    let whole = texture::cook(&inputs, &recipe).unwrap();
    assert_eq!(whole.desc.format, PixelFormat::Bgra8);
    assert!(whole.notes[0].contains("under the floor of 25"), "{:?}", whole.notes);
    let part = |index| Recipe { part: Some(texture::Part { index, count: 4 }), ..recipe.clone() };
    let parts = [0, 1, 2, 3].map(|index| texture::cook(&inputs, &part(index)).unwrap().bytes);
    assert!(texture::join_parts(parts.iter().map(Vec::as_slice)).unwrap() == whole.bytes);
}
