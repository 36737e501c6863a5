//! Reads the tags of an ICC profile (ICC.1, versions 2 and 4) that say what its values mean.
//!
//! No other tag is parsed, so that a malformed description cannot cost an image its colours.

use super::{Curve, Matrix, lab_cube};

const HEADER: usize = 128;

pub(super) struct Icc<'a>(&'a [u8]);

impl<'a> Icc<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.len() >= HEADER).then_some(Self(bytes))
    }

    /// The signature of the space that the image's values are in, such as `GRAY`.
    pub fn device_space(&self) -> &[u8] {
        &self.0[16..20]
    }

    /// Whether the profile's tables give CIELAB, and not XYZ.
    pub fn connects_by_lab(&self) -> bool {
        &self.0[20..24] == b"Lab "
    }

    /// The bytes from the start of a tag.
    pub fn tag(&self, signature: &[u8; 4]) -> Option<&'a [u8]> {
        let entries = self.0.get(HEADER + 4..)?.as_chunks::<12>().0;
        let entry =
            entries.iter().take(integer(self.0, HEADER)?).find(|entry| entry.starts_with(signature))?;
        self.0.get(integer(entry, 4)?..)
    }

    pub fn curves_and_matrix(&self) -> Option<([Curve; 3], Matrix)> {
        let curve = |signature| curve(self.tag(signature)?).map(|(curve, _)| curve);
        let colorant = |signature| {
            let tag = self.tag(signature)?;
            Some([fixed(tag, 8)?, fixed(tag, 12)?, fixed(tag, 16)?])
        };
        match self.device_space() {
            b"GRAY" => {
                let mut grey = curve(b"kTRC")?;
                if self.connects_by_lab() {
                    let lightness = (0..1024_u16).map(|step| 100.0 * grey.apply(f32::from(step) / 1023.0));
                    grey = Curve::Table(lightness.map(|value| lab_cube((value + 16.0) / 116.0)).collect());
                }
                Some(([grey.clone(), grey.clone(), grey], Matrix::IDENTITY))
            }
            b"RGB " => Some((
                [curve(b"rTRC")?, curve(b"gTRC")?, curve(b"bTRC")?],
                Matrix::from_colorants([colorant(b"rXYZ")?, colorant(b"gXYZ")?, colorant(b"bXYZ")?])?,
            )),
            _ => None,
        }
    }
}

/// The `curv` or `para` element at the start of some bytes, and its length.
pub(super) fn curve(bytes: &[u8]) -> Option<(Curve, usize)> {
    let (curve, length) = if bytes.starts_with(b"curv") {
        let count = integer(bytes, 8)?;
        let values = table(bytes.get(12..)?, count, 2)?;
        let curve = match count {
            0 => Curve::LINEAR,
            // One value is an exponent, with eight bits of fraction.
            1 => Curve::gamma(f32::from(short(bytes, 12)?) / 256.0),
            _ => Curve::Table(values),
        };
        (curve, 2 * count)
    } else if bytes.starts_with(b"para") {
        let count = *[1, 3, 4, 5, 7].get(usize::from(short(bytes, 8)?))?;
        let values: Vec<_> = (0..count).map(|index| fixed(bytes, 12 + 4 * index)).collect::<Option<_>>()?;
        let curve = match values[..] {
            [g] => Curve::gamma(g),
            [g, a, b] => Curve::Parametric([g, a, b, 0.0, -b / a, 0.0, 0.0]),
            [g, a, b, c] => Curve::Parametric([g, a, b, 0.0, -b / a, c, c]),
            [g, a, b, c, d] => Curve::Parametric([g, a, b, c, d, 0.0, 0.0]),
            _ => Curve::Parametric(values.try_into().ok()?),
        };
        (curve, 4 * count)
    } else {
        return None;
    };
    let is_bounded = (0..=32_u8).all(|step| curve.apply(f32::from(step) / 32.0).abs() < 1e3);
    let has_exponent = !matches!(curve, Curve::Parametric([..=0.0, ..]));
    (is_bounded && has_exponent).then_some((curve, 12 + length))
}

/// `count` values of one or two bytes each, scaled to run from 0 to 1.
pub(super) fn table(bytes: &[u8], count: usize, width: usize) -> Option<Vec<f32>> {
    let bytes = bytes.get(..count.checked_mul(width)?)?;
    match width {
        1 => Some(bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect()),
        2 => Some(
            bytes.as_chunks().0.iter().map(|&pair| f32::from(u16::from_be_bytes(pair)) / 65535.0).collect(),
        ),
        _ => None,
    }
}

pub(super) fn short(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_be_bytes)
}

pub(super) fn integer(bytes: &[u8], at: usize) -> Option<usize> {
    bytes.get(at..)?.first_chunk().map(|&word| u32::from_be_bytes(word) as usize)
}

/// An `s15Fixed16Number`.
pub(super) fn fixed(bytes: &[u8], at: usize) -> Option<f32> {
    bytes.get(at..)?.first_chunk().map(|&word| i32::from_be_bytes(word) as f32 / 65536.0)
}
