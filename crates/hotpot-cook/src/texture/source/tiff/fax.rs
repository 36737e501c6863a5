//! The CCITT codings of black-and-white images (ITU-T T.4 and T.6), with the `fax` crate's code tables.

use std::convert::Infallible;

use fax::maps::{Mode, black, mode, white};
use fax::{BitReader, ByteReader};

use super::compression::Extent;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coding {
    /// Run lengths, with each row starting on a byte.
    Huffman,
    /// Run lengths, with an end-of-line code before each row.
    Group3,
    /// The same, and then a bit that says whether the row is coded against the one above.
    Group3Mixed,
    /// Every row is coded against the one above.
    Group4,
}

/// The places in a row where the colour changes. It starts white.
type Changes = Vec<usize>;

/// Sets a bit of `out`, which is all 0, for each black texel.
pub(super) fn decode(coding: Coding, packed: &[u8], extent: Extent, out: &mut [u8]) -> Option<()> {
    // Looking up the last code may peek past the end.
    let mut bits = ByteReader::new(packed.iter().chain(&[0; 2]).copied().map(Ok::<_, Infallible>)).ok()?;
    let (mut above, mut changes) = (Changes::new(), Changes::new());
    for row in out.chunks_exact_mut(extent.pitch) {
        match coding {
            Coding::Huffman => bits.consume(bits.bits_to_byte_boundary()).ok()?,
            Coding::Group3 | Coding::Group3Mixed if bits.peek(11)? == 0 => while take_bit(&mut bits)? == 0 {},
            _ => {}
        }
        if coding == Coding::Group4 || (coding == Coding::Group3Mixed && take_bit(&mut bits)? == 0) {
            read_differences(&mut bits, &above, &mut changes, extent.width)?;
        } else {
            let mut x = 0;
            while x < extent.width {
                x = read_run(&mut bits, &mut changes, x)?;
            }
        }
        for run in changes.chunks(2) {
            let end = run.get(1).map_or(extent.width, |&end| end.min(extent.width));
            (run[0]..end).for_each(|x| row[x / 8] |= 0x80 >> (x % 8));
        }
        std::mem::swap(&mut above, &mut changes);
        changes.clear();
    }
    Some(())
}

fn take_bit(bits: &mut impl BitReader) -> Option<u16> {
    bits.peek(1).filter(|_| bits.consume(1).is_ok())
}

fn change_at(changes: &mut Changes, x: usize) {
    // A run of no length is no change.
    if changes.pop_if(|last| *last == x).is_none() {
        changes.push(x);
    }
}

/// Reads a run of the current colour that starts at `x`, and gives its end.
fn read_run(bits: &mut impl BitReader, changes: &mut Changes, mut x: usize) -> Option<usize> {
    loop {
        let length = if changes.len().is_multiple_of(2) { white::decode(bits) } else { black::decode(bits) }?;
        x = x.checked_add(length.into())?;
        if length < 64 {
            change_at(changes, x);
            return Some(x);
        }
    }
}

/// Reads a row that is coded against the one above. The names `a0`, `b1` and `b2` are the standard's.
fn read_differences(
    bits: &mut impl BitReader,
    above: &[usize],
    changes: &mut Changes,
    width: usize,
) -> Option<()> {
    // At first it lies just left of the row.
    let mut a0 = None;
    while a0 < Some(width) {
        let next = above.partition_point(|&x| Some(x) <= a0);
        let next = next + (next + changes.len()) % 2;
        let [b1, b2] = [next, next + 1].map(|index| above.get(index).map_or(width, |&x| x.min(width)));
        a0 = Some(match mode::decode(bits)? {
            Mode::Pass => b2,
            Mode::Horizontal => {
                let a1 = read_run(bits, changes, a0.unwrap_or(0))?;
                read_run(bits, changes, a1)?
            }
            Mode::Vertical(offset) => {
                let a1 = b1.checked_add_signed(offset.into()).filter(|&a1| Some(a1) >= a0)?;
                change_at(changes, a1);
                a1
            }
            Mode::Extension | Mode::EOF => return None,
        });
    }
    Some(())
}
