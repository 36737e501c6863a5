//! The blocks that are searched together, and the best encoding of each so far.

use fearless_simd::prelude::*;

use super::Trial;
use super::footprint::Footprint;
use super::modes::{self, Fields, Split};
use crate::lanes::fit::Color;
use crate::lanes::trials::gather_words;
use crate::lanes::{Grid, channel, each};

/// What sets apart the blocks that may share a batch.
#[derive(Clone, Copy)]
pub struct Kind {
    /// Whether every texel is grey.
    pub grey: bool,
    /// Whether any is not opaque.
    pub alpha: bool,
}

/// An encoding, before it is packed.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub alpha: bool,
    pub split: Split,
    pub trial: Trial,
    pub fields: Fields,
}

enum State {
    Solid(u32),
    /// The same texels as the block before.
    Repeat,
    Untried,
    Encoded(Encoding),
}

/// Consecutive blocks of an image.
pub struct Chunk {
    size: [usize; 2],
    /// Each block's texels in raster order, padded to [`parts`](Self::parts) × 16.
    texels: Vec<[u32; 16]>,
    parts: usize,
    states: Vec<State>,
    errors: Vec<f32>,
}

impl Chunk {
    /// For blocks of `size`.
    pub fn new(size: [usize; 2]) -> Self {
        let parts = (size[0] * size[1]).div_ceil(16);
        Self { size, texels: Vec::new(), parts, states: Vec::new(), errors: Vec::new() }
    }

    /// Takes `count` blocks from number `first` on, and lists by kind those that need a search.
    pub fn fill(&mut self, image: &Grid<'_>, first: usize, count: usize) -> [(Kind, Vec<u16>); 4] {
        let mut kinds = [0, 1, 2, 3].map(|kind| (Kind { grey: kind & 1 != 0, alpha: kind >= 2 }, Vec::new()));
        self.texels.resize(count * self.parts, [0; 16]);
        self.errors = vec![f32::MAX; count];
        self.states.clear();
        let mut before: &[u32] = &[];
        for (block, texels) in self.texels.chunks_mut(self.parts).enumerate() {
            let texels = &mut texels.as_flattened_mut()[..self.size[0] * self.size[1]];
            image.copy_block(first + block, bytemuck::cast_slice_mut(texels), self.size[0]);
            let (common, any, tint) = texels.iter().fold((!0, 0, 0), |(common, any, tint), texel| {
                (common & texel, any | texel, tint | (texel ^ texel >> 8))
            });
            self.states.push(if common == any {
                State::Solid(common)
            } else if before.first() == texels.first() && before == texels {
                State::Repeat
            } else {
                kinds[usize::from(tint & 0xFFFF == 0) + 2 * usize::from(common >> 24 < 255)]
                    .1
                    .push(block as u16);
                State::Untried
            });
            before = texels;
        }
        kinds
    }

    /// Fills `colors` with the first `C` channels of the block that `block` gives for each lane.
    #[inline(always)]
    pub fn gather<S: Simd, const C: usize>(
        &self,
        simd: S,
        block: impl Fn(usize) -> u16,
        colors: &mut [Color<S, C>],
    ) {
        for (part, colors) in colors.chunks_mut(16).enumerate() {
            let words = gather_words(
                simd,
                #[inline(always)]
                |lane| &self.texels[usize::from(block(lane)) * self.parts + part],
            );
            for (color, &word) in colors.iter_mut().zip(&words) {
                *color = each!(c in C => channel::<S>(word, c));
            }
        }
    }

    /// The weighted squared error of a block's best encoding.
    #[inline(always)]
    pub fn error(&self, block: u16) -> f32 {
        self.errors[usize::from(block)]
    }

    /// Replaces a block's best encoding.
    #[inline(always)]
    pub fn keep(&mut self, encoding: Encoding, error: f32) {
        let block = usize::from(encoding.trial.block);
        (self.states[block], self.errors[block]) = (State::Encoded(encoding), error);
    }

    /// The trial that gave a block's best encoding, if that has this `split` and any error.
    pub fn inexact_winner(&self, block: u16, split: Split) -> Option<Trial> {
        match &self.states[usize::from(block)] {
            State::Encoded(best) if best.split == split && self.error(block) > 0.0 => Some(best.trial),
            _ => None,
        }
    }

    /// Writes every block's best encoding.
    pub fn pack(&self, footprint: &Footprint, out: &mut [[u8; 16]]) {
        for (block, state) in self.states.iter().enumerate() {
            out[block] = match state {
                State::Solid(texel) => modes::solid(texel.to_le_bytes()),
                State::Repeat => out[block - 1],
                State::Untried => unreachable!("every block has at least one trial"),
                State::Encoded(Encoding { alpha, split, trial, fields }) => {
                    footprint.modes(*alpha, *split)[usize::from(trial.mode)].pack(trial.variant, fields)
                }
            };
        }
    }
}
