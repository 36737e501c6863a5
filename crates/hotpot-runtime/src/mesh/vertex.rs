//! The table of vertex formats, and what each graphics API calls them.

use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

/// The kind of number in each component of a [`VertexFormat`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// IEEE 754 single precision.
    Float32,
    /// Signed 16.16 fixed point.
    Fixed32,
    /// 0 to 65535, read as 0 to 1.
    Unorm16,
    /// 0 to 255, read as 0 to 1.
    Unorm8,
    /// -127 to 127, read as -1 to 1.
    Snorm8,
    /// 0 to 65535.
    Uint16,
    /// 0 to 255.
    Uint8,
}

impl Scalar {
    /// Bytes in one component.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Float32 | Self::Fixed32 => 4,
            Self::Unorm16 | Self::Uint16 => 2,
            Self::Unorm8 | Self::Snorm8 | Self::Uint8 => 1,
        }
    }

    /// The `type` argument of `glVertexAttribPointer`, which is also glTF's `componentType`.
    pub const fn gl_type(self) -> u32 {
        match self {
            Self::Float32 => 0x1406,
            Self::Fixed32 => 0x140C,
            Self::Unorm16 | Self::Uint16 => 0x1403,
            Self::Unorm8 | Self::Uint8 => 0x1401,
            Self::Snorm8 => 0x1400,
        }
    }

    /// The `normalized` argument of `glVertexAttribPointer`.
    pub const fn is_normalized(self) -> bool {
        matches!(self, Self::Unorm16 | Self::Unorm8 | Self::Snorm8)
    }

    fn read(self, bytes: &[u8]) -> Option<f64> {
        Some(match self {
            Self::Float32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::Fixed32 => f64::from(i32::from_le_bytes(*bytes.first_chunk()?)) / 65536.0,
            Self::Unorm16 => f64::from(u16::from_le_bytes(*bytes.first_chunk()?)) / 65535.0,
            Self::Unorm8 => f64::from(*bytes.first()?) / 255.0,
            Self::Snorm8 => f64::from((*bytes.first()? as i8).max(-127)) / 127.0,
            Self::Uint16 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::Uint8 => (*bytes.first()?).into(),
        })
    }
}

/// One row of the vertex format table. 0 or an empty name means that the API has no such format.
#[derive(Clone, Copy, Debug)]
pub struct VertexFormatInfo {
    /// The name in `hotpot info`.
    pub name: &'static str,
    /// The kind of number, which also gives OpenGL's `type` and `normalized` arguments.
    pub scalar: Scalar,
    /// How many numbers there are.
    pub components: usize,
    /// The `size` argument of `glVertexAttribPointer`: the component count, or `GL_BGRA`.
    pub gl_size: u32,
    /// `VkFormat`.
    pub vulkan: u32,
    /// `DXGI_FORMAT`.
    pub dxgi: u32,
    /// `MTLVertexFormat`.
    pub metal: u32,
    /// The `GPUVertexFormat` of WebGPU and wgpu.
    pub webgpu: &'static str,
}

macro_rules! vertex_formats {
    ($($format:ident = $code:literal, $name:literal, $scalar:ident, $components:literal,
       $gl_size:literal, $vulkan:literal, $dxgi:literal, $metal:literal;)*) => {
        /// How one attribute of a vertex is stored. Every size is a multiple of four bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(u8)]
        pub enum VertexFormat {
            $(#[doc = concat!("`", $name, "`")] $format = $code,)*
        }

        impl VertexFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$format),*];

            /// This format's row of the table.
            pub const fn info(self) -> &'static VertexFormatInfo {
                match self {
                    $(Self::$format => &const { VertexFormatInfo {
                        name: $name,
                        scalar: Scalar::$scalar,
                        components: $components,
                        gl_size: $gl_size,
                        vulkan: $vulkan,
                        dxgi: $dxgi,
                        metal: $metal,
                        webgpu: if matches!(Scalar::$scalar, Scalar::Fixed32) { "" } else { $name },
                    } },)*
                }
            }
        }
    };
}

vertex_formats! {
    //                 name             scalar   components, GL size, Vulkan, DXGI, Metal
    Float32x2    = 0,  "float32x2",     Float32, 2,          2,       103,    16,   29;
    Float32x3    = 1,  "float32x3",     Float32, 3,          3,       106,    6,    30;
    Float32x4    = 2,  "float32x4",     Float32, 4,          4,       109,    2,    31;
    Unorm16x2    = 3,  "unorm16x2",     Unorm16, 2,          2,       77,     35,   19;
    Unorm16x4    = 4,  "unorm16x4",     Unorm16, 4,          4,       91,     11,   21;
    Snorm8x4     = 5,  "snorm8x4",      Snorm8,  4,          4,       38,     31,   12;
    Unorm8x4     = 6,  "unorm8x4",      Unorm8,  4,          4,       37,     28,   9;
    Unorm8x4Bgra = 7,  "unorm8x4-bgra", Unorm8,  4,          0x80E1,  44,     87,   42;
    Uint8x4      = 8,  "uint8x4",       Uint8,   4,          4,       41,     30,   3;
    Uint16x4     = 9,  "uint16x4",      Uint16,  4,          4,       95,     12,   15;
    Fixed32x2    = 10, "fixed32x2",     Fixed32, 2,          2,       0,      0,    0;
    Fixed32x3    = 11, "fixed32x3",     Fixed32, 3,          3,       0,      0,    0;
    Fixed32x4    = 12, "fixed32x4",     Fixed32, 4,          4,       0,      0,    0;
}

impl VertexFormat {
    /// Bytes in one value.
    pub const fn bytes(self) -> usize {
        self.info().scalar.bytes() * self.info().components
    }

    /// What a shader reads from the start of `bytes`; missing components come from (0, 0, 0, 1).
    pub(super) fn read(self, bytes: &[u8]) -> Option<[f64; 4]> {
        let VertexFormatInfo { scalar, components, .. } = *self.info();
        let mut value = [0.0, 0.0, 0.0, 1.0];
        for (index, component) in value.iter_mut().enumerate().take(components) {
            *component = scalar.read(bytes.get(index * scalar.bytes()..)?)?;
        }
        if self == Self::Unorm8x4Bgra {
            value.swap(0, 2);
        }
        Some(value)
    }
}
