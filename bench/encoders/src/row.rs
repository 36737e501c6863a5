//! What a family of formats declares: its targets and its peers.

use std::ops::Range;

use hotpot_codec::Effort;
use hotpot_runtime::PixelFormat;

use crate::corpus::Image;

/// Encodes one image into a buffer of the right size. Only this is timed.
pub type Job<'a> = Box<dyn FnMut(&mut [u8]) + 'a>;

/// Readies a job, converting the image to whatever the encoder takes.
pub type Prepare = for<'a> fn(&'a Image, PixelFormat) -> Job<'a>;

/// The quality of an encoding, in dB.
pub type Measure = fn(&Image, PixelFormat, &[u8]) -> f64;

/// Another encoder.
#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    pub prepare: Prepare,
    /// The same held to AVX2, if it would otherwise use AVX-512.
    pub avx2: Option<Prepare>,
    /// Whether what it writes is an encoding, with a quality.
    pub encodes: bool,
}

impl Peer {
    pub const fn new(name: &'static str, prepare: Prepare) -> Self {
        Self { name, prepare, avx2: None, encodes: true }
    }
}

/// The least quality that meets a target.
#[derive(Clone, Copy)]
pub enum Quality {
    /// This many dB on photographs, and within 0.1 dB of the peer on other images.
    Photo(f64),
    /// The peer's.
    Peer,
    /// Any: it is only reported.
    Any,
}

/// One target.
pub struct Row {
    pub format: PixelFormat,
    pub effort: Effort,
    /// Tells apart rows of one format and effort.
    pub detail: &'static str,
    pub quality: Quality,
    /// How many times as fast as the first peer to be.
    pub speedup: f64,
    /// The peer to beat, if there is one, and then any to report beside it.
    pub peers: Vec<Peer>,
    pub folders: &'static [&'static str],
    pub measure: Measure,
    /// Cuts a side of an image to a length that every contestant takes.
    pub crop: fn(u32) -> u32,
}

impl Row {
    /// A row for photographs and game textures, cut to whole 4×4 blocks and measured by [`color_psnr`].
    pub fn new(format: PixelFormat, effort: Effort, quality: Quality, speedup: f64, peers: &[Peer]) -> Self {
        Self {
            format,
            effort,
            detail: "",
            quality,
            speedup,
            peers: peers.to_vec(),
            folders: &["photo", "game"],
            measure: color_psnr,
            crop: |side| side / 4 * 4,
        }
    }

    /// The same row for game textures alone, measured over all four channels.
    pub fn over_rgba(self) -> Self {
        let measure = |image: &Image, format, data: &[u8]| psnr(image, format, data, 0..4);
        Self { detail: "rgba", folders: &["game"], measure, ..self }
    }

    pub fn name(&self) -> String {
        format!("{} {:?} {}", self.format, self.effort, self.detail).trim_end().to_lowercase()
    }
}

/// Unweighted PSNR over the colour channels that the format has.
pub fn color_psnr(image: &Image, format: PixelFormat, data: &[u8]) -> f64 {
    psnr(image, format, data, 0..format.info().channels.len().min(3))
}

/// PSNR over some channels. An exact image counts as 80 dB, so that a mean stays finite.
pub fn psnr(image: &Image, format: PixelFormat, data: &[u8], channels: Range<usize>) -> f64 {
    let decoded =
        hotpot_codec::decode(format, image.width as u32, image.height as u32, data).expect("a whole image");
    let pairs = image.texels.iter().zip(&decoded);
    let squares: u64 =
        pairs.flat_map(|(a, b)| channels.clone().map(|c| u64::from(a[c].abs_diff(b[c])).pow(2))).sum();
    let mean = squares as f64 / (decoded.len() * channels.len()) as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(80.0)
}
