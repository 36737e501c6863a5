//! The settings of a texture: one struct for the command line, the manifest and the cache key.

use serde::{Deserialize, Serialize};

use super::values::{Channels, Format, Mips, Resize, Swizzle, Wrap, Zstd};
use crate::keywords::keywords;

/// What to make of an image. A setting that is left out follows from the usage and the platform.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema, clap::Args)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[command(next_help_heading = "Texture settings")]
pub struct TextureSettings {
    /// The pixel format: auto (the default); rgb565, rgba4444, rgba5551, r8, rg8, rgb8, rgba8, bgra8,
    /// r16, rgb9e5, rgba16f, rgba32f; bc1, bc1a, bc2, bc3, bc4, bc5, bc6h, bc7 (also dxt1, dxt3, dxt5); etc1,
    /// etc2, etc2-a1, etc2-rgba, eac-r11, eac-rg11; astc-4x4 to astc-12x12; pvrtc-4, pvrtc-2; etc1s, uastc
    #[arg(long, short)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// What the image is. Default: from a model's material, else the file's name, else color
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// How hard the encoder searches. Default: balanced
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// Mip levels: full, none, a count, or given (each image is followed by its hand-made levels).
    /// Default: none for ui and pixel-art, else full
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mips: Option<Mips>,
    /// The kind of file. Default: from the platform, or from the output's extension
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    /// How the images fit together. Default: 2d, or the shape of a DDS, KTX or PVR source
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// How the 16-bit formats hide banding. Default: auto
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dither: Option<Dither>,
    /// The error that the encoder minimises. Default: rgb
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// The filter for mips and resizing. Default: box for pixel-art, tent for hdr and for images with
    /// transparency, where ringing shows, else kaiser
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// Shrink until neither side is longer than this, keeping the aspect ratio
    #[arg(long, value_name = "TEXELS")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<std::num::NonZeroU32>,
    /// A new size: WIDTHxHEIGHT, a percentage such as 50%, pow2 for the nearest powers of two, or blocks to
    /// let an image be resampled to whole blocks so that it can be compressed
    #[arg(long, value_name = "SIZE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resize: Option<Resize>,
    /// What filters see past the edge: clamp, repeat or mirror, or one for each axis as in
    /// repeat,clamp. Default: clamp
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap: Option<Wrap>,
    /// Multiply colour by alpha, in the space that the GPU blends in. Default: as the source is
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub premultiply: Option<bool>,
    /// Whether the source's colour is already multiplied by alpha. Default: as its format or a data
    /// file that names it says, else false
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_premultiplied: Option<bool>,
    /// Store the bottom row first, for meshes with uv-origin = bottom-left. Default: false, but for hdr on web and threejs
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flip_y: Option<bool>,
    /// Rearrange channels after filtering: up to four of r, g, b, a, 0 and 1, such as bgra or 1g0r
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swizzle: Option<Swizzle>,
    /// Pack several images into one. r,r,g takes red from the first image, red from the second and
    /// green from the third; 2.g names the second image's green; 0 and 1 are constants
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channels: Option<Channels>,
    /// The game's alpha test, from 0 to 1; every mip keeps the share of texels that pass it.
    /// Default: 0.5 for cutout
    #[arg(long, value_name = "ALPHA")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha_cutoff: Option<f32>,
    /// Which way green points in a cooked normal map. Default: up
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normal_y: Option<NormalY>,
    /// Which way green points in the source. Default: down if its name says DirectX, else up
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_normal_y: Option<NormalY>,
    /// With usage = normal, take a grey image for heights, with white this many texels above black.
    /// Default: 4 for a model's images, else a grey image is not converted
    #[arg(long, value_name = "TEXELS")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bump: Option<std::num::NonZeroU16>,
    /// Whether to mark colour as sRGB where the file can say so. Default: true, unless the platform
    /// has no sRGB formats
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub srgb: Option<bool>,
    /// Whether to apply the source's colour profile and EXIF rotation. Default: true, but for a glTF
    /// model's images
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<bool>,
    /// With format = auto, take the platform's smallest format that reaches this PSNR, in dB, or else an
    /// uncompressed one. Normal maps are judged by angle too, and cutouts by their alpha test
    #[arg(long, value_name = "DB")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_psnr: Option<f32>,
    /// The PSNR, in dB, that bc1, bc3 and bc7 may give up so that they compress better. Default: 0
    #[arg(long, value_name = "DB", num_args = 0..=1, default_missing_value = "1.5")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rdo: Option<f32>,
    /// Compress a ktx2 file's levels with Zstandard: true, false or a level from 1 to 22.
    /// Default: true for uastc, and for hdr on web and threejs
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, default_missing_value = "true")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zstd: Option<Zstd>,
}

keywords! {
    /// What an image is, which decides its colour space, filtering and format.
    pub enum Usage {
        /// sRGB colour, with alpha as opacity
        Color,
        /// Colour for an alpha test, such as foliage
        Cutout,
        /// A normal map
        Normal,
        /// Numbers that are not colours, in independent channels
        Data,
        /// Data that is read from red alone when the image is grey, such as occlusion or roughness
        Mask,
        /// A mask that keeps the precision of a 16-bit or float image, so that terrain has no terraces
        Height,
        /// Colour drawn at its own size: never resampled to fit blocks, and no mips
        Ui,
        /// The same, and not compressed
        PixelArt,
        /// Linear light with no upper bound
        Hdr,
    }
}

keywords! {
    /// How hard the encoder searches.
    pub enum Effort {
        /// For iteration
        Fast,
        /// Close to the best quality, at a fraction of its time
        Balanced,
        /// For release builds
        Best,
    }
}

keywords! {
    /// A kind of texture file.
    pub enum Container {
        /// DDS with the DX10 header
        Dds,
        /// DDS with the Direct3D 9 header: no sRGB, arrays, bc6h or bc7
        DdsLegacy,
        /// KTX 1
        Ktx,
        /// KTX 2
        Ktx2,
        /// PVR 3
        Pvr,
        /// One uncompressed level, for targets that take nothing better
        Png,
    }
}

keywords! {
    /// How a texture's images fit together.
    pub enum Shape {
        /// One image
        #[serde(rename = "2d")]
        #[value(name = "2d")]
        D2,
        /// Six faces (+X, -X, +Y, -Y, +Z, -Z), or one cross, strip or equirectangular panorama
        Cube,
        /// One image a layer, or one strip of square layers
        Array,
        /// Several cubes
        CubeArray,
        /// One image a slice, or one strip of square slices
        #[serde(rename = "3d")]
        #[value(name = "3d")]
        D3,
    }
}

keywords! {
    /// How the 16-bit formats hide banding.
    pub enum Dither {
        /// Ordered for pictures; none for data, normals and pixel art
        Auto,
        /// Round to the nearest value
        None,
        /// A fixed pattern
        Ordered,
        /// Error diffusion
        Diffusion,
    }
}

keywords! {
    /// The error that an encoder minimises.
    pub enum Metric {
        /// Plain squared error
        Rgb,
        /// Weighted by each channel's share of brightness
        Perceptual,
    }
}

keywords! {
    /// A resampling filter, from the softest on hard edges to the sharpest.
    pub enum Filter {
        /// The mean of the area covered
        Box,
        /// Linear weights; never rings
        Tent,
        /// Mitchell-Netravali cubic
        Mitchell,
        /// Kaiser-windowed sinc of two lobes
        Kaiser,
        /// Lanczos sinc of three lobes
        Lanczos,
    }
}

keywords! {
    /// The direction of green in a normal map.
    pub enum NormalY {
        /// As in OpenGL and glTF
        #[value(aliases = ["gl", "keep"])]
        Up,
        /// As in Direct3D
        #[value(aliases = ["d3d", "flip"])]
        Down,
    }
}

impl Usage {
    /// Whether the channels are a colour, and not numbers to be left alone.
    pub fn is_color(self) -> bool {
        !matches!(self, Self::Normal | Self::Data) && !self.is_mask()
    }

    /// Whether a grey image is read from red alone.
    pub fn is_mask(self) -> bool {
        matches!(self, Self::Mask | Self::Height)
    }

    /// Whether texels map one to one onto the screen, so that resampling would spoil them.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Ui | Self::PixelArt)
    }
}

impl Container {
    /// The file extension, with no dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Dds | Self::DdsLegacy => "dds",
            Self::Ktx => "ktx",
            Self::Ktx2 => "ktx2",
            Self::Pvr => "pvr",
            Self::Png => "png",
        }
    }

    /// The container that a lower-case extension stands for.
    pub fn from_extension(extension: &str) -> Option<Self> {
        <Self as clap::ValueEnum>::value_variants()
            .iter()
            .copied()
            .find(|known| known.extension() == extension)
    }
}

impl From<Shape> for hotpot_runtime::texture::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::D2 => Self::D2,
            Shape::Cube => Self::Cube,
            Shape::Array => Self::Array,
            Shape::CubeArray => Self::CubeArray,
            Shape::D3 => Self::D3,
        }
    }
}
