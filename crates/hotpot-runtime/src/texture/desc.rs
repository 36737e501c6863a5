//! What a texture is, apart from where its bytes lie.

use super::Swizzle;
use crate::{ColorSpace, Error, Family, PixelFormat};

/// How a texture's images fit together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One image.
    D2,
    /// Layers of one size.
    Array,
    /// Six square faces.
    Cube,
    /// Layers of six faces.
    CubeArray,
    /// A volume, whose depth halves with each level.
    D3,
}

impl Shape {
    pub(super) fn of(cube: bool, array: bool, volume: bool) -> Result<Self, Error> {
        match (cube, array, volume) {
            (false, false, false) => Ok(Self::D2),
            (false, true, false) => Ok(Self::Array),
            (true, false, false) => Ok(Self::Cube),
            (true, true, false) => Ok(Self::CubeArray),
            (false, false, true) => Ok(Self::D3),
            _ => Err(Error::Unsupported("an array or cube of 3D textures")),
        }
    }

    pub(super) fn of_faces(faces: u32, array: bool, volume: bool) -> Result<Self, Error> {
        match faces {
            1 | 6 => Self::of(faces == 6, array, volume),
            _ => Err(Error::Damaged("the number of faces is neither 1 nor 6")),
        }
    }

    /// The name in settings and in `hotpot info`.
    pub fn name(self) -> &'static str {
        ["2d", "array", "cube", "cube-array", "3d"][self as usize]
    }

    /// 6 for cubes, else 1.
    pub fn faces(self) -> u32 {
        if matches!(self, Self::Cube | Self::CubeArray) { 6 } else { 1 }
    }

    /// Whether the texture has layers, even just one.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Array | Self::CubeArray)
    }
}

/// What the stored values mean, even where the format has no sRGB form to say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Colours on the sRGB curve.
    Color,
    /// Colours in linear light.
    Light,
    /// Numbers that are not colours.
    Data,
}

/// A texture's format, size and shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Desc {
    /// The layout of the texels.
    pub format: PixelFormat,
    /// Whether to upload with the format's sRGB code.
    pub color_space: ColorSpace,
    /// What the values mean. For another tool's file this is inferred from the format.
    pub content: Content,
    /// How the images fit together.
    pub shape: Shape,
    /// Texels across level 0.
    pub width: u32,
    /// Texels down level 0.
    pub height: u32,
    /// Slices in level 0; 1 unless the texture is 3D.
    pub depth: u32,
    /// Array layers; at least 1.
    pub layers: u32,
    /// Mip levels; at least 1.
    pub levels: u32,
    /// The part of level 0, from its first texel, that is picture and not padding.
    pub true_size: [u32; 2],
    /// Whether colour is already multiplied by alpha.
    pub premultiplied: bool,
    /// Whether the bottom row is stored first.
    pub bottom_up: bool,
    /// Whether a Basis texture has no alpha, which decides what it is transcoded to. Other formats say so
    /// themselves.
    pub opaque: bool,
    /// Where each channel is stored. Only other tools' files move them.
    pub swizzle: Swizzle,
}

impl Desc {
    /// The longest side, and the most layers, that a file may claim.
    pub const MAX_SIDE: u32 = 1 << 16;

    /// A 2D texture of one level.
    pub fn new(format: PixelFormat, color_space: ColorSpace, width: u32, height: u32) -> Self {
        let info = format.info();
        let content = match (color_space, info.family) {
            (ColorSpace::Srgb, _) => Content::Color,
            _ if info.channels.len() < 3 => Content::Data,
            (_, Family::Float) => Content::Light,
            _ => Content::Color,
        };
        Self {
            format,
            color_space,
            content,
            shape: Shape::D2,
            width,
            height,
            depth: 1,
            layers: 1,
            levels: 1,
            true_size: [width, height],
            premultiplied: false,
            bottom_up: false,
            opaque: false,
            swizzle: Swizzle::NONE,
        }
    }

    /// The levels in a chain that ends at 1×1.
    pub fn full_chain(&self) -> u32 {
        self.width.max(self.height).max(self.depth).max(1).ilog2() + 1
    }

    /// Images in each level: layers times faces.
    pub fn images(&self) -> u32 {
        self.layers * self.shape.faces()
    }

    /// Width, height and depth of a level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        [self.width, self.height, self.depth].map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// Bytes in all the images of a level, with no padding.
    pub fn level_bytes(&self, level: u32) -> u64 {
        let [width, height, depth] = self.level_size(level);
        self.format.image_bytes(width, height) * u64::from(depth) * u64::from(self.images())
    }

    /// Bytes in all levels, with no padding.
    pub fn total_bytes(&self) -> u64 {
        (0..self.levels).map(|level| self.level_bytes(level)).sum()
    }

    /// What a GPU holds once the texture is loaded, but for the driver's own alignment.
    pub fn gpu_bytes(&self) -> u64 {
        let format = match self.format {
            // No GPU has texels of three bytes, and ETC1S with alpha is transcoded to 16-byte blocks.
            PixelFormat::Rgb8 | PixelFormat::Bgr8 => PixelFormat::Rgba8,
            PixelFormat::Etc1s if !self.opaque => PixelFormat::Etc2Rgba,
            format => format,
        };
        Self { format, ..*self }.total_bytes()
    }

    /// Within these limits no size computed from the description overflows.
    pub(super) fn validate(&self) -> Result<(), Error> {
        let sides = [self.width, self.height, self.depth, self.layers];
        if sides.contains(&0) {
            Err(Error::Damaged("a side is 0"))
        } else if sides.iter().any(|&side| side > Self::MAX_SIDE) {
            Err(Error::Unsupported("a side or layer count above 65536"))
        } else if self.levels > self.full_chain() {
            Err(Error::Damaged("it has more mip levels than its size allows"))
        } else if self.shape.faces() == 6 && self.width != self.height {
            Err(Error::Damaged("its cube faces are not square"))
        } else {
            Ok(())
        }
    }
}
