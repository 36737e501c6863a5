//! Targets and peers for ASTC. The peer is the very library that `best` calls, so those rows show what hotpot
//! adds to it.

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};
use hotpot_codec::Effort::{Balanced, Best, Fast};
use hotpot_runtime::PixelFormat::{self, *};

use crate::corpus::Image;
use crate::row::{Job, Peer, Quality, Row};

const FASTEST: Peer = Peer::new("astcenc fastest", |image, format| astcenc(image, format, Preset::Fastest));
const FAST: Peer = Peer::new("astcenc fast", |image, format| astcenc(image, format, Preset::Fast));
const THOROUGH: Peer =
    Peer::new("astcenc thorough", |image, format| astcenc(image, format, Preset::Thorough));

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (format, least) in [(Astc4x4, 43.45), (Astc6x6, 36.4)] {
        rows.extend([
            Row::new(format, Fast, Quality::Photo(least), 2.0, &[FASTEST]),
            Row::new(format, Fast, Quality::Peer, 2.0, &[FASTEST]).over_rgba(),
            balanced(format),
            balanced(format).over_rgba(),
            Row { folders: &["photo"], ..Row::new(format, Best, Quality::Peer, 1.0, &[THOROUGH]) },
        ]);
    }
    // The other sizes that presets choose.
    rows.extend([Astc5x5, Astc8x6, Astc8x8, Astc10x10, Astc12x12].map(balanced));
    rows
}

fn balanced(format: PixelFormat) -> Row {
    Row::new(format, Balanced, Quality::Peer, 2.0, &[FAST])
}

fn astcenc(image: &Image, format: PixelFormat, preset: Preset) -> Job<'_> {
    let (info, flags) = (format.info(), Flags::SELF_DECOMPRESS_ONLY);
    let config = config_init(Profile::Ldr, info.block_width, info.block_height, 1, preset, flags);
    let mut context = config.and_then(|config| Context::new(&config)).expect("a legal block size");
    let mut texels = image.texels.clone();
    Box::new(move |out| {
        let mut slice = texels.as_mut_ptr().cast();
        let (dim_x, dim_y) = (image.width as u32, image.height as u32);
        let mut input = astcenc_image {
            dim_x,
            dim_y,
            dim_z: 1,
            data_type: astcenc_type_ASTCENC_TYPE_U8,
            data: &mut slice,
        };
        context.compress(&mut input, Swizzle::IDENTITY, out).expect("room for the blocks");
    })
}
