//! How far one image is from another.

use std::sync::atomic::AtomicU64;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use hotpot_runtime::texture::Content;
use rayon::prelude::*;

use super::plane::Sample;
use super::source::{Interruption, Opening, Picture, Rows, Source, Traits, Wanted};
use super::space::{channel, sum_texels, with_alpha};
use crate::Result;
use crate::error::bail;

/// The first image of any file that [`cook`](super::cook) reads, ready to be compared.
pub struct Subject<'a>(Source<'a>);

/// The differences between two images. A PSNR is in dB, and infinite where they are the same.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Width and height.
    pub size: [usize; 2],
    /// The PSNR of each channel that both images store, with the channel's letter.
    pub channels: Vec<(char, f64)>,
    /// The PSNR of those channels but alpha together, unweighted.
    pub psnr: f64,
    /// The mean structural similarity of the same channels, in 8×8 windows 4 texels apart.
    pub ssim: f64,
}

impl<'a> Subject<'a> {
    /// Decodes a file.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Source::open(bytes, Opening::default()).map(Self)
    }

    fn stores(&self, channel: char) -> bool {
        self.0.desc.is_none_or(|desc| channel == 'a' || desc.format.info().channels.contains(channel))
    }

    /// Compares with another image of the same size.
    ///
    /// Two images of linear light are compared after x / (1 + x). Where one image is a cooked colour
    /// texture, colour is not counted under texels that are transparent in both.
    pub fn compare(&self, other: &Subject<'_>) -> Result<Comparison> {
        let pair = self.beside(other)?;
        if pair.is_8_bit() { pair.compare::<u8>() } else { pair.compare::<f32>() }
    }

    /// Each channel's absolute difference from another image, amplified, with that of alpha added to all three.
    pub fn difference(&self, other: &Subject<'_>) -> Result<image::RgbImage> {
        let pair = self.beside(other)?;
        if pair.is_8_bit() { pair.difference::<u8>() } else { pair.difference::<f32>() }
    }

    fn beside<'b>(&'b self, other: &'b Subject<'_>) -> Result<Pair<'b>> {
        let pictures = [&self.0.chains[0][0], &other.0.chains[0][0]];
        let [[width, height], other_size] = pictures.map(|picture| picture.size);
        if [width, height] != other_size {
            bail!("the images differ in size: {width}×{height} and {}×{}", other_size[0], other_size[1]);
        }
        let cooked = || [self.0.desc, other.0.desc].into_iter().flatten();
        let content = match pictures.map(|picture| picture.content) {
            _ if cooked().any(|desc| desc.content == Content::Data) => Content::Data,
            [Content::Light, Content::Light] => Content::Light,
            _ => Content::Color,
        };
        let letters =
            "rgba".chars().enumerate().filter(|&(_, letter)| self.stores(letter) && other.stores(letter));
        Ok(Pair {
            pictures,
            content,
            channels: letters.collect(),
            ignores_hidden: content != Content::Data && cooked().count() > 0,
            clamped: AtomicU64::new(0),
        })
    }
}

/// Two pictures of one size, and how to compare them.
struct Pair<'a> {
    pictures: [&'a Picture<'a>; 2],
    content: Content,
    /// The index and letter of each channel that counts.
    channels: Vec<(usize, char)>,
    ignores_hidden: bool,
    clamped: AtomicU64,
}

/// Rows that one thread takes at a time.
const BAND: usize = 128;

/// For each channel of a 4×4 cell, the sums of a, b, a² + b² and (a - b)².
type Sums = [f32; 16];

impl Pair<'_> {
    fn is_8_bit(&self) -> bool {
        self.pictures.iter().all(|picture| picture.is_8_bit())
    }

    fn colors(&self) -> Vec<usize> {
        self.channels.iter().map(|channel| channel.0).filter(|&index| index < 3).collect()
    }

    fn reader<T: Sample>(&self, first_row: usize) -> Result<Reader<'_, T>> {
        let open = |index: usize| -> Result<_> {
            let mut rows =
                self.pictures[index].rows(&Wanted::as_shown(self.content), Traits::NONE, &self.clamped)?;
            rows.seek(first_row);
            Ok((rows, bytemuck::zeroed_vec(self.pictures[0].size[0].next_multiple_of(4))))
        };
        Ok(Reader { pair: self, sides: [open(0)?, open(1)?] })
    }

    fn compare<T: Sample>(&self) -> Result<Comparison> {
        let ([width, height], colors) = (self.pictures[0].size, self.colors());
        let (columns, rows) = (width.div_ceil(4), height.div_ceil(4));
        // Each band reads one row of the next one's cells, for its last windows.
        let bands = (0..rows).into_par_iter().step_by(BAND / 4).map(|first| {
            let mut reader = self.reader::<T>(4 * first)?;
            // An empty cell at the end serves an image that is one cell wide.
            let mut cells = |row: usize| -> Result<Vec<Sums>> {
                let mut cells = vec![[0.0; 16]; columns + 1];
                (4 * row..height.min(4 * row + 4)).try_for_each(|_| reader.add_row(&mut cells))?;
                Ok(cells)
            };
            let (mut errors, mut similarity, mut upper) = ([0.0; 4], [0.0; 4], cells(first)?);
            for row in first..rows.min(first + BAND / 4) {
                upper.iter().for_each(|cell| accumulate(&mut errors, &cell[12..]));
                let lower = cells(row + 1)?;
                if row + 1 < rows || rows == 1 {
                    let size = [width, (height - 4 * row).min(8)];
                    dispatch!(Level::new(), simd => add_windows(simd, [&upper, &lower], size, &mut similarity));
                }
                upper = lower;
            }
            Ok([errors, similarity])
        });
        let bands = bands.collect::<Result<Vec<_>>>()?;
        let total = |kind: usize, channels: &[usize]| -> f64 {
            bands.iter().flat_map(|band| channels.iter().map(move |&channel| band[kind][channel])).sum()
        };
        let psnr = |channels: &[usize]| match total(0, channels) {
            0.0 => f64::INFINITY,
            error => 10.0 * libm::log10((channels.len() * width * height) as f64 / error),
        };
        let windows = (columns - 1).max(1) * (rows - 1).max(1) * colors.len();
        Ok(Comparison {
            size: [width, height],
            channels: self.channels.iter().map(|&(index, letter)| (letter, psnr(&[index]))).collect(),
            psnr: psnr(&colors),
            ssim: if windows == 0 { 1.0 } else { total(1, &colors) / windows as f64 },
        })
    }

    fn difference<T: Sample>(&self) -> Result<image::RgbImage> {
        const GAIN: f32 = 8.0;
        let ([width, height], colors) = (self.pictures[0].size, self.colors());
        let counts: [f32; 16] = std::array::from_fn(|lane| f32::from(colors.contains(&(lane % 4))));
        let mut image = image::RgbImage::new(width as u32, height as u32);
        let bands = image.as_chunks_mut::<3>().0.par_chunks_mut(width * BAND).enumerate();
        bands.try_for_each(|(band, rows)| {
            let mut reader = self.reader::<T>(band * BAND)?;
            rows.chunks_mut(width).try_for_each(|row| -> Result<()> {
                reader.advance()?;
                dispatch!(Level::new(), simd => {
                    for (column, out) in row.chunks_mut(4).enumerate() {
                        let [a, b] = reader.four(simd, column);
                        let gap = (a - b).abs();
                        let shown = (gap * f32x16::load_array(simd, counts) + channel(simd, gap, 3)) * GAIN;
                        let texels = u8::store(shown.min(1.0));
                        out.iter_mut().zip(texels.chunks(4)).for_each(|(out, texel)| out.copy_from_slice(&texel[..3]));
                    }
                });
                Ok(())
            })
        })?;
        Ok(image)
    }
}

/// The same row of both pictures, made up to whole cells with zeros.
struct Reader<'a, T> {
    pair: &'a Pair<'a>,
    sides: [(Rows<'a>, Vec<[T; 4]>); 2],
}

impl<T: Sample> Reader<'_, T> {
    fn advance(&mut self) -> Result<()> {
        let width = self.pair.pictures[0].size[0];
        let read = |(rows, row): &mut (Rows<'_>, Vec<[T; 4]>)| rows.read(&mut row[..width]);
        self.sides.iter_mut().try_for_each(read).map_err(Interruption::into_error)
    }

    /// Four texels of each picture, as they are compared.
    #[inline(always)]
    fn four<S: Simd>(&self, simd: S, column: usize) -> [f32x16<S>; 2] {
        let mut a = T::load(simd, &self.sides[0].1.as_flattened().as_chunks().0[column]);
        let mut b = T::load(simd, &self.sides[1].1.as_flattened().as_chunks().0[column]);
        if self.pair.content == Content::Light {
            (a, b) = (with_alpha(simd, a / (a + 1.0), a), with_alpha(simd, b / (b + 1.0), b));
        }
        if self.pair.ignores_hidden {
            b = channel(simd, a + b, 3).simd_eq(0.0).select(a, b);
        }
        [a, b]
    }

    fn add_row(&mut self, cells: &mut [Sums]) -> Result<()> {
        self.advance()?;
        dispatch!(Level::new(), simd => {
            for (column, cell) in cells[..self.sides[0].1.len() / 4].iter_mut().enumerate() {
                let [a, b] = self.four(simd, column);
                let plain = sum_texels(a).combine(sum_texels(b));
                let squared = sum_texels(a * a + b * b).combine(sum_texels((a - b) * (a - b)));
                *cell = (f32x16::load_array(simd, *cell) + plain.combine(squared)).to_array();
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn accumulate(total: &mut [f64; 4], terms: &[f32]) {
    total.iter_mut().zip(terms).for_each(|(total, &term)| *total += f64::from(term));
}

/// Adds the similarity of each window in two rows of cells, which cover `size` texels.
#[inline(always)]
fn add_windows<S: Simd>(
    simd: S,
    [upper, lower]: [&[Sums]; 2],
    [width, height]: [usize; 2],
    total: &mut [f64; 4],
) {
    const MEAN_FLOOR: f32 = 0.01 * 0.01;
    const VARIANCE_FLOOR: f32 = 0.03 * 0.03;
    for column in 0..(width.div_ceil(4) - 1).max(1) {
        let mut sums = f32x16::splat(simd, 0.0);
        for cell in [&upper[column], &upper[column + 1], &lower[column], &lower[column + 1]] {
            sums += f32x16::load_array_ref(simd, cell);
        }
        let (plain, squared) = (sums / ((width - 4 * column).min(8) * height) as f32).split();
        let ((a, b), (squares, errors)) = (plain.split(), squared.split());
        let (means, twice_product) = (a * a + b * b, a * b * 2.0);
        let similarity = (twice_product + MEAN_FLOOR) * (squares - errors - twice_product + VARIANCE_FLOOR)
            / ((means + MEAN_FLOOR) * (squares - means + VARIANCE_FLOOR));
        accumulate(total, &similarity.to_array());
    }
}
