//! The header of a PLY file, and the numbers after it.

use crate::mesh::read::text::{Cursor, Parsed};
use crate::mesh::scene::MAX_ELEMENTS;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

pub struct Property {
    pub name: String,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that `comment TextureFile` lines name.
    pub textures: Vec<String>,
}

impl Scalar {
    fn parse(cursor: &mut Cursor) -> Parsed<Self> {
        cursor.skip_whitespace();
        let start = *cursor;
        Ok(match cursor.word() {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(start.expected("a PLY type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// Steps over one number.
    #[inline(always)]
    pub fn read(self, cursor: &mut Cursor, encoding: Encoding) -> Parsed<f64> {
        if encoding == Encoding::Text {
            return cursor.word_number();
        }
        let (word, size) = (cursor.eight_bytes(), self.size());
        if cursor.at + size > cursor.text.len() {
            return Err(cursor.fault("the file is cut short"));
        }
        cursor.at += size;
        let word = if encoding == Encoding::BigEndian { word.swap_bytes() >> (64 - 8 * size) } else { word };
        Ok(match self {
            Self::I8 => (word as i8).into(),
            Self::U8 => (word as u8).into(),
            Self::I16 => (word as i16).into(),
            Self::U16 => (word as u16).into(),
            Self::I32 => (word as i32).into(),
            Self::U32 => (word as u32).into(),
            Self::F32 => f32::from_bits(word as u32).into(),
            Self::F64 => f64::from_bits(word),
        })
    }
}

impl Header {
    /// Leaves the cursor at the first number.
    pub fn parse(cursor: &mut Cursor) -> Parsed<Self> {
        if !cursor.word().eq_ignore_ascii_case(b"ply") {
            return Err(Cursor::new(cursor.text).fault("not a PLY file"));
        }
        let mut header = Self { encoding: Encoding::Text, elements: Vec::new(), textures: Vec::new() };
        let name = |cursor: &mut Cursor| String::from_utf8_lossy(cursor.word()).to_ascii_lowercase();
        loop {
            cursor.skip_whitespace();
            let start = *cursor;
            match (cursor.word(), header.elements.last_mut()) {
                (b"format", _) => {
                    header.encoding = match cursor.word() {
                        b"ascii" => Encoding::Text,
                        b"binary_little_endian" => Encoding::LittleEndian,
                        b"binary_big_endian" => Encoding::BigEndian,
                        _ => return Err(start.fault("the format is not one that PLY has")),
                    };
                }
                (b"element", _) => {
                    let (name, count) = (name(cursor), cursor.word_number()?);
                    if count < 0.0 || count.fract() != 0.0 {
                        return Err(start.fault("an element's count must be a whole number"));
                    }
                    if count > MAX_ELEMENTS as f64 {
                        return Err(
                            start.fault(format_args!("an element has more than {MAX_ELEMENTS} items"))
                        );
                    }
                    header.elements.push(Element { name, count: count as usize, properties: Vec::new() });
                }
                (b"property", Some(element)) => {
                    let is_list = { *cursor }.word() == b"list" && !cursor.word().is_empty();
                    let length = is_list.then(|| Scalar::parse(cursor)).transpose()?;
                    let scalar = Scalar::parse(cursor)?;
                    element.properties.push(Property { name: name(cursor), length, scalar });
                }
                (b"comment" | b"obj_info", _) => {
                    header.textures.extend(
                        cursor.line_text().strip_prefix("TextureFile ").map(|path| path.trim().to_owned()),
                    );
                }
                (b"end_header", _) => break,
                _ => return Err(start.expected("a line of a PLY header")),
            }
            cursor.line();
        }
        cursor.line();
        // A line feed after a lone carriage return would be data, so go by how the first line ended.
        if cursor.eat(b'\r') && cursor.text.windows(5).take(4).any(|start| start == b"ply\r\n")
            || cursor.text[cursor.at - 1] != b'\r'
        {
            cursor.eat(b'\n');
        }

        let least_size = |property: &Property| match header.encoding {
            Encoding::Text => 2,
            _ => property.length.unwrap_or(property.scalar).size(),
        };
        let mut room = cursor.rest().len() + usize::from(header.encoding == Encoding::Text);
        for Element { name, count, properties } in &header.elements {
            let size = count.saturating_mul(properties.iter().map(least_size).sum());
            let cut_short = || {
                Cursor::new(cursor.text).fault(format_args!(
                    "the file is cut short: it has no room for {count} of the element `{name}`"
                ))
            };
            room = room.checked_sub(size).ok_or_else(cut_short)?;
        }
        Ok(header)
    }
}
