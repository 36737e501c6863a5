//! Reads the PNG files that most art is saved as: 8 bits a channel, not interlaced, no palette.
//!
//! Undoing the filters is half of the `png` crate's time, and decoding is most of a fast cook.

use fearless_simd::{Level, dispatch};
use sirocco::Format;
use sirocco::inflate::Decoder;

use super::unfilter::{Batch, MARGIN, ROWS, output_pitch, unfilter};

/// How far back deflate may copy from.
const HISTORY: usize = 1 << 15;
/// How much is inflated between moves of the history, unless a batch needs more.
const WINDOW: usize = 1 << 17;
const MARGIN_BYTES: usize = 4 * MARGIN;
const TOO_FEW_ROWS: &str = "it has fewer rows than its header says";

/// Gives a file's rows as RGBA.
pub(in crate::texture::source) struct PlainRows<'a> {
    /// The chunks after the current one, and what is left of the current one's data.
    chunks: &'a [u8],
    compressed: &'a [u8],
    /// How much of zlib's header is yet to be passed. Its checksum is left too, as chunks have their own.
    header_left: usize,
    /// Absent once the stream has ended.
    inflater: Option<Box<Decoder>>,
    /// A margin, then inflated bytes up to `filled`, of which those from `taken` are yet to be unfiltered.
    inflated: Vec<u8>,
    taken: usize,
    filled: usize,
    width: usize,
    channels: usize,
    rows_left: usize,
    /// The last batch, and the next of its rows to give.
    texels: Vec<[u8; 4]>,
    next_row: usize,
}

impl<'a> PlainRows<'a> {
    /// `file` has a header that the `png` crate has accepted.
    pub fn new(file: &'a [u8], [width, height]: [usize; 2], channels: usize) -> Self {
        let pitch = 1 + width * channels;
        let room = (HISTORY + WINDOW.max(ROWS * pitch)).min(height.next_multiple_of(ROWS) * pitch);
        Self {
            chunks: &file[8..],
            compressed: &[],
            header_left: 2,
            inflater: Some(Box::new(Decoder::new(Format::Deflate))),
            inflated: vec![0; room + 2 * MARGIN_BYTES],
            taken: MARGIN_BYTES,
            filled: MARGIN_BYTES,
            width,
            channels,
            rows_left: height,
            texels: vec![[0; 4]; (ROWS + 1) * output_pitch(width)],
            next_row: ROWS,
        }
    }

    pub fn next(&mut self) -> Result<&[u8], String> {
        if self.next_row == ROWS {
            self.next_batch()?;
        }
        self.next_row += 1;
        Ok(self.texels[self.next_row * output_pitch(self.width) + MARGIN..][..self.width].as_flattened())
    }

    fn next_batch(&mut self) -> Result<(), String> {
        let (pitch, rows) = (1 + self.width * self.channels, self.rows_left.min(ROWS));
        if self.taken + ROWS * pitch + MARGIN_BYTES > self.inflated.len() {
            let inflater = self.inflater.as_mut().ok_or(TOO_FEW_ROWS)?;
            self.filled -= inflater.make_room(&mut self.inflated[MARGIN_BYTES..self.filled]);
            self.taken = self.filled;
        }
        self.inflate_until(self.taken + rows * pitch)?;
        if let Some(kind) =
            self.inflated[self.taken..].iter().step_by(pitch).take(rows).find(|&&kind| kind > 4)
        {
            return Err(format!("a row has the unknown filter type {kind}"));
        }
        self.texels.copy_within(ROWS * output_pitch(self.width).., 0);
        let bytes = &self.inflated[self.taken - MARGIN_BYTES..];
        let batch = Batch { bytes, pitch, width: self.width, channels: self.channels };
        dispatch!(Level::new(), simd => unfilter(simd, &batch, &mut self.texels));
        (self.taken, self.rows_left, self.next_row) = (self.filled, self.rows_left - rows, 0);
        Ok(())
    }

    fn inflate_until(&mut self, end: usize) -> Result<(), String> {
        loop {
            let inflater = self.inflater.as_mut().ok_or(TOO_FEW_ROWS)?;
            let progress = inflater.decompress(self.compressed, &mut self.inflated[MARGIN_BYTES..end], false);
            let progress = progress.map_err(|error| format!("its compressed data is damaged ({error})"))?;
            self.compressed = &self.compressed[progress.consumed..];
            self.filled += progress.output.len();
            self.inflater.take_if(|_| progress.done);
            if self.filled == end {
                return Ok(());
            } else if self.inflater.is_some() && self.compressed.is_empty() {
                let data = self.next_data()?;
                let header = self.header_left.min(data.len());
                (self.compressed, self.header_left) = (&data[header..], self.header_left - header);
            }
        }
    }

    /// The contents of the next `IDAT` chunk.
    fn next_data(&mut self) -> Result<&'a [u8], &'static str> {
        loop {
            let split = self.chunks.split_first_chunk().and_then(|(length, rest)| {
                let (chunk, rest) =
                    rest.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
                Some((chunk, rest.split_first_chunk()?))
            });
            let (chunk, (checksum, rest)) = split.ok_or("it is cut short")?;
            self.chunks = rest;
            match chunk.strip_prefix(b"IDAT") {
                Some(data) if crc32fast::hash(chunk) == u32::from_be_bytes(*checksum) => return Ok(data),
                Some(_) => return Err("a chunk's checksum is wrong"),
                None => {}
            }
        }
    }
}
