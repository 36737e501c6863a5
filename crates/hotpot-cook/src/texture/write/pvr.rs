//! PVR 3 headers.

use hotpot_runtime::texture::Desc;
use hotpot_runtime::texture::note::Note;
use hotpot_runtime::texture::pvr::{
    Header, MAGIC, Metadata, NOTE_OWNER, ORIENTATION_KEY, PREMULTIPLIED, SIGNED_FLOAT, UNSIGNED_FLOAT,
};
use hotpot_runtime::{Family, PixelFormat};
use zerocopy::IntoBytes;

pub(super) fn header(desc: &Desc) -> Vec<u8> {
    const BYTE: u32 = 0;
    const SHORT: u32 = 4;
    let info = desc.format.info();
    let channel_type = match info.family {
        _ if desc.format == PixelFormat::Bc6h => UNSIGNED_FLOAT,
        Family::Float => SIGNED_FLOAT,
        _ if desc.format.is_compressed() || info.gl.data_type == PixelFormat::R8.info().gl.data_type => BYTE,
        _ => SHORT,
    };
    let item = |owner, key: u32, value: &[u8]| {
        [Metadata { owner, key: key.into(), size: (value.len() as u32).into() }.as_bytes(), value].concat()
    };
    let mut metadata = item(MAGIC, ORIENTATION_KEY, &[0, desc.bottom_up.into(), 0]);
    // The note is padded so that the texels start on a 16-byte boundary.
    let mut note = Note(desc).to_string().into_bytes();
    let before_note = size_of::<Header>() + metadata.len() + size_of::<Metadata>();
    note.resize((before_note + note.len()).next_multiple_of(16) - before_note, 0);
    metadata.extend(item(NOTE_OWNER, 0, &note));

    let header = Header {
        magic: MAGIC,
        flags: if desc.premultiplied { PREMULTIPLIED } else { 0 }.into(),
        pixel_format: info.pvr.expect("the recipe checked that the container holds the format").into(),
        color_space: (desc.color_space as u32).into(),
        channel_type: channel_type.into(),
        height: desc.height.into(),
        width: desc.width.into(),
        depth: desc.depth.into(),
        surfaces: desc.layers.into(),
        faces: desc.shape.faces().into(),
        levels: desc.levels.into(),
        metadata_size: (metadata.len() as u32).into(),
    };
    [header.as_bytes(), &metadata].concat()
}
