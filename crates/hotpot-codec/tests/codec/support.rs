//! Images to encode, and shorthands for encoding them.

use fearless_simd::Level;
use hotpot_codec::{Effort, Options, Surface, Texels};
use hotpot_runtime::PixelFormat;

pub const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Balanced, Effort::Best];

#[derive(Clone, Debug)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; 4]>,
}

impl Image {
    pub fn from_fn(width: usize, height: usize, mut texel: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        Self { width, height, texels: (0..width * height).map(|i| texel(i % width, i / width)).collect() }
    }

    pub fn solid(width: usize, height: usize, texel: [u8; 4]) -> Self {
        Self::from_fn(width, height, |_, _| texel)
    }

    /// Soft waves of colour and alpha under a little grain, as in a photograph.
    pub fn natural(width: usize, height: usize) -> Self {
        let mut noise = Noise(7);
        Self::from_fn(width, height, |x, y| {
            let grain = f32::from(noise.byte() % 12);
            [0.031, 0.043, 0.017, 0.05].map(|rate: f32| {
                let wave = (x as f32 * rate).sin() * (y as f32 * (0.07 - rate)).cos();
                (120.0 + 110.0 * wave + grain) as u8
            })
        })
    }

    /// Patches of flat colour, ramps, grain and cut-out edges: something for every mode.
    pub fn patchwork(width: usize, height: usize) -> Self {
        let mut noise = Noise(11);
        let palette: Vec<_> = (0..64).map(|_| noise.texel()).collect();
        Self::from_fn(width, height, |x, y| {
            let [r, g, b, a] = palette[((x + y / 3) / 5 + (y + x / 7) / 6 * 11) % 64];
            let grain = noise.byte() >> (3 + y / 4 % 5);
            let mut texel = [r / 2 + grain, g / 2 + grain + (x % 9) as u8, b / 2 + (y % 7) as u8 * 2, 255];
            if x > width / 2 {
                texel[3] = [255, 255, 0, a / 2 + grain][usize::from(a % 4)];
            }
            texel
        })
    }

    /// Encodes the texels, as floats from 0 to 1 if the format wants them.
    pub fn encode(&self, format: PixelFormat, options: &Options) -> Vec<u8> {
        let Self { width, height, ref texels } = *self;
        let floats: Vec<_>;
        let texels = if hotpot_codec::takes_floats(format) {
            floats = texels.iter().map(|texel| texel.map(|value| f32::from(value) / 255.0)).collect();
            Texels::Floats(Surface { texels: &floats, width, height })
        } else {
            Texels::Bytes(Surface { texels, width, height })
        };
        let mut out = vec![0xA5; format.image_bytes(width as u32, height as u32) as usize];
        hotpot_codec::encode(format, texels, options, &mut out).unwrap();
        out
    }

    /// Decodes an image of this one's size.
    pub fn decode(&self, format: PixelFormat, data: &[u8]) -> Vec<[u8; 4]> {
        hotpot_codec::decode(format, self.width as u32, self.height as u32, data).unwrap()
    }

    pub fn round_trip(&self, format: PixelFormat, options: &Options) -> Vec<[u8; 4]> {
        self.decode(format, &self.encode(format, options))
    }

    /// The root mean square difference from `decoded`, over these channels.
    pub fn error(&self, decoded: &[[u8; 4]], channels: std::ops::Range<usize>) -> f64 {
        let squares = self
            .texels
            .iter()
            .zip(decoded)
            .flat_map(|(a, b)| channels.clone().map(|c| f64::from(a[c].abs_diff(b[c])).powi(2)));
        (squares.sum::<f64>() / (self.texels.len() * channels.len()) as f64).sqrt()
    }
}

/// A seeded stream of bytes.
pub struct Noise(pub u64);

impl Noise {
    pub fn byte(&mut self) -> u8 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 56) as u8
    }

    pub fn texel(&mut self) -> [u8; 4] {
        [(); 4].map(|()| self.byte())
    }
}

pub fn at(effort: Effort) -> Options {
    Options { effort, ..Options::default() }
}

/// Every instruction set that this machine has.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let older = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let older: [Option<Level>; 0] = [];
    [best, Level::baseline()].into_iter().chain(older.into_iter().flatten()).collect()
}
