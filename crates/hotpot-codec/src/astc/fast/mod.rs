//! Our own ASTC encoder, for 4×4 and 6×6 blocks of bytes at the `fast` effort.
//!
//! Of the thousands of modes that the format has, a few dozen serve nearly as well as all. So it tries
//! each of those on every block, with no more search than a guess at the partitions or the second plane.

mod ends;
mod grid;
mod lines;
mod modes;
mod partitions;
mod plan;
pub mod ranges;
mod search;
mod tables;

use self::modes::Split;
use self::plan::Plan;
use self::search::Search;
use crate::lanes::Grid;
use crate::{Options, Surface};

const MAX_SIDE: usize = 6;
const MAX_TEXELS: usize = MAX_SIDE * MAX_SIDE;

/// Blocks that are sorted together.
const CHUNK: usize = 1024;

/// The squared error for each texel at which a block is spared the costlier splits.
const GOOD_ENOUGH: f32 = 2.0;

/// A block's texels in raster order, and the error of its best encoding so far.
#[derive(Clone, Copy, Default)]
struct Block {
    texels: [[u32; 16]; MAX_TEXELS.div_ceil(16)],
    error: f32,
}

/// Encodes `surface` into `out`, in blocks that are 4 or 6 texels on a `side`.
pub fn encode(side: usize, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let (grid, plan) = (Grid::new(surface, side, side), Plan::of(side));
    let mut blocks = vec![Block::default(); grid.count.min(CHUNK)];
    let mut kinds: [Vec<usize>; 4] = Default::default();
    for (chunk, out) in out.as_chunks_mut().0.chunks_mut(CHUNK).enumerate() {
        for (number, (block, out)) in blocks.iter_mut().zip(out.iter_mut()).enumerate() {
            let texels = &mut block.texels.as_flattened_mut()[..side * side];
            grid.copy_block(chunk * CHUNK + number, bytemuck::cast_slice_mut(texels), side);
            let (common, any, tint) = texels.iter().fold((!0, 0, 0), |(common, any, tint), texel| {
                (common & texel, any | texel, tint | (texel ^ texel >> 8))
            });
            if common == any {
                *out = modes::solid(common.to_le_bytes());
            } else {
                block.error = f32::INFINITY;
                kinds[usize::from(tint & 0xFFFF == 0) + 2 * usize::from(common >> 24 < 255)].push(number);
            }
        }
        for (kind, listed) in kinds.iter_mut().enumerate() {
            for split in Split::ALL {
                listed.retain(|&number| blocks[number].error > GOOD_ENOUGH * (side * side) as f32);
                let modes = &plan.modes[kind][split as usize];
                if modes.is_empty() || listed.is_empty() {
                    continue;
                }
                let search = Search { plan, split, modes, scales: options.metric.scales() };
                match kind {
                    0 | 1 => search.run::<3>(options.level, &mut blocks, listed, out),
                    _ => search.run::<4>(options.level, &mut blocks, listed, out),
                }
            }
            listed.clear();
        }
    }
}
