//! KTX 1 headers and padding, and the key-value data that KTX 2 shares.

use hotpot_runtime::texture::ktx::{ENDIANNESS, Header, MAGIC, NOTE_KEY, ORIENTATION_KEY};
use hotpot_runtime::texture::note::Note;
use hotpot_runtime::texture::{Desc, Layout, Shape};
use zerocopy::IntoBytes;

pub(super) fn header(desc: &Desc) -> Vec<u8> {
    let (info, gl) = (desc.format.info(), desc.format.info().gl);
    let axes = "STR".chars().zip(directions(desc).chars()).map(|(axis, way)| format!("{axis}={way}"));
    let key_values = key_values(desc, &axes.collect::<Vec<_>>().join(","), NOTE_KEY);
    let base_format = match info.channels {
        _ if !desc.format.is_compressed() => gl.format,
        "r" => 0x1903,
        "rg" => 0x8227,
        "rgb" => 0x1907,
        _ => 0x1908,
    };
    let type_size = match gl.data_type {
        0 | 0x1401 => 1,
        0x1406 => 4,
        _ => 2,
    };
    let header = Header {
        magic: MAGIC,
        endianness: ENDIANNESS.into(),
        gl_type: gl.data_type.into(),
        gl_type_size: type_size.into(),
        gl_format: gl.format.into(),
        gl_internal_format: desc.color_space.pick(gl.internal).unwrap_or(0).into(),
        gl_base_internal_format: base_format.into(),
        extent: desc.into(),
        key_value_bytes: (key_values.len() as u32).into(),
    };
    [header.as_bytes(), &key_values].concat()
}

/// A letter for the way that each axis runs.
pub(super) fn directions(desc: &Desc) -> &'static str {
    let all = if desc.bottom_up { "rui" } else { "rdi" };
    if desc.shape == Shape::D3 { all } else { &all[..2] }
}

/// The orientation and the note, in the order of their keys as KTX 2 requires.
pub(super) fn key_values(desc: &Desc, orientation: &str, note_key: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in [format!("{ORIENTATION_KEY}\0{orientation}\0"), format!("{note_key}\0{}\0", Note(desc))] {
        bytes.extend((entry.len() as u32).to_le_bytes());
        bytes.extend(entry.bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

/// Writes each level's size, and moves rows that were written back to back out to their padded places.
pub(super) fn finish(desc: &Desc, layout: Layout<'_>, file: &mut [u8]) {
    for level in 0..desc.levels {
        let [width, height, _] = desc.level_size(level);
        let (start, image_bytes) =
            (layout.image(desc, level, 0).start as usize, layout.image_bytes(desc, level) as usize);
        let level_bytes = image_bytes * desc.images() as usize;
        // The size of a plain cube map's level is that of one face.
        let size = if desc.shape == Shape::Cube { image_bytes } else { level_bytes };
        file[start - 4..start].copy_from_slice(&(size as u32).to_le_bytes());

        let (tight, pitch) = (desc.format.row_bytes(width) as usize, layout.row_pitch(desc, level) as usize);
        if tight != pitch {
            for slice in file[start..start + level_bytes].chunks_exact_mut(pitch * height as usize) {
                for row in (0..height as usize).rev() {
                    slice.copy_within(row * tight..(row + 1) * tight, row * pitch);
                    slice[row * pitch + tight..(row + 1) * pitch].fill(0);
                }
            }
        }
    }
}
