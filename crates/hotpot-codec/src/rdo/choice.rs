//! Chooses what one block becomes.

use std::array::from_fn;

use fearless_simd::dispatch;

use super::layout::{Bits, Layout, Texels};
use super::line;
use super::palette::Palette;
use super::rate::{self, Coding, History};
use super::run::Run;
use super::stock::Stock;
use super::window::{Shape, Window};

/// For each dB of loss, the most error that a bit is worth in a flat block, and how that grows with
/// the block's contrast. Without a limit, skies and gradients turn to tiles.
const SMOOTH_PRICE: f32 = 1.5;
const PRICE_PER_ENERGY: f32 = 0.015;

/// How many bits fewer a borrowed palette may turn out to take than the stock's estimate.
const DOUBT_BITS: f32 = 20.0;

/// A part, and what it costs.
pub struct Candidate {
    pub part: Bits,
    pub error: u32,
    pub coding: Coding,
}

/// One part of one block.
pub struct Block {
    texels: Texels,
    /// Which texels lie within the image.
    inside: [bool; 16],
    /// The most that each texel may be off in the guarded channel, and the most squared error there in all.
    slack: [u8; 16],
    total_slack: u32,
    shape: Shape,
    /// As the encoder left it, and its error.
    pub original: Bits,
    pub error: u32,
    /// As a closer search left it, if there was one.
    pub closer: Option<Bits>,
    /// How many blocks of the run have these very texels.
    copies: f32,
}

impl Block {
    /// `growth` is what the squared error in the guarded channel may be multiplied by.
    pub fn new(layout: &Layout, texels: Texels, inside: [bool; 16], bytes: &[u8], growth: f64) -> Self {
        let original = bytes[..layout.bytes].iter().rfold(0, |bits, &byte| bits << 8 | Bits::from(byte));
        let decoded = layout.decode(original);
        let misses: [u8; 16] = from_fn(|i| decoded[i][3].abs_diff(texels[i][3]));
        let slack = from_fn(|i| if matches!(texels[i][3], 0 | 255) { misses[i] } else { u8::MAX });
        let total: u32 = (0..16).map(|i| u32::from(misses[i]).pow(2) * u32::from(inside[i])).sum();
        let total_slack = (f64::from(total) * growth) as u32;
        let block = Self {
            texels,
            inside,
            slack,
            total_slack,
            shape: Shape::of(&texels),
            original,
            error: 0,
            closer: None,
            copies: 1.0,
        };
        Self { error: block.error_of(&decoded).unwrap_or_default(), ..block }
    }

    /// Tells each of `blocks` how many are just like it.
    pub fn count_copies(blocks: &mut [Self]) {
        let mut order: Vec<_> = blocks.iter_mut().collect();
        order.sort_unstable_by_key(|block| bytemuck::cast::<_, [u64; 8]>(block.texels));
        for copies in order.chunk_by_mut(|a, b| a.texels == b.texels) {
            let count = copies.len() as f32;
            copies.iter_mut().for_each(|block| block.copies = count);
        }
    }

    /// The best part to come next at `price` for each bit, of those that add at most `room` to the error.
    pub fn choose(
        &self,
        run: &Run,
        history: &History<'_>,
        window: &Window,
        stock: Option<&Stock>,
        price: f32,
        room: i64,
    ) -> Candidate {
        // Error shows most where a block is smooth, so there a bit is worth only so much.
        let price = price.min(run.loss * (SMOOTH_PRICE + PRICE_PER_ENERGY * self.shape.energy));
        // Copies all bear the error, but a compressor spells out only the first.
        let price = price / self.copies;
        let best = Candidate { part: self.original, error: self.error, coding: history.price(self.original) };
        let most_error = room.saturating_add(self.error.into());
        let mut choice = Choice { run, block: self, history, price, most_error, best };
        choice.offer(self.closer);
        choice.search(window, stock);
        choice.best
    }

    /// The squared error of `decoded`, unless it harms the guarded channel.
    fn error_of(&self, decoded: &Texels) -> Option<u32> {
        let (mut error, mut total, mut harms) = (0, 0, false);
        for (i, (decoded, texel)) in decoded.iter().zip(&self.texels).enumerate() {
            let [r, g, b, guarded] = from_fn(|c| u32::from(decoded[c].abs_diff(texel[c])));
            error += (r * r + g * g + b * b) * u32::from(self.inside[i]);
            total += guarded * guarded * u32::from(self.inside[i]);
            harms |= guarded > u32::from(self.slack[i]);
        }
        (!harms && total <= self.total_slack).then_some(error)
    }
}

/// The search for one block's part.
struct Choice<'a> {
    run: &'a Run,
    block: &'a Block,
    history: &'a History<'a>,
    price: f32,
    most_error: i64,
    best: Candidate,
}

impl Choice<'_> {
    fn search(&mut self, window: &Window, stock: Option<&Stock>) {
        let (Run { layout, across, level, .. }, Block { texels, shape, .. }) = (self.run, self.block);
        let parts = &self.history.parts;
        // Whole blocks: the one that would prolong a match, the one to the left and the one above.
        for distance in [self.history.distance, 1, *across] {
            if let Some(&part) = parts.len().checked_sub(distance).and_then(|at| parts.get(at)) {
                self.offer(Some(part));
            }
        }
        // No other candidate can save a bit.
        if parts.is_empty()
            || self.score() < self.price * rate::match_bits(self.run.stride) + self.block.error as f32
        {
            return;
        }
        let lenders = dispatch!(*level, simd => window.lenders(simd, shape, self.price));
        self.offer(Some(parts[lenders.whole]));

        let write = |ends, indices| layout.write(&ends, &indices, texels[0][3]);
        let with_indices = |indices| write(line::ends_for(layout, texels, &indices), indices);
        let line_at = |number: usize| Some(parts[number]).filter(|&part| (layout.is_line)(part));
        if let Some(lender) = line_at(lenders.indices) {
            self.offer(with_indices(layout.indices(lender)));
        }
        for lender in [lenders.ends, parts.len() - 1].into_iter().filter_map(line_at) {
            let ends = layout.ends(lender);
            self.offer(write(ends, line::indices_for(layout, texels, &ends)));
        }
        // One colour, and then a line of its own in place of a dearer mode.
        if shape.energy < self.score() {
            for index in 0..4 {
                self.offer(with_indices([index; 16]));
            }
        }
        if !(layout.is_line)(self.block.original) {
            let rough = line::indices_like(layout, &shape.pattern);
            let refined = line::indices_for(layout, texels, &line::ends_for(layout, texels, &rough));
            self.offer(with_indices(refined).or_else(|| with_indices(rough)));
        }
        if let Some(stock) = stock {
            // The palette at the distance of the last match is the cheapest to name.
            let palette = Palette::of(parts[parts.len() - self.history.distance.max(1)]);
            self.offer(palette.map(|palette| dispatch!(*level, _ => palette.encode(texels))));
            let limit = self.score() + self.price * DOUBT_BITS;
            for part in dispatch!(*level, simd => stock.encodings(simd, texels, self.price, limit)) {
                self.offer(part);
            }
            // Common bytes are cheaper, and grow more so as they are favoured.
            let (part, history, price) = (self.best.part, self.history, self.price);
            let price = |byte| history.literal_bits(byte) * price;
            self.offer(
                Palette::of(part).map(|palette| dispatch!(*level, _ => palette.cheapen(part, texels, price))),
            );
        }
    }

    fn score(&self) -> f32 {
        self.best.error as f32 + self.price * self.best.coding.bits
    }

    /// Takes `part` if it is allowed and the best so far.
    fn offer(&mut self, part: Option<Bits>) {
        let Some(part) = part.filter(|&part| part != self.best.part) else { return };
        let Some(error) = self.block.error_of(&self.run.layout.decode(part)) else { return };
        if (error as f32) < self.score() && i64::from(error) <= self.most_error {
            let coding = self.history.price(part);
            if error as f32 + self.price * coding.bits < self.score() {
                self.best = Candidate { part, error, coding };
            }
        }
    }
}
