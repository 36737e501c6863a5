//! The Rust peers, with the `image` crate to read and write PNG files.

use std::collections::HashSet;
use std::path::PathBuf;

use image::{RgbaImage, imageops};
use texture_packer::exporter::ImageExporter;
use texture_packer::texture::Texture;
use texture_packer::{TexturePacker, TexturePackerConfig};

const GAP: u32 = 2;

#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    /// The page size at which it does best, given whether sprites may turn.
    pub best_size: fn(Vec<RgbaImage>, bool) -> [u32; 2],
    pub page: fn(Vec<RgbaImage>, bool, [u32; 2]) -> RgbaImage,
}

pub const PEERS: [Peer; 2] = [
    Peer { name: "texture_packer", best_size: texture_packer_size, page: texture_packer_page },
    Peer { name: "crunch", best_size: crunch_size, page: crunch_page },
];

/// The sprites, the tallest first.
pub fn decode(sprites: &[PathBuf]) -> Vec<RgbaImage> {
    let mut images = Vec::from_iter(sprites.iter().map(|sprite| image::open(sprite).unwrap().into_rgba8()));
    images.sort_by_key(|image| std::cmp::Reverse(image.height()));
    images
}

/// Widths from 0.7 to 1.4 of a square's, each with the least height that could do.
fn candidates(images: &[RgbaImage]) -> impl Iterator<Item = [u32; 2]> {
    let area: u32 = images.iter().map(|image| (image.width() + GAP) * (image.height() + GAP)).sum();
    let widest = images.iter().map(|image| image.width() + GAP).max().unwrap();
    let widths = (14..=28).map(move |twentieths| widest.max(area.isqrt() * twentieths / 20));
    widths.map(move |width| [width, area / width])
}

fn texture_packer(
    images: &[RgbaImage],
    allow_rotation: bool,
    max_width: u32,
) -> TexturePacker<'_, RgbaImage, usize> {
    let config = TexturePackerConfig {
        max_width,
        max_height: 16_384,
        allow_rotation,
        texture_padding: GAP,
        ..Default::default()
    };
    let mut packer = TexturePacker::new_skyline(config);
    images.iter().enumerate().for_each(|(index, image)| packer.pack_ref(index, image).unwrap());
    packer
}

fn texture_packer_size(images: Vec<RgbaImage>, rotate: bool) -> [u32; 2] {
    let area = |&[width, _]: &[u32; 2]| {
        let packer = texture_packer(&images, rotate, width);
        packer.width() * packer.height()
    };
    candidates(&trimmed(images.clone())).min_by_key(area).unwrap()
}

fn texture_packer_page(images: Vec<RgbaImage>, rotate: bool, [width, _]: [u32; 2]) -> RgbaImage {
    ImageExporter::export(&texture_packer(&images, rotate, width), None).unwrap().into_rgba8()
}

/// Trimmed, and each once: crunch only places rectangles.
fn trimmed(images: Vec<RgbaImage>) -> Vec<RgbaImage> {
    let trim = |image: RgbaImage| {
        let visible = image.enumerate_pixels().filter(|(_, _, texel)| texel[3] != 0);
        let [left, top, right, bottom] = visible
            .fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
                [left.min(x), top.min(y), right.max(x), bottom.max(y)]
            });
        let (left, top) = (left.min(right), top.min(bottom));
        imageops::crop_imm(&image, left, top, right - left + 1, bottom - top + 1).to_image()
    };
    let mut trimmed: Vec<_> = images.into_iter().map(trim).collect();
    let mut seen = HashSet::new();
    let mut is_new = Vec::from_iter(trimmed.iter().map(|image| seen.insert(image))).into_iter();
    trimmed.retain(|_| is_new.next().unwrap());
    trimmed
}

fn crunch(
    images: &[RgbaImage],
    rotate: bool,
    [width, height]: [u32; 2],
) -> Option<Vec<crunch::PackedItem<usize>>> {
    let rotation = if rotate { crunch::Rotation::Allowed } else { crunch::Rotation::None };
    let items = images.iter().enumerate().map(|(index, image)| {
        crunch::Item::new(index, (image.width() + GAP) as usize, (image.height() + GAP) as usize, rotation)
    });
    crunch::pack(crunch::Rect::of_size(width as usize, height as usize), items).ok()
}

fn crunch_size(images: Vec<RgbaImage>, rotate: bool) -> [u32; 2] {
    let images = trimmed(images);
    let least_height = |[width, least]: [u32; 2]| {
        let heights = Vec::from_iter(least..least * 2);
        let found = heights.partition_point(|&height| crunch(&images, rotate, [width, height]).is_none());
        Some([width, *heights.get(found)?])
    };
    candidates(&images).filter_map(least_height).min_by_key(|[width, height]| width * height).unwrap()
}

fn crunch_page(images: Vec<RgbaImage>, rotate: bool, size: [u32; 2]) -> RgbaImage {
    let (images, mut page) = (trimmed(images), RgbaImage::new(size[0], size[1]));
    for item in crunch(&images, rotate, size).unwrap() {
        let image = &images[item.data];
        let turned = (item.rect.w as u32 != image.width() + GAP).then(|| imageops::rotate90(image));
        imageops::replace(
            &mut page,
            turned.as_ref().unwrap_or(image),
            item.rect.x as i64,
            item.rect.y as i64,
        );
    }
    page
}
