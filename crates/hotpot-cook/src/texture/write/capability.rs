//! What each container can hold.

use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::dds;

use crate::texture::{Container, Shape};

impl Container {
    /// `format` in the byte order that this container's readers expect, if it can hold it.
    pub fn stored(self, format: PixelFormat) -> Option<PixelFormat> {
        use PixelFormat::*;
        let format = match (self, format) {
            (Self::Dds | Self::DdsLegacy, Rgba4444) => Argb4444,
            (Self::Dds | Self::DdsLegacy, Rgba5551) => Argb1555,
            (Self::Dds | Self::DdsLegacy, Rgb8) => Bgr8,
            _ => format,
        };
        let info = format.info();
        let has_legacy_name = || dds::LEGACY.iter().any(|row| row.0 == format);
        let holds = match self {
            Self::Dds => info.dxgi[0] != 0 || has_legacy_name(),
            Self::DdsLegacy => has_legacy_name(),
            Self::Ktx => info.gl.internal[0] != 0,
            Self::Ktx2 => (info.vulkan[0] != 0 && format != A8) || format.is_basis(),
            Self::Pvr => info.pvr.is_some(),
            Self::Png => matches!(format, R8 | L8 | La8 | Rgb8 | Rgba8),
        };
        holds.then_some(format)
    }

    /// Whether this container can hold a texture of this shape.
    pub fn holds(self, shape: Shape) -> bool {
        match self {
            Self::Png => shape == Shape::D2,
            Self::DdsLegacy => !matches!(shape, Shape::Array | Shape::CubeArray),
            _ => true,
        }
    }

    /// Whether this container can mark a stored format as sRGB.
    pub fn has_srgb(self, format: PixelFormat) -> bool {
        let info = format.info();
        match self {
            Self::Dds => info.dxgi[1] != 0,
            Self::DdsLegacy => false,
            Self::Ktx => info.gl.internal[1] != 0,
            Self::Ktx2 | Self::Pvr => info.vulkan[1] != 0 || format.is_basis(),
            Self::Png => true,
        }
    }
}
