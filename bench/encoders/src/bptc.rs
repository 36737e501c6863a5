//! Targets and peers for BC6H and BC7.

use ctt_bc7enc_rdo::bindings::{bc7e_compress_block_params, bc7e_compress_blocks};
use ctt_bc7enc_rdo::{params_init_slow, params_init_ultrafast, params_init_veryfast};
use ctt_intel_texture_compressor::bc6h::{EncodeSettings, basic_settings, slow_settings, very_fast_settings};
use ctt_intel_texture_compressor::bindings::kernel::{
    CompressBlocksBC6H_ispc, bc6h_enc_settings, rgba_surface,
};
use half::f16;
use hotpot_codec::Effort::{Balanced, Best, Fast};
use hotpot_runtime::PixelFormat::{self, Bc6h, Bc7};

use crate::corpus::Image;
use crate::row::{Job, Peer, Quality, Row};

type Bc7Kernel = unsafe extern "C" fn(u32, *mut u64, *const u32, *const bc7e_compress_block_params);
type Bc6hKernel = unsafe extern "C" fn(*mut rgba_surface, *mut u8, *mut bc6h_enc_settings);

// The kernels that the libraries themselves pick on a CPU without AVX-512.
#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    fn bc7e_compress_block_init_avx2();
    fn bc7e_compress_blocks_avx2(
        count: u32,
        out: *mut u64,
        texels: *const u32,
        params: *const bc7e_compress_block_params,
    );
    fn CompressBlocksBC6H_ispc_avx2(
        surface: *mut rgba_surface,
        out: *mut u8,
        settings: *mut bc6h_enc_settings,
    );
}

/// Each of bc7e's kernels has its own tables, and writes nothing until they are ready.
#[cfg(target_arch = "x86_64")]
unsafe extern "C" fn bc7e_avx2(
    count: u32,
    out: *mut u64,
    texels: *const u32,
    params: *const bc7e_compress_block_params,
) {
    static READY: std::sync::Once = std::sync::Once::new();
    // SAFETY: the caller has AVX2, and passes what the kernel needs.
    unsafe {
        READY.call_once(|| bc7e_compress_block_init_avx2());
        bc7e_compress_blocks_avx2(count, out, texels, params);
    }
}

macro_rules! peer {
    ($name:literal, $job:ident, $settings:expr, $native:ident, $avx2:ident) => {
        Peer {
            #[cfg(target_arch = "x86_64")]
            avx2: Some(|image, _| $job(image, $settings, $avx2)),
            ..Peer::new($name, |image, _| $job(image, $settings, $native))
        }
    };
    (bc7e $name:literal, $params:ident) => {
        peer!($name, bc7e, $params(false), bc7e_compress_blocks, bc7e_avx2)
    };
    (ispc $name:literal, $settings:ident) => {
        peer!($name, ispc, $settings(), CompressBlocksBC6H_ispc, CompressBlocksBC6H_ispc_avx2)
    };
}

pub fn rows() -> Vec<Row> {
    let bc7 = [
        (Fast, 42.35, peer!(bc7e "bc7e ultrafast", params_init_ultrafast)),
        (Balanced, 44.5, peer!(bc7e "bc7e veryfast", params_init_veryfast)),
        (Best, 44.8, peer!(bc7e "bc7e slow", params_init_slow)),
    ];
    let bc6h = [
        (Fast, peer!(ispc "ISPC veryfast", very_fast_settings)),
        (Balanced, peer!(ispc "ISPC basic", basic_settings)),
        (Best, peer!(ispc "ISPC slow", slow_settings)),
    ];
    let color = bc7.map(|(effort, least, peer)| Row::new(Bc7, effort, Quality::Photo(least), 2.0, &[peer]));
    let with_alpha =
        bc7.map(|(effort, _, peer)| Row::new(Bc7, effort, Quality::Peer, 2.0, &[peer]).over_rgba());
    let hdr = bc6h.map(|(effort, peer)| Row {
        folders: &["hdr"],
        measure: log_quality,
        ..Row::new(Bc6h, effort, Quality::Peer, 2.0, &[peer])
    });
    color.into_iter().chain(with_alpha).chain(hdr).collect()
}

/// How far the mean squared error of log₂ RGB is under one stop, in dB.
fn log_quality(image: &Image, format: PixelFormat, data: &[u8]) -> f64 {
    let decoded = hotpot_codec::decode_float(format, image.width as u32, image.height as u32, data)
        .expect("a whole image");
    // Half floats stop being logarithmic at their least normal value, and black has no logarithm.
    let stops = |value: f32| (f64::from(value) + f16::MIN_POSITIVE.to_f64()).log2();
    let pairs = image.floats.iter().zip(&decoded);
    let squares: f64 = pairs.flat_map(|(a, b)| (0..3).map(|c| (stops(a[c]) - stops(b[c])).powi(2))).sum();
    -10.0 * (squares / (3 * decoded.len()) as f64).log10()
}

/// bc7e takes texels in block order, and is not timed putting them so.
fn bc7e(image: &Image, params: bc7e_compress_block_params, kernel: Bc7Kernel) -> Job<'_> {
    let Image { width, height, .. } = *image;
    let corners = (0..height).step_by(4).flat_map(|y| (0..width).step_by(4).map(move |x| y * width + x));
    let texels: Vec<_> = corners
        .flat_map(|corner| {
            (0..16).map(move |i| u32::from_le_bytes(image.texels[corner + i / 4 * width + i % 4]))
        })
        .collect();
    Box::new(move |out| {
        assert!(out.len() == texels.len() && out.as_ptr().cast::<u64>().is_aligned());
        // SAFETY: `out` is aligned and has 16 bytes for each 16 texels, making `params` readied the
        // library's tables, and the race runs AVX2 jobs only on a CPU that has it.
        unsafe { kernel(texels.len() as u32 / 16, out.as_mut_ptr().cast(), texels.as_ptr(), &params) }
    })
}

/// ISPC takes half floats, and is not timed making them.
fn ispc(image: &Image, settings: EncodeSettings, kernel: Bc6hKernel) -> Job<'_> {
    let mut halves: Vec<_> = image.floats.iter().map(|texel| texel.map(f16::from_f32)).collect();
    let (width, height) = (image.width as i32, image.height as i32);
    let mut settings = bc6h_enc_settings {
        slow_mode: settings.slow_mode,
        fast_mode: settings.fast_mode,
        refineIterations_1p: settings.refine_iterations_1p as i32,
        refineIterations_2p: settings.refine_iterations_2p as i32,
        fastSkipThreshold: settings.fast_skip_threshold as i32,
    };
    Box::new(move |out| {
        assert_eq!(out.len(), halves.len());
        let mut surface = rgba_surface { ptr: halves.as_mut_ptr().cast(), width, height, stride: width * 8 };
        // SAFETY: the surface describes `halves`, `out` holds every block, and the race runs AVX2 jobs
        // only on a CPU that has it.
        unsafe { kernel(&mut surface, out.as_mut_ptr(), &mut settings) }
    })
}
