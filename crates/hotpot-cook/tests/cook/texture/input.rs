use png::{BitDepth, ColorType};

use super::*;

fn raw_png(
    width: u32,
    color: ColorType,
    depth: BitDepth,
    data: &[u8],
    edit: impl FnOnce(&mut png::Info<'static>),
) -> Vec<u8> {
    let mut info = png::Info::with_size(width, 1);
    (info.color_type, info.bit_depth) = (color, depth);
    edit(&mut info);
    let mut file = Vec::new();
    png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn with_profile(texel: &[u8], profile: moxcms::ColorProfile) -> Vec<u8> {
    raw_png(1, ColorType::Rgb, BitDepth::Eight, texel, |info| {
        info.icc_profile = Some(profile.encode().unwrap().into())
    })
}

fn exr(width: u32, height: u32, value: impl Fn(u32, u32) -> f32) -> Vec<u8> {
    saved(image::Rgb32FImage::from_fn(width, height, |x, y| [value(x, y); 3].into()), ImageFormat::OpenExr)
}

#[test]
fn sixteen_bit_data_is_kept_whole_or_rounded() {
    let file = raw_png(2, ColorType::Grayscale, BitDepth::Sixteen, &[0x80, 0x80, 0x00, 0xFF], |_| {});
    assert_eq!(stored(&cook(&file, "usage=data format=r16"), 0), [0x80, 0x80, 0xFF, 0x00]);
    assert_eq!(stored(&cook(&file, "usage=data format=r8"), 0), [128, 1]);
}

#[test]
fn grey_fills_all_three_colours_and_low_depths_are_scaled() {
    let grey_alpha = raw_png(1, ColorType::GrayscaleAlpha, BitDepth::Eight, &[100, 50], |_| {});
    assert_eq!(texels(&cook(&grey_alpha, ""), 0), [[100, 100, 100, 50]]);
    let two_bit = raw_png(4, ColorType::Grayscale, BitDepth::Two, &[0b00_01_10_11], |_| {});
    assert_eq!(texels(&cook(&two_bit, ""), 0), [0, 85, 170, 255].map(|grey| [grey, grey, grey, 255]));
}

#[test]
fn a_transparency_chunk_gives_alpha() {
    let paletted = raw_png(2, ColorType::Indexed, BitDepth::Eight, &[0, 1], |info| {
        info.palette = Some(vec![255, 0, 0, 0, 0, 255].into());
        info.trns = Some(vec![0].into());
    });
    let keyed = raw_png(2, ColorType::Rgb, BitDepth::Eight, &[255, 0, 255, 0, 0, 255], |info| {
        info.trns = Some(vec![0, 255, 0, 0, 0, 255].into());
    });
    for file in [paletted, keyed] {
        let cooked = cook(&file, "format=auto container=dds-legacy");
        assert_eq!(texels(&cooked, 0).iter().map(|texel| texel[3]).collect::<Vec<_>>(), [0, 255]);
    }
}

#[test]
fn colour_chunks_leave_data_and_normals_alone() {
    let texel = [64, 128, 192];
    let with_gamma = |gamma| {
        raw_png(1, ColorType::Rgb, BitDepth::Eight, &texel, |info| {
            info.source_gamma = Some(png::ScaledFloat::from_scaled(gamma))
        })
    };
    for usage in ["usage=data", "usage=normal"] {
        let bare = cook(&row(&[[64, 128, 192, 255]]), usage);
        assert_eq!(
            (stored(&bare, 0), bare.desc.color_space),
            (vec![64, 128, 192, 255], hotpot_runtime::ColorSpace::Linear)
        );
        for file in [
            with_gamma(45_455),
            with_gamma(100_000),
            with_profile(&texel, moxcms::ColorProfile::new_display_p3()),
        ] {
            assert_eq!(cook(&file, usage).bytes, bare.bytes);
        }
    }
}

#[test]
fn an_srgb_profile_changes_nothing_and_a_wider_one_is_converted() {
    let srgb = with_profile(&[200, 100, 50], moxcms::ColorProfile::new_srgb());
    assert_eq!(texels(&cook(&srgb, ""), 0), [[200, 100, 50, 255]]);
    // By the Display P3 to sRGB matrix of CSS Color 4.
    let p3 = with_profile(&[200, 100, 50], moxcms::ColorProfile::new_display_p3());
    assert_near(texels(&cook(&p3, ""), 0)[0], [215, 93, 31, 255], 1);
    assert_eq!(texels(&cook(&p3, "metadata=false"), 0), [[200, 100, 50, 255]]);
}

#[test]
fn values_that_are_not_finite_are_clamped_before_filtering() {
    let file = exr(8, 8, |x, y| {
        if x == y && x % 2 == 0 { [f32::NAN, f32::INFINITY, -1.0, 1e6][x as usize / 2] } else { 1.0 }
    });
    for (format, count) in [("rgba16f", 3), ("bc6h", 4)] {
        let cooked = cook(&file, &format!("format={format} filter=lanczos"));
        assert_eq!(cooked.warnings.len(), 1);
        assert!(cooked.warnings[0].starts_with(&format!("{count} texels")), "{:?}", cooked.warnings);
        for level in 0..4 {
            assert!(image_at(&cooked, level, 0).into_rgba32f().iter().all(|value| value.is_finite()));
        }
    }
    let top = image_at(&cook(&file, "format=rgba16f"), 0, 0).into_rgba32f();
    assert_eq!([0, 2, 4, 6].map(|at| top[(at, at)][0]), [0.0, 65504.0, -1.0, 65504.0]);
    assert!(image_at(&cook(&file, "format=bc6h"), 0, 0).into_rgba32f().iter().all(|&value| value >= 0.0));
}

#[test]
fn numbers_saved_as_floats_keep_their_range() {
    let cooked = cook(&exr(4, 4, |_, _| -300.0), "format=auto usage=data");
    assert_eq!((image_at(&cooked, 1, 0).into_rgba32f()[(0, 0)][0], cooked.warnings.len()), (-300.0, 0));
}

#[test]
fn every_kind_of_file_gives_the_same_texture() {
    let image = RgbaImage::from_fn(7, 5, |x, y| [x as u8 * 30, y as u8 * 50, 9, 255].into());
    let expected = cook(&saved(image.clone(), ImageFormat::Png), "");
    for format in [ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP, ImageFormat::Gif, ImageFormat::Tiff]
    {
        assert_eq!(cook(&saved(image.clone(), format), "").bytes, expected.bytes, "{format:?}");
    }
    for container in
        ["dds", "dds-legacy", "ktx", "ktx2 zstd=true", "pvr", "ktx flip-y=true", "dds flip-y=true"]
    {
        let between = cook(&saved(image.clone(), ImageFormat::Png), &format!("container={container}"));
        assert_eq!(stored(&cook(&between.bytes, ""), 0), stored(&expected, 0), "{container}");
    }
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let image = image::RgbImage::from_fn(32, 16, |x, _| [if x < 16 { 255 } else { 0 }; 3].into());
    let mut file = saved(image, ImageFormat::Jpeg);
    let turn_clockwise =
        b"\xFF\xE1\x00\x22Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    file.splice(2..2, *turn_clockwise);
    let top = level(&cook(&file, ""), 0);
    assert_eq!(top.dimensions(), (16, 32));
    assert_near(top[(8, 2)].0, WHITE, 3);
}

#[test]
fn files_cut_short_are_refused() {
    let image = image::RgbImage::from_fn(400, 400, |x, y| *image::Pixel::from_slice(&noise(x, y)[..3]));
    for format in [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::Tga,
        ImageFormat::Bmp,
        ImageFormat::WebP,
        ImageFormat::Tiff,
    ] {
        let file = saved(image.clone(), format);
        for length in [0, 10, file.len() / 2] {
            assert!(try_cook(&[file[..length].to_vec()], "").is_err(), "{format:?} cut to {length}");
        }
    }
}

#[test]
fn a_header_over_the_limit_is_refused_and_one_at_it_cooks() {
    let mut bmp = saved(RgbaImage::new(1, 1), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(bytemuck::bytes_of(&[40_000_u32; 2]));
    for file in [bmp, png(32_769, 1, |_, _| RED)] {
        assert!(try_cook(&[file], "").unwrap_err().message.contains("the limit is 32768"));
    }
    assert_eq!(cook(&png(32_768, 1, |_, _| RED), "").desc.levels, 16);
}

#[test]
fn png_rows_are_unfiltered_as_another_decoder_does_it() {
    use png::Filter::{Adaptive, Avg, NoFilter, Paeth, Sub, Up};
    let colors = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];
    let sizes = [(1, 1), (3, 40), (17, 16), (64, 33), (1500, 70)];
    for (color, (width, height)) in colors.into_iter().flat_map(|color| sizes.map(|size| (color, size))) {
        // Rows of noise, of near ties and of slopes, so that the adaptive filter mixes its choices.
        let pitch = width * color.samples() as u32;
        let sample = |x: u32, y: u32| {
            [noise(x, y)[0], noise(x, y)[0] % 5, (x + y) as u8, (x * 7) as u8][y as usize / 3 % 4]
        };
        let data: Vec<u8> = (0..height).flat_map(|y| (0..pitch).map(move |x| sample(x, y))).collect();
        for filter in [NoFilter, Sub, Up, Avg, Paeth, Adaptive] {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, width, height);
            encoder.set_color(color);
            encoder.set_deflate_compression(png::DeflateCompression::Level(2));
            encoder.set_filter(filter);
            let mut writer = encoder.write_header().unwrap();
            std::io::Write::write_all(&mut writer.stream_writer_with_size(97).unwrap(), &data).unwrap();
            writer.finish().unwrap();
            let expected = image::load_from_memory(&file).unwrap().into_rgba8();
            assert!(
                texture::read_rgba8(&file, texture::Usage::Data).unwrap() == expected,
                "{color:?} {width}×{height} {filter:?}"
            );
        }
    }
}

#[test]
fn damage_anywhere_in_a_png_is_refused() {
    let good = png(9, 20, noise);
    for at in 0..good.len() - 12 {
        let mut bytes = good.clone();
        bytes[at] ^= 0x10;
        assert!(texture::read_rgba8(&bytes, texture::Usage::Data).is_err(), "byte {at}");
    }
}

#[test]
fn tga_alpha_is_kept_unless_it_is_only_padding() {
    let alphas = |depth: u8, alpha_bits: u8, data: &[u8]| {
        let file = [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, depth, alpha_bits], data].concat();
        let texels = texels(&cook(&file, "usage=data"), 0);
        assert!(texels.iter().all(|texel| texel[..3] == [255, 0, 0]));
        [texels[0][3], texels[1][3]]
    };
    assert_eq!(alphas(32, 0, &[0, 0, 255, 0, 0, 0, 255, 0]), [255, 255]);
    assert_eq!(alphas(32, 0, &[0, 0, 255, 9, 0, 0, 255, 0]), [9, 0]);
    assert_eq!(alphas(32, 8, &[0, 0, 255, 0, 0, 0, 255, 0]), [0, 0]);
    assert_eq!(alphas(16, 1, &[0, 0xFC, 0, 0x7C]), [255, 0]);
    assert_eq!(alphas(16, 1, &[0, 0x7C, 0, 0x7C]), [255, 255]);
    assert_eq!(alphas(16, 0, &[0, 0xFC, 0, 0x7C]), [255, 255]);
}

#[test]
fn a_huge_image_in_a_tiny_file_is_refused() {
    let mut bmp = saved(RgbaImage::new(1, 1), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(bytemuck::bytes_of(&[20_000_u32; 2]));
    assert!(try_cook(&[bmp], "").unwrap_err().message.contains("cannot hold"));
}

#[test]
fn a_tiff_with_associated_alpha_is_made_straight() {
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::RGBA8>(1, 1).unwrap();
    image.encoder().write_tag(tiff::tags::Tag::ExtraSamples, 1_u16).unwrap();
    image.write_data(&[51, 20, 0, 51]).unwrap();
    assert_eq!(texels(&cook(file.get_ref(), ""), 0), [[255, 100, 0, 51]]);
}

#[test]
fn grey_tiffs_with_alpha_or_floats_and_big_tiffs_are_read() {
    use tiff::encoder::{TiffEncoder, colortype};
    use tiff::tags::Tag;
    let mut file = std::io::Cursor::new(Vec::new());
    TiffEncoder::new_big(&mut file).unwrap().write_image::<colortype::RGB8>(1, 1, &[1, 2, 3]).unwrap();
    assert_eq!(texels(&cook(file.get_ref(), ""), 0), [[1, 2, 3, 255]]);

    let mut file = std::io::Cursor::new(Vec::new());
    TiffEncoder::new(&mut file)
        .unwrap()
        .write_image::<colortype::Gray32Float>(2, 1, &[-3.5, 8848.25])
        .unwrap();
    let cooked = cook(file.get_ref(), "usage=height format=auto");
    assert_eq!(stored(&cooked, 0), bytemuck::cast_slice::<_, u8>(&[-3.5_f32, 8848.25]));

    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let strip = directory.write_data(&[70_u8, 128][..]).unwrap() as u16;
    let tags = [
        (Tag::ImageWidth, 1),
        (Tag::ImageLength, 1),
        (Tag::BitsPerSample, 8),
        (Tag::PhotometricInterpretation, 1),
        (Tag::StripOffsets, strip),
        (Tag::SamplesPerPixel, 2),
        (Tag::StripByteCounts, 2),
        (Tag::ExtraSamples, 2),
    ];
    tags.into_iter().for_each(|(tag, value)| directory.write_tag(tag, value).unwrap());
    directory.finish().unwrap();
    assert_eq!(texels(&cook(file.get_ref(), ""), 0), [[70, 70, 70, 128]]);
}

#[test]
fn an_exr_gives_its_display_window_from_colour_grey_or_layered_channels() {
    use exr::prelude::*;
    let read = |names: &[&str], encoding: Encoding| {
        let channel = |(index, name): (usize, &&str)| {
            let samples = (0..70 * 40).map(|at| f16::from_f32((100 * index + at % 70 + at / 70) as f32));
            AnyChannel::new(*name, FlatSamples::F16(samples.collect()))
        };
        let channels = AnyChannels::sort(names.iter().enumerate().map(channel).collect());
        let attributes = LayerAttributes::default().with_position(Vec2(-2, 1));
        let layer = Layer::new((70, 40), attributes, encoding, channels);
        let mut file = std::io::Cursor::new(Vec::new());
        Image::new(ImageAttributes::with_size((69, 39)), layer).write().to_buffered(&mut file).unwrap();
        try_cook(&[file.into_inner()], "usage=data format=rgba32f")
            .map(|cooked| image_at(&cooked, 0, 0).into_rgba32f())
    };
    for encoding in [Encoding::UNCOMPRESSED, Encoding::FAST_LOSSLESS, Encoding::SMALL_FAST_LOSSLESS] {
        let image = read(&["R", "G", "B", "Z"], encoding).unwrap();
        assert_eq!(image.dimensions(), (69, 39));
        assert_eq!(image[(67, 38)].0, [106.0, 206.0, 306.0, 1.0]);
        assert_eq!([image[(68, 38)].0, image[(5, 0)].0], [[0.0, 0.0, 0.0, 1.0]; 2]);
    }
    let corner = |names: &[&str]| read(names, Encoding::SMALL_LOSSLESS).map(|image| image[(0, 1)].0);
    assert_eq!(corner(&["Y"]).unwrap(), [2.0, 2.0, 2.0, 1.0]);
    assert_eq!(corner(&["height"]).unwrap(), [2.0, 2.0, 2.0, 1.0]);
    let passes = ["a.AO.R", "a.AO.G", "a.AO.B", "a.Combined.R", "a.Combined.G", "a.Combined.B"];
    assert_eq!(corner(&passes).unwrap(), [302.0, 402.0, 502.0, 1.0]);
    assert!(corner(&["U", "V"]).unwrap_err().message.contains("R, G and B"));
}

#[test]
fn a_height_map_keeps_its_sixteen_bits() {
    let words = image::ImageBuffer::from_fn(4, 4, |x, y| image::Luma([(30_000 + 4 * y + x) as u16]));
    let deep = saved(words.clone(), ImageFormat::Png);
    assert_eq!(stored(&cook(&deep, "usage=height format=auto"), 0), bytemuck::cast_slice::<u16, u8>(&words));
    assert_eq!(cook(&deep, "usage=mask format=auto").desc.format, PixelFormat::Bc4);
    assert_eq!(cook(&png(4, 4, |_, _| WHITE), "usage=height format=auto").desc.format, PixelFormat::Bc4);
}

#[test]
fn png_files_of_many_stripes_are_read_by_another_decoder() {
    let image =
        RgbaImage::from_fn(701, 400, |x, y| if y % 90 < 40 { noise(x, y) } else { noise(x / 9, 0) }.into());
    let image = DynamicImage::from(image);
    for image in [image.to_luma8().into(), image.to_rgb8().into(), image.to_rgba16().into(), image] {
        let file = texture::decode::to_png(image.clone(), hotpot_runtime::texture::Content::Data).unwrap();
        let mut decoder = png::Decoder::new(std::io::Cursor::new(&file));
        decoder.ignore_checksums(false);
        let mut reader = decoder.read_info().unwrap();
        reader.next_frame(&mut vec![0; image.as_bytes().len()]).and_then(|_| reader.finish()).unwrap();
        assert!(image::load_from_memory(&file).unwrap() == image);
    }
}
