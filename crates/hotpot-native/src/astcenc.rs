//! Arm's ASTC encoder and decoder, in its invariant build.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};

/// The range and encoding of the texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Profile {
    /// 0 to 1, with colour in sRGB.
    LdrSrgb = 0,
    /// 0 to 1.
    Ldr = 1,
    /// Colour of any brightness, and alpha from 0 to 1.
    HdrRgbLdrA = 2,
    /// Any brightness in all four channels.
    Hdr = 3,
}

/// What a [`Context`] is for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Setup {
    /// In texels.
    pub block_width: u32,
    /// In texels.
    pub block_height: u32,
    /// The range and encoding of the texels.
    pub profile: Profile,
    /// A sum of the flags below.
    pub flags: u32,
    /// How hard to search, from 0 to 100.
    pub quality: f32,
}

impl Setup {
    /// The flag that weights the channels' errors as the eye does.
    pub const PERCEPTUAL: u32 = 1 << 3;
    /// The flag that leaves out the tables that only compression needs.
    pub const DECOMPRESS_ONLY: u32 = 1 << 4;
    /// The flag that leaves out the tables that only other encoders' blocks need.
    pub const SELF_DECOMPRESS_ONLY: u32 = 1 << 5;
}

/// The type of one channel of a texel.
pub trait Channel: sealed::Type {}
impl Channel for u8 {}
impl Channel for f32 {}

mod sealed {
    pub trait Type {
        const CODE: u32;
    }
    impl Type for u8 {
        const CODE: u32 = 0;
    }
    impl Type for f32 {
        const CODE: u32 = 2;
    }
}

#[repr(C)]
struct Image {
    texels: *mut c_void,
    width: u32,
    height: u32,
    channel_type: u32,
}

impl Image {
    fn new<T: Channel>(texels: *mut [[T; 4]], width: usize) -> Result<Self, String> {
        let height = texels.len().checked_div(width).unwrap_or(0);
        match (u32::try_from(width), u32::try_from(height)) {
            (Ok(width), Ok(height @ 1..)) => {
                Ok(Self { texels: texels.cast(), width, height, channel_type: T::CODE })
            }
            _ => Err(format!("astcenc cannot take an image of {width}×{height}")),
        }
    }
}

/// Null, or a static string that says what went wrong.
type Message = *const c_char;

/// The table in `astcenc.cpp`.
#[repr(C)]
struct Library {
    open: unsafe extern "C" fn(Setup, *mut *mut c_void) -> Message,
    compress: unsafe extern "C" fn(*mut c_void, Image, *mut u8, usize) -> Message,
    decompress: unsafe extern "C" fn(*mut c_void, Image, *const u8, usize) -> Message,
    close: unsafe extern "C" fn(*mut c_void),
}

// SAFETY: `astcenc.cpp` defines each as a constant of this layout.
unsafe extern "C" {
    safe static hotpot_astcenc_baseline: Library;
    #[cfg(target_arch = "x86_64")]
    safe static hotpot_astcenc_avx2: Library;
}

fn library() -> &'static Library {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("popcnt")
    {
        return &hotpot_astcenc_avx2;
    }
    &hotpot_astcenc_baseline
}

fn outcome(message: Message) -> Result<(), String> {
    if message.is_null() {
        return Ok(());
    }
    // SAFETY: every message is one of astcenc's string literals.
    Err(format!("astcenc failed with {}", unsafe { CStr::from_ptr(message) }.to_string_lossy()))
}

/// Tables and working memory for one [`Setup`], on one thread.
pub struct Context(*mut c_void);

impl Context {
    /// Takes milliseconds, and megabytes.
    pub fn new(setup: Setup) -> Result<Self, String> {
        let mut context = std::ptr::null_mut();
        // SAFETY: astcenc checks the setup, and writes only the pointer.
        outcome(unsafe { (library().open)(setup, &mut context) })?;
        Ok(Self(context))
    }

    /// Encodes the rows of `width` texels in `texels`.
    pub fn compress<T: Channel>(
        &mut self,
        texels: &[[T; 4]],
        width: usize,
        blocks: &mut [u8],
    ) -> Result<(), String> {
        let image = Image::new(std::ptr::from_ref(texels).cast_mut(), width)?;
        // SAFETY: the image lies within `texels` and is only read. astcenc checks the length of `blocks`.
        outcome(unsafe { (library().compress)(self.0, image, blocks.as_mut_ptr(), blocks.len()) })
    }

    /// Decodes into the rows of `width` texels in `texels`.
    pub fn decompress<T: Channel>(
        &mut self,
        blocks: &[u8],
        texels: &mut [[T; 4]],
        width: usize,
    ) -> Result<(), String> {
        let image = Image::new(texels, width)?;
        // SAFETY: the image lies within `texels`, and astcenc checks the length of `blocks`.
        outcome(unsafe { (library().decompress)(self.0, image, blocks.as_ptr(), blocks.len()) })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this library opened the context, and it is not used again.
        unsafe { (library().close)(self.0) }
    }
}
