//! Gives transparent texels the colour of visible ones nearby, so that a GPU's filter draws no fringe.
//!
//! A texel that touches visible ones takes their mean. The rest take the mean of the nearest 4×4 cell
//! with anything visible in it, so that empty areas are solid blocks: quick to encode and to compress.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::WrapMode;
use super::plane::Sample;
use super::space::{channel, sum_texels, with_alpha};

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

/// The mean of some texels by their alpha, as a transparent texel.
#[inline(always)]
fn mean<S: Simd, T: Sample, const ROWS: usize>(simd: S, square: &[[[T; 4]; 4]; ROWS]) -> Option<[T; 4]> {
    let mut sums = f32x16::splat(simd, 0.0);
    for row in square {
        let texels = T::load(simd, bytemuck::cast_ref(row));
        sums += with_alpha(simd, texels, f32x16::splat(simd, 1.0)) * channel(simd, texels, 3).max(0.0);
    }
    let sums = f32x16::block_splat(sum_texels(sums));
    let [r, g, b, ..] = T::store(sums / channel(simd, sums, 3).max(f32::MIN_POSITIVE));
    (sums[3] > 0.0).then_some([r, g, b, T::default()])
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
        match dispatch!(Level::new(), simd => self.cell_colors(simd, texels, own)) {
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
        dispatch!(Level::new(), simd => self.fill_outline(simd, texels, &hidden));
    }

    /// A colour for every cell, or `None` if nothing is visible.
    #[inline(always)]
    fn cell_colors<S: Simd>(&self, simd: S, texels: &[[T; 4]], hidden: &[Vec<u64>]) -> Option<Vec<[T; 4]>> {
        let mut rows = Vec::new();
        for (band, hidden) in texels.chunks(self.width * CELL).zip(hidden.chunks(CELL)) {
            let mut colors = vec![None; self.width.div_ceil(CELL)];
            for (word, colors) in colors.chunks_mut(64 / CELL).enumerate() {
                let (all, any) =
                    hidden.iter().fold((u64::MAX, 0), |(all, any), row| (all & row[word], any | row[word]));
                for (cell, color) in colors.iter_mut().enumerate() {
                    let x = 64 * word + cell * CELL;
                    if cell_bits(&[any], cell) == 0 {
                        // Nothing to fill here: one texel is enough to lend to empty cells.
                        *color = Some([band[x][0], band[x][1], band[x][2], T::default()]);
                    } else if cell_bits(&[all], cell) != 0xF {
                        let mut square = [[[T::default(); 4]; CELL]; CELL];
                        for (out, row) in square.iter_mut().zip(band.chunks(self.width)) {
                            match row[x..].first_chunk() {
                                Some(whole) => *out = *whole,
                                None => out[..self.width - x].copy_from_slice(&row[x..]),
                            }
                        }
                        *color = mean(simd, &square);
                    }
                }
            }
            rows.push(nearest(colors));
        }
        let rows = nearest(rows.iter().map(Option::as_deref).collect())?;
        Some(rows.concat())
    }

    #[inline(always)]
    fn fill_outline<S: Simd>(&self, simd: S, texels: &mut [[T; 4]], hidden: &[Vec<u64>]) {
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
                    let left = if x > 0 { x - 1 } else { self.wrap_across.index(-1, width) };
                    let right =
                        if x + 1 < width { x + 1 } else { self.wrap_across.index(width as isize, width) };
                    let three = |row: &[[T; 4]]| [row[left], row[x], row[right], [T::default(); 4]];
                    if let Some(color) = mean(simd, &[three(above), three(row(y)), three(below)]) {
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
    dispatch!(Level::new(), _ => {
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
