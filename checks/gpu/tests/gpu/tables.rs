//! The numbers in the format tables are those that each API's own headers give to the names below.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hotpot_runtime::mesh::VertexFormat;
use hotpot_runtime::upload::wgpu::{texture_format, vertex_format};
use hotpot_runtime::{ColorSpace, PixelFormat};

/// Ours, then Vulkan's, DXGI's, Metal's, and OpenGL's internal format, format and type. A slash leads to
/// the sRGB form, a plus to its suffix, `*` is `UNORM` and then `SRGB`, and `#` is the block size.
const PIXELS: &str = "
r8 R8_* R8_UNORM R8Unorm+_sRGB R8/SR8_EXT RED UNSIGNED_BYTE
rg8 R8G8_* R8G8_UNORM RG8Unorm+_sRGB RG8/SRG8_EXT RG UNSIGNED_BYTE
rgb8 R8G8B8_* - - RGB8/SRGB8 RGB UNSIGNED_BYTE
bgr8 B8G8R8_* - - RGB8/SRGB8 BGR UNSIGNED_BYTE
rgba8 R8G8B8A8_* R8G8B8A8_UNORM+_SRGB RGBA8Unorm+_sRGB RGBA8/SRGB8_ALPHA8 RGBA UNSIGNED_BYTE
bgra8 B8G8R8A8_* B8G8R8A8_UNORM+_SRGB BGRA8Unorm+_sRGB RGBA8/SRGB8_ALPHA8 BGRA UNSIGNED_BYTE
bgrx8 - B8G8R8X8_UNORM+_SRGB - RGB8/SRGB8 BGRA UNSIGNED_BYTE
a8 A8_UNORM_KHR A8_UNORM A8Unorm ALPHA8 ALPHA UNSIGNED_BYTE
l8 - - - LUMINANCE8/SLUMINANCE8 LUMINANCE UNSIGNED_BYTE
la8 - - - LUMINANCE8_ALPHA8/SLUMINANCE8_ALPHA8 LUMINANCE_ALPHA UNSIGNED_BYTE
r8-uint R8_UINT R8_UINT R8Uint R8UI RED_INTEGER UNSIGNED_BYTE
r16 R16_UNORM R16_UNORM R16Unorm R16 RED UNSIGNED_SHORT
rg16 R16G16_UNORM R16G16_UNORM RG16Unorm RG16 RG UNSIGNED_SHORT
rgba16 R16G16B16A16_UNORM R16G16B16A16_UNORM RGBA16Unorm RGBA16 RGBA UNSIGNED_SHORT
rgba16-signed R16G16B16A16_SNORM R16G16B16A16_SNORM RGBA16Snorm RGBA16_SNORM RGBA SHORT
rgb565 R5G6B5_UNORM_PACK16 B5G6R5_UNORM B5G6R5Unorm RGB565 RGB UNSIGNED_SHORT_5_6_5
rgba4444 R4G4B4A4_UNORM_PACK16 - ABGR4Unorm RGBA4 RGBA UNSIGNED_SHORT_4_4_4_4
argb4444 A4R4G4B4_UNORM_PACK16 B4G4R4A4_UNORM - RGBA4 BGRA UNSIGNED_SHORT_4_4_4_4_REV
rgba5551 R5G5B5A1_UNORM_PACK16 - A1BGR5Unorm RGB5_A1 RGBA UNSIGNED_SHORT_5_5_5_1
argb1555 A1R5G5B5_UNORM_PACK16 B5G5R5A1_UNORM BGR5A1Unorm RGB5_A1 BGRA UNSIGNED_SHORT_1_5_5_5_REV
rgb10a2 A2B10G10R10_UNORM_PACK32 R10G10B10A2_UNORM RGB10A2Unorm RGB10_A2 RGBA UNSIGNED_INT_2_10_10_10_REV
r16f R16_SFLOAT R16_FLOAT R16Float R16F RED HALF_FLOAT
rg16f R16G16_SFLOAT R16G16_FLOAT RG16Float RG16F RG HALF_FLOAT
rgba16f R16G16B16A16_SFLOAT R16G16B16A16_FLOAT RGBA16Float RGBA16F RGBA HALF_FLOAT
r32f R32_SFLOAT R32_FLOAT R32Float R32F RED FLOAT
rg32f R32G32_SFLOAT R32G32_FLOAT RG32Float RG32F RG FLOAT
rgba32f R32G32B32A32_SFLOAT R32G32B32A32_FLOAT RGBA32Float RGBA32F RGBA FLOAT
rg11b10f B10G11R11_UFLOAT_PACK32 R11G11B10_FLOAT RG11B10Float R11F_G11F_B10F RGB UNSIGNED_INT_10F_11F_11F_REV
rgb9e5 E5B9G9R9_UFLOAT_PACK32 R9G9B9E5_SHAREDEXP RGB9E5Float RGB9_E5 RGB UNSIGNED_INT_5_9_9_9_REV
bc1 BC1_RGB_*_BLOCK BC1_UNORM+_SRGB BC1_RGBA+_sRGB RGB_S3TC_DXT1_EXT/SRGB_S3TC_DXT1_EXT
bc1a BC1_RGBA_*_BLOCK BC1_UNORM+_SRGB BC1_RGBA+_sRGB RGBA_S3TC_DXT1_EXT/SRGB_ALPHA_S3TC_DXT1_EXT
bc2 BC2_*_BLOCK BC2_UNORM+_SRGB BC2_RGBA+_sRGB RGBA_S3TC_DXT3_EXT/SRGB_ALPHA_S3TC_DXT3_EXT
bc3 BC3_*_BLOCK BC3_UNORM+_SRGB BC3_RGBA+_sRGB RGBA_S3TC_DXT5_EXT/SRGB_ALPHA_S3TC_DXT5_EXT
bc4 BC4_UNORM_BLOCK BC4_UNORM BC4_RUnorm RED_RGTC1
bc4-signed BC4_SNORM_BLOCK BC4_SNORM BC4_RSnorm SIGNED_RED_RGTC1
bc5 BC5_UNORM_BLOCK BC5_UNORM BC5_RGUnorm RG_RGTC2
bc5-signed BC5_SNORM_BLOCK BC5_SNORM BC5_RGSnorm SIGNED_RG_RGTC2
bc6h BC6H_UFLOAT_BLOCK BC6H_UF16 BC6H_RGBUfloat RGB_BPTC_UNSIGNED_FLOAT
bc6h-signed BC6H_SFLOAT_BLOCK BC6H_SF16 BC6H_RGBFloat RGB_BPTC_SIGNED_FLOAT
bc7 BC7_*_BLOCK BC7_UNORM+_SRGB BC7_RGBAUnorm+_sRGB RGBA_BPTC_UNORM/SRGB_ALPHA_BPTC_UNORM
etc2 ETC2_R8G8B8_*_BLOCK - ETC2_RGB8+_sRGB RGB8_ETC2/SRGB8_ETC2
etc1 ETC2_R8G8B8_*_BLOCK - ETC2_RGB8+_sRGB ETC1_RGB8_OES
etc2-a1 ETC2_R8G8B8A1_*_BLOCK - ETC2_RGB8A1+_sRGB RGB8_PUNCHTHROUGH_ALPHA1_ETC2/SRGB8_PUNCHTHROUGH_ALPHA1_ETC2
etc2-rgba ETC2_R8G8B8A8_*_BLOCK - EAC_RGBA8+_sRGB RGBA8_ETC2_EAC/SRGB8_ALPHA8_ETC2_EAC
eac-r11 EAC_R11_UNORM_BLOCK - EAC_R11Unorm R11_EAC
eac-r11-signed EAC_R11_SNORM_BLOCK - EAC_R11Snorm SIGNED_R11_EAC
eac-rg11 EAC_R11G11_UNORM_BLOCK - EAC_RG11Unorm RG11_EAC
eac-rg11-signed EAC_R11G11_SNORM_BLOCK - EAC_RG11Snorm SIGNED_RG11_EAC
astc-# ASTC_#_*_BLOCK - ASTC_#_LDR/ASTC_#_sRGB RGBA_ASTC_#_KHR/SRGB8_ALPHA8_ASTC_#_KHR
astc-#-hdr ASTC_#_SFLOAT_BLOCK - ASTC_#_HDR RGBA_ASTC_#_KHR
pvrtc-4 PVRTC1_4BPP_*_BLOCK_IMG - PVRTC_RGBA_4BPP+_sRGB RGBA_PVRTC_4BPPV1_IMG/SRGB_ALPHA_PVRTC_4BPPV1_EXT
pvrtc-2 PVRTC1_2BPP_*_BLOCK_IMG - PVRTC_RGBA_2BPP+_sRGB RGBA_PVRTC_2BPPV1_IMG/SRGB_ALPHA_PVRTC_2BPPV1_EXT
pvrtc-4-rgb PVRTC1_4BPP_*_BLOCK_IMG - PVRTC_RGB_4BPP+_sRGB RGB_PVRTC_4BPPV1_IMG/SRGB_PVRTC_4BPPV1_EXT
pvrtc-2-rgb PVRTC1_2BPP_*_BLOCK_IMG - PVRTC_RGB_2BPP+_sRGB RGB_PVRTC_2BPPV1_IMG/SRGB_PVRTC_2BPPV1_EXT
etc1s
uastc";

/// Ours, Vulkan's, DXGI's and Metal's.
const VERTICES: &str = "
float32x2 R32G32_SFLOAT R32G32_FLOAT Float2
float32x3 R32G32B32_SFLOAT R32G32B32_FLOAT Float3
float32x4 R32G32B32A32_SFLOAT R32G32B32A32_FLOAT Float4
unorm16x2 R16G16_UNORM R16G16_UNORM UShort2Normalized
unorm16x4 R16G16B16A16_UNORM R16G16B16A16_UNORM UShort4Normalized
snorm8x4 R8G8B8A8_SNORM R8G8B8A8_SNORM Char4Normalized
unorm8x4 R8G8B8A8_UNORM R8G8B8A8_UNORM UChar4Normalized
unorm8x4-bgra B8G8R8A8_UNORM B8G8R8A8_UNORM UChar4Normalized_BGRA
uint8x4 R8G8B8A8_UINT R8G8B8A8_UINT UChar4
uint16x4 R16G16B16A16_UINT R16G16B16A16_UINT UShort4
fixed32x2
fixed32x3
fixed32x4";

/// Lower-case names and their numbers.
struct Constants(HashMap<String, u32>);

impl Constants {
    /// Takes each word that begins with `prefix` to name the next number.
    fn read(paths: &[impl AsRef<Path>], prefix: &str) -> Self {
        let text: String = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let (mut constants, mut name) = (HashMap::new(), None);
        for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
            let number =
                word.strip_prefix("0x").map_or(word.parse(), |digits| u32::from_str_radix(digits, 16));
            if let Some(rest) = word.strip_prefix(prefix) {
                name = Some(rest.to_lowercase());
            } else if let (Ok(number), Some(known)) = (number, &name) {
                constants.entry(known.clone()).or_insert(number);
                name = None;
            }
        }
        Self(constants)
    }

    /// The names that ash, which is generated from Khronos's registry, has for these numbers.
    fn vulkan(numbers: impl Iterator<Item = u32>) -> Self {
        Self(
            numbers
                .map(|number| {
                    (format!("{:?}", ash::vk::Format::from_raw(number as i32)).to_lowercase(), number)
                })
                .collect(),
        )
    }

    fn dxgi() -> Self {
        Self::read(&["/usr/include/directx/dxgiformat.h"], "DXGI_FORMAT_")
    }

    /// From objc2-metal, which is generated from Apple's headers.
    fn metal(file: &str, prefix: &str) -> Self {
        let tools = std::env::var_os("HOTPOT_TOOLS").map(PathBuf::from);
        let tools = tools.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache/hotpot-tools"));
        Self::read(&[tools.join("metal").join(file)], prefix)
    }

    /// The linear and sRGB numbers for a cell of the lists above.
    fn pair(&self, cell: &str) -> [u32; 2] {
        let names = match (cell.split_once('/'), cell.split_once('+')) {
            (Some((linear, srgb)), _) => [linear.into(), srgb.into()],
            (_, Some((linear, suffix))) => [linear.into(), format!("{linear}{suffix}")],
            _ if cell.contains('*') => ["UNORM", "SRGB"].map(|space| cell.replace('*', space)),
            _ => [cell.into(), "-".into()],
        };
        names.map(|name: String| {
            let found = ["", "compressed_"]
                .into_iter()
                .find_map(|prefix| self.0.get(&(prefix.to_owned() + &name.to_lowercase())));
            if name == "-" { 0 } else { *found.unwrap_or_else(|| panic!("nothing is called {name}")) }
        })
    }
}

fn row<const N: usize>(list: &str, name: &str) -> [String; N] {
    let line = list
        .lines()
        .find(|line| line.split(' ').next() == Some(name))
        .unwrap_or_else(|| panic!("{name} is not listed"));
    std::array::from_fn(|column| line.split(' ').nth(column + 1).unwrap_or("-").into())
}

#[test]
#[ignore = "needs the headers of OpenGL, DXGI and Metal"]
fn pixel_formats_have_the_numbers_in_the_headers() {
    let vulkan = Constants::vulkan(PixelFormat::ALL.iter().flat_map(|format| format.info().vulkan));
    let (dxgi, metal) = (Constants::dxgi(), Constants::metal("MTLPixelFormat.rs", "MTLPixelFormat"));
    let gl = Constants::read(
        &["/usr/include/GL/gl.h", "/usr/include/GL/glext.h", "/usr/include/GLES2/gl2ext.h"],
        "GL_",
    );
    for format in PixelFormat::ALL {
        let info = format.info();
        let cells: [String; 6] =
            row(&PIXELS.replace('#', &format!("{}x{}", info.block_width, info.block_height)), info.name);
        let ours = [
            info.vulkan,
            info.dxgi,
            info.metal,
            info.gl.internal,
            [info.gl.format, 0],
            [info.gl.data_type, 0],
        ];
        for ((cell, constants), ours) in cells.iter().zip([&vulkan, &dxgi, &metal, &gl, &gl, &gl]).zip(ours) {
            assert_eq!(ours, constants.pair(cell), "{format} as {cell}");
        }
    }
}

#[test]
#[ignore = "needs the headers of DXGI and Metal"]
fn vertex_formats_have_the_numbers_in_the_headers() {
    let vulkan = Constants::vulkan(VertexFormat::ALL.iter().map(|format| format.info().vulkan));
    let (dxgi, metal) = (Constants::dxgi(), Constants::metal("MTLVertexDescriptor.rs", "MTLVertexFormat"));
    for info in VertexFormat::ALL.iter().map(|format| format.info()) {
        let cells: [String; 3] = row(VERTICES, info.name);
        for ((cell, constants), ours) in
            cells.iter().zip([&vulkan, &dxgi, &metal]).zip([info.vulkan, info.dxgi, info.metal])
        {
            assert_eq!(ours, constants.pair(cell)[0], "{} as {cell}", info.name);
        }
    }
}

#[test]
fn every_webgpu_name_is_a_wgpu_format_of_the_same_size() {
    for &format in PixelFormat::ALL {
        let (info, theirs) = (format.info(), texture_format(format, ColorSpace::Linear));
        let block = ((info.block_width, info.block_height), Some(info.block_bytes));
        let expected = (!info.webgpu.is_empty() || format.is_astc()).then_some(block);
        assert_eq!(
            theirs.map(|theirs| (theirs.block_dimensions(), theirs.block_copy_size(None))),
            expected,
            "{format}"
        );
    }
    for &format in VertexFormat::ALL {
        let expected = (!format.info().webgpu.is_empty()).then_some(format.bytes() as u64);
        assert_eq!(vertex_format(format).map(|theirs| theirs.size()), expected, "{format:?}");
    }
}
