//! An estimate of the bits that a compressor of the LZ77 kind, such as zstd, spends on a part.

use super::layout::{Bits, Layout};

/// The codes of a match, apart from the bits of its distance.
const MATCH_BITS: f32 = 6.0;
/// A match at the same distance as the one before it.
const REPEAT_BITS: f32 = 5.0;
/// Making the match before longer.
const EXTEND_BITS: f32 = 0.5;
/// Shorter runs of bytes are not matched.
const SHORTEST_MATCH: usize = 4;
const TABLE_BITS: u32 = 16;

/// The cost of a match `distance` bytes back.
pub fn match_bits(distance: usize) -> f32 {
    MATCH_BITS + distance.ilog2() as f32
}

/// How a part would be coded.
#[derive(Clone, Copy, Default)]
pub struct Coding {
    pub bits: f32,
    /// How many parts back its head and its tail are found; 0 where they are spelt out.
    distances: [usize; 2],
}

/// The parts so far, as the compressor sees them.
pub struct History<'a> {
    layout: &'a Layout,
    /// The bytes from one part to the next.
    stride: usize,
    pub parts: Vec<Bits>,
    /// By hash: the last part with a head, with a tail, and with both.
    latest: Vec<[u32; 3]>,
    /// The distance of the last match, and whether it reaches the end of the last part.
    pub distance: usize,
    in_match: bool,
    literal_bits: [f32; 256],
    literal_counts: [u32; 256],
}

impl<'a> History<'a> {
    pub fn new(layout: &'a Layout, stride: usize) -> Self {
        Self {
            layout,
            stride,
            parts: Vec::new(),
            latest: vec![[0; 3]; 1 << TABLE_BITS],
            distance: 0,
            in_match: false,
            literal_bits: [8.0; 256],
            literal_counts: [1; 256],
        }
    }

    /// The cheapest way to code `part` next.
    pub fn price(&self, part: Bits) -> Coding {
        let (halves, now) = (self.layout.split(part), self.parts.len());
        let slots = slots(halves);
        // The cheapest match for the halves that `mask` picks.
        let find = |kind: usize, mask: Bits| {
            let holds = |at: usize| self.parts.get(at).is_some_and(|earlier| (earlier ^ part) & mask == 0);
            let at = self.latest[slots[kind]][kind] as usize;
            if holds(now - self.distance) {
                let extends = self.in_match && kind != 1 && self.stride == self.layout.bytes;
                Some((if extends { EXTEND_BITS } else { REPEAT_BITS }, self.distance))
            } else {
                holds(at).then(|| (match_bits((now - at) * self.stride), now - at))
            }
        };
        let head_mask = (1 << (8 * (self.layout.head)(part))) - 1;
        let mut coding = Coding::default();
        for (half, mask) in [head_mask, !head_mask].into_iter().enumerate() {
            let bytes = &halves[half].to_le_bytes()[..self.length(part, half)];
            let literal = bytes.iter().map(|&byte| self.literal_bits(byte)).sum();
            let found = find(half, mask).filter(|&(bits, _)| bits < literal && bytes.len() >= SHORTEST_MATCH);
            let (bits, distance) = found.unwrap_or((literal, 0));
            (coding.bits, coding.distances[half]) = (coding.bits + bits, distance);
        }
        if coding.distances[1] == 0 && (self.layout.is_line)(part) {
            coding.bits = (coding.bits - self.layout.blank_saving).max(REPEAT_BITS);
        }
        match find(2, !0) {
            Some((bits, distance)) if bits < coding.bits => Coding { bits, distances: [distance; 2] },
            _ => coding,
        }
    }

    /// Appends `part`, coded as [`price`](Self::price) said.
    pub fn push(&mut self, part: Bits, coding: &Coding) {
        let halves = self.layout.split(part);
        for (kind, slot) in slots(halves).into_iter().enumerate() {
            self.latest[slot][kind] = self.parts.len() as u32;
        }
        self.parts.push(part);
        for (half, distance) in coding.distances.into_iter().enumerate() {
            self.in_match = distance != 0;
            if self.in_match {
                self.distance = distance;
            } else {
                for &byte in &halves[half].to_le_bytes()[..self.length(part, half)] {
                    self.literal_counts[usize::from(byte)] += 1;
                }
            }
        }
        if self.parts.len().is_multiple_of(256) {
            let total = self.literal_counts.iter().sum::<u32>() as f32;
            self.literal_bits = self.literal_counts.map(|count| libm::log2f(total / count as f32));
        }
    }

    /// The bits that a `byte` takes when it is spelt out.
    #[inline(always)]
    pub fn literal_bits(&self, byte: u8) -> f32 {
        self.literal_bits[usize::from(byte)]
    }

    fn length(&self, part: Bits, half: usize) -> usize {
        let head = (self.layout.head)(part);
        [head, self.layout.bytes - head][half]
    }
}

/// Its high bits depend on all those of `value`.
pub fn hash(value: u64) -> u64 {
    value.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn slots(halves: [Bits; 2]) -> [usize; 3] {
    let [head, tail] = halves.map(|half| (half ^ half >> 64) as u64);
    [hash(head), hash(tail), hash(hash(head).rotate_left(32) ^ tail)]
        .map(|hash| (hash >> (64 - TABLE_BITS)) as usize)
}
