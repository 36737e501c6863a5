//! Numbers and words in text files.

use std::borrow::Cow;

use crate::Error;

/// The length of the UTF-8 byte order mark, if `text` starts with one.
pub fn bom_length(text: &[u8]) -> usize {
    if text.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
}

/// How many lines end within `text`.
pub fn count_lines(text: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n')).count() as u64
}

/// What is wrong at a place in a text. Lines are only counted once there is a fault to report.
pub struct Fault {
    pub at: usize,
    pub message: String,
}

/// The result of parsing.
pub type Parsed<T> = Result<T, Box<Fault>>;

impl Fault {
    pub fn in_text(self, text: &[u8]) -> Error {
        Error::new(self.message).at_line(1 + count_lines(&text[..self.at.min(text.len())]))
    }
}

/// A place in a text.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// At the start, after any byte order mark.
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: bom_length(text) }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte, or a line feed at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    /// Steps over `byte` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    /// Steps over the bytes that pass `test`, and returns them.
    #[inline(always)]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Steps over spaces, line ends and other control characters.
    #[inline(always)]
    pub fn skip_whitespace(&mut self) {
        self.take_while(|byte| byte <= b' ');
    }

    /// The next run of anything but whitespace, on this line or a later one.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_whitespace();
        self.take_while(|byte| byte > b' ')
    }

    /// Steps to the end of the line, and returns what was left of it.
    #[inline]
    pub fn line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// The rest of the line as trimmed text.
    pub fn line_text(&mut self) -> Cow<'a, str> {
        String::from_utf8_lossy(trim(self.line()))
    }

    /// The next eight bytes, the first lowest, with zeros past the end.
    #[inline(always)]
    pub fn eight_bytes(&self) -> u64 {
        #[cold]
        fn padded(rest: &[u8]) -> u64 {
            rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
        }
        match self.text.get(self.at..self.at.wrapping_add(8)).and_then(<[u8]>::first_chunk) {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => padded(self.rest()),
        }
    }

    /// Steps over up to eight digits at once, and returns their value and their count.
    #[inline(always)]
    pub fn digits(&mut self) -> (u64, usize) {
        const EACH: u64 = u64::MAX / 255;
        let values = self.eight_bytes() ^ (EACH * b'0' as u64);
        let count = ((values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)).trailing_zeros() / 8;
        self.at += count as usize;
        // With the digits at the top, three multiplications join them into pairs, fours and an eight.
        let ones = values.unbounded_shl(64 - 8 * count);
        let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
    }

    /// Steps over a decimal number, which may be `nan` or `inf`.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        const POWERS: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
        let start = self.at;
        let sign = u64::from(self.eat(b'-')) << 63;
        // Most numbers have one digit before the point, and a branch lets the CPU run ahead of counting.
        let (whole, whole_digits) = match self.rest() {
            [digit @ b'0'..=b'9', b'.', ..] => {
                self.at += 1;
                (u64::from(digit - b'0'), 1)
            }
            _ => self.digits(),
        };
        let (fraction, fraction_digits) = if self.peek() == b'.' {
            self.at += 1;
            self.digits()
        } else {
            (0, 0)
        };
        if (1..8).contains(&(whole_digits | fraction_digits)) && self.peek() | 0x20 != b'e' {
            // Both operands are exact, so the quotient is correctly rounded.
            let power = POWERS[fraction_digits % 8];
            let magnitude = (whole * power + fraction) as i64 as f64 / power as i64 as f64;
            return Some(f64::from_bits(magnitude.to_bits() | sign));
        }
        self.at = start;
        let (value, length) = long_number(self.rest())?;
        self.at += length;
        Some(value)
    }

    /// A number that is a word of its own, on this line or a later one.
    #[inline(always)]
    pub fn word_number(&mut self) -> Parsed<f64> {
        self.skip_whitespace();
        let start = *self;
        self.number().filter(|_| self.peek() <= b' ').ok_or_else(|| start.expected("a number"))
    }

    #[cold]
    pub fn fault(self, message: impl ToString) -> Box<Fault> {
        Box::new(Fault { at: self.at, message: message.to_string() })
    }

    /// A fault that quotes what is here instead of `what`.
    #[cold]
    pub fn expected(self, what: &str) -> Box<Fault> {
        let word = { self }.take_while(|byte| byte > b' ');
        self.fault(match self.peek() {
            _ if self.is_done() => format!("expected {what}, but the file ends"),
            b'\n' | b'\r' => format!("expected {what}, but the line ends"),
            _ => format!("expected {what}, not `{}`", quote(word)),
        })
    }
}

/// `text` without the spaces and control characters at its ends, such as the NULs that pad a name.
pub fn trim(text: &[u8]) -> &[u8] {
    let is_shown = |byte: &u8| *byte > b' ';
    let text = &text[text.iter().position(is_shown).unwrap_or(text.len())..];
    &text[..text.iter().rposition(is_shown).map_or(0, |last| last + 1)]
}

#[inline(never)]
fn long_number(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(text).ok()
}

/// The start of some bytes, fit for a message.
pub fn quote(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(32)]).replace(char::is_control, "?")
}

/// The fault of a position that is infinite or not a number.
pub const NOT_FINITE: &str = "a position is not a finite number";

#[inline(always)]
pub fn is_finite([x, y, z]: [f32; 3]) -> bool {
    x.is_finite() & y.is_finite() & z.is_finite()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Cursor;

    proptest! {
        #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn numbers_match_the_standard_library(
            number in "[-+]?([0-9]{1,10}(\\.[0-9]{0,10})?|\\.[0-9]{1,10})([eE][-+]?[0-9]{1,3})?",
            after in "|[ ,/}\n][0-9 ]{0,9}",
        ) {
            let text = format!("{number}{after}");
            let mut cursor = Cursor::new(text.as_bytes());
            prop_assert_eq!(cursor.number().map(f64::to_bits), Some(number.parse::<f64>()?.to_bits()));
            prop_assert_eq!(cursor.at, number.len());
        }
    }
}
