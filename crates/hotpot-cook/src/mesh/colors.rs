//! Vertex colours: their colour space, and how many bits they need.
//!
//! Eight bits are enough on the sRGB curve, but in linear light they band the darks. So sRGB colours are
//! stored as bytes and linear ones in more.

use std::sync::LazyLock;

use hotpot_runtime::mesh::VertexFormat;
use rayon::prelude::*;

use super::scene::{GRAIN, Stream};
use super::{ColorOrder, ColorSpace, Container, Format, Recipe, VertexColorSpace, Vertices};
use crate::srgb;

static LINEAR_OF_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb::srgb_to_linear(byte as f32 / 255.0)));
/// The linear values halfway between each sRGB byte and the next.
static THRESHOLDS: LazyLock<[f32; 255]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb::srgb_to_linear((byte as f32 + 0.5) / 255.0)));

pub fn byte_to_linear(byte: u8) -> f32 {
    LINEAR_OF_BYTE[usize::from(byte)]
}

/// The nearest sRGB byte.
pub fn linear_to_byte(value: f32) -> u8 {
    THRESHOLDS.partition_point(|&threshold| threshold <= value) as u8
}

pub fn srgb_to_linear(value: f32) -> f32 {
    // Scans have millions of colours, which were bytes before they were printed.
    as_byte(value).map_or_else(|| srgb::srgb_to_linear(value), byte_to_linear)
}

/// The byte that `value` is, to the six digits that exporters print.
fn as_byte(value: f32) -> Option<u8> {
    let byte = (value * 255.0 + 0.5) as u8;
    ((f32::from(byte) / 255.0 - value).abs() < 1e-6).then_some(byte)
}

/// The space of a format's vertex colours. Only glTF defines one; the others hold what was painted.
pub fn space_of(format: Format) -> ColorSpace {
    if format == Format::Gltf { ColorSpace::Linear } else { ColorSpace::Srgb }
}

/// The source's colour space and the cooked one.
fn spaces(recipe: &Recipe) -> (ColorSpace, ColorSpace) {
    let source = recipe.source_color_space.unwrap_or(ColorSpace::Linear);
    let cooked = match recipe.vertex_color_space {
        VertexColorSpace::Linear => ColorSpace::Linear,
        VertexColorSpace::Srgb => ColorSpace::Srgb,
        // These are the layouts of APIs that take a colour as four bytes.
        _ if recipe.color_order == ColorOrder::Bgra || recipe.vertices == Vertices::Fixed => ColorSpace::Srgb,
        VertexColorSpace::Source => source,
    };
    (source, cooked)
}

/// Whether cooked colours are on the sRGB curve.
pub fn is_srgb(recipe: &Recipe) -> bool {
    spaces(recipe).1 == ColorSpace::Srgb
}

/// Brings RGBA colours to the cooked space, and tells whether any had to be clamped to 0 to 1. They are
/// rounded as they will be stored, so that more vertices weld.
pub fn convert(colors: &mut [[f32; 4]], recipe: &Recipe) -> bool {
    let (from, to) = spaces(recipe);
    let convert_channel = |value: f32, is_alpha: bool| {
        let value = match (from, to) {
            _ if is_alpha => value,
            (ColorSpace::Srgb, ColorSpace::Linear) => srgb_to_linear(value),
            (ColorSpace::Linear, ColorSpace::Srgb) => f32::from(linear_to_byte(value)) / 255.0,
            _ => value,
        };
        match (to, recipe.vertices) {
            (ColorSpace::Srgb, _) => f32::from((value * 255.0 + 0.5) as u8) / 255.0,
            (_, Vertices::Float) => value,
            _ => f32::from((value * 65535.0 + 0.5) as u16) / 65535.0,
        }
    };
    let convert_block = |colors: &mut [[f32; 4]]| {
        let mut is_outside = false;
        for (channel, value) in colors.iter_mut().flat_map(|color| color.iter_mut().enumerate()) {
            is_outside |= !(-0.002..=1.002).contains(value);
            *value = convert_channel(if *value > 0.0 { value.min(1.0) } else { 0.0 }, channel == 3);
        }
        is_outside
    };
    colors.par_chunks_mut(GRAIN).map(convert_block).reduce(|| false, |a, b| a | b)
}

/// How to store the converted colours of `vertices`.
pub fn format(colors: &Stream, vertices: &[u32], recipe: &Recipe) -> VertexFormat {
    // A .glb's colours are linear in any format, so bytes will do there if they lose nothing.
    let is_bytes = |&vertex: &u32| colors.value(vertex).iter().all(|&value| as_byte(value).is_some());
    match (spaces(recipe).1, recipe.vertices) {
        (ColorSpace::Srgb, _) if recipe.color_order == ColorOrder::Bgra => VertexFormat::Unorm8x4Bgra,
        (ColorSpace::Srgb, _) => VertexFormat::Unorm8x4,
        _ if recipe.container == Container::Glb && vertices.iter().all(is_bytes) => VertexFormat::Unorm8x4,
        (_, Vertices::Compact) => VertexFormat::Unorm16x4,
        (_, Vertices::Float) => VertexFormat::Float32x4,
        (_, Vertices::Fixed) => VertexFormat::Fixed32x4,
    }
}
