//! A search for formats with many modes. A survey estimates each block's error in each mode, and
//! then only the promising modes are tried, on batches of blocks that share one.

use fearless_simd::prelude::*;

use super::{MAX_LANES, scatter};

/// Blocks that are searched together: enough to fill the batches, and few enough to stay in cache.
pub const CHUNK: usize = 1024;

/// The most candidates that a survey keeps for a block.
pub const MAX_RANKS: usize = 16;

const VARIANT_BITS: u32 = 6;
const MODE_BITS: u32 = 5;
const LABEL: u32 = (1 << (VARIANT_BITS + MODE_BITS)) - 1;

/// The best few candidates for each lane's block, best first.
///
/// A candidate is a float's bits, its estimated error, with a mode and a variant of that mode (such as
/// a shape) in place of the lowest ones. So sorting candidates takes only `min` and `max`.
pub struct Shortlist<S: Simd> {
    candidates: [S::u32s; MAX_RANKS],
    length: usize,
}

impl<S: Simd> Shortlist<S> {
    /// An empty list with room for `length`.
    #[inline(always)]
    pub fn new(simd: S, length: usize) -> Self {
        Self { candidates: [S::u32s::splat(simd, f32::INFINITY.to_bits()); MAX_RANKS], length }
    }

    /// Adds a candidate in the lanes where it is among the best.
    #[inline(always)]
    pub fn offer(&mut self, estimate: S::f32s, mode: usize, variant: u32) {
        self.insert(estimate.abs().to_bits() & !LABEL | ((mode as u32) << VARIANT_BITS | variant));
    }

    /// Adds a candidate of mode 0 whose variant differs from lane to lane.
    #[inline(always)]
    pub fn offer_variants(&mut self, estimate: S::f32s, variants: S::u32s) {
        self.insert(estimate.abs().to_bits() & !LABEL | variants);
    }

    /// The variant of the candidate of this rank, in a list whose modes are all 0. Such variants may
    /// have 11 bits.
    #[inline(always)]
    pub fn variants(&self, rank: usize) -> S::u32s {
        self.candidates[rank] & LABEL
    }

    /// The estimate of the candidate of this rank, to within a part in 4,096.
    #[inline(always)]
    pub fn estimates(&self, rank: usize) -> S::f32s {
        (self.candidates[rank] & !LABEL).bitcast()
    }

    /// Offers all that `other` holds.
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        for &candidate in &other.candidates[..other.length] {
            self.insert(candidate);
        }
    }

    #[inline(always)]
    fn insert(&mut self, mut candidate: S::u32s) {
        for held in &mut self.candidates[..self.length] {
            (*held, candidate) = (held.min(candidate), held.max(candidate));
        }
    }
}

/// The shortlists of some blocks.
#[derive(Default)]
pub struct Survey {
    /// The blocks' numbers within their chunk.
    blocks: Vec<u32>,
    /// Every block's best candidate, then every block's second best, and so on.
    candidates: Vec<u32>,
}

impl Survey {
    /// Makes a shortlist of `ranks` for each of `blocks`, by calling `rank` on batches of them.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        blocks: &[u32],
        ranks: usize,
        mut rank: impl FnMut(&[u32], &mut Shortlist<S>),
    ) {
        blocks.clone_into(&mut self.blocks);
        let (lanes, stride) = (S::u32s::LEN, blocks.len().next_multiple_of(MAX_LANES));
        self.candidates.resize(ranks * stride, 0);
        for (batch, blocks) in blocks.chunks(lanes).enumerate() {
            let mut list = Shortlist::new(simd, ranks);
            rank(blocks, &mut list);
            for (place, candidates) in list.candidates[..ranks].iter().enumerate() {
                candidates.store_slice(&mut self.candidates[place * stride + batch * lanes..][..lanes]);
            }
        }
    }

    /// Each block's number and its candidate of this rank, if the shortlists are that long.
    fn rank(&self, rank: usize) -> impl Iterator<Item = (&u32, &u32)> {
        let start = rank * self.blocks.len().next_multiple_of(MAX_LANES);
        self.blocks.iter().zip(self.candidates.get(start..).unwrap_or_default())
    }
}

/// A block and the variant in which to try it.
#[derive(Clone, Copy)]
pub struct Trial(u32);

impl Trial {
    /// The block's number within its chunk.
    #[inline(always)]
    pub fn block(self) -> u32 {
        self.0 >> LABEL.count_ones()
    }

    /// The blocks of a batch, and each lane's variant. Spare lanes have block 0 and variant 0.
    #[inline(always)]
    pub fn split<S: Simd>(simd: S, batch: &[Self]) -> ([u32; MAX_LANES], S::u32s) {
        let mut words = [0; MAX_LANES];
        for (word, trial) in words.iter_mut().zip(batch) {
            *word = trial.0;
        }
        let variants = S::u32s::from_slice(simd, &words[..S::u32s::LEN]) & ((1 << VARIANT_BITS) - 1);
        for word in &mut words {
            *word = Self(*word).block();
        }
        (words, variants)
    }
}

/// When a candidate is worth a trial: its estimate is under the best error so far times `ratio`,
/// plus `slack`.
#[derive(Clone, Copy)]
pub struct Hope {
    /// See above.
    pub ratio: f32,
    /// See above.
    pub slack: f32,
}

/// The best encoding so far of each block in a chunk.
pub struct Standings<'a> {
    out: &'a mut [[u8; 16]],
    errors: [f32; CHUNK],
    winners: [Trial; CHUNK],
}

impl<'a> Standings<'a> {
    /// Before any trial of the blocks that go to `out`: [`CHUNK`] at most.
    pub fn new(out: &'a mut [[u8; 16]]) -> Self {
        Self { out, errors: [f32::INFINITY; CHUNK], winners: [Trial(0); CHUNK] }
    }

    /// Those of `blocks` whose error is over `limit`.
    pub fn worse_than(&self, limit: f32, blocks: &[u32]) -> Vec<u32> {
        let mut kept = vec![0; blocks.len()];
        let mut count = 0;
        for &block in blocks {
            kept[count] = block;
            count += usize::from(self.errors[block as usize % CHUNK] > limit);
        }
        kept.truncate(count);
        kept
    }

    /// Keeps each lane's encoding if it has less error than its block's best.
    #[inline(always)]
    pub fn report<S: Simd>(&mut self, batch: &[Trial], words: [S::u32s; 4], errors: S::f32s) {
        let mut encoded = [[0; 16]; MAX_LANES];
        scatter::<S, 4>(words, encoded.as_flattened_mut());
        let mut best = [0.0; MAX_LANES];
        for (best, trial) in best.iter_mut().zip(batch) {
            *best = self.errors[trial.block() as usize % CHUNK];
        }
        let mut better =
            errors.simd_lt(S::f32s::from_slice(errors.token(), &best[..S::f32s::LEN])).to_bitmask();
        while better != 0 {
            let lane = better.trailing_zeros() as usize % MAX_LANES;
            let block = batch[lane].block() as usize % CHUNK;
            (self.out[block], self.errors[block], self.winners[block]) =
                (encoded[lane], errors[lane], batch[lane]);
            better &= better - 1;
        }
    }
}

/// Trials that wait to be run, sorted by mode.
pub struct Queues {
    trials: Vec<[Trial; CHUNK]>,
    lengths: [usize; 1 << MODE_BITS],
}

impl Queues {
    /// For this many modes: 32 at most.
    pub fn new(modes: usize) -> Self {
        Self { trials: vec![[Trial(0); CHUNK]; modes], lengths: [0; _] }
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, block: u32, label: u32) {
        let mode = ((label & LABEL) >> VARIANT_BITS) as usize;
        // Whether a trial is wanted is too random to branch on.
        self.trials[mode][self.lengths[mode] % CHUNK] = Trial(block << LABEL.count_ones() | label & LABEL);
        self.lengths[mode] += usize::from(wanted);
    }

    /// Queues each block's candidate of this rank, if there is hope for it.
    pub fn push_rank(&mut self, survey: &Survey, rank: usize, hope: Hope, standings: &Standings<'_>) {
        for (&block, &candidate) in survey.rank(rank) {
            let best = standings.errors[block as usize % CHUNK];
            let wanted = (f32::from_bits(candidate) < best * hope.ratio + hope.slack) & (best > 0.0);
            self.push_if(wanted, block, candidate);
        }
    }

    /// Queues the best trial so far of each block, for a closer search.
    pub fn push_winners(&mut self, blocks: &[u32], standings: &Standings<'_>) {
        for &block in blocks {
            self.push_if(true, block, standings.winners[block as usize % CHUNK].0);
        }
    }

    /// Empties the queues into `run`, which takes a mode and its trials.
    pub fn drain(&mut self, mut run: impl FnMut(usize, &[Trial])) {
        for (mode, (trials, length)) in self.trials.iter().zip(&mut self.lengths).enumerate() {
            if *length > 0 {
                run(mode, &trials[..std::mem::take(length)]);
            }
        }
    }
}

/// Sixteen words of a block, on a cache line of their own.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
pub struct Tile(pub [u32; 16]);

/// The words of the tiles with these numbers, one tile to a lane. Spare lanes repeat the last.
#[inline(always)]
pub fn gather_tiles<S: Simd>(simd: S, tiles: &[Tile], numbers: &[u32]) -> [S::u32s; 16] {
    gather_words(
        simd,
        #[inline(always)]
        |lane| &tiles[numbers[lane.min(numbers.len() - 1)] as usize].0,
    )
}

/// Sixteen words for each lane, from wherever `source` finds that lane's.
#[inline(always)]
pub fn gather_words<'a, S: Simd>(simd: S, source: impl Fn(usize) -> &'a [u32; 16]) -> [S::u32s; 16] {
    let lanes = S::u32s::LEN;
    let mut words = [S::u32s::splat(simd, 0); 16];
    for lane in 0..lanes {
        let tile = source(lane);
        for part in 0..16 / lanes {
            words[lane * (16 / lanes) + part] = S::u32s::from_slice(simd, &tile[part * lanes..][..lanes]);
        }
    }
    // Each perfect shuffle moves one bit of the lane number to the bottom of a word's address.
    for _ in 0..lanes.ilog2() {
        let before = words;
        for i in 0..8 {
            (words[2 * i], words[2 * i + 1]) = before[i].interleave(before[i + 8]);
        }
    }
    words
}
