//! Lua's table syntax, read as data. Nothing is ever run.

use crate::mesh::read::text::{Cursor, Fault, Parsed, quote};

const MAX_DEPTH: usize = 32;
/// How the message of every fault that is legal Lua, but not plain data, ends.
const NOT_DATA: &str = "not supported: a Lua mesh is read as plain data and never run";

/// A small value, kept whole.
pub enum Value {
    Number(f64),
    Text(String),
    /// Fields, with their keys in lower case; those of a list have empty keys.
    Table(Vec<(String, Value)>),
    /// A boolean or `nil`.
    Other,
}

impl Value {
    pub fn fields(&self) -> &[(String, Value)] {
        if let Self::Table(fields) = self { fields } else { &[] }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl Fault {
    /// Whether the text is a program, rather than broken data.
    pub(super) fn is_code(&self) -> bool {
        self.message.ends_with(NOT_DATA)
    }
}

#[inline(always)]
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The contents and the length of the `[[ ]]` or `[==[ ]==]` that `text` starts with.
fn long_bracket(text: &[u8]) -> Option<(&[u8], usize)> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let inside = text[1 + level..].strip_prefix(b"[")?;
    let close = [b"]", &text[1..1 + level], b"]"].concat();
    let length = memchr::memmem::find(inside, &close).unwrap_or(inside.len());
    Some((&inside[..length], (length + 2 * close.len()).min(text.len())))
}

#[inline(never)]
fn comment_end(mut cursor: Cursor) -> usize {
    cursor.at += 2;
    match long_bracket(cursor.rest()) {
        Some((_, length)) => cursor.at + length,
        None => cursor.at + cursor.line_length(),
    }
}

impl<'a> Cursor<'a> {
    fn line_length(mut self) -> usize {
        self.line().len()
    }

    /// Steps over whitespace and comments, and returns the next byte.
    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) -> u8 {
        loop {
            match self.text.get(self.at) {
                Some(0..=b' ') => self.at += 1,
                Some(b'-') if self.text.get(self.at + 1) == Some(&b'-') => self.at = comment_end(*self),
                next => return next.copied().unwrap_or(b'\n'),
            }
        }
    }

    /// Steps past `return`, and any comments or prose before it.
    pub(super) fn skip_preamble(&mut self) -> Parsed<()> {
        loop {
            self.skip_blanks();
            let start = *self;
            if self.take_while(is_name_byte) == b"return" {
                return Ok(());
            }
            *self = start;
            if self.is_done() || self.line().iter().any(|byte| b"=({".contains(byte)) {
                return Err(start.unexpected("`return {`"));
            }
        }
    }

    /// A fault that names the Lua that is here, if it is code, and otherwise what should be here.
    #[cold]
    pub(super) fn unexpected(self, wanted: &str) -> Box<Fault> {
        let mut after = self;
        let name = after.take_while(is_name_byte);
        let is_name = name.first().is_some_and(|first| !first.is_ascii_digit());
        let what = match (self.rest(), name) {
            ([b'0', b'x' | b'X', ..] | [b'-', b'0', b'x' | b'X', ..], _) => "hexadecimal numbers are".into(),
            (_, b"nan" | b"NaN" | b"inf") => {
                return self.fault(format_args!("`{}` is not a finite number", quote(name)));
            }
            (_, b"function") => "functions are".into(),
            (_, b"true" | b"false" | b"nil") => return self.expected(wanted),
            _ if is_name => {
                after.take_while(|byte| is_name_byte(byte) || byte == b'.' || byte == b':');
                let name = quote(&self.text[self.at..after.at]);
                match after.skip_blanks() {
                    b'(' | b'"' => format!("function calls such as `{name}` are"),
                    b'=' if wanted.starts_with("`,`") => return self.expected(wanted),
                    _ => format!("variables such as `{name}` are"),
                }
            }
            ([b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'(' | b'#', ..] | [b'.', b'.', ..], _) => {
                "arithmetic is".into()
            }
            ([b'[', ..], _) => "keys in brackets, `[\"key\"] =`, are".into(),
            ([b';', ..], _) => "`;` separators are".into(),
            _ => return self.expected(wanted),
        };
        self.fault(format_args!("{what} {NOT_DATA}"))
    }

    /// Steps over `{`.
    #[inline(always)]
    pub(super) fn open_table(&mut self) -> Parsed<()> {
        if self.skip_blanks() != b'{' {
            return Err(self.unexpected("a table"));
        }
        self.at += 1;
        Ok(())
    }

    /// Steps to the next field and returns true, or past `}`.
    #[inline(always)]
    pub(super) fn has_field(&mut self) -> bool {
        if self.skip_blanks() == b'}' {
            self.at += 1;
            return false;
        }
        true
    }

    /// Steps over the comma after a field, unless the table ends.
    #[inline(always)]
    pub(super) fn end_field(&mut self) -> Parsed<()> {
        match self.skip_blanks() {
            b',' => self.at += 1,
            b'}' => {}
            _ => return Err(self.unexpected("`,` or `}`")),
        }
        Ok(())
    }

    /// Steps over `key =` if the field has one, and returns the key or nothing.
    #[inline(always)]
    pub(super) fn key(&mut self) -> &'a [u8] {
        if self.peek().is_ascii_alphabetic() || self.peek() == b'_' {
            let mut after = *self;
            let name = after.take_while(is_name_byte);
            if after.skip_blanks() == b'=' {
                self.at = after.at + 1;
                return name;
            }
        }
        &[]
    }

    #[inline(always)]
    pub(super) fn lua_number(&mut self) -> Parsed<f64> {
        self.skip_blanks();
        let start = *self;
        self.number().filter(|_| !is_name_byte(self.peek())).ok_or_else(|| start.unexpected("a number"))
    }

    fn string(&mut self) -> Parsed<String> {
        let (start, mut bytes) = (*self, Vec::new());
        loop {
            self.at += 1;
            match self.peek() {
                b'\n' | b'\r' => return Err(start.fault("a string is not closed")),
                byte if byte == start.peek() => break,
                // Only escaped quotes and backslashes matter in names; other pairs are kept, as in a Windows path.
                b'\\' if matches!(self.rest().get(1), Some(b'\\' | b'"' | b'\'')) => {
                    self.at += 1;
                    bytes.push(self.peek());
                }
                byte => bytes.push(byte),
            }
        }
        self.at += 1;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Any value. Tables come back empty unless `keep` is set.
    pub(super) fn value(&mut self, depth: usize, keep: bool) -> Parsed<Value> {
        match self.skip_blanks() {
            b'{' if depth == MAX_DEPTH => {
                Err(self.fault(format_args!("tables are nested more than {MAX_DEPTH} deep")))
            }
            b'{' => {
                self.at += 1;
                let mut fields = Vec::new();
                while self.has_field() {
                    let (key, value) = (self.key(), self.value(depth + 1, keep)?);
                    if keep {
                        fields.push((String::from_utf8_lossy(key).to_ascii_lowercase(), value));
                    }
                    self.end_field()?;
                }
                Ok(Value::Table(fields))
            }
            b'"' | b'\'' => self.string().map(Value::Text),
            b'[' => {
                let (text, length) = long_bracket(self.rest()).ok_or_else(|| self.unexpected("a value"))?;
                self.at += length;
                Ok(Value::Text(String::from_utf8_lossy(text).into_owned()))
            }
            b't' | b'f' | b'n'
                if matches!({ *self }.take_while(is_name_byte), b"true" | b"false" | b"nil") =>
            {
                self.take_while(is_name_byte);
                Ok(Value::Other)
            }
            _ => self.lua_number().map(Value::Number),
        }
    }
}
