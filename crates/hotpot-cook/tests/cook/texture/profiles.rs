//! The colour spaces that sources declare.

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageEncoder};

use super::bmp_and_hdr_files::bmp;
use super::*;

/// An ICC profile from a device space and a connection space, such as `GRAYXYZ `.
fn profile(spaces: &[u8; 8], tags: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut file = [&[0; 16], &spaces[..], &[0; 104], &(tags.len() as u32).to_be_bytes()].concat();
    let mut offset = file.len() + 12 * tags.len();
    for (signature, data) in tags {
        file.extend(
            [**signature, (offset as u32).to_be_bytes(), (data.len() as u32).to_be_bytes()].as_flattened(),
        );
        offset += data.len();
    }
    tags.iter().for_each(|(_, data)| file.extend(data));
    file
}

fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn fixed(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| ((value * 65536.0).round() as i32).to_be_bytes()).collect()
}

fn table(values: &[u16]) -> Vec<u8> {
    [b"curv\0\0\0\0\0\0".to_vec(), shorts(&[values.len() as u16]), shorts(values)].concat()
}

fn parametric(kind: u16, values: &[f32]) -> Vec<u8> {
    [b"para\0\0\0\0".to_vec(), shorts(&[kind, 0]), fixed(values)].concat()
}

fn grey_profile(curve: Vec<u8>) -> Vec<u8> {
    profile(b"GRAYXYZ ", &[(b"kTRC", curve)])
}

/// sRGB's primaries with another curve.
fn rgb_profile(curve: Vec<u8>) -> Vec<u8> {
    let xyz = |values: [f32; 3]| [b"XYZ \0\0\0\0".to_vec(), fixed(&values)].concat();
    let tags = [
        (b"rXYZ", xyz([0.43607, 0.22249, 0.01392])),
        (b"gXYZ", xyz([0.38515, 0.71687, 0.09708])),
        (b"bXYZ", xyz([0.14307, 0.06061, 0.7141])),
        (b"rTRC", curve.clone()),
        (b"gTRC", curve.clone()),
        (b"bTRC", curve),
    ];
    profile(b"RGB XYZ ", &tags)
}

fn encode(mut encoder: impl ImageEncoder, profile: &[u8], greys: &[u8]) {
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    encoder.write_image(greys, greys.len() as u32, 1, ExtendedColorType::L8).unwrap();
}

fn reds(file: &[u8], settings: &str) -> Vec<u8> {
    texels(&cook(file, settings), 0).iter().map(|texel| texel[0]).collect()
}

fn through(profile: &[u8], greys: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    encode(PngEncoder::new(&mut file), profile, greys);
    assert_eq!(reds(&file, "usage=data"), greys);
    reds(&file, "")
}

#[test]
fn a_linear_grey_profile_brightens_the_image() {
    for curve in [table(&[]), table(&[256]), table(&[0, 65535]), parametric(0, &[1.0])] {
        assert_eq!(through(&grey_profile(curve), &[55, 0, 128, 255]), [128, 0, 188, 255]);
    }
    // A lightness of 50.2 is a luminance of 0.186.
    assert_eq!(through(&profile(b"GRAYLab ", &[(b"kTRC", table(&[]))]), &[128]), [119]);
}

#[test]
fn a_file_is_passed_through_only_if_its_profile_changes_nothing() {
    use hotpot_cook::mesh;

    struct Beside(Vec<u8>);
    impl mesh::Files for Beside {
        fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
            Ok(if path == "a.mtl" { b"newmtl m\nmap_Kd a.png".to_vec() } else { self.0.clone() })
        }
    }
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1";
    let glb = mesh::MeshSettings { container: Some(mesh::Container::Glb), ..Default::default() };
    let glb = mesh::Recipe::new(&glb, &mesh::Target::default()).unwrap();
    let srgb = parametric(3, &[2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045]);
    for (curve, grey) in [(srgb, 55), (table(&[]), 128)] {
        let mut file = Vec::new();
        encode(PngEncoder::new(&mut file), &grey_profile(curve), &[55]);
        let height_map =
            cook_for(Target::preset("love").unwrap(), &[file.clone()], "container=png usage=height");
        assert!(height_map.unwrap().bytes == file);

        let source = mesh::Source { format: mesh::Format::Obj, input: &obj, files: &Beside(file.clone()) };
        let cooked = mesh::cook(&source, &glb, None).unwrap().bytes;
        let embedded = &cooked[cooked.windows(4).position(|bytes| bytes == b"\x89PNG").unwrap()..];
        assert_eq!(image::load_from_memory(embedded).unwrap().into_luma8()[(0, 0)].0, [grey]);
        assert_eq!(embedded.starts_with(&file), grey == 55);
    }
}

#[test]
fn every_form_of_curve_is_applied() {
    let sampled: Vec<_> = (0..256).map(|at| ((at as f32 / 255.0).powf(1.8) * 65535.0) as u16).collect();
    for curve in [
        table(&[461]),
        table(&sampled),
        parametric(0, &[1.8]),
        parametric(1, &[1.8, 1.0, 0.0]),
        parametric(2, &[1.8, 1.0, 0.0, 0.0]),
        parametric(3, &[1.8, 1.0, 0.0, 0.0, 0.01]),
        parametric(4, &[1.8, 1.0, 0.0, 0.0, 0.01, 0.0, 0.0]),
    ] {
        assert_eq!(through(&rgb_profile(curve), &[0, 64, 128, 255]), [0, 81, 146, 255]);
    }
}

#[test]
fn a_damaged_profile_is_passed_over() {
    let whole = rgb_profile(table(&[461]));
    for length in (1..whole.len()).step_by(7) {
        assert_eq!(through(&whole[..length], &[128]), [128]);
    }
}

#[test]
fn a_profile_is_found_in_every_kind_of_file() {
    for profile in [grey_profile(table(&[])), rgb_profile(table(&[]))] {
        let [mut jpeg, mut webp, mut tiff] = [(); 3].map(|()| Vec::new());
        encode(JpegEncoder::new_with_quality(&mut jpeg, 100), &profile, &[128]);
        encode(WebPEncoder::new_lossless(&mut webp), &profile, &[128]);
        encode(TiffEncoder::new(std::io::Cursor::new(&mut tiff)), &profile, &[128]);

        let mut version_5 = [0; 84];
        version_5[16..20].copy_from_slice(b"DEBM");
        version_5[72..80].copy_from_slice([128, profile.len() as u32].map(u32::to_le_bytes).as_flattened());
        let bmp = bmp(124, [1, 1], 24, 0, &version_5, &[&[128; 4], &profile[..]].concat());

        let mut gif = b"GIF89a\x01\0\x01\0\x80\0\0\x80\x80\x80\0\0\0\x21\xFF\x0BICCRGBG1012".to_vec();
        profile.chunks(255).for_each(|block| gif.extend([&[block.len() as u8], block].concat()));
        gif.extend(b"\0\x2C\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3B");

        for (index, file) in [jpeg, webp, tiff, bmp, gif].iter().enumerate() {
            assert_eq!([reds(file, ""), reds(file, "metadata=false")], [[188], [128]], "file {index}");
        }
    }
}

#[test]
fn cmyk_goes_through_its_profile_s_table() {
    // Two points an ink. Black alone counts: it takes lightness from 100 to 20.
    let corners = (0..16).flat_map(|corner| [if corner % 2 == 0 { 0xFF00 } else { 0x3300 }, 0x8000, 0x8000]);
    let values = [vec![2, 2], [0, 65535].repeat(4), corners.collect(), [0, 65535].repeat(3)].concat();
    let lut = [&b"mft2\0\0\0\0\x04\x03\x02\0"[..], &[0; 36], &shorts(&values)].concat();
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::CMYK8>(2, 1).unwrap();
    image
        .encoder()
        .write_tag(tiff::tags::Tag::IccProfile, &profile(b"CMYKLab ", &[(b"A2B0", lut)])[..])
        .unwrap();
    image.write_data(&[255, 0, 0, 0, 0, 0, 0, 128]).unwrap();
    read_damaged(file.get_ref());
    // Half way is a luminance of 0.279, or 0.257 once black's 0.030 is made 0.
    assert_eq!(texels(&cook(file.get_ref(), ""), 0), [WHITE, [139, 139, 139, 255]]);
}

#[test]
fn a_png_s_cicp_chunk_is_applied_and_its_gamma_is_not() {
    let with_chunk = |name: &[u8; 4], data: &[u8]| {
        let chunk = [name, data].concat();
        let chunk =
            [&(data.len() as u32).to_be_bytes(), &chunk[..], &crc32fast::hash(&chunk).to_be_bytes()].concat();
        let mut file = row(&[[200, 100, 50, 255]]);
        file.splice(33..33, chunk);
        file
    };
    assert_near(texels(&cook(&with_chunk(b"cICP", &[12, 13, 0, 1]), ""), 0)[0], [215, 93, 31, 255], 1);
    assert_eq!(reds(&with_chunk(b"gAMA", &100_000_u32.to_be_bytes()), ""), [200]);
    // A PQ signal of 200 in 255 is 1,348 cd/m².
    let pq = image_at(&cook(&with_chunk(b"cICP", &[1, 16, 0, 1]), "usage=hdr format=rgba32f"), 0, 0);
    assert!((pq.into_rgba32f()[(0, 0)][0] * 203.0 - 1348.0).abs() < 5.0);
}

#[test]
fn an_exr_s_primaries_are_converted_for_light_and_not_for_data() {
    use exr::meta::attribute::Chromaticities;
    use exr::prelude::*;
    let mut image = Image::from_channels((1, 1), SpecificChannels::rgb(|_| (4.0_f32, 2.0_f32, 1.0_f32)));
    let [red, green, blue, white] =
        [(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)].map(Vec2::from);
    let mut named = image.clone();
    image.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
    named
        .layer_data
        .attributes
        .other
        .insert("colorInteropID".into(), AttributeValue::Text("lin_ap1_scene".into()));
    for image in [image, named] {
        let mut file = std::io::Cursor::new(Vec::new());
        image.write().to_buffered(&mut file).unwrap();
        let texel = |settings| image_at(&cook(file.get_ref(), settings), 0, 0).into_rgba32f()[(0, 0)].0;
        // By OpenColorIO's matrix from ACEScg to linear Rec. 709.
        let (found, wanted) = (texel("format=rgba32f"), [5.4934, 1.75, 0.799]);
        assert!((0..3).all(|at| (found[at] - wanted[at]).abs() < 0.002), "{found:?}");
        assert_eq!(texel("format=rgba32f usage=data"), [4.0, 2.0, 1.0, 1.0]);
    }
}
