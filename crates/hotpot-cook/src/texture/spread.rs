//! Gives transparent texels the colour of visible ones nearby, so that a GPU's filter draws no fringe.
//!
//! A texel that touches visible ones takes their mean. The rest take the mean of the nearest 4×4 cell
//! with anything visible in it, so that empty areas are solid blocks: quick to encode and to compress.

use super::WrapMode;
use super::plane::Sample;

const CELL: usize = 4;

/// Whole rows to be filled, and what surrounds them.
pub(super) struct Stripe<'a, T> {
    pub width: usize,
    pub wrap_across: WrapMode,
    /// The rows just above and just below.
    pub neighbours: [&'a [[T; 4]]; 2],
    /// Whether the stripe is the entire image.
    pub is_whole: bool,
}

fn is_hidden<T: Sample>(texel: &[T; 4]) -> bool {
    texel[3] <= T::default()
}

/// Colour weighted by alpha, and the total weight.
#[derive(Clone, Copy, Default)]
struct Mean([f32; 4]);

impl Mean {
    #[inline(always)]
    fn add<T: Sample>(&mut self, texel: &[T; 4]) {
        let [r, g, b, alpha] = texel.map(T::to_unit);
        for (sum, value) in self.0.iter_mut().zip([r, g, b, 1.0]) {
            *sum += value * alpha.max(0.0);
        }
    }

    /// The mean as a transparent texel.
    fn color<T: Sample>(self) -> Option<[T; 4]> {
        let [r, g, b, weight] = self.0;
        (weight > 0.0).then(|| [r / weight, g / weight, b / weight, 0.0].map(T::from_unit))
    }
}

impl<T: Sample> Stripe<'_, T> {
    pub fn spread(&self, texels: &mut [[T; 4]]) {
        // A bit for each texel lets whole runs that need nothing be passed over at once.
        let hidden: Vec<Vec<u64>> = [self.neighbours[0]]
            .into_iter()
            .chain(texels.chunks(self.width))
            .chain([self.neighbours[1]])
            .map(hidden_bits)
            .collect();
        let own = &hidden[1..hidden.len() - 1];
        if own.iter().flatten().all(|&bits| bits == 0) {
            return;
        }
        match self.cell_colors(texels, own) {
            Some(cells) => {
                let cell_rows = cells.chunks(self.width.div_ceil(CELL)).flat_map(|cells| [cells; CELL]);
                for ((row, hidden), cells) in texels.chunks_mut(self.width).zip(own).zip(cell_rows) {
                    for (x, (run, &color)) in row.chunks_mut(CELL).zip(cells).enumerate() {
                        match cell_bits(hidden, x) {
                            0 => {}
                            0xF => run.fill(color),
                            _ => run
                                .iter_mut()
                                .filter(|texel| is_hidden(texel))
                                .for_each(|texel| *texel = color),
                        }
                    }
                }
            }
            // With nothing visible anywhere, alpha is probably not meant as opacity.
            None if self.is_whole => return,
            None => texels.fill([T::default(); 4]),
        }
        self.fill_outline(texels, &hidden);
    }

    /// A colour for every cell, or `None` if nothing is visible.
    fn cell_colors(&self, texels: &[[T; 4]], hidden: &[Vec<u64>]) -> Option<Vec<[T; 4]>> {
        let columns = self.width.div_ceil(CELL);
        let mut rows = Vec::new();
        for (band, hidden) in texels.chunks(self.width * CELL).zip(hidden.chunks(CELL)) {
            let color = |column: usize| {
                let bits = hidden.iter().map(|row| cell_bits(row, column));
                let mut mean = Mean::default();
                match bits.fold((0xF, 0), |(all, any), bits| (all & bits, any | bits)) {
                    (0xF, _) => return None,
                    // Nothing to fill here: one texel is enough to lend to empty cells.
                    (_, 0) => mean.add(&band[column * CELL]),
                    _ => band
                        .chunks(self.width)
                        .flat_map(|row| row[column * CELL..].iter().take(CELL))
                        .for_each(|texel| mean.add(texel)),
                }
                mean.color()
            };
            rows.push(nearest((0..columns).map(color).collect()));
        }
        let rows = nearest(rows.iter().map(Option::as_deref).collect())?;
        Some(rows.concat())
    }

    fn fill_outline(&self, texels: &mut [[T; 4]], hidden: &[Vec<u64>]) {
        let (width, height) = (self.width, texels.len() / self.width);
        for (y, around) in hidden.windows(3).enumerate() {
            let visible = |word: usize| {
                !around.iter().fold(u64::MAX, |all, row| all & row.get(word).unwrap_or(&u64::MAX))
            };
            for (word, &hidden) in around[1].iter().enumerate() {
                let sideways = visible(word.wrapping_sub(1)) >> 63 | visible(word + 1) << 63;
                // What the first and last columns touch depends on the wrap, so they are always looked at.
                let ends = u64::from(word == 0) | u64::from(word == (width - 1) / 64) << ((width - 1) % 64);
                let mut outline =
                    hidden & (visible(word) | visible(word) << 1 | visible(word) >> 1 | sideways | ends);
                while outline != 0 {
                    let x = word * 64 + outline.trailing_zeros() as usize;
                    outline &= outline - 1;
                    if x >= width {
                        break;
                    }
                    let row = |y: usize| &texels[y * width..][..width];
                    let above = if y == 0 { self.neighbours[0] } else { row(y - 1) };
                    let below = if y + 1 == height { self.neighbours[1] } else { row(y + 1) };
                    let columns = [-1, 0, 1].map(|step| self.wrap_across.index(x as isize + step, width));
                    let mut mean = Mean::default();
                    for row in [above, row(y), below] {
                        columns.iter().for_each(|&column| mean.add(&row[column]));
                    }
                    if let Some(color) = mean.color() {
                        texels[y * width + x] = color;
                    }
                }
            }
        }
    }
}

/// A set bit for each hidden texel of a row.
fn hidden_bits<T: Sample>(row: &[[T; 4]]) -> Vec<u64> {
    let mut words = vec![0; row.len().div_ceil(64)];
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
        for (word, run) in words.iter_mut().zip(row.chunks(64)) {
            for (bit, texel) in run.iter().enumerate() {
                *word |= u64::from(is_hidden(texel)) << bit;
            }
        }
    });
    words
}

fn cell_bits(row: &[u64], column: usize) -> u64 {
    row[column * CELL / 64] >> (column * CELL % 64) & 0xF
}

/// Fills each gap from the nearer of its ends; `None` if there are only gaps.
fn nearest<V: Copy>(values: Vec<Option<V>>) -> Option<Vec<V>> {
    let mut filled: Vec<V> = Vec::with_capacity(values.len());
    for (index, value) in values.iter().enumerate() {
        let Some(value) = *value else { continue };
        if let Some(&before) = filled.last() {
            filled.resize(filled.len().midpoint(index), before);
        }
        filled.resize(index + 1, value);
    }
    let last = *filled.last()?;
    filled.resize(values.len(), last);
    Some(filled)
}
