//! Unsigned BC6H: one or two lines through the bits of a block's half floats.

mod fit;
mod frame;
mod modes;

use fearless_simd::{dispatch, prelude::*};

use self::fit::Encoding;
use self::frame::Frame;
use crate::bptc::shapes::{HALVES, tour};
use crate::lanes::spread::{self, Stop};
use crate::lanes::trials::Shortlist;
use crate::lanes::{Grid, scatter};
use crate::{Effort, Options, Surface};

/// What an effort searches.
struct Plan {
    /// Guesses at the line through a whole block, and at those through its halves.
    guesses: [usize; 2],
    /// How many of the likeliest shapes to try.
    ranks: usize,
}

impl Plan {
    fn of(effort: Effort) -> Self {
        match effort {
            Effort::Fast => Self { guesses: [1, 0], ranks: 0 },
            Effort::Balanced => Self { guesses: [2, 3], ranks: 1 },
            Effort::Best => Self { guesses: [8, 8], ranks: 4 },
        }
    }
}

/// Every shape.
const TOUR: [Stop<1>; 32] = {
    let mut shapes = [0; 32];
    let mut shape = 0;
    while shape < 32 {
        shapes[shape] = shape as u32;
        shape += 1;
    }
    tour(&HALVES, &shapes)
};

/// Encodes `surface` into `out`, 16 bytes a block. Alpha is ignored.
pub fn encode(surface: Surface<'_, f32>, options: &Options, out: &mut [u8]) {
    let (grid, plan) = (Grid::new(surface, 4, 4), Plan::of(options.effort));
    dispatch!(options.level, simd => encode_batches(simd, &grid, &plan, out));
}

#[inline(always)]
fn encode_batches<S: Simd>(simd: S, grid: &Grid<'_, f32>, plan: &Plan, out: &mut [u8]) {
    let no_bits = S::u32s::splat(simd, 0);
    for (batch, out) in out.chunks_mut(16 * S::u32s::LEN).enumerate() {
        let frame = Frame::gather(simd, grid, batch * S::u32s::LEN);
        let whole = Encoding::<S, 1>::fit(&frame, no_bits, plan.guesses[0]);
        let mut words = [no_bits; 4];
        whole.pack(S::mask32s::splat(simd, true), &mut words);
        if plan.ranks > 0 && whole.error.simd_gt(0.0).any_true() {
            try_halves(&frame, plan, whole.error, &mut words);
        }
        scatter::<S, 4>(words, out);
    }
}

/// Replaces the blocks in `words` wherever two subsets give less than `error`.
#[inline(never)]
fn try_halves<S: Simd>(frame: &Frame<S>, plan: &Plan, error: S::f32s, words: &mut [S::u32s; 4]) {
    let simd = error.token();
    simd.vectorize(
        #[inline(always)]
        || {
            let mut list = Shortlist::new(simd, plan.ranks);
            spread::survey::<S, 3, 1>(
                simd,
                &frame.colors,
                &TOUR,
                #[inline(always)]
                |shape, spread| {
                    list.offer(spread.error(0.008), 0, shape);
                },
            );
            let mut best: Option<Encoding<S, 2>> = None;
            for rank in 0..plan.ranks {
                let halved = Encoding::fit(frame, list.variants(rank), plan.guesses[1]);
                best.get_or_insert(halved).improve(&halved);
            }
            if let Some(best) = best {
                best.pack(best.error.simd_lt(error), words);
            }
        },
    );
}
