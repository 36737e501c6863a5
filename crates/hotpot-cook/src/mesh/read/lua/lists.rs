//! The vertex and index lists, which are nearly all of a Lua mesh.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::mesh::read::ABSENT;
use crate::mesh::read::stretches::in_stretches;
use crate::mesh::read::text::{Cursor, NOT_FINITE, Parsed, is_finite};

/// The numbers of one vertex, at the places below. Those that it does not give are [`ABSENT`].
pub type Vertex = [f32; 20];
pub const POSITION: usize = 0;
pub const NORMAL: usize = 3;
pub const TANGENT: usize = 6;
pub const BITANGENT: usize = 10;
pub const UV: usize = 13;
pub const COLOR: usize = 15;
pub const MATERIAL: usize = 19;

/// `key` in lower case and without underscores, or nothing if it is longer than any that is known.
pub fn plain_key<'b>(key: &[u8], buffer: &'b mut [u8; 32]) -> &'b [u8] {
    let letters = key.iter().filter(|&&byte| byte != b'_');
    let length = buffer.iter_mut().zip(letters).map(|(out, byte)| *out = byte.to_ascii_lowercase()).count();
    &buffer[..length % 32]
}

/// The first place and the number of places that a key fills, if it is known.
type Places = Option<(usize, usize)>;

fn places(key: &[u8]) -> Places {
    let axis = |letter: u8| usize::from(letter - b'x');
    Some(match *plain_key(key, &mut [0; 32]) {
        [letter @ b'x'..=b'z'] => (POSITION + axis(letter), 1),
        [b'n', letter @ b'x'..=b'z'] => (NORMAL + axis(letter), 1),
        [b't', letter @ b'x'..=b'z'] => (TANGENT + axis(letter), 1),
        [b'b', b't', letter @ b'x'..=b'z'] => (BITANGENT + axis(letter), 1),
        ref word => match word {
            b"position" | b"pos" => (POSITION, 3),
            b"normal" => (NORMAL, 3),
            b"tangent" => (TANGENT, 4),
            b"bitangent" | b"binormal" => (BITANGENT, 3),
            b"uv" | b"texcoord" | b"texcoords" => (UV, 2),
            b"color" | b"colour" => (COLOR, 4),
            b"u" => (UV, 1),
            b"v" => (UV + 1, 1),
            b"r" | b"red" => (COLOR, 1),
            b"g" | b"green" => (COLOR + 1, 1),
            b"b" | b"blue" => (COLOR + 2, 1),
            b"a" | b"alpha" => (COLOR + 3, 1),
            b"mat" | b"material" | b"shadinggroup" => (MATERIAL, 1),
            _ => return None,
        },
    })
}

/// Which component a key within an attribute's table names, as in `{ Red = 1 }` or `{ x = 1 }`.
fn component(key: &[u8]) -> usize {
    match key[0].to_ascii_lowercase() {
        b'x' | b'u' | b's' | b'r' => 0,
        b'y' | b'v' | b't' | b'g' => 1,
        b'z' | b'b' => 2,
        b'w' | b'a' => 3,
        _ => usize::MAX,
    }
}

#[derive(Default)]
pub struct VertexList<'a> {
    /// In runs, as they were parsed.
    pub vertices: Vec<Vec<Vertex>>,
    pub unknown_keys: BTreeSet<&'a [u8]>,
}

/// Parses one vertex after another.
#[derive(Default)]
struct VertexParser<'a> {
    /// The keys of the last vertex and their places: the next almost always has the same.
    last_keys: Vec<(&'a [u8], Places)>,
    unknown_keys: BTreeSet<&'a [u8]>,
    vertices: Vec<Vertex>,
    /// What is subtracted from the number at each place of a vertex.
    origin: [f64; 20],
}

impl<'a> VertexParser<'a> {
    /// Parses vertices up to the list's `}`, or until one starts at `until` or beyond. Returns where it stopped.
    fn run(&mut self, mut cursor: Cursor<'a>, until: usize) -> Parsed<usize> {
        while cursor.skip_blanks() != b'}' && cursor.at < until {
            self.vertex(&mut cursor)?;
            cursor.end_field()?;
        }
        Ok(cursor.at)
    }

    #[inline(always)]
    fn places(&mut self, field: usize, key: &'a [u8]) -> Places {
        match self.last_keys.get(field) {
            Some(&(last, places)) if last.len() == key.len() && last.iter().zip(key).all(|(a, b)| a == b) => {
                places
            }
            _ => {
                let places = places(key);
                self.unknown_keys.extend(places.is_none().then_some(key));
                self.last_keys.truncate(field);
                self.last_keys.push((key, places));
                places
            }
        }
    }

    #[inline(always)]
    fn vertex(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = *cursor;
        let (mut vertex, mut keyed, mut bare) = ([ABSENT; 20], 0, 0);
        cursor.open_table()?;
        while cursor.has_field() {
            let places = match cursor.key() {
                [] if bare == 3 => return Err(cursor.fault("a vertex without keys has only x, y and z")),
                [] => {
                    bare += 1;
                    Some((POSITION + bare - 1, 1))
                }
                key => {
                    keyed += 1;
                    self.places(keyed - 1, key)
                }
            };
            match places {
                Some((place, 1)) => vertex[place] = present(cursor.lua_number()? - self.origin[place]),
                Some((first, count)) => {
                    components(cursor, &mut vertex[first..first + count], &self.origin[first..])?
                }
                None => cursor.at = skip_value(*cursor)?,
            }
            cursor.end_field()?;
        }
        // Flat meshes have no z.
        if vertex[2].is_nan() {
            vertex[2] = (0.0 - self.origin[2]) as f32;
        }
        if !is_finite([vertex[0], vertex[1], vertex[2]]) {
            let is_absent = vertex[0].is_nan() || vertex[1].is_nan();
            return Err(start.fault(if is_absent { "a vertex has no position" } else { NOT_FINITE }));
        }
        self.vertices.push(vertex);
        Ok(())
    }
}

/// `nan` is kept as infinity, so that it is not taken for [`ABSENT`].
#[inline(always)]
fn present(number: f64) -> f32 {
    if number.is_nan() { f32::INFINITY } else { number as f32 }
}

#[inline(never)]
fn skip_value(mut cursor: Cursor) -> Parsed<usize> {
    cursor.value(3, false).map(|_| cursor.at)
}

/// A table of numbers, in order or by name, less `origin`. Those beyond `out` are dropped.
#[inline(always)]
fn components(cursor: &mut Cursor, out: &mut [f32], origin: &[f64]) -> Parsed<()> {
    cursor.open_table()?;
    let mut next = 0;
    while cursor.has_field() {
        let key = cursor.key();
        let (place, number) = (if key.is_empty() { next } else { component(key) }, cursor.lua_number()?);
        if let Some(out) = out.get_mut(place) {
            *out = present(number - origin[place]);
        }
        next += 1;
        cursor.end_field()?;
    }
    Ok(())
}

/// Parses the vertex list at the cursor, in parallel if it is long, with positions taken from `origin`.
/// Without `keep`, it is only checked.
///
/// Each thread starts where the text looks like the start of the first vertex.
pub fn vertices<'a>(cursor: &mut Cursor<'a>, keep: bool, origin: DVec3) -> Parsed<VertexList<'a>> {
    const STRETCH: usize = 128 << 10;
    cursor.open_table()?;
    cursor.skip_blanks();
    let opening = { *cursor }.take_while(|byte| !byte.is_ascii_digit() && byte != b'-').trim_ascii_end();
    let finder = memchr::memmem::Finder::new(&opening[..opening.len().min(64)]);
    let guess =
        |from: usize| Some(from + finder.find(&cursor.text[from..cursor.text.len().min(from + STRETCH)])?);
    let mut starts = vec![cursor.at];
    starts.extend((cursor.at..cursor.text.len()).step_by(STRETCH).skip(1).map_while(guess));

    let parsers = in_stretches(cursor, &starts, |number, cursor| {
        let mut parser = VertexParser::default();
        origin.write_to_slice(&mut parser.origin[POSITION..]);
        cursor.at = parser.run(*cursor, starts.get(number + 1).copied().unwrap_or(usize::MAX))?;
        Ok(if keep { parser } else { VertexParser::default() })
    })?;
    cursor.at += 1;
    let mut list = VertexList::default();
    for mut parser in parsers {
        list.vertices.push(parser.vertices);
        list.unknown_keys.append(&mut parser.unknown_keys);
    }
    Ok(list)
}

/// Parses the index list at the cursor, flat or by triangle, calling `take` with each index in order.
pub fn indices(outer: &mut Cursor, mut take: impl FnMut(f64) -> Result<(), String>) -> Parsed<()> {
    let mut cursor = *outer;
    cursor.open_table()?;
    while cursor.has_field() {
        let start = cursor;
        if cursor.eat(b'{') {
            let (mut corners, mut count) = ([(0, 0.0); 3], 0);
            while cursor.has_field() {
                let order = cursor.key().last().map_or(0, u8::to_ascii_lowercase);
                corners[count.min(2)] = (order, cursor.lua_number()?);
                count += 1;
                cursor.end_field()?;
            }
            if count != 3 {
                return Err(start.fault(format_args!("a triangle has {count} indices")));
            }
            // Named corners, such as u, v and w, may come in any order.
            corners.sort_by_key(|(order, _)| *order);
            corners.into_iter().try_for_each(|(_, index)| take(index))
        } else {
            take(cursor.lua_number()?)
        }
        .map_err(|message| start.fault(message))?;
        cursor.end_field()?;
    }
    *outer = cursor;
    Ok(())
}
