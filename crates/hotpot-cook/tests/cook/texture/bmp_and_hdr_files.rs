//! BMP and Radiance HDR files, laid out here byte by byte.

use hotpot_cook::texture::Header;

use super::*;

/// A file with a Windows header of `length` bytes. `rest` is what follows its first 40: masks or a palette.
pub(super) fn bmp(
    length: i32,
    [width, height]: [i32; 2],
    bits: i32,
    method: i32,
    rest: &[u8],
    data: &[u8],
) -> Vec<u8> {
    let header = [length, width, height, 1 | bits << 16, method, 0, 0, 0, 0, 0].map(i32::to_le_bytes);
    let mut info = [header.as_flattened(), rest].concat();
    info.resize(info.len().max(length as usize), 0);
    [b"BM\0\0\0\0\0\0\0\0", &(14 + info.len() as u32).to_le_bytes()[..], &info, data].concat()
}

/// Damaged copies of the file are tried as well.
fn read(file: &[u8]) -> Vec<[u8; 4]> {
    read_damaged(file);
    texels(&cook(file, "usage=data"), 0)
}

#[test]
fn a_bmp_s_fourth_byte_is_alpha_unless_it_is_all_zero() {
    for length in [40, 108, 124] {
        let pair = |alpha| read(&bmp(length, [2, 1], 32, 0, &[], &[3, 2, 1, 0, 6, 5, 4, alpha]));
        assert_eq!(pair(128), [[1, 2, 3, 0], [4, 5, 6, 128]]);
        assert_eq!(pair(0), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    }
}

#[test]
fn bmp_bit_fields_are_scaled_at_their_full_depth() {
    let masks = [0x0F00, 0x00F0, 0x000F, 0xF000].map(u32::to_le_bytes);
    for (length, method, alpha) in [(40, 3, 255), (52, 3, 255), (56, 3, 68), (124, 3, 68), (40, 6, 68)] {
        let file = bmp(length, [1, 1], 16, method, masks.as_flattened(), &[0x23, 0x41, 0, 0]);
        assert_eq!(read(&file), [[17, 34, 51, alpha]], "{length} {method}");
    }
    let masks = [0x3FF0_0000, 0xF_FC00, 0x3FF].map(u32::to_le_bytes);
    let deep = bmp(40, [1, 1], 32, 3, masks.as_flattened(), &[0, 0, 0x10, 0]);
    assert_eq!(stored(&cook(&deep, "usage=data format=r16"), 0), 64_u16.to_le_bytes());
}

#[test]
fn bmp_indices_are_read_packed_or_as_runs_and_either_way_up() {
    let palette = [[0, 0, 10, 0], [0, 0, 11, 0], [0, 0, 12, 0], [0, 0, 13, 0]];
    let reds = |height, bits, method, data: &[u8]| -> Vec<u8> {
        read(&bmp(40, [3, height], bits, method, palette.as_flattened(), data)).iter().map(|t| t[0]).collect()
    };
    assert_eq!(reds(2, 2, 0, &[0b0110_1100, 0, 0, 0, 0b0000_0100]), [10, 10, 11, 11, 12, 13]);
    assert_eq!(reds(-2, 4, 0, &[0x12, 0x30, 0, 0, 0x00, 0x10]), [11, 12, 13, 10, 10, 11]);
    assert_eq!(reds(2, 8, 1, &[0, 3, 1, 2, 3, 0, 0, 0, 0, 2, 1, 0, 9, 2, 0, 1]), [10, 12, 12, 11, 12, 13]);
    assert_eq!(reds(-2, 4, 2, &[3, 0x12, 0, 0, 0, 3, 0x32, 0x10]), [11, 12, 11, 13, 12, 11]);
}

#[test]
fn a_bmp_may_have_an_os2_header_or_hold_a_png() {
    let core = b"BM\0\0\0\0\0\0\0\0\x20\0\0\0\x0C\0\0\0\x01\0\x01\0\x01\0\x01\0\0\0\0\x03\x02\x01\x80\0\0\0";
    assert_eq!(read(core), [[1, 2, 3, 255]]);
    assert_eq!(read(&bmp(64, [1, 1], 24, 0, &[], &[3, 2, 1, 0])), [[1, 2, 3, 255]]);
    assert_eq!(read(&bmp(40, [1, 1], 0, 5, &[], &row(&[RED]))), [RED]);
}

fn light(header: &str, data: &[u8]) -> image::Rgba32FImage {
    let file = [header.as_bytes(), data].concat();
    read_damaged(&file);
    let image = image_at(&cook(&file, "format=rgba32f"), 0, 0).into_rgba32f();
    assert_eq!(Header::read(&file, true).unwrap().size, [image.width(), image.height()]);
    image
}

fn reds(header: &str, data: &[u8]) -> Vec<f32> {
    light(header, data).pixels().map(|texel| texel[0]).collect()
}

#[test]
fn radiance_headers_of_other_programs_are_read() {
    for header in [
        "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n",
        "#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 1 +X 1\r\n",
        "#?RADIANCE\n# Made by hand\nEXPOSURE=2.0\nGAMMA=1\npfilt -x 1\n\n-Y  1  +X  1\n",
        "#?RADIANCE\nPRIMARIES=0 0 0 0 0 0 0 0\n\n-Y 1 +X 1\n",
        "#?RADIANCE\nPRIMARIES= 0.6400 0.3300 0.2900 0.6000 0.1500 0.0600 0.3333 0.3333\n\n-Y 1 +X 1\n",
    ] {
        assert_eq!(light(header, &[128, 64, 32, 130])[(0, 0)].0, [2.0, 1.0, 0.5, 1.0], "{header}");
    }
}

#[test]
fn every_radiance_scan_order_gives_the_same_picture() {
    for (resolution, order) in [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
        ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ] {
        let data = order.map(|red| [red, 200, 0, 136]);
        let found = reds(&format!("#?RADIANCE\n\n{resolution}\n"), data.as_flattened());
        assert_eq!(found, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "{resolution}");
    }
}

#[test]
fn both_radiance_run_length_encodings_are_read() {
    let old = [[200, 0, 0, 136], [1, 1, 1, 2], [1, 1, 1, 1], [130, 0, 0, 136]];
    assert_eq!(
        reds("#?RADIANCE\n\n-Y 1 +X 260\n", old.as_flattened()),
        [vec![200.0; 259], vec![130.0]].concat()
    );
    let (header, new) =
        ("#?RADIANCE\n\n-Y 1 +X 8\n", [2, 2, 0, 8, 134, 9, 2, 7, 8, 136, 0, 136, 0, 136, 136]);
    assert_eq!(reds(header, &new), [9.0, 9.0, 9.0, 9.0, 9.0, 9.0, 7.0, 8.0]);
    for length in 0..new.len() {
        let cut = [header.as_bytes(), &new[..length]].concat();
        assert!(try_cook(&[cut], "").unwrap_err().message.contains("cut short"));
    }
}

#[test]
fn radiance_xyz_and_wide_primaries_become_srgb() {
    // By the matrices of IEC 61966-2-1 and ITU-R BT.2087.
    for (line, wanted) in [
        ("FORMAT=32-bit_rle_xyze", [0.5764, 0.5965, 0.1847]),
        ("PRIMARIES=0.708 0.292 0.170 0.797 0.131 0.046 0.3127 0.329", [0.455, 0.5748, 0.223]),
    ] {
        let found = light(&format!("#?RADIANCE\n{line}\n\n-Y 1 +X 1\n"), &[124, 144, 66, 128])[(0, 0)];
        assert!((0..3).all(|at| (found[at] - wanted[at]).abs() < 0.001), "{found:?}");
    }
}
