//! The runtime, on files that version 1 of each format wrote.
//!
//! Every later release must open the files in `v1`, so they are never cooked again. The packs each hold
//! the same small game: a texture, a skinned and animated model, an atlas of two pages, and some text.

mod damage;
mod fixtures;

const MESH: &[u8] = include_bytes!("v1/flag.hmesh");
const ATLAS: &[u8] = include_bytes!("v1/sprites.hatlas");
const PACK: &[u8] = include_bytes!("v1/plain.hpak");
const LZ4_PACK: &[u8] = include_bytes!("v1/lz4.hpak");
const ZSTD_PACK: &[u8] = include_bytes!("v1/zstd.hpak");
