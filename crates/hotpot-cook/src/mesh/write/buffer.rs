//! Bytes that are laid out first and filled in later, in parallel and in their final place.

use rayon::prelude::*;

use crate::Result;
use crate::error::bail;

type Fill<'a> = Box<dyn Fn(&mut [u8]) + Sync + 'a>;

/// A run of pieces, each aligned to four bytes.
#[derive(Default)]
pub struct Buffer<'a> {
    pieces: Vec<(usize, Fill<'a>)>,
    size: usize,
}

impl<'a> Buffer<'a> {
    /// The size so far: a multiple of four.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Reserves `size` zeroed bytes for `fill`, and returns their offset.
    pub fn reserve(&mut self, size: usize, fill: impl Fn(&mut [u8]) + Sync + 'a) -> usize {
        self.pieces.push((size, Box::new(fill)));
        let offset = self.size;
        self.size += size.next_multiple_of(4);
        offset
    }

    /// Adds bytes, and returns their offset.
    pub fn push(&mut self, bytes: impl AsRef<[u8]> + Sync + 'a) -> usize {
        self.reserve(bytes.as_ref().len(), move |out| out.copy_from_slice(bytes.as_ref()))
    }

    /// Adds another buffer, and returns its offset.
    pub fn append(&mut self, other: Self) -> usize {
        self.pieces.extend(other.pieces);
        self.size += other.size;
        self.size - other.size
    }

    /// Fills every piece.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        if u32::try_from(self.size).is_err() {
            bail!("the cooked model would be over 4 GiB, which its format cannot address: split the source");
        }
        let mut bytes = vec![0; self.size];
        let mut rest = &mut bytes[..];
        let shares = self.pieces.iter().filter_map(|(size, fill)| {
            Some((&mut rest.split_off_mut(..size.next_multiple_of(4))?[..*size], fill))
        });
        shares.collect::<Vec<_>>().into_par_iter().for_each(|(out, fill)| fill(out));
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn four_gibibytes_are_refused_before_they_are_allocated() {
        let mut buffer = super::Buffer::default();
        buffer.reserve(u32::MAX as usize, |_| unreachable!());
        assert!(buffer.into_bytes().is_err_and(|error| error.message.contains("4 GiB")));
    }
}
