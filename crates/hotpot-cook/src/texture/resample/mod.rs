//! Separable resampling, a stripe at a time: for mips and for resizing.

mod weights;

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use self::weights::Weights;
pub(super) use self::weights::gcd;
use super::plane::Sample;
use super::space::Space;
use super::stripes::Window;
use super::{Filter, WrapMode};

/// The most that one pass should shrink an axis; a pass holds rows in proportion to this.
pub(super) const MAX_RATIO: usize = 4;
/// The furthest that any filter reads past the edge of an image shrunk by up to [`MAX_RATIO`].
pub(super) const MAX_REACH: usize = 3 * MAX_RATIO + 4;

/// Where a filter finds texels past the edge.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// Elsewhere in the image, across and down.
    Wrap([WrapMode; 2]),
    /// In a border of [`MAX_REACH`] texels that the source has around it.
    Border,
}

impl Edge {
    fn index(self, axis: usize, position: isize, size: usize) -> usize {
        match self {
            Self::Wrap(modes) => modes[axis].index(position, size),
            Self::Border => (position + MAX_REACH as isize) as usize,
        }
    }
}

/// Four texels, on a cache line of their own.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Four([f32; 16]);

/// A change of size, ready to apply to any stripe.
pub(super) struct Resampler {
    from: [usize; 2],
    pub to: [usize; 2],
    space: Space,
    edge: Edge,
    across: Weights,
    /// The weights across, each repeated for a texel's four channels.
    across_by_channel: Vec<Four>,
    down: Weights,
}

impl Resampler {
    pub fn new(from: [usize; 2], to: [usize; 2], filter: Filter, space: Space, edge: Edge) -> Self {
        let across = Weights::new(filter, from[0], to[0], 4);
        let fours = across.values.as_chunks::<4>().0.iter();
        let across_by_channel =
            fours.map(|weights| Four(std::array::from_fn(|lane| weights[lane / 4]))).collect();
        Self {
            from,
            to,
            space,
            edge,
            across,
            across_by_channel,
            down: Weights::new(filter, from[1], to[1], 1),
        }
    }

    /// The source rows that some output rows read.
    pub fn source_rows(&self, rows: Range<usize>) -> impl Iterator<Item = usize> {
        self.down.sources(rows).map(|position| self.edge.index(1, position, self.from[1]))
    }

    /// Fills `out` with the output rows from `first_row` on.
    pub fn run<T: Sample>(&self, source: &Window<'_, T>, first_row: usize, out: &mut [[T; 4]]) {
        let (taps, columns) = (self.down.taps, self.across.sources(0..self.to[0]));
        // Room on both sides for what lies past the edges; rows are whole cache lines.
        let left = columns.start.unsigned_abs().next_multiple_of(4);
        let width = source.width.next_multiple_of(4);
        let summed_length = left + width.max(columns.end as usize);
        let mut buffer = vec![[0.0; 4]; taps * width + summed_length + self.to[0] + 3];
        let misalignment = buffer.as_ptr().align_offset(align_of::<Four>()).min(3);
        let (ring, rest) = buffer[misalignment..].split_at_mut(taps * width);
        let (summed, filtered) = rest.split_at_mut(summed_length);

        let mut loaded_until = isize::MIN;
        let mut terms = Vec::with_capacity(taps);
        for (out, &(first, weights_at)) in out.chunks_exact_mut(self.to[0]).zip(&self.down.runs[first_row..])
        {
            let slot = |position: isize| position.rem_euclid(taps as isize) as usize * width;
            for position in first.max(loaded_until)..first + taps as isize {
                let row = source.row(self.edge.index(1, position, self.from[1]));
                self.space.load_row(row, &mut ring[slot(position)..]);
            }
            loaded_until = first + taps as isize;

            terms.clear();
            terms.extend((first..loaded_until).map(slot).zip(self.down.values[weights_at..].iter().copied()));
            dispatch!(Level::new(), simd => sum_rows(simd, ring, &terms, &mut summed[left..left + width]));

            let origin = match self.edge {
                Edge::Border => left + MAX_REACH,
                Edge::Wrap(_) => {
                    for position in (columns.start..0).chain(self.from[0] as isize..columns.end) {
                        summed[left.wrapping_add_signed(position)] =
                            summed[left + self.edge.index(0, position, self.from[0])];
                    }
                    left
                }
            };
            dispatch!(Level::new(), simd => self.filter_across(simd, summed, origin, filtered));
            self.space.store_row(filtered, out);
        }
    }

    #[inline(always)]
    fn filter_across<S: Simd>(&self, simd: S, row: &[[f32; 4]], origin: usize, out: &mut [[f32; 4]]) {
        // The common lengths are constants, so that their loops unroll.
        match self.across.taps / 4 {
            1 => self.filter_fours(simd, 1, row, origin, out),
            2 => self.filter_fours(simd, 2, row, origin, out),
            fours => self.filter_fours(simd, fours, row, origin, out),
        }
    }

    #[inline(always)]
    fn filter_fours<S: Simd>(
        &self,
        simd: S,
        fours: usize,
        row: &[[f32; 4]],
        origin: usize,
        out: &mut [[f32; 4]],
    ) {
        for (out, &(first, weights_at)) in out.iter_mut().zip(&self.across.runs) {
            let texels =
                row[origin.wrapping_add_signed(first)..][..fours * 4].as_flattened().as_chunks::<16>().0;
            let weights = &self.across_by_channel[weights_at / 4..][..fours];
            let mut sum =
                f32x16::load_array_ref(simd, &texels[0]) * f32x16::load_array_ref(simd, &weights[0].0);
            for four in 1..fours {
                sum += f32x16::load_array_ref(simd, &texels[four])
                    * f32x16::load_array_ref(simd, &weights[four].0);
            }
            let (low, high) = sum.split();
            let (low, high) = (low + high).split();
            *out = (low + high).to_array();
        }
    }
}

/// The weighted sum of the rows that start at each term's offset in `rows`.
#[inline(always)]
fn sum_rows<S: Simd>(simd: S, rows: &[[f32; 4]], terms: &[(usize, f32)], out: &mut [[f32; 4]]) {
    let out = out.as_flattened_mut().as_chunks_mut::<16>().0;
    let row = |offset: usize, length: usize| &rows[offset..].as_flattened().as_chunks::<16>().0[..length];
    // Four rows at a time keep their pointers and weights in registers; a short group repeats a row at weight 0.
    for (group, terms) in terms.chunks(4).enumerate() {
        let term = |index: usize| terms.get(index).copied().unwrap_or((terms[0].0, 0.0));
        let [a, b, c, d] = [term(0), term(1), term(2), term(3)];
        let [row_a, row_b, row_c, row_d] = [a.0, b.0, c.0, d.0].map(|offset| row(offset, out.len()));
        for (x, out) in out.iter_mut().enumerate() {
            let near =
                f32x16::load_array_ref(simd, &row_a[x]) * a.1 + f32x16::load_array_ref(simd, &row_b[x]) * b.1;
            let far =
                f32x16::load_array_ref(simd, &row_c[x]) * c.1 + f32x16::load_array_ref(simd, &row_d[x]) * d.1;
            let sum = near + far;
            *out = if group == 0 { sum } else { sum + f32x16::load_array_ref(simd, out) }.to_array();
        }
    }
}
