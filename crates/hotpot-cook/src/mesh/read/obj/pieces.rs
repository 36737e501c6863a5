//! Reading an OBJ file in pieces, in parallel, without ever holding all of its text.

use glam::DVec3;
use rayon::prelude::*;

use super::chunk::{Change, Chunk, MISSING};
use crate::mesh::Input;
use crate::mesh::read::Wanted;
use crate::mesh::read::text::{Cursor, Fault, Parsed, count_lines};
use crate::{Error, Result};

/// Small enough to be parsed from a core's own cache, just after it is read.
const PIECE_SIZE: u64 = 128 << 10;

/// The statements that start in one stretch of the file.
pub struct Piece {
    pub number: u64,
    pub chunk: Chunk,
    /// For points, lines and faces, how the corners index positions, UVs and normals.
    pub indexing: [[Indexing; 3]; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Indexing {
    /// Not at all.
    Missing,
    /// As they do positions, so the chunk has no list for it.
    AsPositions,
    Own,
}

/// Parses the whole file, with positions taken from `origin`.
pub fn parse(input: &dyn Input, wanted: Wanted, origin: DVec3) -> Result<Vec<Piece>> {
    let parse_piece = |(buffer, scratch): &mut (Vec<u8>, Chunk), number| {
        let (text, offset) = read(input, number, buffer)?;
        scratch.clear();
        scratch.origin = origin;
        if wanted != Wanted::Materials || memchr::memmem::find(text, b"mtllib").is_some() {
            parse_text(text, scratch).map_err(|fault| locate(input, offset, *fault))?;
        } else if memchr::memmem::find(text, b"usemtl").is_some() {
            // All that counts is that there is a material, for which a library may have to be found.
            scratch.changes.push(([0; 3], Change::Material(String::new())));
        }
        Ok(Piece::copied_from(number, scratch))
    };
    // Each thread takes the next piece, so all finish together and each needs only one set of buffers.
    let numbers = (0..input.size().div_ceil(PIECE_SIZE)).par_bridge();
    let mut pieces: Vec<_> = numbers
        .map_init(Default::default, |buffers, number| (number, parse_piece(buffers, number)))
        .collect();
    pieces.sort_by_cached_key(|(number, _)| *number);
    pieces.into_iter().map(|(_, piece)| piece).collect()
}

#[inline(never)]
fn parse_text(text: &[u8], chunk: &mut Chunk) -> Parsed<()> {
    let mut cursor = Cursor { text, at: 0 };
    while !cursor.is_done() {
        chunk.statement(&mut cursor)?;
    }
    Ok(())
}

impl Piece {
    /// Takes exactly as much memory as the chunk needs.
    fn copied_from(number: u64, scratch: &mut Chunk) -> Self {
        let indexing = scratch.elements.each_mut().map(|elements| {
            let [positions, others @ ..] = &mut elements.corners;
            let [uvs, normals] = others.each_mut().map(|indices| {
                let indexing = match indices {
                    _ if indices == positions => Indexing::AsPositions,
                    _ if indices.iter().fold(MISSING, |all, index| all & index) == MISSING => {
                        Indexing::Missing
                    }
                    _ => return Indexing::Own,
                };
                indices.clear();
                indexing
            });
            [Indexing::Own, uvs, normals]
        });
        Self { number, chunk: scratch.clone(), indexing }
    }

    /// The error `message`, at the statement that made a corner of the points, lines or faces.
    pub fn error_at_corner(&self, input: &dyn Input, kind: usize, corner: usize, message: String) -> Error {
        let (mut buffer, mut chunk) = (Vec::new(), Chunk::default());
        let Ok((text, offset)) = read(input, self.number, &mut buffer) else { return Error::new(message) };
        let (mut cursor, mut at) = (Cursor { text, at: 0 }, 0);
        while !cursor.is_done() && chunk.elements[kind].corners[0].len() <= corner {
            at = cursor.at;
            if chunk.statement(&mut cursor).is_err() {
                break;
            }
        }
        locate(input, offset, Fault { at, message })
    }
}

/// Where the first line that starts at `from` or later, and that continues no other, starts.
fn next_statement(text: &[u8], from: usize) -> Option<usize> {
    let ends = memchr::memchr_iter(b'\n', text.get(from - 1..)?).map(|at| from - 1 + at);
    let is_continued =
        |end: usize| text[..end].iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) == Some(&b'\\');
    ends.filter(|&end| !is_continued(end)).map(|end| end + 1).next()
}

/// The whole statements that start within a piece, and their offset in the file.
fn read<'b>(input: &dyn Input, number: u64, buffer: &'b mut Vec<u8>) -> Result<(&'b [u8], u64)> {
    // Neighbours must agree on their border, so each looks for it from the same distance back.
    const MARGIN: usize = 512;
    let before = if number == 0 { 0 } else { MARGIN };
    let offset = number * PIECE_SIZE - before as u64;
    let (available, own_end) = (input.size() - offset, before + PIECE_SIZE as usize);
    let mut filled = 0;
    let mut fill = |buffer: &mut Vec<u8>, wanted: usize| {
        let size = available.min(wanted as u64) as usize;
        if buffer.len() < size {
            buffer.resize(size, 0);
        }
        input.read_at(offset + filled as u64, &mut buffer[filled..size]).map_err(Error::new)?;
        filled = size;
        Ok::<_, Error>(size)
    };
    let mut size = fill(buffer, own_end + MARGIN)?;
    let start = if number == 0 { Some(0) } else { next_statement(&buffer[..size], MARGIN) };
    let Some(start) = start.filter(|&start| start < own_end) else { return Ok((&[], offset)) };
    let end = loop {
        let border = buffer[..size].get(own_end - MARGIN..).and_then(|text| next_statement(text, MARGIN));
        match border {
            Some(border) => break own_end - MARGIN + border,
            None if size as u64 == available => break size,
            None => size = fill(buffer, 2 * size)?,
        }
    };
    Ok((&buffer[start..end], offset + start as u64))
}

/// The error for a fault in the text at `offset`.
fn locate(input: &dyn Input, offset: u64, fault: Fault) -> Error {
    let (mut line, mut buffer, end) = (1, Vec::new(), (offset + fault.at as u64).min(input.size()));
    for start in (0..end).step_by(1 << 20) {
        // One byte more, lest a carriage return and its line feed count as two line ends.
        buffer.resize((end - start).min((1 << 20) + 1) as usize, 0);
        if input.read_at(start, &mut buffer).is_err() {
            return Error::new(fault.message);
        }
        line += count_lines(&buffer) - count_lines(buffer.get(1 << 20..).unwrap_or_default());
    }
    Error::new(fault.message).at_line(line)
}
