//! How far one image is from another.

use hotpot_runtime::texture::Content;
use rayon::prelude::*;

use super::plane::{Plane, Sample};
use super::read_plane;
use super::source::Source;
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
    /// Each channel's absolute difference, amplified, with that of alpha added to all three.
    pub difference: image::RgbImage,
}

impl<'a> Subject<'a> {
    /// Decodes a file.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Source::open(bytes, false).map(Self)
    }

    fn stores(&self, channel: char) -> bool {
        self.0.desc.is_none_or(|desc| channel == 'a' || desc.format.info().channels.contains(channel))
    }

    /// Compares with another image of the same size.
    ///
    /// Two images of linear light are compared after x / (1 + x). Where one image is a cooked colour
    /// texture, colour is not counted under texels that are transparent in both.
    pub fn compare(&self, other: &Subject<'_>) -> Result<Comparison> {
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
        let measure = Measure {
            channels: letters.collect(),
            ignores_hidden: content != Content::Data && cooked().count() > 0,
        };
        if pictures.iter().all(|picture| picture.is_8_bit()) {
            let (a, b) =
                rayon::join(|| read_plane::<u8>(pictures[0], content), || read_plane(pictures[1], content));
            return Ok(measure.between(&a?, b?));
        }
        let [mut a, mut b] = [read_plane::<f32>(pictures[0], content)?, read_plane(pictures[1], content)?];
        if content == Content::Light {
            let colors = a.texels.iter_mut().chain(&mut b.texels).flat_map(|texel| &mut texel[..3]);
            colors.for_each(|value| *value /= 1.0 + *value);
        }
        Ok(measure.between(&a, b))
    }
}

struct Measure {
    /// The index and letter of each channel that counts.
    channels: Vec<(usize, char)>,
    ignores_hidden: bool,
}

/// For each channel of a 4×4 cell: the sums of a, b, a² + b² and (a - b)², and the count of texels.
#[derive(Clone, Copy, Default)]
struct Sums([[f64; 4]; 5]);

impl Sums {
    fn add(mut self, other: &Self) -> Self {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(sum, term)| *sum += term);
        self
    }

    fn similarity(&self, channel: usize) -> f64 {
        const MEAN_FLOOR: f64 = 0.01 * 0.01;
        const VARIANCE_FLOOR: f64 = 0.03 * 0.03;
        let [a, b, squares, errors, _] = self.0.map(|sums| sums[channel] / self.0[4][channel]);
        let variances = squares - a * a - b * b;
        let twice_covariance = squares - errors - 2.0 * a * b;
        (2.0 * a * b + MEAN_FLOOR) * (twice_covariance + VARIANCE_FLOOR)
            / ((a * a + b * b + MEAN_FLOOR) * (variances + VARIANCE_FLOOR))
    }
}

impl Measure {
    fn between<T: Sample>(&self, a: &Plane<T>, mut b: Plane<T>) -> Comparison {
        const GAIN: f32 = 8.0;
        if self.ignores_hidden {
            let is_hidden = |texel: &[T; 4]| texel[3] == T::default();
            b.texels
                .iter_mut()
                .zip(&a.texels)
                .filter(|(b, a)| is_hidden(a) && is_hidden(b))
                .for_each(|(b, a)| *b = *a);
        }
        let (width, height) = (a.width, a.height);
        let colors: Vec<usize> =
            self.channels.iter().map(|channel| channel.0).filter(|&index| index < 3).collect();
        let cells = |row: usize| {
            let mut cells = vec![Sums::default(); width.div_ceil(4)];
            for y in 4 * row..height.min(4 * row + 4) {
                for x in 0..width {
                    let [a, b] =
                        [a.at(x, y), b.at(x, y)].map(|texel| texel.map(|value| f64::from(value.to_unit())));
                    let each =
                        |term: fn(f64, f64) -> f64| [0, 1, 2, 3].map(|channel| term(a[channel], b[channel]));
                    cells[x / 4] = cells[x / 4].add(&Sums([
                        a,
                        b,
                        each(|a, b| a * a + b * b),
                        each(|a, b| (a - b) * (a - b)),
                        [1.0; 4],
                    ]));
                }
            }
            cells
        };
        // Bands of cell rows, each of which reads one row of the next for its last windows.
        let rows = height.div_ceil(4);
        let bands = (0..rows).into_par_iter().step_by(32).map(|first| {
            let (mut total, mut similarity, mut windows) = (Sums::default(), 0.0, 0);
            let mut upper = cells(first);
            for row in first..rows.min(first + 32) {
                total = upper.iter().fold(total, Sums::add);
                let lower = cells(row + 1);
                for column in (0..(upper.len() - 1).max(1)).filter(|_| row + 1 < rows || rows == 1) {
                    let window = [&upper, &lower]
                        .iter()
                        .flat_map(|cells| cells[column..].iter().take(2))
                        .fold(Sums::default(), Sums::add);
                    similarity += colors.iter().map(|&channel| window.similarity(channel)).sum::<f64>();
                    windows += colors.len();
                }
                upper = lower;
            }
            (total, similarity, windows)
        });
        let bands: Vec<_> = bands.collect();
        let errors = bands.iter().map(|band| &band.0).fold(Sums::default(), Sums::add).0[3];
        let psnr = |channels: &[usize]| {
            let error: f64 = channels.iter().map(|&channel| errors[channel]).sum();
            if error == 0.0 {
                f64::INFINITY
            } else {
                10.0 * libm::log10((channels.len() * width * height) as f64 / error)
            }
        };
        let windows: usize = bands.iter().map(|band| band.2).sum();

        let mut difference = image::RgbImage::new(width as u32, height as u32);
        let counts = [0, 1, 2].map(|channel| f32::from(colors.contains(&channel)));
        difference.as_chunks_mut::<3>().0.par_iter_mut().zip(&a.texels).zip(&b.texels).for_each(
            |((out, a), b)| {
                let gap = |channel: usize| (a[channel].to_unit() - b[channel].to_unit()).abs();
                *out =
                    [0, 1, 2].map(|channel| u8::from_unit(GAIN * (gap(channel) * counts[channel] + gap(3))));
            },
        );
        Comparison {
            size: [width, height],
            channels: self.channels.iter().map(|&(index, letter)| (letter, psnr(&[index]))).collect(),
            psnr: psnr(&colors),
            ssim: if windows == 0 {
                1.0
            } else {
                bands.iter().map(|band| band.1).sum::<f64>() / windows as f64
            },
            difference,
        }
    }
}
