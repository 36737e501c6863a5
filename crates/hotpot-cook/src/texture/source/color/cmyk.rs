//! CMYK to sRGB, through the look-up table of a printer's ICC profile.

use super::curve::grid_cell;
use super::icc::{self, Icc, fixed, integer, short, table};
use super::matrix::D50;
use super::{Curve, FromD50, lab_to_xyz};

/// How a file's inks look.
pub(in crate::texture::source) struct Inks(Option<Lut>);

/// A profile's perceptual table, `A2B0`, with its stages in the order that they apply.
struct Lut {
    input: Vec<Curve>,
    /// The grid's points along each ink. The last ink varies fastest in `values`.
    points: [usize; 4],
    values: Vec<f32>,
    /// Version 4's M curves, and its 3×3 matrix followed by three offsets.
    middle: Option<(Vec<Curve>, [f32; 12])>,
    output: Vec<Curve>,
    encoding: Encoding,
    /// The luminance of all four inks together.
    black: f32,
    from_d50: FromD50,
}

/// What a table's results, from 0 to 1, stand for.
enum Encoding {
    Xyz,
    Lab,
    /// Lab in a `lut16Type`, where 0xFF00 is the top of the range.
    LegacyLab,
}

impl Inks {
    /// With no usable profile, each ink is taken to be perfect: the complement of red, green or blue.
    pub fn new(profile: Option<&[u8]>) -> Self {
        Self(profile.and_then(Icc::new).filter(|icc| icc.device_space() == b"CMYK").and_then(Lut::new))
    }

    pub fn has_profile(&self) -> bool {
        self.0.is_some()
    }

    /// The sRGB values of these amounts of ink, all from 0 to 1.
    pub fn to_srgb(&self, inks: [f32; 4]) -> [f32; 3] {
        match &self.0 {
            Some(lut) => lut.apply(inks),
            None => [0, 1, 2].map(|ink| (1.0 - inks[ink]) * (1.0 - inks[3])),
        }
    }
}

impl Lut {
    fn new(icc: Icc<'_>) -> Option<Self> {
        let tag = icc.tag(b"A2B0").or_else(|| icc.tag(b"A2B1"))?;
        let mut lut = match tag.get(..10)? {
            [b'm', b'f', b't', b'1', .., 4, 3] => Self::from_tables(tag, 1, [256, 256], 48),
            [b'm', b'f', b't', b'2', .., 4, 3] => {
                Self::from_tables(tag, 2, [short(tag, 48)?, short(tag, 50)?].map(usize::from), 52)
            }
            [b'm', b'A', b'B', b' ', .., 4, 3] => Self::from_a_to_b(tag),
            _ => None,
        }?;
        if !icc.connects_by_lab() {
            lut.encoding = Encoding::Xyz;
        }
        if lut.points.iter().any(|&points| points < 2) {
            return None;
        }
        lut.black = lut.xyz([1.0; 4])[1].clamp(0.0, 0.2);
        Some(lut)
    }

    /// A `lut8Type` or `lut16Type`, whose values are `width` bytes each and begin at `start`.
    fn from_tables(tag: &[u8], width: usize, [inputs, outputs]: [usize; 2], start: usize) -> Option<Self> {
        let points = usize::from(*tag.get(10)?);
        let mut rest = tag.get(start..).filter(|_| inputs >= 2 && outputs >= 2)?;
        let mut take = |count: usize| table(rest.split_off(..count.checked_mul(width)?)?, count, width);
        Some(Self {
            input: (0..4).map(|_| take(inputs).map(Curve::Table)).collect::<Option<_>>()?,
            points: [points; 4],
            values: take(points.pow(4).checked_mul(3)?)?,
            middle: None,
            output: (0..3).map(|_| take(outputs).map(Curve::Table)).collect::<Option<_>>()?,
            encoding: if width == 2 { Encoding::LegacyLab } else { Encoding::Lab },
            black: 0.0,
            from_d50: FromD50::new(),
        })
    }

    /// A `lutAToBType`.
    fn from_a_to_b(tag: &[u8]) -> Option<Self> {
        let part = |field| tag.get(integer(tag, field).filter(|&offset| offset != 0)?..);
        let curves = |field, count| {
            let mut rest = part(field)?;
            let next = |_| {
                let (curve, length) = icc::curve(rest)?;
                rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
                Some(curve)
            };
            (0..count).map(next).collect::<Option<Vec<_>>>()
        };
        let matrix = part(16).and_then(|bytes| {
            (0..12).map(|index| fixed(bytes, 4 * index)).collect::<Option<Vec<_>>>()?.try_into().ok()
        });
        let grid = part(24)?;
        let points = grid.first_chunk::<4>()?.map(usize::from);
        let count = points.iter().product::<usize>().checked_mul(3)?;
        Some(Self {
            input: curves(28, 4)?,
            points,
            values: table(grid.get(20..)?, count, usize::from(grid[16]))?,
            middle: curves(20, 3).zip(matrix),
            output: curves(12, 3)?,
            encoding: Encoding::Lab,
            black: 0.0,
            from_d50: FromD50::new(),
        })
    }

    /// With black point compensation, as image editors apply it: the darkest ink becomes the screen's black.
    fn apply(&self, inks: [f32; 4]) -> [f32; 3] {
        let xyz = self.xyz(inks);
        self.from_d50.xyz([0, 1, 2].map(|axis| (xyz[axis] - self.black * D50[axis]) / (1.0 - self.black)))
    }

    fn xyz(&self, inks: [f32; 4]) -> [f32; 3] {
        let through = |curves: &[Curve], values: [f32; 3]| [0, 1, 2].map(|at| curves[at].apply(values[at]));
        let mut values = self.interpolate([0, 1, 2, 3].map(|ink| self.input[ink].apply(inks[ink])));
        if let Some((curves, matrix)) = &self.middle {
            let [x, y, z] = through(curves, values);
            values = [0, 1, 2].map(|row| {
                matrix[3 * row] * x + matrix[3 * row + 1] * y + matrix[3 * row + 2] * z + matrix[9 + row]
            });
        }
        let values = through(&self.output, values);
        let lab = |[l, a, b]: [f32; 3]| lab_to_xyz([l * 100.0, a * 255.0 - 128.0, b * 255.0 - 128.0]);
        match self.encoding {
            Encoding::Xyz => values.map(|value| value * (65535.0 / 32768.0)),
            Encoding::Lab => lab(values),
            Encoding::LegacyLab => lab(values.map(|value| value * (65535.0 / 65280.0))),
        }
    }

    /// Weighs the sixteen grid points around a place.
    fn interpolate(&self, place: [f32; 4]) -> [f32; 3] {
        let cells = [0, 1, 2, 3].map(|ink| grid_cell(place[ink], self.points[ink]));
        let mut sum = [0.0; 3];
        for corner in 0..16 {
            let (mut index, mut weight) = (0, 1.0);
            for (ink, (point, fraction)) in cells.into_iter().enumerate() {
                let step = corner >> ink & 1;
                index = index * self.points[ink] + point + step;
                weight *= if step == 1 { fraction } else { 1.0 - fraction };
            }
            sum.iter_mut().zip(&self.values[3 * index..]).for_each(|(sum, value)| *sum += weight * value);
        }
        sum
    }
}
