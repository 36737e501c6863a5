//! TIFF files, laid out here byte by byte from the specification.

use hotpot_cook::texture::Header;

use super::*;

const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const FILL_ORDER: u16 = 266;
const ORIENTATION: u16 = 274;
const CHANNELS: u16 = 277;
const PLANAR: u16 = 284;
const T4_OPTIONS: u16 = 292;
const PREDICTOR: u16 = 317;
const PALETTE: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_LENGTH: u16 = 323;
const EXTRA: u16 = 338;
const FORMAT: u16 = 339;
const SUBSAMPLING: u16 = 530;

/// A big-endian file of 8-bit grey, unless `tags` say otherwise.
fn tiff([width, height]: [u16; 2], tags: &[(u16, &[u16])], chunks: &[&[u8]]) -> Vec<u8> {
    let mut file = b"MM\0*\0\0\0\0".to_vec();
    let lengths: Vec<_> = chunks.iter().map(|chunk| chunk.len() as u16).collect();
    let offsets: Vec<_> = (0..chunks.len()).map(|index| 8 + lengths[..index].iter().sum::<u16>()).collect();
    file.extend(chunks.concat());
    let places = if tags.iter().any(|tag| tag.0 == TILE_WIDTH) { [324, 325] } else { [273, 279] };
    let mut all: std::collections::BTreeMap<u16, Vec<u16>> =
        [(256, vec![width]), (257, vec![height]), (BITS, vec![8]), (PHOTOMETRIC, vec![1])].into();
    all.extend(places.into_iter().zip([offsets, lengths]));
    all.extend(tags.iter().map(|&(tag, values)| (tag, values.to_vec())));
    let mut directory = (all.len() as u16).to_be_bytes().to_vec();
    for (tag, values) in all {
        directory.extend([tag, 3, 0, values.len() as u16].map(u16::to_be_bytes).as_flattened());
        let mut bytes: Vec<_> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        if bytes.len() > 4 {
            let offset = (file.len() as u32).to_be_bytes().to_vec();
            file.extend(std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        directory.extend(bytes);
    }
    let start = file.len() as u32;
    file[4..8].copy_from_slice(&start.to_be_bytes());
    [file, directory, vec![0; 4]].concat()
}

/// Damaged copies of the file are tried as well.
fn read(file: &[u8]) -> Vec<[u8; 4]> {
    read_damaged(file);
    texels(&cook(file, "usage=data"), 0)
}

fn reds(file: &[u8]) -> Vec<u8> {
    read(file).iter().map(|texel| texel[0]).collect()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    sirocco::compress(sirocco::Format::Zlib, sirocco::deflate::Level::DEFAULT, bytes)
}

#[test]
fn a_spare_channel_is_alpha_unless_it_is_empty_or_another_is_declared() {
    let rgb = |extra: &[u16], data: &[u8]| {
        let tags = [(PHOTOMETRIC, &[2][..]), (CHANNELS, &[3 + extra.len() as u16]), (EXTRA, extra)];
        read(&tiff([2, 1], &tags, &[data]))
    };
    assert_eq!(rgb(&[0], &[1, 2, 3, 0, 4, 5, 6, 128]), [[1, 2, 3, 0], [4, 5, 6, 128]]);
    assert_eq!(rgb(&[0], &[1, 2, 3, 0, 4, 5, 6, 0]), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    assert_eq!(rgb(&[0, 2], &[1, 2, 3, 9, 70, 4, 5, 6, 9, 80]), [[1, 2, 3, 70], [4, 5, 6, 80]]);
}

#[test]
fn signed_heights_keep_their_values() {
    let heights = [-400_i16, -1, 0, 1100];
    let file =
        tiff([4, 1], &[(BITS, &[16]), (FORMAT, &[2])], &[heights.map(i16::to_be_bytes).as_flattened()]);
    let floats = stored(&cook(&file, "usage=height format=auto"), 0);
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, f32>(&floats), heights.map(f32::from));
    let words = stored(&cook(&file, "usage=height format=r16"), 0);
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, u16>(&words), [32368, 32767, 32768, 33868]);
    assert!(Header::read(&file, false).unwrap().is_float);
}

#[test]
fn every_width_of_sample_is_scaled() {
    let grey =
        |bits, format, data: &[u8]| reds(&tiff([2, 1], &[(BITS, &[bits]), (FORMAT, &[format])], &[data]));
    assert_eq!(grey(1, 1, &[0b0100_0000]), [0, 255]);
    assert_eq!(grey(2, 1, &[0b0110_0000]), [85, 170]);
    assert_eq!(grey(4, 1, &[0x3C]), [51, 204]);
    assert_eq!(grey(12, 1, &[0x33, 0x3C, 0xCC]), [51, 204]);
    assert_eq!(grey(32, 1, &[[0x33; 4], [0xCC; 4]].concat()), [51, 204]);
    assert_eq!(grey(8, 2, &[0x80, 0x7F]), [0, 255]);
    assert_eq!(grey(16, 3, &[0x34, 0, 0x3C, 0]), [64, 255]);
    assert_eq!(grey(24, 3, &[0x3D, 0, 0, 0x3F, 0, 0]), [64, 255]);
    assert_eq!(grey(64, 3, [0.25, 1.0].map(f64::to_be_bytes).as_flattened()), [64, 255]);
}

#[test]
fn every_photometric_interpretation_gives_rgb() {
    let white_is_zero = tiff([1, 1], &[(PHOTOMETRIC, &[0]), (CHANNELS, &[2]), (EXTRA, &[2])], &[&[55, 9]]);
    assert_eq!(read(&white_is_zero), [[200, 200, 200, 9]]);
    let colors = [0xFFFF, 0, 0x8080, 0x1010, 0, 0xFFFF];
    let paletted = tiff([2, 1], &[(PHOTOMETRIC, &[3]), (BITS, &[1]), (PALETTE, &colors)], &[&[0x40]]);
    assert_eq!(read(&paletted), [[255, 128, 0, 255], [0, 16, 255, 255]]);
    let cmyk = tiff([1, 1], &[(PHOTOMETRIC, &[5]), (CHANNELS, &[5]), (EXTRA, &[2])], &[&[255, 0, 51, 51, 7]]);
    assert_eq!(read(&cmyk), [[0, 204, 163, 7]]);
    let tags = [(PHOTOMETRIC, &[6][..]), (CHANNELS, &[3]), (SUBSAMPLING, &[2, 1])];
    assert_eq!(
        read(&tiff([2, 1], &tags, &[&[100, 150, 128, 178]])),
        [[170, 64, 100, 255], [220, 114, 150, 255]]
    );
    // sRGB's green is L 87.8, a -79.3, b 81.0 under D50.
    let lab = tiff([1, 1], &[(PHOTOMETRIC, &[8]), (CHANNELS, &[3])], &[&[224, -79_i8 as u8, 81]]);
    assert_near(read(&lab)[0], [0, 255, 0, 255], 16);
}

#[test]
fn planes_and_overhanging_tiles_are_put_together() {
    let tags = [(CHANNELS, &[2][..]), (EXTRA, &[2]), (PLANAR, &[2]), (TILE_WIDTH, &[2]), (TILE_LENGTH, &[2])];
    let file = tiff([3, 1], &tags, &[&[1, 2, 0, 0], &[3, 0, 0, 0], &[7, 8, 0, 0], &[9, 0, 0, 0]]);
    assert_eq!(read(&file), [[1, 1, 1, 7], [2, 2, 2, 8], [3, 3, 3, 9]]);
}

#[test]
fn compression_and_predictors_are_undone() {
    let grey = |tags: &[(u16, &[u16])], data: &[u8]| reds(&tiff([4, 1], tags, &[data]));
    assert_eq!(grey(&[(COMPRESSION, &[32773])], &[0xFE, 5, 0x80, 0, 9]), [5, 5, 5, 9]);
    // Nine-bit codes: clear, 5, 258 (which is 5 5), 9, end.
    assert_eq!(grey(&[(COMPRESSION, &[5])], &[0x80, 0x01, 0x60, 0x40, 0x98, 0x08]), [5, 5, 5, 9]);
    let differences = deflated([0x1010_u16, 0x1010, 0xEFF0, 0].map(u16::to_be_bytes).as_flattened());
    assert_eq!(
        grey(&[(COMPRESSION, &[8]), (PREDICTOR, &[2]), (BITS, &[16])], &differences),
        [16, 32, 16, 16]
    );
    let planes = deflated(&[0x34, 0x08, 0, 0, 0xC4, 0, 0, 0]);
    let tags = [(COMPRESSION, &[8][..]), (PREDICTOR, &[3]), (BITS, &[16]), (FORMAT, &[3])];
    assert_eq!(grey(&tags, &planes), [64, 255, 255, 255]);
}

#[test]
fn every_fax_coding_is_read() {
    let read = |scheme, options, order, codes: &str| {
        let bits: Vec<_> = codes.replace("EOL", "000000000001").bytes().filter(|&bit| bit != b' ').collect();
        let byte = |bits: &[u8]| (0..8).fold(0, |byte, at| byte << 1 | u8::from(bits.get(at) == Some(&b'1')));
        let bytes: Vec<_> = bits
            .chunks(8)
            .map(byte)
            .map(|byte| if order == 2 { byte.reverse_bits() } else { byte })
            .collect();
        let tags =
            [(BITS, 1), (PHOTOMETRIC, 0), (COMPRESSION, scheme), (T4_OPTIONS, options), (FILL_ORDER, order)];
        let tags = tags.each_ref().map(|(tag, value)| (*tag, std::slice::from_ref(value)));
        reds(&tiff([5, 2], &tags, &[&bytes]))
    };
    // Two white texels and three black, above three white and two black.
    let wanted = [255, 255, 0, 0, 0, 255, 255, 255, 0, 0];
    assert_eq!(read(2, 0, 1, "0111 10 00 1000 11"), wanted);
    assert_eq!(read(3, 0, 2, "EOL 0111 10 00 EOL 1000 11"), wanted);
    assert_eq!(read(3, 1, 1, "EOL 1 0111 10 EOL 0 011 1"), wanted);
    assert_eq!(read(4, 0, 1, "001 0111 10 011 1"), wanted);
}

#[test]
fn orientation_is_applied_and_known_from_the_header() {
    let file = tiff([3, 2], &[(ORIENTATION, &[6])], &[&[1, 2, 3, 4, 5, 6]]);
    assert_eq!(reds(&file), [4, 1, 5, 2, 6, 3]);
    assert_eq!([false, true].map(|ignores| Header::read(&file, ignores).unwrap().size), [[2, 3], [3, 2]]);
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    for (tags, data, cause) in [
        (&[(COMPRESSION, &[34925][..])][..], &[0; 4][..], "LZMA"),
        (&[(PHOTOMETRIC, &[3])], &[0; 4], "palette"),
        (&[(PHOTOMETRIC, &[2])], &[0; 4], "too few"),
        (&[(COMPRESSION, &[8])], &[9; 4], "damaged"),
        (&[], &[0; 3], "cut short"),
    ] {
        let message = try_cook(&[tiff([2, 2], tags, &[data])], "").unwrap_err().message;
        assert!(message.contains("TIFF") && message.contains(cause), "{message}");
    }
}
