//! Targets and peers for ETC1, ETC2 and EAC.

use ctt_etcpak::{Surface, eac_r, eac_rg, etc1, etc2_rgb, etc2_rgba};
use ctt_intel_texture_compressor::bindings::kernel::{self, etc_enc_settings, rgba_surface};
use hotpot_codec::Effort::{Balanced, Best, Fast};
use hotpot_runtime::PixelFormat::{self, *};

use crate::corpus::Image;
use crate::row::{Job, Peer, Quality, Row, psnr};

const ETCPAK: Peer = Peer::new("etcpak", etcpak);
const ISPC: Peer = Peer {
    #[cfg(target_arch = "x86_64")]
    avx2: Some(|image, _| ispc(image, CompressBlocksETC1_ispc_avx2)),
    ..Peer::new("ISPC ETC1 slow", |image, _| ispc(image, kernel::CompressBlocksETC1_ispc))
};

pub fn rows() -> Vec<Row> {
    use Quality::{Any, Photo};
    vec![
        Row::new(Etc1, Fast, Photo(34.5), 2.0, &[ETCPAK]),
        Row::new(Etc1, Balanced, Photo(36.35), 10.0, &[ISPC]),
        Row::new(Etc1, Best, Any, 2.0, &[ISPC]),
        Row::new(Etc2, Fast, Photo(34.9), 2.0, &[ETCPAK]),
        Row::new(Etc2, Balanced, Photo(36.35), 10.0, &[ISPC]),
        Row::new(Etc2, Best, Photo(36.6), 2.0, &[ISPC]),
        Row {
            detail: "alpha",
            folders: &["game"],
            measure: |image, format, data| psnr(image, format, data, 3..4),
            ..Row::new(Etc2Rgba, Fast, Quality::Peer, 2.0, &[ETCPAK])
        },
        Row::new(EacR11, Fast, Quality::Peer, 2.0, &[ETCPAK]),
        Row::new(EacR11, Balanced, Any, 1.0, &[]),
        Row::new(EacR11, Best, Any, 1.0, &[]),
        Row::new(EacRg11, Fast, Quality::Peer, 2.0, &[ETCPAK]),
    ]
}

fn etcpak(image: &Image, format: PixelFormat) -> Job<'_> {
    let bgra: Vec<u8> = image.texels.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect();
    Box::new(move |out| {
        let surface = Surface::new(&bgra, image.width as u32, image.height as u32);
        match format {
            Etc1 => etc1::compress_blocks_into(&surface, out),
            Etc2 => etc2_rgb::compress_blocks_into(&surface, true, out),
            Etc2Rgba => etc2_rgba::compress_blocks_into(&surface, true, out),
            EacR11 => eac_r::compress_blocks_into(&surface, out),
            _ => eac_rg::compress_blocks_into(&surface, out),
        }
    })
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    fn CompressBlocksETC1_ispc_avx2(
        surface: *mut rgba_surface,
        out: *mut u8,
        settings: *mut etc_enc_settings,
    );
}

type Kernel = unsafe extern "C" fn(*mut rgba_surface, *mut u8, *mut etc_enc_settings);

/// ISPC's ETC1 can fail an assertion and abort, depending on what an earlier call left on the stack.
#[inline(never)]
fn clear_stack() {
    std::hint::black_box(&mut [0u8; 1 << 18]);
}

fn ispc(image: &Image, kernel: Kernel) -> Job<'_> {
    let mut bytes = image.texels.as_flattened().to_vec();
    let (width, height) = (image.width as i32, image.height as i32);
    let threshold = ctt_intel_texture_compressor::etc1::slow_settings().fast_skip_threshold;
    Box::new(move |out| {
        assert_eq!(out.len() as u64, Etc1.image_bytes(width as u32, height as u32));
        let mut surface = rgba_surface { ptr: bytes.as_mut_ptr(), width, height, stride: 4 * width };
        let mut settings = etc_enc_settings { fastSkipThreshold: threshold as i32 };
        clear_stack();
        // SAFETY: the surface describes `bytes`, `out` holds every block, and the race runs AVX2 jobs
        // only on a CPU that has it.
        unsafe { kernel(&mut surface, out.as_mut_ptr(), &mut settings) }
    })
}
