//! The working form of an image: RGBA in the precision that its encoder takes.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use hotpot_codec::{Surface, Texels};
use hotpot_runtime::PixelFormat;

use crate::Result;

/// A channel's type: `u8`, or `f32` for the formats that hold more.
pub(super) trait Sample:
    bytemuck::Pod + Default + PartialOrd + std::ops::Sub<Output = Self> + Send + Sync
{
    /// Full intensity.
    const ONE: Self;

    fn to_unit(self) -> f32;
    fn to_byte(self) -> u8;
    fn from_unit(value: f32) -> Self;
    /// Four texels, scaled to 0..1.
    fn load<S: Simd>(simd: S, texels: &[Self; 16]) -> f32x16<S>;
    /// The reverse of `load`, for values within the type's range.
    fn store<S: Simd>(values: f32x16<S>) -> [Self; 16];
    fn for_codec(surface: Surface<'_, Self>) -> Texels<'_>;
    fn decode(format: PixelFormat, width: u32, height: u32, blocks: &[u8]) -> Result<Vec<[Self; 4]>>;

    /// The same for blocks that were just encoded, to measure their loss.
    fn decode_encoded(format: PixelFormat, width: u32, height: u32, blocks: &[u8]) -> Result<Vec<[Self; 4]>> {
        Self::decode(format, width, height, blocks)
    }
}

impl Sample for u8 {
    const ONE: Self = 255;

    #[inline(always)]
    fn to_unit(self) -> f32 {
        f32::from(self) * (1.0 / 255.0)
    }

    #[inline(always)]
    fn to_byte(self) -> u8 {
        self
    }

    #[inline(always)]
    fn from_unit(value: f32) -> Self {
        (value * 255.0 + 0.5) as u8
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, texels: &[u8; 16]) -> f32x16<S> {
        let mut wide = [0; 16];
        for (wide, &byte) in wide.iter_mut().zip(texels) {
            *wide = i32::from(byte);
        }
        f32x16::float_from(i32x16::load_array(simd, wide)) * (1.0 / 255.0)
    }

    #[inline(always)]
    fn store<S: Simd>(values: f32x16<S>) -> [u8; 16] {
        // The extra thousandth makes an exact half round up despite the filter's rounding errors.
        let (low, high) = i32x16::truncate_from(values * 255.0 + 0.501).bitcast::<u32x16<S>>().split();
        let (low, high) = low.relaxed_narrow(high).split();
        low.relaxed_narrow(high).to_array()
    }

    fn for_codec(surface: Surface<'_, u8>) -> Texels<'_> {
        Texels::Bytes(surface)
    }

    fn decode(format: PixelFormat, width: u32, height: u32, blocks: &[u8]) -> Result<Vec<[Self; 4]>> {
        Ok(hotpot_codec::decode(format, width, height, blocks)?)
    }

    fn decode_encoded(format: PixelFormat, width: u32, height: u32, blocks: &[u8]) -> Result<Vec<[Self; 4]>> {
        Ok(hotpot_codec::decode_encoded(format, width, height, blocks)?)
    }
}

impl Sample for f32 {
    const ONE: Self = 1.0;

    #[inline(always)]
    fn to_unit(self) -> f32 {
        self
    }

    #[inline(always)]
    fn to_byte(self) -> u8 {
        u8::from_unit(self)
    }

    #[inline(always)]
    fn from_unit(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, texels: &[f32; 16]) -> f32x16<S> {
        f32x16::load_array_ref(simd, texels)
    }

    #[inline(always)]
    fn store<S: Simd>(values: f32x16<S>) -> [f32; 16] {
        // CPUs disagree on the larger of 0 and -0; adding 0 leaves only the first.
        (values + 0.0).to_array()
    }

    fn for_codec(surface: Surface<'_, f32>) -> Texels<'_> {
        Texels::Floats(surface)
    }

    fn decode(format: PixelFormat, width: u32, height: u32, blocks: &[u8]) -> Result<Vec<[Self; 4]>> {
        Ok(hotpot_codec::decode_float(format, width, height, blocks)?)
    }
}

/// A whole image in memory, top row first.
#[derive(Clone)]
pub(super) struct Plane<T> {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[T; 4]>,
}

impl<T: Sample> Plane<T> {
    pub fn blank([width, height]: [usize; 2]) -> Self {
        Self { width, height, texels: bytemuck::zeroed_vec(width * height) }
    }

    pub fn from_fn([width, height]: [usize; 2], texel: impl Fn(usize, usize) -> [T; 4]) -> Self {
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            texels.extend((0..width).map(|x| texel(x, y)));
        }
        Self { width, height, texels }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    pub fn at(&self, x: usize, y: usize) -> [T; 4] {
        self.texels[y * self.width + x]
    }

    /// Resized with no filtering: each texel is the one nearest to its centre.
    pub fn point_sampled(&self, size: [usize; 2]) -> Self {
        let nearest = |at: usize, axis: usize| (2 * at + 1) * self.size()[axis] / (2 * size[axis]);
        Self::from_fn(size, |x, y| self.at(nearest(x, 0), nearest(y, 1)))
    }

    /// Grown to `size` by repeating the last row and column.
    pub fn padded(&self, size: [usize; 2]) -> Self {
        Self::from_fn(size, |x, y| self.at(x.min(self.width - 1), y.min(self.height - 1)))
    }

    pub fn encoded(&self, format: PixelFormat, options: &hotpot_codec::Options) -> Result<Vec<u8>> {
        let Self { width, height, ref texels } = *self;
        let mut blocks = vec![0; format.image_bytes(width as u32, height as u32) as usize];
        hotpot_codec::encode(format, T::for_codec(Surface { texels, width, height }), options, &mut blocks)?;
        Ok(blocks)
    }

    pub fn flip_rows(&mut self) {
        let mut rows = self.texels.chunks_exact_mut(self.width);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
    }
}
