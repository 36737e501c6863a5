//! PNG files, for targets that take nothing better and for people to look at.

mod reduce;

use adler32furious::Adler32;
use fearless_simd::{dispatch, prelude::*, u8x64};
use hotpot_codec::Effort;
use png::ColorType::{self, Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use rayon::prelude::*;
use sirocco::deflate::{Encoder, Flush, Level, compress_bound};

use self::reduce::Reduced;
use crate::texture::source::paeth;
use crate::{Error, Result};

/// Bytes of texels that one thread compresses. Each stripe forgets the last, which costs more in short ones.
const STRIPE: usize = 1 << 18;
const LANES: usize = 64;
const NO_FILTER: u8 = 0;
const PAETH: u8 = 4;
/// A palette can cost more than it saves in an image with fewer texels than this for each colour.
const TEXELS_A_COLOR: usize = 64;

/// An image as PNG lays it out.
#[derive(Clone, Copy)]
pub(in crate::texture) struct Png<'a> {
    pub size: [u32; 2],
    /// From 1 for grey to 4 for RGBA.
    pub channels: usize,
    /// Rows of 8-bit samples, or of big-endian 16-bit ones.
    pub samples: &'a [u8],
}

/// Rows in any of PNG's colour types.
struct Raster<'a> {
    size: [u32; 2],
    color: ColorType,
    bits: u8,
    samples: &'a [u8],
    palette: &'a [[u8; 4]],
}

impl Png<'_> {
    /// A file with these very channels.
    pub fn file(&self, effort: Effort) -> Result<Vec<u8>> {
        let color = [Grayscale, GrayscaleAlpha, Rgb, Rgba][self.channels - 1];
        let bits = if self.is_wide() { 16 } else { 8 };
        Raster { size: self.size, color, bits, samples: self.samples, palette: &[] }.file(effort)
    }

    /// A file with the same texels, which is indexed, grey or without alpha where that loses nothing.
    pub fn compact_file(&self, effort: Effort) -> Result<Vec<u8>> {
        match self.channels {
            _ if self.is_wide() => self.file(effort),
            1 => self.compact::<1>(effort),
            2 => self.compact::<2>(effort),
            3 => self.compact::<3>(effort),
            _ => self.compact::<4>(effort),
        }
    }

    fn compact<const N: usize>(&self, effort: Effort) -> Result<Vec<u8>> {
        let texels = self.samples.as_chunks::<N>().0;
        let write = |&Reduced { color, bits, ref samples, ref palette }: &Reduced| {
            Raster { size: self.size, color, bits, samples, palette }.file(effort)
        };
        let unpacked = || reduce::fewer_channels(texels).as_ref().map_or_else(|| self.file(effort), write);
        match reduce::packed(texels, self.size[0] as usize) {
            Some(packed) if packed.palette.len() * TEXELS_A_COLOR <= texels.len() => write(&packed),
            Some(packed) => Ok(std::cmp::min_by_key(write(&packed)?, unpacked()?, Vec::len)),
            None => unpacked(),
        }
    }

    fn is_wide(&self) -> bool {
        self.samples.len() > self.size[0] as usize * self.size[1] as usize * self.channels
    }
}

impl Raster<'_> {
    /// Whether samples are indices or share bytes, so that their differences mean nothing.
    fn is_packed(&self) -> bool {
        self.color == Indexed || self.bits < 8
    }

    fn file(&self, effort: Effort) -> Result<Vec<u8>> {
        let level = match effort {
            Effort::Best => Level::BEST,
            // Unfiltered rows gain most from a longer search, and have few bytes to search.
            Effort::Balanced if self.is_packed() => Level::DEFAULT,
            _ => Level::FASTEST,
        };
        let height = self.size[1] as usize;
        let rows = STRIPE.div_ceil(self.pitch());
        let stripes = (0..height).into_par_iter().step_by(rows).map_init(
            || (Encoder::new(sirocco::Format::Deflate, level), Vec::new(), Vec::new()),
            |(encoder, filtered, room), top| {
                self.filter(top..height.min(top + rows), filtered);
                // A flush ends on a whole byte, so the stripes join into one stream.
                let flush = if top + rows < height { Flush::Sync } else { Flush::Finish };
                room.resize(compress_bound(sirocco::Format::Deflate, filtered.len()) + 16, 0);
                encoder.reset();
                let header: &[u8] = if top == 0 { &[0x78, 0x01] } else { &[] };
                let data = [header, encoder.compress(filtered, room, flush).output].concat();
                (data, Adler32::from_checksum(adler32furious::adler32(filtered)), filtered.len())
            },
        );
        let mut stripes: Vec<_> = stripes.collect();
        let mut checksum = Adler32::new();
        stripes.iter().for_each(|&(_, part, length)| checksum.combine(part, length as u64));
        stripes.last_mut().into_iter().for_each(|(data, ..)| data.extend(checksum.checksum().to_be_bytes()));

        let mut file =
            Vec::with_capacity(stripes.iter().map(|(data, ..)| data.len() + 12).sum::<usize>() + 64);
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(self.color);
        encoder.set_depth(png::BitDepth::from_u8(self.bits).expect("the depth is one of PNG's"));
        if self.color == Indexed {
            encoder
                .set_palette(self.palette.iter().flat_map(|color| &color[..3]).copied().collect::<Vec<_>>());
        }
        let alphas: Vec<_> =
            self.palette.iter().map(|color| color[3]).take_while(|&alpha| alpha < 255).collect();
        if !alphas.is_empty() {
            encoder.set_trns(alphas);
        }
        let mut writer = encoder.write_header().map_err(Error::new)?;
        let written = stripes.iter().try_for_each(|(data, ..)| writer.write_chunk(png::chunk::IDAT, data));
        written.and_then(|()| writer.finish()).map_err(Error::new)?;
        Ok(file)
    }

    fn pitch(&self) -> usize {
        self.samples.len() / self.size[1] as usize
    }

    fn texel_bytes(&self) -> usize {
        self.pitch() / self.size[0] as usize
    }

    /// Makes `out` these rows, each after its filter type. Paeth's suits every kind of picture well enough.
    fn filter(&self, rows: std::ops::Range<usize>, out: &mut Vec<u8>) {
        let (pitch, step) = (self.pitch(), self.texel_bytes());
        if self.is_packed() {
            out.clear();
            for y in rows {
                out.push(NO_FILTER);
                out.extend_from_slice(&self.samples[y * pitch..][..pitch]);
            }
            return;
        }
        // Each row is copied after a texel of zeros, with room to finish on whole vectors.
        let [mut above, mut row] = [(); 2].map(|()| vec![0; step + pitch + LANES]);
        out.resize(rows.len() * (1 + pitch) + LANES, 0);
        for y in rows.start.saturating_sub(1)..rows.end {
            std::mem::swap(&mut above, &mut row);
            row[step..][..pitch].copy_from_slice(&self.samples[y * pitch..][..pitch]);
            let Some(place) = y.checked_sub(rows.start) else { continue };
            let out = &mut out[place * (1 + pitch)..];
            out[0] = PAETH;
            dispatch!(fearless_simd::Level::new(), simd => {
                for x in (0..pitch).step_by(LANES) {
                    let left = u8x64::from_slice(simd, &row[x..][..LANES]);
                    let corner = u8x64::from_slice(simd, &above[x..][..LANES]);
                    let predicted = paeth(left, u8x64::from_slice(simd, &above[x + step..][..LANES]), corner);
                    let actual = u8x64::from_slice(simd, &row[x + step..][..LANES]);
                    (actual - predicted).store_slice(&mut out[1 + x..][..LANES]);
                }
            });
        }
        out.truncate(rows.len() * (1 + pitch));
    }
}
