//! The table of pixel formats: their blocks, and what each graphics API calls them.

/// How a texture's colour channels are to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// As they are stored.
    #[default]
    Linear = 0,
    /// Through the sRGB curve. Alpha is always linear.
    Srgb = 1,
}

/// The kind of number that a shader reads from a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
    /// Unbounded.
    Float,
}

/// The arguments of `glTexImage` and `glCompressedTexImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gl {
    /// The sized internal format, linear and then sRGB.
    pub internal: [u32; 2],
    /// The `format` argument; 0 for block formats.
    pub format: u32,
    /// The `type` argument; 0 for block formats.
    pub data_type: u32,
}

/// One row of the format table. Pairs are linear and then sRGB; 0 means that the API has no such format.
#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    /// The name in settings and in `hotpot info`.
    pub name: &'static str,
    /// The kind of number that a shader reads.
    pub family: Family,
    /// Texels across a block: 1 when uncompressed.
    pub block_width: u32,
    /// Texels down a block.
    pub block_height: u32,
    /// Bytes in a block.
    pub block_bytes: u32,
    /// The channels that the format stores, out of `"rgba"`.
    pub channels: &'static str,
    /// OpenGL and OpenGL ES.
    pub gl: Gl,
    /// `VkFormat`.
    pub vulkan: [u32; 2],
    /// `DXGI_FORMAT`.
    pub dxgi: [u32; 2],
    /// `MTLPixelFormat`.
    pub metal: [u32; 2],
    /// The linear `GPUTextureFormat` of WebGPU and wgpu, or empty.
    pub webgpu: &'static str,
    /// The pixel format field of a PVR 3 header.
    pub pvr: Option<u64>,
}

const fn gl(linear: u32, srgb: u32, format: u32, data_type: u32) -> Gl {
    Gl { internal: [linear, srgb], format, data_type }
}

/// PVR names an uncompressed format by its channels' letters and widths.
const fn named(letters: &[u8; 4], bits: [u8; 4]) -> u64 {
    u32::from_le_bytes(*letters) as u64 | (u32::from_le_bytes(bits) as u64) << 32
}

macro_rules! formats {
    ($(#[$doc:meta] $variant:ident: $name:literal, $family:ident, [$width:literal, $height:literal, $bytes:literal],
        $channels:literal, $gl:expr, $vulkan:expr, $dxgi:expr, $metal:expr, $webgpu:literal, $pvr:expr;)*) => {
        /// A layout of texels in memory. Words are little-endian.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum PixelFormat {
            $(#[$doc] $variant,)*
        }

        impl PixelFormat {
            /// Every format. Where two share an API's code, the one that a reader should assume comes first.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];
        }

        static TABLE: &[FormatInfo] = &[$(FormatInfo {
            name: $name, family: Family::$family, block_width: $width, block_height: $height, block_bytes: $bytes,
            channels: $channels, gl: $gl, vulkan: $vulkan, dxgi: $dxgi, metal: $metal, webgpu: $webgpu, pvr: $pvr,
        },)*];
    };
}

// Name, family, block [width, height, bytes], channels, GL, Vulkan, DXGI, Metal, WebGPU, PVR.
formats! {
    /// One byte.
    R8: "r8", Unorm, [1, 1, 1], "r", gl(0x8229, 0x8FBD, 0x1903, 0x1401), [9, 15], [61, 0], [10, 11], "r8unorm", Some(named(b"r\0\0\0", [8, 0, 0, 0]));
    /// Two bytes: red, green.
    Rg8: "rg8", Unorm, [1, 1, 2], "rg", gl(0x822B, 0x8FBE, 0x8227, 0x1401), [16, 22], [49, 0], [30, 31], "rg8unorm", Some(named(b"rg\0\0", [8, 8, 0, 0]));
    /// Three bytes: red, green, blue.
    Rgb8: "rgb8", Unorm, [1, 1, 3], "rgb", gl(0x8051, 0x8C41, 0x1907, 0x1401), [23, 29], [0, 0], [0, 0], "", Some(named(b"rgb\0", [8, 8, 8, 0]));
    /// Three bytes: blue, green, red.
    Bgr8: "bgr8", Unorm, [1, 1, 3], "rgb", gl(0x8051, 0x8C41, 0x80E0, 0x1401), [30, 36], [0, 0], [0, 0], "", Some(named(b"bgr\0", [8, 8, 8, 0]));
    /// Four bytes: red, green, blue, alpha.
    Rgba8: "rgba8", Unorm, [1, 1, 4], "rgba", gl(0x8058, 0x8C43, 0x1908, 0x1401), [37, 43], [28, 29], [70, 71], "rgba8unorm", Some(named(b"rgba", [8, 8, 8, 8]));
    /// Four bytes: blue, green, red, alpha.
    Bgra8: "bgra8", Unorm, [1, 1, 4], "rgba", gl(0x8058, 0x8C43, 0x80E1, 0x1401), [44, 50], [87, 91], [80, 81], "bgra8unorm", Some(named(b"bgra", [8, 8, 8, 8]));
    /// Four bytes: blue, green, red, unused.
    Bgrx8: "bgrx8", Unorm, [1, 1, 4], "rgb", gl(0x8051, 0x8C41, 0x80E1, 0x1401), [0, 0], [88, 93], [0, 0], "", None;
    /// One byte of alpha.
    A8: "a8", Unorm, [1, 1, 1], "a", gl(0x803C, 0, 0x1906, 0x1401), [1000470001, 0], [65, 0], [1, 0], "", Some(named(b"a\0\0\0", [8, 0, 0, 0]));
    /// One byte of grey.
    L8: "l8", Unorm, [1, 1, 1], "rgb", gl(0x8040, 0x8C47, 0x1909, 0x1401), [0, 0], [0, 0], [0, 0], "", Some(named(b"l\0\0\0", [8, 0, 0, 0]));
    /// Two bytes: grey, alpha.
    La8: "la8", Unorm, [1, 1, 2], "rgba", gl(0x8045, 0x8C45, 0x190A, 0x1401), [0, 0], [0, 0], [0, 0], "", Some(named(b"la\0\0", [8, 8, 0, 0]));
    /// One byte that a shader reads as an integer.
    R8Uint: "r8-uint", Unorm, [1, 1, 1], "r", gl(0x8232, 0, 0x8D94, 0x1401), [13, 0], [62, 0], [13, 0], "r8uint", None;
    /// One 16-bit value.
    R16: "r16", Unorm, [1, 1, 2], "r", gl(0x822A, 0, 0x1903, 0x1403), [70, 0], [56, 0], [20, 0], "r16unorm", Some(named(b"r\0\0\0", [16, 0, 0, 0]));
    /// Two 16-bit values.
    Rg16: "rg16", Unorm, [1, 1, 4], "rg", gl(0x822C, 0, 0x8227, 0x1403), [77, 0], [35, 0], [60, 0], "rg16unorm", Some(named(b"rg\0\0", [16, 16, 0, 0]));
    /// Four 16-bit values.
    Rgba16: "rgba16", Unorm, [1, 1, 8], "rgba", gl(0x805B, 0, 0x1908, 0x1403), [91, 0], [11, 0], [110, 0], "rgba16unorm", Some(named(b"rgba", [16, 16, 16, 16]));
    /// Four signed 16-bit values.
    Rgba16Signed: "rgba16-signed", Snorm, [1, 1, 8], "rgba", gl(0x8F9B, 0, 0x1908, 0x1402), [92, 0], [13, 0], [112, 0], "rgba16snorm", Some(named(b"rgba", [16, 16, 16, 16]));
    /// A 16-bit word, red in the top bits.
    Rgb565: "rgb565", Unorm, [1, 1, 2], "rgb", gl(0x8D62, 0, 0x1907, 0x8363), [4, 0], [85, 0], [40, 0], "", Some(named(b"rgb\0", [5, 6, 5, 0]));
    /// A 16-bit word, red in the top bits: OpenGL's order.
    Rgba4444: "rgba4444", Unorm, [1, 1, 2], "rgba", gl(0x8056, 0, 0x1908, 0x8033), [2, 0], [0, 0], [42, 0], "", Some(named(b"rgba", [4, 4, 4, 4]));
    /// A 16-bit word, alpha in the top bits: Direct3D's order.
    Argb4444: "argb4444", Unorm, [1, 1, 2], "rgba", gl(0x8056, 0, 0x80E1, 0x8365), [1000340000, 0], [115, 0], [0, 0], "", Some(named(b"argb", [4, 4, 4, 4]));
    /// A 16-bit word, red in the top bits: OpenGL's order.
    Rgba5551: "rgba5551", Unorm, [1, 1, 2], "rgba", gl(0x8057, 0, 0x1908, 0x8034), [6, 0], [0, 0], [41, 0], "", Some(named(b"rgba", [5, 5, 5, 1]));
    /// A 16-bit word, alpha in the top bit: Direct3D's order.
    Argb1555: "argb1555", Unorm, [1, 1, 2], "rgba", gl(0x8057, 0, 0x80E1, 0x8366), [8, 0], [86, 0], [43, 0], "", Some(named(b"argb", [1, 5, 5, 5]));
    /// A 32-bit word, red in the lowest bits.
    Rgb10a2: "rgb10a2", Unorm, [1, 1, 4], "rgba", gl(0x8059, 0, 0x1908, 0x8368), [64, 0], [24, 0], [90, 0], "rgb10a2unorm", None;
    /// One half float.
    R16f: "r16f", Float, [1, 1, 2], "r", gl(0x822D, 0, 0x1903, 0x140B), [76, 0], [54, 0], [25, 0], "r16float", Some(named(b"r\0\0\0", [16, 0, 0, 0]));
    /// Two half floats.
    Rg16f: "rg16f", Float, [1, 1, 4], "rg", gl(0x822F, 0, 0x8227, 0x140B), [83, 0], [34, 0], [65, 0], "rg16float", Some(named(b"rg\0\0", [16, 16, 0, 0]));
    /// Four half floats.
    Rgba16f: "rgba16f", Float, [1, 1, 8], "rgba", gl(0x881A, 0, 0x1908, 0x140B), [97, 0], [10, 0], [115, 0], "rgba16float", Some(named(b"rgba", [16, 16, 16, 16]));
    /// One float.
    R32f: "r32f", Float, [1, 1, 4], "r", gl(0x822E, 0, 0x1903, 0x1406), [100, 0], [41, 0], [55, 0], "r32float", Some(named(b"r\0\0\0", [32, 0, 0, 0]));
    /// Two floats.
    Rg32f: "rg32f", Float, [1, 1, 8], "rg", gl(0x8230, 0, 0x8227, 0x1406), [103, 0], [16, 0], [105, 0], "rg32float", Some(named(b"rg\0\0", [32, 32, 0, 0]));
    /// Four floats.
    Rgba32f: "rgba32f", Float, [1, 1, 16], "rgba", gl(0x8814, 0, 0x1908, 0x1406), [109, 0], [2, 0], [125, 0], "rgba32float", Some(named(b"rgba", [32, 32, 32, 32]));
    /// Three unsigned floats in a 32-bit word, red in the lowest bits.
    Rg11b10f: "rg11b10f", Float, [1, 1, 4], "rgb", gl(0x8C3A, 0, 0x1907, 0x8C3B), [122, 0], [26, 0], [92, 0], "rg11b10ufloat", Some(named(b"bgr\0", [10, 11, 11, 0]));
    /// Three mantissas and a shared exponent in a 32-bit word.
    Rgb9e5: "rgb9e5", Float, [1, 1, 4], "rgb", gl(0x8C3D, 0, 0x1907, 0x8C3E), [123, 0], [67, 0], [93, 0], "rgb9e5ufloat", Some(19);
    /// BC1 (DXT1), opaque.
    Bc1: "bc1", Unorm, [4, 4, 8], "rgb", gl(0x83F0, 0x8C4C, 0, 0), [131, 132], [71, 72], [130, 131], "bc1-rgba-unorm", Some(7);
    /// BC1 (DXT1) with one-bit alpha.
    Bc1a: "bc1a", Unorm, [4, 4, 8], "rgba", gl(0x83F1, 0x8C4D, 0, 0), [133, 134], [71, 72], [130, 131], "bc1-rgba-unorm", Some(7);
    /// BC2 (DXT3).
    Bc2: "bc2", Unorm, [4, 4, 16], "rgba", gl(0x83F2, 0x8C4E, 0, 0), [135, 136], [74, 75], [132, 133], "bc2-rgba-unorm", Some(9);
    /// BC3 (DXT5).
    Bc3: "bc3", Unorm, [4, 4, 16], "rgba", gl(0x83F3, 0x8C4F, 0, 0), [137, 138], [77, 78], [134, 135], "bc3-rgba-unorm", Some(11);
    /// BC4.
    Bc4: "bc4", Unorm, [4, 4, 8], "r", gl(0x8DBB, 0, 0, 0), [139, 0], [80, 0], [140, 0], "bc4-r-unorm", Some(12);
    /// BC4, signed.
    Bc4Signed: "bc4-signed", Snorm, [4, 4, 8], "r", gl(0x8DBC, 0, 0, 0), [140, 0], [81, 0], [141, 0], "bc4-r-snorm", Some(12);
    /// BC5.
    Bc5: "bc5", Unorm, [4, 4, 16], "rg", gl(0x8DBD, 0, 0, 0), [141, 0], [83, 0], [142, 0], "bc5-rg-unorm", Some(13);
    /// BC5, signed.
    Bc5Signed: "bc5-signed", Snorm, [4, 4, 16], "rg", gl(0x8DBE, 0, 0, 0), [142, 0], [84, 0], [143, 0], "bc5-rg-snorm", Some(13);
    /// BC6H, unsigned.
    Bc6h: "bc6h", Float, [4, 4, 16], "rgb", gl(0x8E8F, 0, 0, 0), [143, 0], [95, 0], [151, 0], "bc6h-rgb-ufloat", Some(14);
    /// BC6H, signed.
    Bc6hSigned: "bc6h-signed", Float, [4, 4, 16], "rgb", gl(0x8E8E, 0, 0, 0), [144, 0], [96, 0], [150, 0], "bc6h-rgb-float", Some(14);
    /// BC7.
    Bc7: "bc7", Unorm, [4, 4, 16], "rgba", gl(0x8E8C, 0x8E8D, 0, 0), [145, 146], [98, 99], [152, 153], "bc7-rgba-unorm", Some(15);
    /// ETC2, opaque.
    Etc2: "etc2", Unorm, [4, 4, 8], "rgb", gl(0x9274, 0x9275, 0, 0), [147, 148], [0, 0], [180, 181], "etc2-rgb8unorm", Some(22);
    /// ETC1, which is also valid ETC2.
    Etc1: "etc1", Unorm, [4, 4, 8], "rgb", gl(0x8D64, 0, 0, 0), [147, 148], [0, 0], [180, 181], "etc2-rgb8unorm", Some(6);
    /// ETC2 with one-bit alpha.
    Etc2A1: "etc2-a1", Unorm, [4, 4, 8], "rgba", gl(0x9276, 0x9277, 0, 0), [149, 150], [0, 0], [182, 183], "etc2-rgb8a1unorm", Some(24);
    /// ETC2 with EAC alpha.
    Etc2Rgba: "etc2-rgba", Unorm, [4, 4, 16], "rgba", gl(0x9278, 0x9279, 0, 0), [151, 152], [0, 0], [178, 179], "etc2-rgba8unorm", Some(23);
    /// EAC, one channel.
    EacR11: "eac-r11", Unorm, [4, 4, 8], "r", gl(0x9270, 0, 0, 0), [153, 0], [0, 0], [170, 0], "eac-r11unorm", Some(25);
    /// EAC, one signed channel.
    EacR11Signed: "eac-r11-signed", Snorm, [4, 4, 8], "r", gl(0x9271, 0, 0, 0), [154, 0], [0, 0], [172, 0], "eac-r11snorm", Some(25);
    /// EAC, two channels.
    EacRg11: "eac-rg11", Unorm, [4, 4, 16], "rg", gl(0x9272, 0, 0, 0), [155, 0], [0, 0], [174, 0], "eac-rg11unorm", Some(26);
    /// EAC, two signed channels.
    EacRg11Signed: "eac-rg11-signed", Snorm, [4, 4, 16], "rg", gl(0x9273, 0, 0, 0), [156, 0], [0, 0], [176, 0], "eac-rg11snorm", Some(26);
    /// ASTC 4×4.
    Astc4x4: "astc-4x4", Unorm, [4, 4, 16], "rgba", gl(0x93B0, 0x93D0, 0, 0), [157, 158], [0, 0], [204, 186], "astc-4x4-unorm", Some(27);
    /// ASTC 5×4.
    Astc5x4: "astc-5x4", Unorm, [5, 4, 16], "rgba", gl(0x93B1, 0x93D1, 0, 0), [159, 160], [0, 0], [205, 187], "astc-5x4-unorm", Some(28);
    /// ASTC 5×5.
    Astc5x5: "astc-5x5", Unorm, [5, 5, 16], "rgba", gl(0x93B2, 0x93D2, 0, 0), [161, 162], [0, 0], [206, 188], "astc-5x5-unorm", Some(29);
    /// ASTC 6×5.
    Astc6x5: "astc-6x5", Unorm, [6, 5, 16], "rgba", gl(0x93B3, 0x93D3, 0, 0), [163, 164], [0, 0], [207, 189], "astc-6x5-unorm", Some(30);
    /// ASTC 6×6.
    Astc6x6: "astc-6x6", Unorm, [6, 6, 16], "rgba", gl(0x93B4, 0x93D4, 0, 0), [165, 166], [0, 0], [208, 190], "astc-6x6-unorm", Some(31);
    /// ASTC 8×5.
    Astc8x5: "astc-8x5", Unorm, [8, 5, 16], "rgba", gl(0x93B5, 0x93D5, 0, 0), [167, 168], [0, 0], [210, 192], "astc-8x5-unorm", Some(32);
    /// ASTC 8×6.
    Astc8x6: "astc-8x6", Unorm, [8, 6, 16], "rgba", gl(0x93B6, 0x93D6, 0, 0), [169, 170], [0, 0], [211, 193], "astc-8x6-unorm", Some(33);
    /// ASTC 8×8.
    Astc8x8: "astc-8x8", Unorm, [8, 8, 16], "rgba", gl(0x93B7, 0x93D7, 0, 0), [171, 172], [0, 0], [212, 194], "astc-8x8-unorm", Some(34);
    /// ASTC 10×5.
    Astc10x5: "astc-10x5", Unorm, [10, 5, 16], "rgba", gl(0x93B8, 0x93D8, 0, 0), [173, 174], [0, 0], [213, 195], "astc-10x5-unorm", Some(35);
    /// ASTC 10×6.
    Astc10x6: "astc-10x6", Unorm, [10, 6, 16], "rgba", gl(0x93B9, 0x93D9, 0, 0), [175, 176], [0, 0], [214, 196], "astc-10x6-unorm", Some(36);
    /// ASTC 10×8.
    Astc10x8: "astc-10x8", Unorm, [10, 8, 16], "rgba", gl(0x93BA, 0x93DA, 0, 0), [177, 178], [0, 0], [215, 197], "astc-10x8-unorm", Some(37);
    /// ASTC 10×10.
    Astc10x10: "astc-10x10", Unorm, [10, 10, 16], "rgba", gl(0x93BB, 0x93DB, 0, 0), [179, 180], [0, 0], [216, 198], "astc-10x10-unorm", Some(38);
    /// ASTC 12×10.
    Astc12x10: "astc-12x10", Unorm, [12, 10, 16], "rgba", gl(0x93BC, 0x93DC, 0, 0), [181, 182], [0, 0], [217, 199], "astc-12x10-unorm", Some(39);
    /// ASTC 12×12.
    Astc12x12: "astc-12x12", Unorm, [12, 12, 16], "rgba", gl(0x93BD, 0x93DD, 0, 0), [183, 184], [0, 0], [218, 200], "astc-12x12-unorm", Some(40);
    /// ASTC 4×4, high dynamic range.
    Astc4x4Hdr: "astc-4x4-hdr", Float, [4, 4, 16], "rgba", gl(0x93B0, 0, 0, 0), [1000066000, 0], [0, 0], [222, 0], "", Some(27);
    /// ASTC 5×4, high dynamic range.
    Astc5x4Hdr: "astc-5x4-hdr", Float, [5, 4, 16], "rgba", gl(0x93B1, 0, 0, 0), [1000066001, 0], [0, 0], [223, 0], "", Some(28);
    /// ASTC 5×5, high dynamic range.
    Astc5x5Hdr: "astc-5x5-hdr", Float, [5, 5, 16], "rgba", gl(0x93B2, 0, 0, 0), [1000066002, 0], [0, 0], [224, 0], "", Some(29);
    /// ASTC 6×5, high dynamic range.
    Astc6x5Hdr: "astc-6x5-hdr", Float, [6, 5, 16], "rgba", gl(0x93B3, 0, 0, 0), [1000066003, 0], [0, 0], [225, 0], "", Some(30);
    /// ASTC 6×6, high dynamic range.
    Astc6x6Hdr: "astc-6x6-hdr", Float, [6, 6, 16], "rgba", gl(0x93B4, 0, 0, 0), [1000066004, 0], [0, 0], [226, 0], "", Some(31);
    /// ASTC 8×5, high dynamic range.
    Astc8x5Hdr: "astc-8x5-hdr", Float, [8, 5, 16], "rgba", gl(0x93B5, 0, 0, 0), [1000066005, 0], [0, 0], [228, 0], "", Some(32);
    /// ASTC 8×6, high dynamic range.
    Astc8x6Hdr: "astc-8x6-hdr", Float, [8, 6, 16], "rgba", gl(0x93B6, 0, 0, 0), [1000066006, 0], [0, 0], [229, 0], "", Some(33);
    /// ASTC 8×8, high dynamic range.
    Astc8x8Hdr: "astc-8x8-hdr", Float, [8, 8, 16], "rgba", gl(0x93B7, 0, 0, 0), [1000066007, 0], [0, 0], [230, 0], "", Some(34);
    /// ASTC 10×5, high dynamic range.
    Astc10x5Hdr: "astc-10x5-hdr", Float, [10, 5, 16], "rgba", gl(0x93B8, 0, 0, 0), [1000066008, 0], [0, 0], [231, 0], "", Some(35);
    /// ASTC 10×6, high dynamic range.
    Astc10x6Hdr: "astc-10x6-hdr", Float, [10, 6, 16], "rgba", gl(0x93B9, 0, 0, 0), [1000066009, 0], [0, 0], [232, 0], "", Some(36);
    /// ASTC 10×8, high dynamic range.
    Astc10x8Hdr: "astc-10x8-hdr", Float, [10, 8, 16], "rgba", gl(0x93BA, 0, 0, 0), [1000066010, 0], [0, 0], [233, 0], "", Some(37);
    /// ASTC 10×10, high dynamic range.
    Astc10x10Hdr: "astc-10x10-hdr", Float, [10, 10, 16], "rgba", gl(0x93BB, 0, 0, 0), [1000066011, 0], [0, 0], [234, 0], "", Some(38);
    /// ASTC 12×10, high dynamic range.
    Astc12x10Hdr: "astc-12x10-hdr", Float, [12, 10, 16], "rgba", gl(0x93BC, 0, 0, 0), [1000066012, 0], [0, 0], [235, 0], "", Some(39);
    /// ASTC 12×12, high dynamic range.
    Astc12x12Hdr: "astc-12x12-hdr", Float, [12, 12, 16], "rgba", gl(0x93BD, 0, 0, 0), [1000066013, 0], [0, 0], [236, 0], "", Some(40);
    /// PVRTC 1 at 4 bits a texel, with alpha.
    Pvrtc4: "pvrtc-4", Unorm, [4, 4, 8], "rgba", gl(0x8C02, 0x8A57, 0, 0), [1000054001, 1000054005], [0, 0], [166, 167], "", Some(3);
    /// PVRTC 1 at 2 bits a texel, with alpha.
    Pvrtc2: "pvrtc-2", Unorm, [8, 4, 8], "rgba", gl(0x8C03, 0x8A56, 0, 0), [1000054000, 1000054004], [0, 0], [164, 165], "", Some(1);
    /// PVRTC 1 at 4 bits a texel, opaque.
    Pvrtc4Rgb: "pvrtc-4-rgb", Unorm, [4, 4, 8], "rgb", gl(0x8C00, 0x8A55, 0, 0), [1000054001, 1000054005], [0, 0], [162, 163], "", Some(2);
    /// PVRTC 1 at 2 bits a texel, opaque.
    Pvrtc2Rgb: "pvrtc-2-rgb", Unorm, [8, 4, 8], "rgb", gl(0x8C01, 0x8A54, 0, 0), [1000054000, 1000054004], [0, 0], [160, 161], "", Some(0);
    /// Basis Universal ETC1S, which is transcoded at load. Its sizes are those of the transcoded data.
    Etc1s: "etc1s", Unorm, [4, 4, 8], "rgba", gl(0, 0, 0, 0), [0, 0], [0, 0], [0, 0], "", None;
    /// Basis Universal UASTC, which is transcoded at load.
    Uastc: "uastc", Unorm, [4, 4, 16], "rgba", gl(0, 0, 0, 0), [0, 0], [0, 0], [0, 0], "", None;
}

impl ColorSpace {
    /// This colour space's code out of a [`FormatInfo`] pair; the linear one where the API has no sRGB form.
    pub fn pick(self, codes: [u32; 2]) -> Option<u32> {
        [codes[self as usize], codes[0]].into_iter().find(|&code| code != 0)
    }
}

impl PixelFormat {
    /// This format's row of the table.
    pub fn info(self) -> &'static FormatInfo {
        &TABLE[self as usize]
    }

    /// The format of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.info().name == name)
    }

    /// Whether texels are stored in blocks larger than one.
    pub fn is_compressed(self) -> bool {
        self.info().block_width > 1
    }

    /// Whether alpha is stored.
    pub fn has_alpha(self) -> bool {
        self.info().channels.ends_with('a')
    }

    /// Whether this is ASTC, of any block size and range.
    pub fn is_astc(self) -> bool {
        (Self::Astc4x4..=Self::Astc12x12Hdr).contains(&self)
    }

    /// Whether this is PVRTC, whose blocks depend on their neighbours.
    pub fn is_pvrtc(self) -> bool {
        (Self::Pvrtc4..=Self::Pvrtc2Rgb).contains(&self)
    }

    /// Whether this is a Basis Universal format, which no GPU takes as it is.
    pub fn is_basis(self) -> bool {
        matches!(self, Self::Etc1s | Self::Uastc)
    }

    /// The format with the same blocks that is declared to have no alpha, or this one.
    pub fn opaque(self) -> Self {
        match self {
            Self::Bc1a => Self::Bc1,
            Self::Pvrtc4 => Self::Pvrtc4Rgb,
            Self::Pvrtc2 => Self::Pvrtc2Rgb,
            _ => self,
        }
    }

    /// The high dynamic range form of an ASTC format, or this one.
    pub fn high_range(self) -> Self {
        let sizes = Self::Astc4x4Hdr as usize - Self::Astc4x4 as usize;
        if (Self::Astc4x4..=Self::Astc12x12).contains(&self) {
            Self::ALL[self as usize + sizes]
        } else {
            self
        }
    }

    /// Blocks across and down an image of this size.
    pub fn blocks(self, width: u32, height: u32) -> (u32, u32) {
        let info = self.info();
        let least = if self.is_pvrtc() { 2 } else { 1 };
        (width.div_ceil(info.block_width).max(least), height.div_ceil(info.block_height).max(least))
    }

    /// Bytes in one row of blocks, with no padding.
    pub fn row_bytes(self, width: u32) -> u64 {
        u64::from(self.blocks(width, 1).0) * u64::from(self.info().block_bytes)
    }

    /// Bytes in an image of this size, with no padding.
    pub fn image_bytes(self, width: u32, height: u32) -> u64 {
        self.row_bytes(width).saturating_mul(self.blocks(width, height).1.into())
    }
}

impl core::fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(self.info().name)
    }
}
