//! The palettes of the latest BC7 blocks, and a search for those that suit a new one. Each lane holds one.

use fearless_simd::prelude::*;

use super::layout::{Bits, Texels};
use super::palette::{Line, Palette};
use super::rate::{hash, match_bits};
use crate::lanes::fit::{Color, add_whole_dot};
use crate::lanes::{MAX_LANES, each, splat};

/// A score's low bits give way to its palette's place, so that one minimum finds both.
const PLACE_MASK: i32 = (1 << 10) - 1;
const TABLE_BITS: u32 = 14;

type Lanes = [f32; MAX_LANES];

#[inline(always)]
fn load<S: Simd>(simd: S, values: &Lanes, lane: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[lane..][..S::f32s::LEN])
}

/// A line of each of [`MAX_LANES`] palettes.
#[derive(Clone, Copy, Default)]
struct Lines {
    /// 1 for each channel on the line.
    has: [Lanes; 4],
    start: [Lanes; 4],
    span: [Lanes; 4],
    /// The highest index.
    last: Lanes,
}

impl Lines {
    fn set(&mut self, lane: usize, line: &Line) {
        for c in 0..4 {
            let [start, end] = line.ends.map(|end| f32::from(end[c]));
            (self.has[c][lane], self.start[c][lane], self.span[c][lane]) =
                (line.has[c].into(), start, end - start);
        }
        self.last[lane] = ((1 << line.index_bits) - 1) as f32;
    }

    /// The squared error of `texels` on the lines from `lane` on. It rounds as a decoder does, since in a smooth
    /// block that is all the error there is.
    #[inline(always)]
    fn error<S: Simd>(&self, simd: S, lane: usize, texels: &[[f32; 4]; 16]) -> S::f32s {
        let (zero, last) = (splat(simd, 0.0), load(simd, &self.last, lane).max(1.0));
        let start: Color<S, 4> = each!(c in 4 => load(simd, &self.start[c], lane));
        let span: Color<S, 4> = each!(c in 4 => load(simd, &self.span[c], lane));
        let origin = -add_whole_dot::<S, 4>(zero, &start, &span);
        let (per_step, per_index) =
            (last / add_whole_dot::<S, 4>(zero, &span, &span).max(1.0), last.recip() * 64.0);
        // A decoder rounds halves up.
        let (start, slope) =
            (each!(c in 4 => start[c] + 1.0 / 128.0), each!(c in 4 => span[c] * (1.0 / 64.0)));
        let (mut errors, mut limit) = ([zero; 4], (last * 0.5).floor());
        for texel in texels {
            let texel = each!(c in 4 => splat(simd, texel[c]));
            let index = (add_whole_dot::<S, 4>(origin, &span, &texel) * per_step)
                .max(0.0)
                .min(limit)
                .round_ties_even();
            let weight = (index * per_index).round_ties_even();
            errors = each!(c in 4 => {
                let miss = weight.mul_add(slope[c], start[c] - texel[c]).round_ties_even();
                miss.mul_add(miss, errors[c])
            });
            limit = last;
        }
        add_whole_dot::<S, 4>(zero, &errors, &each!(c in 4 => load(simd, &self.has[c], lane)))
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Shelf {
    planes: [Lines; 2],
    /// The latest block to use each palette.
    used: Lanes,
    /// The bits that a block with each must still spell out, or a huge number in an empty place.
    bits: Lanes,
}

/// Palettes with one number of planes.
#[derive(Default)]
struct Rack {
    shelves: Vec<Shelf>,
    palettes: Vec<Palette>,
    /// The most that it holds.
    length: usize,
    /// The shelf that last gave up a place.
    hand: usize,
}

impl Rack {
    /// The place of the longest unused palette on the next shelf.
    fn make_way(&mut self) -> usize {
        self.hand = (self.hand + 1) % self.shelves.len();
        let used = &self.shelves[self.hand].used;
        let oldest =
            (1..MAX_LANES).fold(0, |oldest, lane| if used[lane] < used[oldest] { lane } else { oldest });
        self.hand * MAX_LANES + oldest
    }

    /// Puts `palette` in a place that is taken, or in the first that is not.
    fn put(&mut self, place: usize, palette: Palette) {
        if place / MAX_LANES == self.shelves.len() {
            self.shelves.push(Shelf { bits: [1e20; MAX_LANES], ..Shelf::default() });
        }
        let (shelf, lane) = (&mut self.shelves[place / MAX_LANES], place % MAX_LANES);
        shelf.bits[lane] = 0.0;
        for (lines, line) in shelf.planes.iter_mut().zip(palette.lines()) {
            lines.set(lane, line);
            // A line of no length has indices of 0, which cost little.
            shelf.bits[lane] +=
                16.0 * if line.ends[0] == line.ends[1] { 1.0 } else { line.index_bits as f32 };
        }
        match self.palettes.get_mut(place) {
            Some(held) => *held = palette,
            None => self.palettes.push(palette),
        }
    }
}

/// The palettes that were used most lately.
pub struct Stock {
    /// Of one plane and of two.
    racks: [Rack; 2],
    /// By a hash of its head, the place that a palette was last given.
    places: Vec<u16>,
    /// The blocks so far.
    count: usize,
}

impl Stock {
    /// For `length` palettes of one plane: a multiple of 64, up to 1,024. Those of two take twice as long to
    /// search and seldom win, so fewer are kept.
    pub fn new(length: usize) -> Self {
        let racks = [length, length / 4].map(|length| Rack { length, ..Rack::default() });
        Self { racks, places: vec![0; 1 << TABLE_BITS], count: 0 }
    }

    /// Adds the next block.
    pub fn push(&mut self, block: Bits) {
        if let Some(palette) = Palette::of(block) {
            let rack = &mut self.racks[palette.lines().len() - 1];
            let slot = &mut self.places[(hash(palette.head as u64) >> (64 - TABLE_BITS)) as usize];
            let mut place = usize::from(*slot);
            if rack.palettes.get(place).is_none_or(|held| held.head != palette.head) {
                place = if rack.palettes.len() < rack.length { rack.palettes.len() } else { rack.make_way() };
                *slot = place as u16;
                rack.put(place, palette);
            }
            rack.shelves[place / MAX_LANES].used[place % MAX_LANES] = self.count as f32;
        }
        self.count += 1;
    }

    /// From each rack, `texels` in the palette with the least error plus `price` for each bit, if that is
    /// under `limit`.
    #[inline(always)]
    pub fn encodings<S: Simd>(&self, simd: S, texels: &Texels, price: f32, limit: f32) -> [Option<Bits>; 2] {
        let floats = each!(i in 16 => each!(c in 4 => f32::from(texels[i][c])));
        let mut encodings = [None; 2];
        for (last_plane, (rack, encoding)) in self.racks.iter().zip(&mut encodings).enumerate() {
            let (mut best, mut places) =
                (S::i32s::splat(simd, i32::MAX), S::i32s::from_fn(simd, |lane| lane as i32));
            for Shelf { planes, used, bits } in &rack.shelves {
                for lane in (0..MAX_LANES).step_by(S::f32s::LEN) {
                    // A float's bits are close to its logarithm.
                    let distance = -load(simd, used, lane) + self.count as f32;
                    let log = distance.bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / (1 << 23) as f32)
                        - 127.0;
                    let mut score = (log + load(simd, bits, lane) + match_bits(16)) * price;
                    for lines in &planes[..=last_plane] {
                        score += lines.error(simd, lane, &floats);
                    }
                    best = best.min(score.bitcast::<S::i32s>() & !PLACE_MASK | places);
                    places += S::f32s::LEN as i32;
                }
            }
            let best = best.reduce_min();
            if !rack.palettes.is_empty() && f32::from_bits(best as u32) < limit {
                *encoding = Some(rack.palettes[(best & PLACE_MASK) as usize].encode(texels));
            }
        }
        encodings
    }
}
