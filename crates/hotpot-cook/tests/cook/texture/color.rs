use hotpot_runtime::ColorSpace;

use super::*;

#[test]
fn grey_survives_two_trips_through_every_format_and_container() {
    for (format, container, text) in every_format_and_container() {
        let first = cook(&png(16, 16, |_, _| [128, 128, 128, 255]), &text);
        let second = cook(&saved(level(&first, 0), ImageFormat::Png), &text);
        let step = if format == PixelFormat::Rgba4444 || format.is_pvrtc() { 8 } else { 4 };
        for cooked in [&first, &second, &cook(&first.bytes, &text)] {
            for level in [0, 4] {
                assert!(
                    texels(cooked, level)[0][0].abs_diff(128) <= step,
                    "{text}: {:?}",
                    texels(cooked, level)[0]
                );
            }
        }
        let read = *Texture::open(&first.bytes).unwrap().desc();
        assert_eq!(read.color_space == ColorSpace::Srgb, container.has_srgb(first.desc.format), "{text}");
        assert_eq!(read.content, first.desc.content, "{text}");
    }
}

#[test]
fn red_stays_red_in_every_format_and_container() {
    for (format, _, text) in
        every_format_and_container().filter(|(format, ..)| format.info().channels.len() > 1)
    {
        let texel = texels(&cook(&png(8, 8, |_, _| RED), &text), 0)[0];
        let is_grey = matches!(format, PixelFormat::L8 | PixelFormat::La8);
        assert!(
            is_grey || (texel[0] > 240 && texel[1] < 15 && texel[2] < 15 && texel[3] == 255),
            "{text}: {texel:?}"
        );
    }
}

#[test]
fn packed_fields_follow_the_container() {
    for (text, bytes) in [
        ("format=rgb565 container=dds", &0xF800_u16.to_le_bytes()[..]),
        ("format=rgb565 container=ktx", &0xF800_u16.to_le_bytes()),
        ("format=rgba4444 container=ktx", &0xF00F_u16.to_le_bytes()),
        ("format=rgba4444 container=dds", &0xFF00_u16.to_le_bytes()),
        ("format=rgba5551 container=ktx", &0xF801_u16.to_le_bytes()),
        ("format=rgba5551 container=dds-legacy", &0xFC00_u16.to_le_bytes()),
        ("format=bgra8", &[0, 0, 255, 255]),
    ] {
        assert!(stored(&cook(&row(&[RED]), text), 0).starts_with(bytes), "{text}");
    }
}

#[test]
fn sixteen_bit_formats_round_to_nearest() {
    let greys = row(&[0, 7, 250, 255].map(|grey| [grey, grey, grey, 255]));
    let cooked = cook(&greys, "format=rgb565");
    assert_eq!(stored(&cooked, 0), [0x0000, 0x0841, 0xF7DE, 0xFFFF].map(u16::to_le_bytes).concat());
    assert_eq!(texels(&cooked, 0)[3], WHITE);
    assert_eq!(texels(&cook(&greys, "format=rgba4444"), 0)[2], WHITE);
}

#[test]
fn greys_do_not_turn_green() {
    let ramp = png(256, 16, |x, _| [x as u8, x as u8, x as u8, 255]);
    for text in
        ["format=rgb565", "format=rgb565 dither=ordered", "format=rgb565 dither=diffusion", "format=bc1"]
    {
        let texels = texels(&cook(&ramp, text), 0);
        assert!(texels.iter().all(|texel| texel[0] == texel[2]), "{text}");
        let tint = texels.iter().map(|texel| f64::from(texel[1]) - f64::from(texel[0])).sum::<f64>()
            / texels.len() as f64;
        assert!(tint.abs() <= 0.5, "{text}: {tint}");
    }
}

#[test]
fn hidden_colour_makes_no_fringe() {
    for hidden in [[0, 255, 0, 0], [0; 4]] {
        let cooked = cook(&row(&[RED, hidden]), "");
        assert_eq!(texels(&cooked, 0), [RED, [255, 0, 0, 0]]);
        assert_eq!(texels(&cooked, 1), [[255, 0, 0, 128]]);
    }
}

#[test]
fn transparent_texels_take_the_colour_that_they_touch() {
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    // Tall enough for several stripes, with the dots on their boundaries.
    let dot = |x, y| {
        if (x, y) == (63, 63) {
            RED
        } else if (x, y) == (67, 64) {
            BLUE
        } else {
            [0, 255, 0, 0]
        }
    };
    let top = level(&cook(&png(1024, 256, dot), ""), 0);
    assert!(top.pixels().all(|texel| texel[1] == 0));
    for (right, down) in [(0, 0), (1, 0), (2, 0), (0, 1), (2, 1), (0, 2), (1, 2), (2, 2)] {
        assert_eq!(top[(62 + right, 62 + down)].0, [255, 0, 0, 0]);
        assert_eq!(top[(66 + right, 63 + down)].0, [0, 0, 255, 0]);
    }
}

#[test]
fn alpha_that_holds_data_leaves_colour_alone() {
    let file = png(2, 2, |_, _| [200, 100, 50, 0]);
    assert_eq!(texels(&cook(&file, "usage=data"), 1), [[200, 100, 50, 0]]);
    assert_eq!(texels(&cook(&file, "usage=data max-size=1"), 0), [[200, 100, 50, 0]]);
}

#[test]
fn premultiplying_happens_once_in_the_space_that_blends() {
    let file = png(2, 2, |_, _| [255, 255, 255, 128]);
    for (text, value) in [
        ("", 188),
        ("container=dds", 188),
        ("container=pvr", 188),
        ("usage=data", 128),
        ("container=dds-legacy", 128),
    ] {
        let text = format!("premultiply=true {text}");
        let once = cook(&file, &text);
        for cooked in [&once, &cook(&once.bytes, &text)] {
            assert!(Texture::open(&cooked.bytes).unwrap().desc().premultiplied, "{text}");
            assert_eq!(
                [texels(cooked, 0)[0], texels(cooked, 1)[0]],
                [[value, value, value, 128]; 2],
                "{text}"
            );
        }
        let undone = cook(&once.bytes, "premultiply=false");
        assert_near(texels(&undone, 0)[0], [255, 255, 255, 128], 1);
    }
}

#[test]
fn alpha_is_never_dropped_in_silence() {
    let file = png(8, 8, |x, y| if (x, y) == (3, 3) { [0; 4] } else { RED });
    for container in ["dds", "dds-legacy", "ktx2"] {
        assert!(level(&cook(&file, &format!("format=auto container={container}")), 0)[(3, 3)][3] < 4);
    }
    for format in ["rgb565", "bc1", "etc1"] {
        assert!(cook(&file, &format!("format={format}")).warnings[0].contains("alpha"));
        assert!(cook(&file, &format!("format={format} swizzle=rgb1")).warnings.is_empty());
    }
}

#[test]
fn flipping_turns_every_level_and_is_recorded() {
    let file = png(4, 6, |_, y| if y == 0 { WHITE } else { BLACK });
    for format in ["rgba8", "bc1", "bc7"] {
        for (container, upright, flipped) in [("ktx", "S=r,T=d", "S=r,T=u"), ("ktx2", "rd", "ru")] {
            for (flip, white_row, orientation) in [(false, 0, upright), (true, 5, flipped)] {
                let cooked = cook(&file, &format!("format={format} container={container} flip-y={flip}"));
                let brightest =
                    |index| (0..6_u32 >> index).max_by_key(|&y| level(&cooked, index)[(0, y)][0]).unwrap();
                assert_eq!([brightest(0), brightest(1)], [white_row, white_row / 2]);
                assert!(
                    String::from_utf8_lossy(&cooked.bytes)
                        .contains(&format!("KTXorientation\0{orientation}\0"))
                );
            }
        }
    }
}

#[test]
fn two_channel_formats_store_red_first() {
    let image = RgbaImage::from_pixel(4, 4, RED.into());
    for kind in [ImageFormat::Png, ImageFormat::Bmp] {
        for (both, one) in [("bc5", PixelFormat::Bc4), ("eac-rg11", PixelFormat::EacR11)] {
            let block = stored(&cook(&saved(image.clone(), kind), &format!("usage=data format={both}")), 0);
            assert_eq!(
                [&block[..8], &block[8..]].map(|half| hotpot_codec::decode(one, 4, 4, half).unwrap()[0][0]),
                [255, 0]
            );
        }
    }
}

#[test]
fn channels_are_swizzled_inverted_and_packed() {
    let file = row(&[[10, 20, 30, 40]]);
    assert_eq!(texels(&cook(&file, "usage=data swizzle=1g0r"), 0), [[255, 20, 0, 10]]);
    assert_eq!(texels(&cook(&file, "usage=normal normal-y=down"), 0), [[10, 235, 30, 40]]);
    assert_eq!(texels(&cook(&file, "usage=color normal-y=down"), 0), [[10, 20, 30, 40]]);
    let files = [file, png(2, 2, |_, _| [50, 60, 70, 80])];
    for (channels, texel) in [("r,g", [10, 60, 0, 255]), ("2.b,1,1.a,2.a", [70, 255, 40, 80])] {
        assert_eq!(texels(&try_cook(&files, &format!("channels={channels}")).unwrap(), 0), [texel; 4]);
    }
    assert!(try_cook(&files, "channels=r,r,r").unwrap_err().message.contains("3 images"));
}

#[test]
fn a_grey_bump_map_becomes_normals_and_a_normal_map_is_left_alone() {
    // White is 51 texels high, so this rises by a texel for each one to the right, and as much going up.
    let slope =
        png(8, 8, |x, y| [[(5 * (x + 7 - y)) as u8; 3].as_slice(), &[255]].concat().try_into().unwrap());
    assert_near(level(&cook(&slope, "usage=normal bump=51"), 0)[(3, 3)].0, [54, 54, 201, 255], 1);
    let normals = png(8, 8, |x, _| [100 + x as u8, 128, 250, 255]);
    assert_eq!(cook(&normals, "usage=normal bump=51").bytes, cook(&normals, "usage=normal").bytes);
}
