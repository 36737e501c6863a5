//! wgpu's formats, found by the WebGPU names in the format tables.

use wgpu::{AstcBlock, AstcChannel, TextureFormat};

use crate::mesh::VertexFormat;
use crate::{ColorSpace, Family, PixelFormat};

/// The listed variant that is spelt like `name`: wgpu's are WebGPU's names in camel case.
macro_rules! spelt_like {
    ($name:expr, $kind:ty: $($variant:ident)*) => {
        [$((stringify!($variant), <$kind>::$variant)),*]
            .into_iter()
            .find(|(variant, _)| variant.to_ascii_lowercase().chars().eq($name.chars().filter(|&c| c != '-')))
            .map(|(_, value)| value)
    };
}

/// wgpu's name for a pixel format; the linear one where it has no sRGB form.
pub fn texture_format(format: PixelFormat, color_space: ColorSpace) -> Option<TextureFormat> {
    let info = format.info();
    let linear = if format.is_astc() {
        let size = std::format!("b{}x{}", info.block_width, info.block_height);
        let block = spelt_like!(size, AstcBlock:
            B4x4 B5x4 B5x5 B6x5 B6x6 B8x5 B8x6 B8x8 B10x5 B10x6 B10x8 B10x10 B12x10 B12x12)?;
        let channel = if info.family == Family::Float { AstcChannel::Hdr } else { AstcChannel::Unorm };
        TextureFormat::Astc { block, channel }
    } else {
        spelt_like!(info.webgpu, TextureFormat:
            R8Unorm Rg8Unorm Rgba8Unorm Bgra8Unorm R8Uint R16Unorm Rg16Unorm Rgba16Unorm Rgba16Snorm
            Rgb10a2Unorm R16Float Rg16Float Rgba16Float R32Float Rg32Float Rgba32Float Rg11b10Ufloat Rgb9e5Ufloat
            Bc1RgbaUnorm Bc2RgbaUnorm Bc3RgbaUnorm Bc4RUnorm Bc4RSnorm Bc5RgUnorm Bc5RgSnorm
            Bc6hRgbUfloat Bc6hRgbFloat Bc7RgbaUnorm Etc2Rgb8Unorm Etc2Rgb8A1Unorm Etc2Rgba8Unorm
            EacR11Unorm EacR11Snorm EacRg11Unorm EacRg11Snorm)?
    };
    Some(if color_space == ColorSpace::Srgb { linear.add_srgb_suffix() } else { linear })
}

/// wgpu's name for a vertex format.
pub fn vertex_format(format: VertexFormat) -> Option<wgpu::VertexFormat> {
    spelt_like!(format.info().webgpu, wgpu::VertexFormat:
        Float32x2 Float32x3 Float32x4 Unorm16x2 Unorm16x4 Snorm8x4 Unorm8x4 Unorm8x4Bgra Uint8x4 Uint16x4)
}
