//! Headers that only other tools write, built here from the numbers in each specification.

use hotpot_runtime::texture::{Content, Desc, Shape, Swizzle};

use super::*;

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn set(file: &mut [u8], at: usize, number: u32) {
    file[at..at + 4].copy_from_slice(&number.to_le_bytes());
}

/// A 1×1 DDS file. `format` is the flags, FourCC, bit count and masks.
fn dds(format: [u32; 7], rest: &[u8]) -> Vec<u8> {
    let header = [&[124, 0x1007, 1, 1][..], &[0; 14], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
    [b"DDS ", &words(&header)[..], rest].concat()
}

fn by_code(code: [u8; 4], rest: &[u8]) -> Vec<u8> {
    dds([4, u32::from_le_bytes(code), 0, 0, 0, 0, 0], rest)
}

/// A 1×1 KTX 2 file, with one key and its value if `entry` is not empty.
fn ktx2(vk_format: u32, model_and_transfer: [u32; 2], channel: u32, entry: &str, texel: &[u8]) -> Vec<u8> {
    let [model, transfer] = model_and_transfer;
    let descriptor = [44, 0, 40 << 16 | 2, transfer << 16 | model, 0, 0, 0, channel << 24, 0, 0, 0];
    let key_values = [words(&[entry.len() as u32]), format!("{entry:\0<24}").into()].concat();
    let length = texel.len() as u32;
    let header =
        [vk_format, 1, 1, 1, 0, 0, 1, 1, 0, 104, 44, 148, 28, 0, 0, 0, 0, 176, 0, length, 0, length, 0];
    [b"\xABKTX 20\xBB\r\n\x1A\n", &words(&header)[..], &words(&descriptor), &key_values, texel].concat()
}

/// A PVR 3 file of 4×4 blocks of 16 bytes.
fn pvr(format: u32, faces: u32, metadata: &[u8]) -> Vec<u8> {
    let header = [0x0352_5650, 0, format, 0, 0, 0, 4, 4, 1, 1, faces, 1, metadata.len() as u32];
    [&words(&header), metadata, &vec![0; 16 * faces as usize]].concat()
}

#[track_caller]
fn desc(file: &[u8]) -> Desc {
    *Texture::open(file).unwrap().desc()
}

#[track_caller]
fn refusal(file: &[u8]) -> String {
    Texture::open(file).unwrap_err().to_string()
}

/// The first texel, once the file has been a source.
#[track_caller]
fn texel(file: &[u8]) -> [u8; 4] {
    texels(&cook(file, "usage=data"), 0)[0]
}

#[test]
fn dds_unused_bits_are_not_alpha() {
    assert_eq!(texel(&dds([0x40, 0, 32, 0xFF, 0xFF00, 0xFF_0000, 0], &[1, 2, 3, 0])), [1, 2, 3, 255]);
    assert_eq!(texel(&dds([0x40, 0, 16, 0x7C00, 0x3E0, 0x1F, 0], &[0, 0x7C])), RED);
    assert_eq!(texel(&dds([0x40, 0, 16, 0xF00, 0xF0, 0xF, 0], &[0, 0x0F])), RED);
}

#[test]
fn dds_grey_goes_by_its_masks() {
    for flags in [0x2_0000, 0x2_0001] {
        assert_eq!(texel(&dds([flags, 0, 16, 0xFF, 0, 0, 0xFF00], &[9, 200])), [9, 9, 9, 200]);
        assert!(refusal(&dds([flags, 0, 8, 0xF, 0, 0, 0xF0], &[9])).contains("red mask 15"));
    }
    assert_eq!(desc(&dds([0x2_0000, 0, 16, 0xFFFF, 0, 0, 0], &[0; 2])).format, PixelFormat::R16);
}

#[test]
fn dds_codes_that_a_reader_must_know_are_read() {
    let signed = [32767_i16, -32768, -32767, 32767].map(i16::to_le_bytes);
    assert_eq!(texel(&by_code([110, 0, 0, 0], signed.as_flattened())), RED);
    let floats = [1.0_f32, 0.2].map(f32::to_le_bytes);
    assert_eq!(texel(&by_code([115, 0, 0, 0], floats.as_flattened())), [255, 51, 0, 255]);
}

#[test]
fn rxgb_has_red_in_alpha() {
    // Alpha is 77 throughout, and the colour is magenta.
    let file = by_code(*b"RXGB", &words(&[77, 0, 0xF81F, 0]));
    assert_eq!((texel(&file), desc(&file).content), ([77, 0, 255, 255], Content::Data));
}

#[test]
fn a_typeless_dds_says_nothing_of_its_colour_space() {
    for (code, content) in [(76, Content::Color), (77, Content::Data)] {
        let desc = desc(&by_code(*b"DX10", &words(&[code, 3, 0, 1, 0, 0, 0, 0, 0])));
        assert_eq!((desc.format, desc.content), (PixelFormat::Bc3, content));
    }
}

#[test]
fn a_dds_volume_may_have_only_the_depth_flag() {
    let mut file = by_code(*b"DXT1", &[0; 24]);
    set(&mut file, 8, 0x80_1007);
    set(&mut file, 24, 3);
    assert_eq!((desc(&file).shape, desc(&file).depth), (Shape::D3, 3));
}

#[test]
fn a_big_endian_ktx_is_read_if_its_texels_have_no_order() {
    let file = |gl_type: u32, type_size: u32| {
        let header = [0x0403_0201, gl_type, type_size, 0x1908, 0x8058, 0x1908, 1, 1, 0, 0, 1, 1, 28, 23];
        let header = header.map(u32::to_be_bytes);
        let rest = b"KTXorientation\0S=r,T=u\0\0\0\0\0\x04\x01\x02\x03\x04";
        [&b"\xABKTX 11\xBB\r\n\x1A\n"[..], header.as_flattened(), rest].concat()
    };
    assert_eq!((texel(&file(0x1401, 1)), desc(&file(0x1401, 1)).bottom_up), ([1, 2, 3, 4], true));
    assert!(refusal(&file(0x8033, 2)).contains("big-endian"));
}

#[test]
fn a_ktx_whose_rows_are_not_padded_is_told_from_a_short_one() {
    let mut file = cook(&png(2, 2, |_, _| RED), "format=rgb8 container=ktx mips=none").bytes;
    file.truncate(file.len() - 4);
    assert!(refusal(&file).contains("cut short"));
    let size_at = file.len() - 16;
    set(&mut file, size_at, 12);
    assert!(refusal(&file).contains("not padded"));
}

#[test]
fn ktx2_swizzles_are_applied() {
    assert_eq!(texel(&ktx2(16, [1, 1], 0, "KTXswizzle\0rrrg\0", &[9, 200])), [9, 9, 9, 200]);
    assert_eq!(texel(&ktx2(9, [1, 1], 0, "KTXswizzle\x00000r", &[9])), [0, 0, 0, 9]);
    assert_eq!(desc(&ktx2(16, [1, 1], 0, "KTXswizzle\0rg01\0", &[9, 200])).swizzle, Swizzle::NONE);
}

#[test]
fn a_basis_descriptor_says_where_the_channels_are() {
    for (channel, entry, opaque, swizzle) in [
        (0, "", true, "rgba"),
        (3, "", false, "rgba"),
        (5, "", false, "ra01"),
        (5, "KTXswizzle\0rrrg\0", false, "rrra"),
        (6, "", true, "rg01"),
    ] {
        let desc = desc(&ktx2(0, [166, 1], channel, entry, &[0; 16]));
        assert_eq!((desc.opaque, desc.swizzle.as_str()), (opaque, swizzle));
    }
    assert!(refusal(&ktx2(0, [163, 1], 0, "", &[0; 8])).contains("BasisLZ"));
}

#[test]
fn the_ktx2_descriptor_gives_the_curve_of_a_format_with_no_srgb_form() {
    for (transfer, content) in [(1, Content::Data), (2, Content::Color)] {
        assert_eq!(desc(&ktx2(64, [1, transfer], 0, "", &[0; 4])).content, content);
    }
}

#[test]
fn pvr_dxt2_and_dxt4_are_premultiplied() {
    for (code, format) in
        [(8, PixelFormat::Bc2), (9, PixelFormat::Bc2), (10, PixelFormat::Bc3), (11, PixelFormat::Bc3)]
    {
        let version_2 = words(&[52, 4, 4, 0, 0x19 + code, 16, 8, 0, 0, 0, 0, 0x2152_5650, 1, 0, 0, 0, 0]);
        for desc in [desc(&pvr(code, 1, &[])), desc(&version_2)] {
            assert_eq!((desc.format, desc.premultiplied), (format, code % 2 == 0));
        }
    }
}

#[test]
fn a_pvr_in_another_order_of_faces_or_bytes_is_refused() {
    let cube = |order: &[u8]| pvr(11, 6, &[&words(&[0x0352_5650, 2, 6]), order].concat());
    assert_eq!(desc(&cube(b"XxYyZz")).shape, Shape::Cube);
    assert!(refusal(&cube(b"XYZxyz")).contains("order"));
    assert!(refusal(&words(&[0x5056_5203; 13])).contains("big-endian"));
}
