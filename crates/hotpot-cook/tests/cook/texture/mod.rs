//! Unless a test says otherwise, the filter is a box, there is no dithering, and the file is `rgba8` in KTX 2.

mod bmp_and_hdr_files;
mod choosing;
mod color;
mod containers;
mod foreign;
mod input;
mod mips;
mod parts;
mod platforms;
mod png_output;
mod profiles;
mod shapes;
mod streaming;
mod tiff_files;
mod usage_from_names;

use hotpot_cook::texture::decode::Level;
use hotpot_cook::texture::{self, Container, Cooked, Format, Input, Recipe, Target, TextureSettings};
use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::Texture;
use image::{DynamicImage, ImageFormat, RgbaImage};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    saved(RgbaImage::from_fn(width, height, |x, y| texel(x, y).into()), ImageFormat::Png)
}

fn row(texels: &[[u8; 4]]) -> Vec<u8> {
    png(texels.len() as u32, 1, |x, _| texels[x as usize])
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    let mixed = (u64::from(x) << 32 | u64::from(y)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32).to_le_bytes()
}

/// Settings written as `format=bc1 mips=2`.
fn settings(text: &str) -> TextureSettings {
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| serde_json::Value::from(text));
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    serde_json::from_value(pairs.map(|(key, text)| (key, value(text))).collect()).unwrap()
}

fn cook_for(target: Target, files: &[Vec<u8>], text: &str) -> hotpot_cook::Result<Cooked> {
    let names: Vec<_> = (0..files.len()).map(|index| format!("source{index}")).collect();
    let inputs: Vec<_> = names.iter().zip(files).map(|(name, bytes)| Input { name, bytes }).collect();
    texture::cook(&inputs, &Recipe::new(settings(text), target)?)
}

fn try_cook(files: &[Vec<u8>], text: &str) -> hotpot_cook::Result<Cooked> {
    cook_for(
        Target::unlimited(),
        files,
        &format!("filter=box dither=none format=rgba8 container=ktx2 {text}"),
    )
}

fn cook(file: &[u8], text: &str) -> Cooked {
    try_cook(&[file.to_vec()], text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn image_at(cooked: &Cooked, level: u32, index: u32) -> DynamicImage {
    Level::new(&Texture::open(&cooked.bytes).unwrap(), level).unwrap().decode(index).unwrap()
}

/// A level as `hotpot decode` writes it to a PNG file.
fn level(cooked: &Cooked, level: u32) -> RgbaImage {
    let file = texture::decode::to_png(image_at(cooked, level, 0), cooked.desc.content).unwrap();
    image::load_from_memory(&file).unwrap().into_rgba8()
}

fn texels(cooked: &Cooked, index: u32) -> Vec<[u8; 4]> {
    level(cooked, index).pixels().map(|texel| texel.0).collect()
}

fn stored(cooked: &Cooked, level: u32) -> Vec<u8> {
    Texture::open(&cooked.bytes).unwrap().image(level, 0, 0).unwrap().data.to_vec()
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

#[track_caller]
fn assert_near(found: [u8; 4], wanted: [u8; 4], slack: u8) {
    assert!(
        found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= slack),
        "{found:?} is not {wanted:?}"
    );
}

/// Changes each byte of a small file in turn. Reading it may fail, but must not panic.
fn read_damaged(file: &[u8]) {
    for (at, value) in (0..file.len()).flat_map(|at| [0, 1, 2, 3, 4, 16, 128, 255].map(|value| (at, value))) {
        let mut bytes = file.to_vec();
        bytes[at] = value;
        if texture::memory_estimate(&[Input { name: "", bytes: &bytes }]) < 1 << 16 {
            let _ = texture::read_rgba8(&bytes, texture::Usage::Color);
        }
    }
}

/// The formats that this build encodes.
fn formats() -> impl Iterator<Item = PixelFormat> {
    Format::choices().filter(|format| {
        (cfg!(feature = "astc") || !format.is_astc()) && (cfg!(feature = "basis") || !format.is_basis())
    })
}

/// Settings for each format in each GPU container that holds it.
fn every_format_and_container() -> impl Iterator<Item = (PixelFormat, Container, String)> {
    let containers = [Container::Dds, Container::DdsLegacy, Container::Ktx, Container::Ktx2, Container::Pvr];
    let pairs = formats()
        .filter(|&format| format != PixelFormat::A8)
        .flat_map(move |format| containers.map(|container| (format, container)));
    pairs
        .filter(|(format, container)| container.stored(*format).is_some())
        .map(|(format, container)| (format, container, format!("format={format} container={container}")))
}
