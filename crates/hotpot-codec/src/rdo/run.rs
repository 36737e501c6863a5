//! Spends a run's allowance of error where it saves the most bits.

use fearless_simd::Level;

use super::choice::Block;
use super::layout::{Bits, Layout};
use super::rate::History;
use super::stock::Stock;
use super::window::{Shape, Window};

/// The price changes between segments of this many blocks.
const SEGMENT: usize = 256;
/// The blocks of each segment that rehearse it, in a run long enough to sample.
const SAMPLE: usize = 24;
const SHORTEST_SAMPLED_RUN: usize = 8 * SEGMENT;
/// The most rehearsals.
const REHEARSALS: usize = 5;

/// How to rewrite consecutive blocks.
pub struct Run {
    pub layout: &'static Layout,
    /// The bytes from one part to the next.
    pub stride: usize,
    /// The blocks in a row.
    pub across: usize,
    /// How many blocks back to look.
    pub window: usize,
    pub level: Level,
    /// The most PSNR to lose, in dB.
    pub loss: f32,
}

/// One pass over blocks.
struct Pass<'a> {
    run: &'a Run,
    history: History<'a>,
    window: Window,
    stock: Option<Stock>,
    /// The error that may still be added.
    room: i64,
}

impl Run {
    /// What the loss allows squared error to be multiplied by.
    pub fn growth(&self) -> f64 {
        libm::pow(10.0, f64::from(self.loss) / 10.0)
    }

    /// The new part of each block.
    pub fn rewrite(&self, blocks: &[Block]) -> Vec<Bits> {
        let error: u64 = blocks.iter().map(|block| u64::from(block.error)).sum();
        let allowed = (error as f64 * (self.growth() - 1.0)).min(1e15);
        if allowed < 1.0 {
            return blocks.iter().map(|block| block.original).collect();
        }
        let (price, spending) = self.rehearse(blocks, allowed as f32);
        let mut expected: f32 = spending.iter().sum();
        let mut pass = Pass::new(self, allowed as i64);
        // The cushion keeps the price steady near the end, where little is left of either.
        let cushion = 0.03 * allowed as f32;
        for (segment, spending) in blocks.chunks(SEGMENT).zip(spending) {
            let ease = ((pass.room as f32 + cushion) / (expected.max(0.0) + cushion)).clamp(0.5, 2.0);
            pass.take(segment, price * ease * ease * ease);
            expected -= spending;
        }
        pass.history.parts
    }

    /// A price that adds about the `allowed` error, and what each segment would add at it.
    fn rehearse(&self, blocks: &[Block], allowed: f32) -> (f32, Vec<f32>) {
        let sample = if blocks.len() < SHORTEST_SAMPLED_RUN { SEGMENT } else { SAMPLE };
        let mut price = allowed / blocks.len() as f32 / 8.0;
        // The latest prices that added too little and too much.
        let (mut low, mut high) = (None, None);
        let mut left = REHEARSALS;
        loop {
            let mut pass = Pass::new(self, i64::MAX / 2);
            let spending = blocks.chunks(SEGMENT).enumerate().map(|(number, segment)| {
                let length = sample.min(segment.len());
                // Samples start at scattered places, or they would line up in columns of the image.
                let start = number * 89 % (segment.len() - length + 1);
                pass.take(&segment[start..][..length], price) as f32 * segment.len() as f32 / length as f32
            });
            let spending: Vec<f32> = spending.collect();
            let share = spending.iter().sum::<f32>() / allowed;
            left -= 1;
            if left == 0 || (share - 1.0).abs() < 0.08 {
                return (price, spending);
            }
            *if share < 1.0 { &mut low } else { &mut high } = Some((price, share));
            price = match low.zip(high) {
                Some(((low, under), (high, over))) => low + (high - low) * (1.0 - under) / (over - under),
                None => price / share.clamp(0.25, 4.0),
            };
        }
    }
}

impl<'a> Pass<'a> {
    fn new(run: &'a Run, room: i64) -> Self {
        let window = Window::new(run.window, run.stride, run.layout.anchored);
        let stock = run.layout.has_palettes.then(|| Stock::new(run.window / 4));
        Self { run, history: History::new(run.layout, run.stride), window, stock, room }
    }

    /// Chooses the parts of `blocks` at `price` for each bit, and gives the error that they add.
    fn take(&mut self, blocks: &[Block], price: f32) -> i64 {
        let (layout, before) = (self.run.layout, self.room);
        for block in blocks {
            let chosen =
                block.choose(self.run, &self.history, &self.window, self.stock.as_ref(), price, self.room);
            self.room -= i64::from(chosen.error) - i64::from(block.error);
            self.history.push(chosen.part, &chosen.coding);
            if let Some(stock) = &mut self.stock {
                stock.push(chosen.part);
            }
            self.window.push(&Shape::of(&layout.decode(chosen.part)), (layout.is_line)(chosen.part));
        }
        before - self.room
    }
}
