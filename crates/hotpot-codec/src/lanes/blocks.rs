//! Moves blocks from an image into lanes, and their encodings from lanes into the output.

use fearless_simd::{Level, dispatch, prelude::*};

use super::trials::Tile;
use super::{BlockEncoder, each};
use crate::Surface;

/// The most 32-bit lanes that any instruction set has.
pub const MAX_LANES: usize = 16;

const CACHE_LINE: usize = 64;

/// The four rows of a batch's blocks, laid side by side.
pub type Staged<T> = [[[T; 4]; 4 * MAX_LANES]; 4];

/// An image as blocks, numbered in raster order. Those that hang over its edge repeat the last row
/// and column.
#[derive(Clone, Copy)]
pub struct Grid<'a, T = u8> {
    surface: Surface<'a, T>,
    block_width: usize,
    block_height: usize,
    /// Blocks in a row.
    pub across: usize,
    /// Blocks in the image.
    pub count: usize,
}

impl<'a, T: Copy> Grid<'a, T> {
    /// Divides `surface` into blocks of this size.
    pub fn new(surface: Surface<'a, T>, block_width: usize, block_height: usize) -> Self {
        let across = surface.width.div_ceil(block_width);
        let count = across * surface.height.div_ceil(block_height);
        Self { surface, block_width, block_height, across, count }
    }

    /// Copies a block to rows of `out` that are `stride` texels apart. A number past the end gives
    /// the last block, which suits the spare lanes of the last batch.
    #[inline(always)]
    pub fn copy_block(&self, block: usize, out: &mut [[T; 4]], stride: usize) {
        let Surface { texels, width, height } = self.surface;
        let block = block.min(self.count - 1);
        let (left, top) = (block % self.across * self.block_width, block / self.across * self.block_height);
        for y in 0..self.block_height {
            let row = &texels[(top + y).min(height - 1) * width..][..width];
            let out = &mut out[y * stride..][..self.block_width];
            match row.get(left..left + self.block_width) {
                Some(inside) => out.copy_from_slice(inside),
                None => out.iter_mut().zip(left..).for_each(|(out, x)| *out = row[x.min(width - 1)]),
            }
        }
    }
}

impl<T: Copy + Default> Grid<'_, T> {
    /// The four rows of `count` 4×4 blocks from number `first` on, and the texels from one row to the
    /// next. They are copied to `spare` unless they lie side by side in the image.
    #[inline(always)]
    pub fn rows<'s>(
        &'s self,
        first: usize,
        count: usize,
        spare: &'s mut Option<Staged<T>>,
    ) -> (&'s [[T; 4]], usize) {
        let Surface { texels, width, height } = self.surface;
        let (left, top) = (first % self.across * 4, first / self.across * 4);
        if left + 4 * count <= width && top + 4 <= height {
            (&texels[top * width + left..], width)
        } else {
            (spare.insert(self.stage(first..first + count)).as_flattened(), 4 * MAX_LANES)
        }
    }

    #[inline(never)]
    fn stage(&self, blocks: impl Iterator<Item = usize>) -> Staged<T> {
        // With a constant size, a row of a block is one move.
        let grid = Self { block_width: 4, block_height: 4, ..*self };
        let mut staged = [[[T::default(); 4]; 4 * MAX_LANES]; 4];
        for (lane, block) in blocks.enumerate() {
            grid.copy_block(block, &mut staged.as_flattened_mut()[4 * lane..], 4 * MAX_LANES);
        }
        staged
    }
}

impl Grid<'_> {
    /// The 4×4 blocks from number `first` on, one to a lane.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, first: usize) -> [S::u32s; 16] {
        let mut spare = None;
        let (rows, stride) = self.rows(first, S::u32s::LEN, &mut spare);
        transpose(simd, rows, stride)
    }

    /// Asks for what [`gather`](Self::gather) will read, so that it reaches the cache in the meantime.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, first: usize) {
        let Surface { texels, width, .. } = self.surface;
        let corner = first / self.across * 4 * width + first % self.across * 4;
        for y in 0..4 {
            for x in (0..4 * S::u32s::LEN).step_by(CACHE_LINE / 4) {
                prefetch(simd.level(), texels.as_ptr().wrapping_add(corner + y * width + x));
            }
        }
    }

    /// Fills `tiles` with the 4×4 blocks from number `first` on.
    pub fn copy_tiles(&self, mut first: usize, mut tiles: &mut [Tile]) {
        let Surface { texels, width, height } = self.surface;
        while !tiles.is_empty() {
            let (left, top) = (first % self.across * 4, first / self.across * 4);
            let whole = if top + 4 <= height { ((width - left) / 4).min(tiles.len()) } else { 0 };
            let run;
            (run, tiles) = tiles.split_at_mut(whole.max(1));
            if whole == 0 {
                self.copy_block(first, bytemuck::cast_slice_mut(&mut run[0].0), 4);
            } else {
                for y in 0..4 {
                    let row = texels[(top + y) * width + left..].as_chunks::<4>().0;
                    for (tile, texels) in run.iter_mut().zip(row) {
                        tile.0.as_chunks_mut().0[y] = texels.map(u32::from_le_bytes);
                    }
                }
            }
            first += run.len();
        }
    }
}

/// A hint, which reads nothing: the address need not be valid. Stable Rust has it only for x86.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch(level: Level, address: *const [u8; 4]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = level.as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        hint(sse2, address.cast());
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[[u8; 4]], stride: usize) -> [S::u32s; 16] {
    let lanes = S::u32s::LEN;
    let mut texels = [S::u32s::splat(simd, 0); 16];
    for (y, out) in texels.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let row = rows[y * stride..][..4 * lanes].as_flattened();
        let [a, b, c, d]: [S::u32s; 4] =
            each!(i in 4 => S::u8s::from_slice(simd, &row[4 * lanes * i..][..4 * lanes]).bitcast());
        let ((even_low, odd_low), (even_high, odd_high)) = (a.deinterleave(b), c.deinterleave(d));
        (out[0], out[2]) = even_low.deinterleave(even_high);
        (out[1], out[3]) = odd_low.deinterleave(odd_high);
    }
    texels
}

/// Writes each lane's 2 or 4 words as a little-endian block, for as many blocks as `out` holds.
#[inline(always)]
pub fn scatter<S: Simd, const WORDS: usize>(mut words: [S::u32s; WORDS], out: &mut [u8]) {
    for _ in 0..WORDS.ilog2() {
        let before = words;
        for i in 0..WORDS / 2 {
            (words[2 * i], words[2 * i + 1]) = before[i].interleave(before[i + WORDS / 2]);
        }
    }
    let size = S::u8s::LEN;
    if out.len() >= WORDS * size {
        for (i, vector) in words.iter().enumerate() {
            vector.to_bytes().store_slice(&mut out[i * size..][..size]);
        }
    } else {
        for (vector, out) in words.iter().zip(out.chunks_mut(size)) {
            out.copy_from_slice(&vector.to_bytes().as_slice()[..out.len()]);
        }
    }
}

/// Runs `encoder` over every 4×4 block of `surface`.
pub fn encode_blocks<const WORDS: usize>(
    level: Level,
    encoder: &impl BlockEncoder<WORDS>,
    surface: Surface<'_>,
    out: &mut [u8],
) {
    #[inline(always)]
    fn run<S: Simd, const WORDS: usize>(
        simd: S,
        encoder: &impl BlockEncoder<WORDS>,
        grid: Grid<'_>,
        out: &mut [u8],
    ) {
        for (batch, out) in out.chunks_mut(WORDS * S::u8s::LEN).enumerate() {
            let texels = grid.gather(simd, batch * S::u32s::LEN);
            scatter::<S, WORDS>(encoder.encode(simd, &texels), out);
        }
    }
    dispatch!(level, simd => run(simd, encoder, Grid::new(surface, 4, 4), out));
}
