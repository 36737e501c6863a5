//! Matrices between sets of primaries, with Bradford's chromatic adaptation between their whites.

use glam::{Mat3, Vec3};

/// The white of ICC's connection space, as XYZ.
pub(super) const D50: [f32; 3] = [0.9642, 1.0, 0.8249];
const D65: [f32; 2] = [0.3127, 0.3290];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
/// From XYZ to Bradford's cone responses, by rows.
const BRADFORD: [[f32; 3]; 3] =
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];

/// A matrix that gives linear sRGB, by rows.
#[derive(Clone, Copy)]
pub(in crate::texture::source) struct Matrix([[f32; 3]; 3]);

/// The CIE x and y of red, green, blue and white.
#[derive(Clone, Copy)]
pub(in crate::texture::source) struct Chromaticities(pub [[f32; 2]; 4]);

impl Matrix {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    fn of(matrix: Mat3) -> Self {
        Self([0, 1, 2].map(|row| matrix.row(row).to_array()))
    }

    /// For XYZ values that are taken as they are, with no adaptation.
    pub fn xyz_to_srgb() -> Self {
        Self::of(Chromaticities::SRGB.to_xyz().inverse())
    }

    pub(super) fn xyz_d50_to_srgb() -> Self {
        Self::of(to_srgb(D50.into()))
    }

    /// From the XYZ of an ICC profile's red, green and blue, which are adapted to D50.
    pub(super) fn from_colorants(colorants: [[f32; 3]; 3]) -> Option<Self> {
        checked(to_srgb(D50.into()) * Mat3::from_cols_array_2d(&colorants))
    }

    pub fn apply(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.0.map(|row| row[0] * x + row[1] * y + row[2] * z)
    }

    pub(super) fn is_near_identity(&self, tolerance: f32) -> bool {
        let mut pairs = self.0.as_flattened().iter().zip(Self::IDENTITY.0.as_flattened());
        pairs.all(|(value, identity)| (value - identity).abs() < tolerance)
    }
}

impl Chromaticities {
    pub const SRGB: Self = Self([[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65]);
    pub const DISPLAY_P3: Self = Self([[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65]);
    pub const REC_2020: Self = Self([[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65]);
    pub const ACES_AP0: Self = Self([[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], ACES_WHITE]);
    pub const ACES_AP1: Self = Self([[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], ACES_WHITE]);
    /// How OpenEXR says that its channels hold X, Y and Z.
    const XYZ: Self = Self([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]]);

    /// `None` if these are not the primaries of any colour space, as when a writer leaves them all 0.
    pub fn to_srgb(self) -> Option<Matrix> {
        if self.is_near(Self::XYZ) {
            return Some(Matrix::xyz_to_srgb());
        }
        checked(to_srgb(self.white()) * self.to_xyz())
    }

    pub fn is_near(self, other: Self) -> bool {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).all(|(a, b)| (a - b).abs() < 0.001)
    }

    fn xyz(self, index: usize) -> Vec3 {
        let [x, y] = self.0[index];
        Vec3::new(x, y, 1.0 - x - y)
    }

    fn white(self) -> Vec3 {
        self.xyz(3) / self.xyz(3).y
    }

    fn to_xyz(self) -> Mat3 {
        let primaries = Mat3::from_cols(self.xyz(0), self.xyz(1), self.xyz(2));
        primaries * Mat3::from_diagonal(primaries.inverse() * self.white())
    }
}

/// From XYZ with this white to linear sRGB.
fn to_srgb(white: Vec3) -> Mat3 {
    let cones = Mat3::from_cols_array_2d(&BRADFORD).transpose();
    let gains = (cones * Chromaticities::SRGB.white()) / (cones * white);
    Chromaticities::SRGB.to_xyz().inverse() * cones.inverse() * Mat3::from_diagonal(gains) * cones
}

fn checked(matrix: Mat3) -> Option<Matrix> {
    let is_bounded = matrix.to_cols_array().iter().all(|value| value.abs() < 1e3);
    (is_bounded && matrix.determinant().abs() > 1e-3).then(|| Matrix::of(matrix))
}
