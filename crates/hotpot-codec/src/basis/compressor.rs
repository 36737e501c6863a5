//! Runs Binomial's compressor, and takes apart the `.basis` file that it makes.

use std::sync::Once;

use basis_universal_sys as sys;
use hotpot_runtime::PixelFormat;

use crate::{Effort, Error, Metric, Options, Surface};

const MAX_SIDE: usize = sys::basisu_BASISU_MAX_SUPPORTED_TEXTURE_DIMENSION as usize;

/// A `.basis` file. Its fields are little-endian and unaligned, at the offsets that
/// `basisu_file_headers.h` gives them.
pub struct BasisFile(Vec<u8>);

/// A compressed ETC1S codebook.
pub struct Codebook<'a> {
    pub entries: u16,
    pub data: &'a [u8],
}

impl BasisFile {
    fn field(&self, offset: usize, bytes: usize) -> usize {
        self.0[offset..][..bytes].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
    }

    /// The data whose four-byte position is at `offset`, followed by its length.
    fn span(&self, offset: usize, length_bytes: usize) -> &[u8] {
        &self.0[self.field(offset, 4)..][..self.field(offset + 4, length_bytes)]
    }

    /// The endpoint and selector codebooks.
    pub fn codebooks(&self) -> [Codebook<'_>; 2] {
        [39, 48]
            .map(|offset| Codebook { entries: self.field(offset, 2) as u16, data: self.span(offset + 2, 3) })
    }

    pub fn huffman_tables(&self) -> &[u8] {
        self.span(57, 4)
    }

    /// One for each image; in ETC1S with alpha, two.
    pub fn slices(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        const DESCRIPTION_BYTES: usize = 23;
        (0..self.field(14, 3)).map(|slice| self.span(self.field(65, 4) + DESCRIPTION_BYTES * slice + 13, 4))
    }
}

/// Compresses images of any sizes, on this thread alone: with more, ETC1S comes out differently.
#[allow(unsafe_code)]
pub fn compress(format: PixelFormat, images: &[Surface<'_>], options: &Options) -> Result<BasisFile, Error> {
    let invalid = |reason| Err(Error::Invalid { format, reason });
    for &Surface { texels, width, height } in images {
        if width.max(height) > MAX_SIDE {
            return invalid(format!("{width}×{height} is over {MAX_SIDE} a side; set a smaller max-size"));
        }
        if texels.is_empty() || texels.len() != width * height {
            return invalid(format!("{} texels do not make a {width}×{height} image", texels.len()));
        }
    }
    if images.is_empty() {
        return invalid("there is no image".into());
    }
    let (etc1s_quality, uastc_flags) = match options.effort {
        Effort::Fast => (64, sys::UastcPackFlags_PackUASTCLevelFastest),
        Effort::Balanced => (128, sys::UastcPackFlags_PackUASTCLevelFaster),
        Effort::Best => (255, sys::UastcPackFlags_PackUASTCLevelDefault),
    };

    static TABLES: Once = Once::new();
    // SAFETY: the library's tables are filled once, before any use. Each image has the size that it is
    // given as, and is copied. The two objects are used by this thread alone and deleted last, after the
    // output that the compressor owns has been copied.
    let file = unsafe {
        TABLES.call_once(|| sys::basisu_encoder_init());
        let params = sys::compressor_params_new();
        sys::compressor_params_set_status_output(params, false);
        sys::compressor_params_set_uastc(params, format == PixelFormat::Uastc);
        sys::compressor_params_set_quality_level(params, etc1s_quality);
        sys::compressor_params_set_pack_uastc_flags(params, uastc_flags);
        sys::compressor_params_set_perceptual(params, options.metric == Metric::Perceptual);
        sys::compressor_params_resize_source_image_list(params, images.len());
        for (index, surface) in (0..).zip(images) {
            let image = sys::compressor_params_get_or_create_source_image(params, index);
            sys::image_init(
                image,
                surface.texels.as_ptr().cast(),
                surface.width as u32,
                surface.height as u32,
                4,
            );
        }
        let compressor = sys::compressor_new(1);
        let done = sys::compressor_init(compressor, params)
            && sys::compressor_process(compressor) == sys::basisu_basis_compressor_error_code_cECSuccess;
        let file = done.then(|| {
            let output = sys::compressor_get_output_basis_file(compressor);
            std::slice::from_raw_parts(output.pData, output.length).to_vec()
        });
        sys::compressor_delete(compressor);
        sys::compressor_params_delete(params);
        file
    };
    file.map_or_else(|| invalid("the Basis Universal compressor failed".into()), |file| Ok(BasisFile(file)))
}
