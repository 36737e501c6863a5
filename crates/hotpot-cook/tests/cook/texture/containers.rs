use super::*;

fn red(width: u32, height: u32, text: &str) -> Vec<u8> {
    cook(&png(width, height, |_, _| RED), text).bytes
}

#[test]
fn only_ktx_1_pads_rows() {
    let first_size_at = |file: &[u8]| 64 + word(file, 60) as usize;
    let file = red(3, 2, "format=rgb565 container=ktx mips=none");
    assert_eq!(word(&file, first_size_at(&file)), 16);
    assert_eq!(file[file.len() - 16..], [0, 0xF8, 0, 0xF8, 0, 0xF8, 0, 0].repeat(2));
    let file = red(2, 2, "format=rgb8 container=ktx");
    assert_eq!([word(&file, first_size_at(&file)), word(&file, first_size_at(&file) + 20)], [16, 4]);
    assert_eq!(file.len(), first_size_at(&file) + 28);
    for container in ["dds", "ktx2", "pvr"] {
        for (width, format) in [(3, "rgb565"), (2, "rgb8")] {
            assert_eq!(
                stored(
                    &cook(&png(width, 2, |_, _| RED), &format!("format={format} container={container}")),
                    0
                )
                .len(),
                12
            );
        }
    }
}

#[test]
fn dds_flags_pitch_and_caps_are_exact() {
    for (container, header) in [("dds", 148), ("dds-legacy", 128)] {
        let file = red(8, 8, &format!("format=bc1 container={container}"));
        assert_eq!([8, 20, 28, 108].map(|at| word(&file, at)), [0xA1007, 32, 4, 0x40_1008]);
        assert_eq!(file.len(), header + 56);
        let file = red(3, 2, &format!("container={container} mips=none"));
        assert_eq!([8, 20, 108].map(|at| word(&file, at)), [0x100F, 12, 0x1000]);
    }
}

#[test]
fn ktx_headers_and_alignment_are_exact() {
    let file = red(8, 8, "format=bc7 container=ktx");
    assert_eq!([44, 48, 52, 56].map(|at| word(&file, at)), [0, 0, 1, 4]);
    assert_eq!(file.len(), 64 + word(&file, 60) as usize + 4 * 4 + 64 + 3 * 16);

    let file = red(8, 8, "format=bc7");
    let reader = ktx2::Reader::new(&file).unwrap();
    assert_eq!(
        [reader.header().pixel_depth, reader.header().layer_count, reader.header().face_count],
        [0, 0, 1]
    );
    let offsets = [0, 1, 2, 3].map(|level| word(&file, 80 + 24 * level));
    assert!(
        offsets.is_sorted_by(|larger, smaller| larger > smaller)
            && offsets.iter().all(|offset| offset % 16 == 0)
    );
    assert_eq!(file.len(), offsets[0] as usize + 64);
}

#[test]
fn ktx_1_has_one_reserved_key_and_repeats_a_plain_format_as_its_base() {
    let file = red(2, 2, "format=bgra8 container=ktx usage=data");
    assert_eq!([24, 32].map(|at| word(&file, at)), [0x80E1; 2]);
    let key_values = String::from_utf8_lossy(&file[64..][..word(&file, 60) as usize]);
    assert!(key_values.contains("KTXorientation\0S=r,T=d\0") && key_values.matches("KTX").count() == 1);
    assert_eq!(Texture::open(&file).unwrap().desc().content, hotpot_runtime::texture::Content::Data);
}

#[test]
fn pvr_says_that_bc6h_is_unsigned() {
    let mut file = red(4, 4, "format=bc6h container=pvr");
    assert_eq!((word(&file, 20), Texture::open(&file).unwrap().desc().format), (13, PixelFormat::Bc6h));
    file[20] = 12;
    assert_eq!(Texture::open(&file).unwrap().desc().format, PixelFormat::Bc6hSigned);
}

#[test]
fn gpu_memory_is_the_same_when_cooked_and_when_read_back() {
    let (opaque, clear) = (png(8, 8, |_, _| RED), png(8, 8, |x, _| [255, 0, 0, 30 * x as u8]));
    let cases = [(&opaque, "rgb8", 256), (&clear, "bc7", 64), (&opaque, "etc1s", 32), (&clear, "etc1s", 64)];
    for (file, format, bytes) in cases.into_iter().filter(|case| cfg!(feature = "basis") || case.1 != "etc1s")
    {
        let cooked = cook(file, &format!("format={format} mips=none"));
        let read_back = Texture::open(&cooked.bytes).unwrap().desc().gpu_bytes();
        assert_eq!([cooked.desc.gpu_bytes(), read_back], [bytes; 2], "{format}");
    }
}

#[test]
fn sloppy_dds_headers_load_and_short_files_do_not() {
    let good = red(8, 8, "format=bc1 container=dds-legacy");
    let mut sloppy = good.clone();
    sloppy[8..12].copy_from_slice(&0xA0006_u32.to_le_bytes());
    sloppy[20..24].copy_from_slice(&9999_u32.to_le_bytes());
    assert_eq!(cook(&sloppy, "").bytes, cook(&good, "").bytes);
    sloppy.pop();
    assert!(try_cook(&[sloppy], "").unwrap_err().message.contains("cut short"));
}

#[test]
fn partial_blocks_have_no_dark_edge() {
    let cooked = cook(&png(5, 3, |_, _| RED), "format=bc1");
    assert_eq!((stored(&cooked, 0).len(), texels(&cooked, 0)), (16, vec![RED; 15]));
}

#[test]
fn zstd_changes_the_size_and_not_the_texels() {
    let file = png(64, 64, |x, _| [x as u8, 0, 0, 255]);
    let (plain, packed) = (cook(&file, ""), cook(&file, "zstd=true"));
    assert!(packed.bytes.len() < plain.bytes.len() / 4);
    assert!((0..7).all(|level| texels(&plain, level) == texels(&packed, level)));
}

#[test]
fn what_a_container_cannot_hold_is_refused_with_one_that_can() {
    for (text, fix) in [
        ("format=bc7 container=dds-legacy", "use dds,"),
        ("format=etc2 container=dds", "ktx2"),
        ("container=dds zstd=3", "ktx2"),
        ("container=dds format=rgb8 shape=array", "rgba8"),
        ("container=dds-legacy shape=array", "ktx"),
        ("shape=cube flip-y=true", "flip-y to false"),
    ] {
        let message = try_cook(&[row(&[RED])], text).unwrap_err().message;
        assert!(message.contains(fix), "{text}: {message}");
    }
}

#[test]
fn no_damage_to_a_container_makes_a_panic() {
    for text in [
        "container=dds format=bc1",
        "container=dds-legacy",
        "container=ktx format=rgb8",
        "container=pvr",
        "",
        "zstd=true",
    ] {
        let good = red(6, 5, text);
        for length in 0..good.len() {
            assert!(Texture::open(&good[..length]).is_err(), "{text}: {length} bytes");
        }
        for (at, value) in
            (0..good.len().min(260)).flat_map(|at| [0, 1, 6, 0x80, 0xFF].map(|value| (at, value)))
        {
            let mut bytes = good.clone();
            bytes[at] = value;
            let Ok(texture) = Texture::open(&bytes) else { continue };
            assert!(texture.images().all(|image| image.data.len() < bytes.len()));
            let _ = Level::new(&texture, 0).and_then(|level| level.decode(0));
        }
    }
}
