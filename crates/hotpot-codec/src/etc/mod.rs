//! ETC1, ETC2 and EAC.

pub mod block;
pub mod decode;
pub mod eac;
pub mod halves;
mod paints;
pub mod pairs;
mod planar;
mod quick;
mod search;
mod side;

use fearless_simd::prelude::*;
use hotpot_runtime::PixelFormat;

use crate::lanes::{BlockEncoder, Grid, encode_blocks};
use crate::{Effort, Metric, Options, Surface};
use block::Batch;
use quick::{LEFT_OVER, Quick};

/// Encodes the colour of any of the formats, by searching every mode.
struct Thorough {
    halves: search::Plan,
    /// None for ETC1, which has neither these modes nor the planar one.
    paints: Option<paints::Plan>,
    effort: Effort,
    weights: [f32; 3],
    /// In the format with one-bit alpha, the least alpha that is opaque.
    alpha_threshold: Option<u8>,
}

impl Thorough {
    fn new(format: PixelFormat, options: &Options) -> Self {
        // T and H serve most of the blocks that ETC1 must serve by clamping.
        let clamping_tables = if format == PixelFormat::Etc1 { 5 } else { 0 };
        let (halves, paints) = match options.effort {
            Effort::Fast => (
                search::Plan { steps: [0, 0], reach: 0.0, clamping_tables: 0, polish: 0, polish_each: false },
                paints::Plan { least_error: 0.0, splits: 1, refits: 0, distances: 0 },
            ),
            Effort::Balanced => (
                search::Plan { steps: [5, 2], reach: 0.75, clamping_tables, polish: 1, polish_each: false },
                paints::Plan { least_error: 300.0, splits: 1, refits: 1, distances: 1 },
            ),
            Effort::Best => (
                search::Plan { steps: [15, 8], reach: 0.9, clamping_tables: 8, polish: 2, polish_each: true },
                paints::Plan { least_error: 0.0, splits: 3, refits: 2, distances: 1 },
            ),
        };
        Self {
            halves,
            paints: (format != PixelFormat::Etc1).then_some(paints),
            effort: options.effort,
            weights: if options.metric == Metric::Perceptual { [2.0, 4.0, 1.0] } else { [1.0; 3] },
            alpha_threshold: (format == PixelFormat::Etc2A1).then_some(options.alpha_threshold),
        }
    }
}

impl BlockEncoder<2> for Thorough {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        let batch = Batch::new(simd, texels, self.weights, self.alpha_threshold);
        let mut best = search::encode(&batch, halves::Weights::new(simd, self.weights), &self.halves);
        if let Some(paints) = &self.paints {
            best.keep(planar::encode(&batch, self.effort != Effort::Fast));
            paints::improve(&batch, paints, &mut best);
        }
        // With one-bit alpha, the differential bit says instead that the block is opaque.
        [batch.holes.select(best.high & !2, best.high).swap_bytes(), best.low.swap_bytes()]
    }
}

fn encode_colors(format: PixelFormat, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let thorough = Thorough::new(format, options);
    if options.effort != Effort::Fast || thorough.alpha_threshold.is_some() {
        return encode_blocks(options.level, &thorough, surface, out);
    }
    let etc2 = thorough.paints.is_some();
    encode_blocks(options.level, &Quick { weights: thorough.weights, etc2 }, surface, out);
    if !etc2 {
        return;
    }
    // The blocks that were left over go side by side, so that they fill the lanes.
    const GROUP: usize = 64;
    let grid = Grid::new(surface, 4, 4);
    let mut left_over: Vec<_> =
        out.as_chunks_mut().0.iter_mut().enumerate().filter(|(_, block)| **block == LEFT_OVER).collect();
    for group in left_over.chunks_mut(GROUP) {
        let (mut texels, mut encoded, width) = ([[0; 4]; 16 * GROUP], [LEFT_OVER; GROUP], 4 * group.len());
        for (index, (number, _)) in group.iter().enumerate() {
            grid.copy_block(*number, &mut texels[4 * index..], width);
        }
        let strip = Surface { texels: &texels[..4 * width], width, height: 4 };
        encode_blocks(options.level, &thorough, strip, encoded[..group.len()].as_flattened_mut());
        group.iter_mut().zip(encoded).for_each(|((_, block), encoded)| **block = encoded);
    }
}

/// Encodes any unsigned format of the family.
pub fn encode(format: PixelFormat, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let colors = |surface: Surface<'_>, out: &mut [u8]| encode_colors(format, surface, options, out);
    let channel = |channel| {
        move |surface: Surface<'_>, out: &mut [u8]| {
            encode_blocks(options.level, &eac::Channel { channel, effort: options.effort }, surface, out);
        }
    };
    match format {
        PixelFormat::EacR11 => channel(0)(surface, out),
        PixelFormat::EacRg11 => in_pairs(surface, [&channel(0), &channel(1)], out),
        PixelFormat::Etc2Rgba => in_pairs(surface, [&channel(3), &colors], out),
        _ => colors(surface, out),
    }
}

type Part<'a> = &'a dyn Fn(Surface<'_>, &mut [u8]);

/// Makes 16-byte blocks from two encoders of 8-byte ones, so that each kernel is compiled only once.
fn in_pairs(surface: Surface<'_>, parts: [Part<'_>; 2], out: &mut [u8]) {
    // A stripe stays in the cache for the second encoder, and has enough left-over blocks to fill their lanes.
    let rows = ((1 << 16) / surface.width).max(16).next_multiple_of(4);
    let stripe_blocks = surface.width.div_ceil(4) * rows / 4;
    let mut encoded = Vec::new();
    for (texels, out) in surface.texels.chunks(rows * surface.width).zip(out.chunks_mut(16 * stripe_blocks)) {
        encoded.resize(out.len() / 16, [0; 8]);
        for (index, part) in parts.iter().enumerate() {
            part(
                Surface { texels, height: texels.len() / surface.width, ..surface },
                encoded.as_flattened_mut(),
            );
            for (block, half) in out.as_chunks_mut::<16>().0.iter_mut().zip(&encoded) {
                block[8 * index..][..8].copy_from_slice(half);
            }
        }
    }
}
