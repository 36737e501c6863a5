//! Parsing a run of whole OBJ statements, without knowing what came before it.

use glam::DVec3;
use hotpot_runtime::mesh::Topology;

use crate::mesh::geometry::check_face;
use crate::mesh::read::ABSENT;
use crate::mesh::read::far_off::relative;
use crate::mesh::read::text::{Cursor, NOT_FINITE, Parsed, is_finite, quote};

/// A corner that gives no such index.
pub const MISSING: u32 = u32::MAX;
/// Indices from 0 are below this, and so are the offsets of relative ones.
const INDEX_LIMIT: u32 = 1 << 29;
/// A relative index is kept as this plus its offset from the chunk's first item.
const RELATIVE: u32 = 1 << 31;

/// A stored index as an index from 0, for a chunk whose first item is number `base`. One that reaches
/// back past the start of the file comes out huge.
#[inline]
pub fn absolute(index: u32, base: u32) -> u32 {
    if index < INDEX_LIMIT { index } else { index.wrapping_sub(RELATIVE).wrapping_add(base) }
}

/// A statement that affects the elements after it.
#[derive(Clone)]
pub enum Change {
    Object(String),
    Material(String),
    Smoothing(u32),
    Library(String),
    Unsupported(String),
}

/// The points, lines or faces of a chunk.
#[derive(Clone, Default)]
pub struct Elements {
    /// The position, UV and normal index of each corner.
    pub corners: [Vec<u32>; 3],
    /// The first corner and the corner count of each face that is not a triangle.
    pub polygons: Vec<(u32, u32)>,
    /// How many corners there will be once polygons are triangles.
    pub final_count: usize,
}

#[derive(Clone, Default)]
pub struct Chunk {
    /// What is subtracted from every position.
    pub origin: DVec3,
    pub positions: Vec<[f32; 3]>,
    /// For as many positions as needed to reach the last that has a colour.
    pub colors: Vec<[f32; 4]>,
    /// The colours that ZBrush writes in comments.
    pub paint: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// Points, lines and faces.
    pub elements: [Elements; 3],
    /// Each with the [`Elements::final_count`] of points, lines and faces before it.
    pub changes: Vec<([usize; 3], Change)>,
    pub has_relative: bool,
}

/// Steps over spaces and continued line ends, and tells whether the statement goes on.
#[inline(always)]
fn has_more(cursor: &mut Cursor) -> bool {
    loop {
        match cursor.peek() {
            b' ' | b'\t' => cursor.at += 1,
            b'\n' | b'\r' | b'#' => return false,
            b'\\' => match continuation(cursor.rest()) {
                Some(length) => cursor.at += length,
                None => return true,
            },
            // Exporters pad files with NULs and end them with Ctrl-Z.
            0..b' ' => cursor.at += 1,
            _ => return true,
        }
    }
}

/// The length of a backslash and the line end after it.
#[cold]
fn continuation(text: &[u8]) -> Option<usize> {
    let blanks = text[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match text[1 + blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        [] => Some(blanks + 1),
        _ => None,
    }
}

#[inline(always)]
fn ends_word(cursor: &Cursor) -> bool {
    let byte = cursor.peek();
    byte <= b' ' || byte == b'#' || byte == b'\\'
}

/// Where a corner ends, if it repeats its first `length` digits as in `12/12/12`. Many exporters write
/// nothing else, and comparing is quicker than converting.
#[inline(always)]
fn end_of_repeats(start: Cursor, length: usize) -> Option<usize> {
    let text: &[u8; 32] = start.rest().first_chunk()?;
    let word = |at: usize| Cursor { text, at }.eight_bytes();
    if length > 7 || text[0] == b'-' {
        return None;
    }
    // The digits and a slash come again, and then a slash and the digits.
    let differences = (word(0) ^ word(length + 1)) | (word(length) ^ word(2 * length + 1));
    let end = 3 * length + 2;
    (differences << (56 - 8 * length) == 0 && text[length] == b'/' && text[end] <= b' ')
        .then_some(start.at + end)
}

/// Reads `least` numbers or more into `numbers`, and returns how many. Any beyond its size are dropped.
#[inline(always)]
fn numbers<const N: usize>(cursor: &mut Cursor, numbers: &mut [f64; N], least: usize) -> Parsed<usize> {
    let mut count = 0;
    while has_more(cursor) {
        let start = cursor.at;
        match cursor.number() {
            Some(value) if ends_word(cursor) => numbers[count.min(N - 1)] = value,
            _ => return Err(Cursor { at: start, ..*cursor }.expected("a number")),
        }
        count += 1;
    }
    if count < least { Err(cursor.expected("a number")) } else { Ok(count) }
}

/// The rest of a statement as a name, which may hold spaces and `#`.
fn name(cursor: &mut Cursor) -> String {
    let mut name = cursor.line_text().into_owned();
    while name.ends_with('\\') {
        name.pop();
        cursor.eat(b'\r');
        cursor.eat(b'\n');
        name.truncate(name.trim_end().len());
        name.extend([" ", &cursor.line_text()]);
    }
    name.trim().to_owned()
}

impl Chunk {
    /// How many positions, UVs and normals there are.
    #[inline(always)]
    pub fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    /// Empties the chunk but keeps its memory.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.colors.clear();
        self.paint.clear();
        self.uvs.clear();
        self.normals.clear();
        self.changes.clear();
        self.has_relative = false;
        for elements in &mut self.elements {
            elements.corners.iter_mut().for_each(Vec::clear);
            elements.polygons.clear();
            elements.final_count = 0;
        }
    }

    /// Adds the statement at the cursor, and steps past the byte that ends it.
    #[inline(always)]
    pub fn statement(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let start = *cursor;
        match cursor.eight_bytes().to_le_bytes() {
            [b'f', b' ' | b'\t', ..] => {
                cursor.at += 2;
                self.face(cursor)?;
            }
            [b'v', b' ' | b'\t', ..] => {
                cursor.at += 2;
                self.position(cursor)?;
            }
            [b'v', b't', b' ' | b'\t', ..] => {
                cursor.at += 3;
                self.uv(cursor)?;
            }
            [b'v', b'n', b' ' | b'\t', ..] => {
                cursor.at += 3;
                self.normal(cursor)?;
            }
            [b'\n' | b'\r' | b' ' | b'\t', ..] => {}
            _ => cursor.at = self.rare_statement(start)?,
        }
        // A comment is a statement of its own.
        cursor.at += usize::from(cursor.peek() != b'#');
        Ok(())
    }

    /// Returns where the statement ends.
    #[inline(never)]
    fn rare_statement(&mut self, mut cursor: Cursor) -> Parsed<usize> {
        let cursor = &mut cursor;
        if cursor.peek() == b'#' {
            if let Some(digits) = cursor.line().strip_prefix(b"#MRGB ") {
                let color = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
                let colors = digits.trim_ascii().chunks_exact(8).filter_map(color).map(u32::to_be_bytes);
                self.paint.extend(
                    colors.map(|[_mask, r, g, b]| [r, g, b, 255].map(|byte| f32::from(byte) / 255.0)),
                );
            }
            return Ok(cursor.at);
        }
        // Files that were joined together have byte order marks within.
        cursor.at += crate::mesh::read::text::bom_length(cursor.rest());
        if !has_more(cursor) {
            return Ok(cursor.at);
        }
        let start = *cursor;
        let change = match cursor.take_while(|byte| byte > b' ' && byte != b'\\') {
            b"v" => return self.position(cursor).map(|()| cursor.at),
            b"vt" => return self.uv(cursor).map(|()| cursor.at),
            b"vn" => return self.normal(cursor).map(|()| cursor.at),
            b"f" | b"fo" => return self.face(cursor).map(|()| cursor.at),
            b"l" => return self.points_or_lines(cursor, Topology::Lines).map(|()| cursor.at),
            b"p" => return self.points_or_lines(cursor, Topology::Points).map(|()| cursor.at),
            b"o" => Change::Object(name(cursor)),
            b"usemtl" => Change::Material(name(cursor)),
            b"mtllib" => Change::Library(name(cursor)),
            b"s" => {
                Change::Smoothing(match name(cursor).to_ascii_lowercase().split([' ', '\t', '#']).next() {
                    Some("off" | "null" | "") | None => 0,
                    Some(group) => group.parse::<u32>().map_or(1, |group| group.min(u32::MAX - 1)),
                })
            }
            b"g" => {
                name(cursor);
                return Ok(cursor.at);
            }
            word if word.first().is_some_and(u8::is_ascii_alphabetic)
                && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
            {
                name(cursor);
                Change::Unsupported(quote(word))
            }
            _ => return Err(start.expected("an OBJ statement")),
        };
        self.changes.push((self.elements.each_ref().map(|elements| elements.final_count), change));
        Ok(cursor.at)
    }

    #[inline(always)]
    fn position(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut values = [ABSENT.into(); 8];
        let count = numbers(cursor, &mut values, 3)?;
        let [x, y, z, red, green, blue, alpha, _] = values;
        let position = relative([x, y, z], self.origin);
        if !is_finite(position) {
            return Err(cursor.fault(NOT_FINITE));
        }
        // A fourth number alone is the weight of a curve's control point.
        if count >= 6 {
            self.colors.resize(self.positions.len(), [ABSENT; 4]);
            self.colors.push([red, green, blue, alpha].map(|value| value as f32));
        }
        self.positions.push(position);
        Ok(())
    }

    #[inline(always)]
    fn uv(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut values = [0.0; 3];
        numbers(cursor, &mut values, 1)?;
        self.uvs.push([values[0] as f32, values[1] as f32]);
        Ok(())
    }

    #[inline(always)]
    fn normal(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut values = [0.0; 4];
        numbers(cursor, &mut values, 3)?;
        self.normals.push([values[0] as f32, values[1] as f32, values[2] as f32]);
        Ok(())
    }

    /// The index at the cursor, into the positions, UVs or normals.
    #[inline(always)]
    fn index(&mut self, cursor: &mut Cursor, list: usize) -> Parsed<u32> {
        let start = *cursor;
        let (value, digits) = cursor.digits();
        if value > 0 && digits < 8 {
            return Ok(value as u32 - 1);
        }
        let index;
        (index, cursor.at) = self.long_or_relative_index(start, list)?;
        Ok(index)
    }

    #[inline(never)]
    fn long_or_relative_index(&mut self, start: Cursor, list: usize) -> Parsed<(u32, usize)> {
        let mut cursor = start;
        let is_relative = !cursor.eat(b'+') && cursor.eat(b'-');
        let digits = cursor.take_while(|byte| byte.is_ascii_digit());
        let value = digits
            .iter()
            .fold(0_u32, |value, digit| value.saturating_mul(10).saturating_add(u32::from(digit - b'0')));
        self.has_relative |= is_relative;
        match value {
            _ if digits.is_empty() && list > 0 && cursor.at == start.at => Ok((MISSING, cursor.at)),
            _ if digits.is_empty() => Err(start.expected("an index")),
            0 => Err(start.fault("index 0 is out of range: OBJ counts from 1")),
            INDEX_LIMIT.. => Err(start.fault(format_args!("index {} is out of range", quote(digits)))),
            _ if is_relative => Ok((RELATIVE + self.counts()[list] as u32 - value, cursor.at)),
            _ => Ok((value - 1, cursor.at)),
        }
    }

    #[inline(always)]
    fn corner(&mut self, cursor: &mut Cursor) -> Parsed<[u32; 3]> {
        let start = *cursor;
        let mut corner = [self.index(cursor, 0)?, MISSING, MISSING];
        if let Some(end) = end_of_repeats(start, cursor.at - start.at) {
            cursor.at = end;
            corner = [corner[0]; 3];
        } else if cursor.peek() == b'/' {
            cursor.at += 1;
            if cursor.peek() != b'/' {
                corner[1] = self.index(cursor, 1)?;
            }
            if cursor.peek() == b'/' {
                cursor.at += 1;
                corner[2] = self.index(cursor, 2)?;
            }
        }
        if ends_word(cursor) { Ok(corner) } else { Err(start.expected("an index")) }
    }

    #[inline(always)]
    fn face(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let first = self.elements[2].corners[0].len();
        while has_more(cursor) {
            let corner = self.corner(cursor)?;
            self.elements[2].push(corner);
        }
        let faces = &mut self.elements[2];
        match faces.corners[0].len() - first {
            3 => faces.final_count += 3,
            count => {
                check_face(count).map_err(|message| cursor.fault(message))?;
                faces.polygons.push((first as u32, count as u32));
                faces.final_count += 3 * (count - 2);
            }
        }
        Ok(())
    }

    fn points_or_lines(&mut self, cursor: &mut Cursor, topology: Topology) -> Parsed<()> {
        let mut corners = Vec::new();
        while has_more(cursor) {
            corners.push(self.corner(cursor)?);
        }
        if corners.len() < topology.corners() {
            return Err(cursor.expected("an index"));
        }
        let elements = &mut self.elements[topology.corners() - 1];
        corners.windows(topology.corners()).flatten().for_each(|&corner| elements.push(corner));
        elements.final_count = elements.corners[0].len();
        Ok(())
    }
}

impl Elements {
    #[inline(always)]
    fn push(&mut self, corner: [u32; 3]) {
        let [positions, uvs, normals] = &mut self.corners;
        positions.push(corner[0]);
        uvs.push(corner[1]);
        normals.push(corner[2]);
    }
}
