//! The input of an encoder.

/// Rows of RGBA texels, top row first, with no padding.
#[derive(Clone, Copy, Debug)]
pub struct Surface<'a, T = u8> {
    /// `width * height` texels.
    pub texels: &'a [[T; 4]],
    /// Texels in a row; at least 1.
    pub width: usize,
    /// Rows; at least 1.
    pub height: usize,
}

/// A surface in the precision that a format takes: see [`takes_floats`](crate::takes_floats).
#[derive(Clone, Copy, Debug)]
pub enum Texels<'a> {
    /// Eight bits a channel.
    Bytes(Surface<'a, u8>),
    /// Finite floats, in which 1.0 is the top of a normalised format's range.
    Floats(Surface<'a, f32>),
}
