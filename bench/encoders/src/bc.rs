//! Targets and peers for BC1 to BC5 and the 16-bit formats.

use ctt_intel_texture_compressor::bindings::kernel::{self, rgba_surface};
use dds::{ColorFormat, CompressionQuality, EncodeOptions, Format, ImageView, Size};
use hotpot_codec::Effort::{Balanced, Best, Fast};
use hotpot_runtime::PixelFormat::{self, *};

use crate::corpus::Image;
use crate::row::{Job, Peer, Quality, Row, psnr};

const ISPC: Peer = Peer {
    #[cfg(target_arch = "x86_64")]
    avx2: Some(ispc_avx2),
    ..Peer::new("ISPC", ispc)
};
const DDS_FAST: Peer = Peer::new("dds Fast", |image, format| dds(image, format, CompressionQuality::Fast));
const DDS_NORMAL: Peer =
    Peer::new("dds Normal", |image, format| dds(image, format, CompressionQuality::Normal));
const DDS_HIGH: Peer = Peer::new("dds High", |image, format| dds(image, format, CompressionQuality::High));
const MEMCPY: Peer = Peer { encodes: false, ..Peer::new("memcpy", memcpy) };

pub fn rows() -> Vec<Row> {
    use Quality::{Any, Photo};
    vec![
        Row::new(Bc1, Fast, Photo(34.7), 2.0, &[ISPC]),
        Row::new(Bc1, Balanced, Photo(35.35), 20.0, &[DDS_NORMAL]),
        Row::new(Bc1, Best, Photo(35.47), 10.0, &[DDS_HIGH]),
        Row::new(Bc3, Fast, Quality::Peer, 2.0, &[ISPC]),
        Row {
            detail: "alpha",
            folders: &["game"],
            measure: |image, format, data| psnr(image, format, data, 3..4),
            ..Row::new(Bc3, Fast, Quality::Peer, 2.0, &[ISPC])
        },
        Row::new(Bc4, Fast, Photo(42.9), 10.0, &[DDS_FAST, ISPC]),
        Row::new(Bc4, Balanced, Photo(43.4), 10.0, &[DDS_NORMAL]),
        Row::new(Bc4, Best, Any, 1.0, &[DDS_HIGH]),
        Row::new(Bc5, Fast, Photo(42.8), 10.0, &[DDS_FAST, ISPC]),
        Row::new(Bc5, Balanced, Photo(43.3), 10.0, &[DDS_NORMAL]),
        Row::new(Rgb565, Fast, Any, 0.5, &[MEMCPY]),
        Row::new(Rgba4444, Fast, Any, 0.5, &[MEMCPY]),
    ]
}

fn memcpy(image: &Image, _: PixelFormat) -> Job<'_> {
    let mut copy = image.texels.clone();
    Box::new(move |_| std::hint::black_box(&mut copy).copy_from_slice(&image.texels))
}

fn dds(image: &Image, format: PixelFormat, quality: CompressionQuality) -> Job<'_> {
    let mut options = EncodeOptions::default();
    (options.quality, options.parallel) = (quality, false);
    let format = match format {
        Bc1 => Format::BC1_UNORM,
        Bc4 => Format::BC4_UNORM,
        _ => Format::BC5_UNORM,
    };
    // Given alpha, it would spend BC1's colours on holes.
    let opaque: Vec<u8> = image.texels.iter().flat_map(|&[r, g, b, _]| [r, g, b, 255]).collect();
    let size = Size::new(image.width as u32, image.height as u32);
    Box::new(move |mut out| {
        let view = ImageView::new(&opaque, size, ColorFormat::RGBA_U8).expect("a whole image");
        dds::encode(&mut out, view, format, None, &options).expect("room for the blocks");
    })
}

type Kernel = unsafe extern "C" fn(*mut rgba_surface, *mut u8);

fn ispc(image: &Image, format: PixelFormat) -> Job<'_> {
    use kernel::*;
    let kernels =
        [CompressBlocksBC1_ispc, CompressBlocksBC3_ispc, CompressBlocksBC4_ispc, CompressBlocksBC5_ispc];
    ispc_job(image, format, kernels)
}

/// Calls the kernels that the library itself picks on a CPU without AVX-512.
#[cfg(target_arch = "x86_64")]
fn ispc_avx2(image: &Image, format: PixelFormat) -> Job<'_> {
    unsafe extern "C" {
        fn CompressBlocksBC1_ispc_avx2(surface: *mut rgba_surface, out: *mut u8);
        fn CompressBlocksBC3_ispc_avx2(surface: *mut rgba_surface, out: *mut u8);
        fn CompressBlocksBC4_ispc_avx2(surface: *mut rgba_surface, out: *mut u8);
        fn CompressBlocksBC5_ispc_avx2(surface: *mut rgba_surface, out: *mut u8);
    }
    let kernels = [
        CompressBlocksBC1_ispc_avx2,
        CompressBlocksBC3_ispc_avx2,
        CompressBlocksBC4_ispc_avx2,
        CompressBlocksBC5_ispc_avx2,
    ];
    ispc_job(image, format, kernels)
}

fn ispc_job(image: &Image, format: PixelFormat, [bc1, bc3, bc4, bc5]: [Kernel; 4]) -> Job<'_> {
    let (kernel, channels) = match format {
        Bc1 => (bc1, 4),
        Bc3 => (bc3, 4),
        Bc4 => (bc4, 1),
        _ => (bc5, 2),
    };
    let mut bytes: Vec<u8> = image.texels.iter().flat_map(|texel| &texel[..channels]).copied().collect();
    let (width, height) = (image.width as i32, image.height as i32);
    Box::new(move |out| {
        assert_eq!(out.len() as u64, format.image_bytes(width as u32, height as u32));
        let mut surface =
            rgba_surface { ptr: bytes.as_mut_ptr(), width, height, stride: width * channels as i32 };
        // SAFETY: the surface describes `bytes`, `out` holds every block, and the race runs AVX2 jobs
        // only on a CPU that has it.
        unsafe { kernel(&mut surface, out.as_mut_ptr()) }
    })
}
