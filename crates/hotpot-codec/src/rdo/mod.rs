//! Rate-distortion optimisation: rewrites encoded blocks to repeat the bytes of earlier ones, so
//! that a general compressor does better, within a stated loss of PSNR.
//!
//! Each block takes the candidate with the least error plus a price for each bit ([`choice`]). The
//! price is steered so that a run of blocks spends the error that it is allowed ([`run`]).

mod choice;
mod layout;
mod line;
mod palette;
mod rate;
mod run;
mod stock;
mod window;

use std::array::from_fn;

use hotpot_runtime::PixelFormat;

use self::choice::Block;
use self::layout::{ALPHA, BC7, Bits, COLOR, alpha_texel};
use self::run::Run;
use crate::lanes::Grid;
use crate::{Effort, Options, Surface, bc7};

/// The most blocks that are optimised together, which bounds the memory.
const LONGEST_RUN: usize = 1 << 15;
/// How many blocks back to look, by effort.
const WINDOWS: [usize; 3] = [256, 1024, 4096];

/// Rewrites `out`, the encoding of `surface`. Formats other than BC1, BC3 and BC7 stay as they are.
pub fn optimize(format: PixelFormat, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let threshold = options.alpha_threshold;
    let opaque = |[r, g, b, _]: [u8; 4]| [r, g, b, 255];
    let closer = if format == PixelFormat::Bc7 { closer_bc7(surface, options) } else { Vec::new() };
    let mut rewrite = |layout, offset, view: &dyn Fn([u8; 4]) -> [u8; 4]| {
        let (grid, stride) = (Grid::new(surface, 4, 4), format.info().block_bytes as usize);
        let run = Run {
            layout,
            stride,
            across: grid.across,
            window: WINDOWS[options.effort as usize],
            level: options.level,
            loss: options.rdo,
        };
        let growth = run.growth();
        let length = grid.count.div_ceil(grid.count.div_ceil(LONGEST_RUN));
        for (first, out) in (0..).step_by(length).zip(out.chunks_mut(length * stride)) {
            let blocks = (first..).zip(out.chunks(stride)).map(|(number, bytes)| {
                let mut texels = [[0; 4]; 16];
                grid.copy_block(number, &mut texels, 4);
                let corner = [number % grid.across * 4, number / grid.across * 4];
                let inside =
                    from_fn(|i| corner[0] + i % 4 < surface.width && corner[1] + i / 4 < surface.height);
                let mut block = Block::new(layout, texels.map(view), inside, &bytes[offset..], growth);
                block.closer = closer.get(number).copied().map(Bits::from_le_bytes);
                block
            });
            let mut blocks: Vec<_> = blocks.collect();
            Block::count_copies(&mut blocks);
            for (part, out) in run.rewrite(&blocks).into_iter().zip(out.chunks_mut(stride)) {
                out[offset..][..layout.bytes].copy_from_slice(&part.to_le_bytes()[..layout.bytes]);
            }
        }
    };
    match format {
        PixelFormat::Bc1 => rewrite(&COLOR, 0, &opaque),
        PixelFormat::Bc1a => {
            rewrite(&COLOR, 0, &|texel| if texel[3] < threshold { [0; 4] } else { opaque(texel) })
        }
        PixelFormat::Bc3 => {
            rewrite(&ALPHA, 0, &|texel| alpha_texel(texel[3]));
            rewrite(&COLOR, 8, &opaque);
        }
        PixelFormat::Bc7 => rewrite(&BC7, 0, &|texel| texel),
        _ => {}
    }
}

/// The blocks of the next effort up, if there is one. That is quick beside this pass, and what it gains is
/// more error to trade.
fn closer_bc7(surface: Surface<'_>, options: &Options) -> Vec<[u8; 16]> {
    let effort = match options.effort {
        Effort::Fast => Effort::Balanced,
        Effort::Balanced => Effort::Best,
        Effort::Best => return Vec::new(),
    };
    let mut blocks = vec![[0; 16]; Grid::new(surface, 4, 4).count];
    bc7::encode(surface, &Options { effort, ..*options }, blocks.as_flattened_mut());
    blocks
}
