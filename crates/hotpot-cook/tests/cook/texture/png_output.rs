//! The colour type that a cooked PNG file is given.

use png::ColorType::{self, Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

use super::*;

/// Cooks an image, checks that another decoder finds the same texels, and gives the file's type and depth.
fn form(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> (ColorType, u8) {
    let source = png(width, height, texel);
    let file = cook(&source, "usage=data format=auto container=png").bytes;
    let [found, wanted] = [&file, &source].map(|file| image::load_from_memory(file).unwrap().into_rgba8());
    assert!(found == wanted);
    let reader = png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap();
    (reader.info().color_type, reader.info().bit_depth as u8)
}

#[test]
fn few_colors_are_indexed_in_the_fewest_bits() {
    for (colors, bits) in [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8), (256, 8)] {
        let index = |x, y| u32::from(noise(x, y)[0]) % colors;
        assert_eq!(form(301, 259, |x, y| noise(index(x, y), 7)), (Indexed, bits), "{colors} colours");
        assert_eq!(
            form(301, 259, |x, y| [index(x, y) as u8, 9, 99, 255]),
            (Indexed, bits),
            "{colors} opaque"
        );
    }
}

#[test]
fn one_color_too_many_is_found_wherever_it_lies() {
    assert_eq!(form(301, 259, |x, y| [x as u8, 9, u8::from((x, y) == (299, 258)), 255]), (Rgb, 8));
}

#[test]
fn grey_images_are_stored_as_grey() {
    let grey = |value: u8, alpha: u8| [value, value, value, alpha];
    assert_eq!(form(67, 50, |x, y| grey(noise(x, y)[0] % 2 * 255, 255)), (Grayscale, 1));
    assert_eq!(form(67, 50, |x, y| grey(noise(x, y)[0] % 16 * 17, 255)), (Grayscale, 4));
    assert_eq!(form(67, 50, |x, y| grey(noise(x, y)[0], 255)), (Grayscale, 8));
    assert_eq!(form(67, 50, |x, y| grey(noise(x, y)[0], noise(x, y)[1])), (GrayscaleAlpha, 8));
    assert_eq!(form(67, 50, noise), (Rgba, 8));
}

#[test]
fn a_palette_that_costs_more_than_it_saves_is_not_used() {
    assert_eq!(form(16, 16, |x, y| [x as u8 * 16, y as u8 * 16, 0, 255]), (Rgb, 8));
}
