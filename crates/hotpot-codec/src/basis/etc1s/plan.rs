//! What each effort searches, and what it will give for a bit.

use fearless_simd::Level;

use super::selectors::MOST_SELECTORS;
use super::tiles::{Run, Tile};
use crate::Effort;

/// How hard one pass searches for each block.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Endpoints to weigh, besides the neighbours'.
    pub rivals: usize,
    /// The most of those to find a selector for.
    pub trials: usize,
    /// A later trial is made if it could win with a selector that costs this share of the first's.
    pub hope: f32,
}

/// A whole search.
pub struct Plan {
    /// The price of a bit, as a share of how hard a typical block is.
    pub thrift: f32,
    /// Moves along the grey axis to try for each block's wish.
    pub nudges: &'static [f32],
    /// The contrast over which a block's wish may rely on clamping.
    pub clamping_contrast: f32,
    /// About the most selectors in the codebook.
    pub selectors: usize,
    /// About the most runs that the codebooks are trained on.
    pub sample: usize,
    /// Passes over those.
    pub rounds: usize,
    /// Each of those.
    pub training: Pass,
    /// The pass over the whole texture.
    pub last: Pass,
}

impl Plan {
    /// The search for `effort`.
    pub fn of(effort: Effort) -> Self {
        let pass = |rivals, trials, hope| Pass { rivals, trials, hope };
        match effort {
            Effort::Fast => Self {
                thrift: 0.13,
                nudges: &[0.0],
                clamping_contrast: 24_000.0,
                selectors: 1536,
                sample: 1 << 16,
                rounds: 1,
                training: pass(2, 1, 1.0),
                last: pass(4, 2, 0.8),
            },
            Effort::Balanced => Self {
                thrift: 0.055,
                nudges: &[0.0, -4.0, 4.0],
                clamping_contrast: 12_000.0,
                selectors: 5000,
                sample: 1 << 17,
                rounds: 2,
                training: pass(4, 1, 1.0),
                last: pass(8, 4, 0.6),
            },
            Effort::Best => Self {
                thrift: 0.002,
                nudges: &[0.0, -4.0, 4.0, -9.0, 9.0, -16.0, 16.0],
                clamping_contrast: 2000.0,
                selectors: MOST_SELECTORS,
                sample: 1 << 18,
                rounds: 1,
                training: pass(8, 1, 1.0),
                last: pass(12, 6, 0.5),
            },
        }
    }
}

/// What errors and bits cost in one texture.
pub struct Terms {
    /// The instruction set.
    pub level: Level,
    /// Each channel's share of the error.
    pub weights: [f32; 3],
    /// The error that one bit is worth.
    pub price: f32,
    /// The same for the bits of endpoints. It never gets high, as a wrong mean colour shows even in grain.
    pub endpoint_price: f32,
}

impl Terms {
    /// Sets the price by how hard `tiles` are, so that easy textures do not come out as rough as hard ones.
    /// Each image has this many `planes`.
    pub fn new(tiles: &[Tile<'_>], planes: usize, plan: &Plan, weights: [f32; 3], level: Level) -> Self {
        let (mut count, mut errors, mut logarithms) = (0u64, 0.0, 0u64);
        for run in tiles.iter().flat_map(|tile| &tile.runs).filter(|run| !run.is_solid()) {
            // A float's bits are near enough to its logarithm.
            let logarithm = u64::from((run.gain() + 50.0).to_bits());
            (count, errors, logarithms) = (count + 1, errors + f64::from(run.error), logarithms + logarithm);
        }
        let error = (errors / count.max(1) as f64).max(16.0) as f32;
        let gain = f32::from_bits((logarithms / count.max(1)) as u32).max(50.0);
        // A small texture has few blocks to share each entry, and takes few bytes whatever is done.
        let size = (count as f32 / planes as f32 / 24576.0).clamp(0.02, 2.0);
        let price = plan.thrift * (error * gain).sqrt() * size;
        Self { level, weights, price, endpoint_price: price / (1.0 + price / 300.0) }
    }

    /// What the error in each block of a run counts for, all together. It shows most where there is least else
    /// to see, so calm blocks never pay a high price, however rough the rest of the texture is.
    #[inline(always)]
    pub fn weight(&self, run: &Run) -> f32 {
        f32::from(run.length) * (1.0 + self.price / (20.0 + run.contrast / 4.0))
    }
}
