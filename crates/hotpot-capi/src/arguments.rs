//! What C passes in, and how results go back.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use crate::status::{Failure, Result, guard, hotpot_status};

/// Where a result goes.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Private to the library. It may be copied along with the struct that holds it, except in an asset.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct hotpot_internal {
    tag: u64,
    words: [MaybeUninit<u64>; 20],
}

/// A Rust value that lives inside a C struct, so that opening a file allocates nothing.
pub trait Held: Sized {
    /// Differs for each type, and from the zeros that a failed call leaves.
    const TAG: [u8; 8];
    /// What messages call the struct.
    const NAME: &str;
}

impl hotpot_internal {
    #[inline]
    pub(crate) fn new<T: Held>(value: T) -> Self {
        let mut words = [MaybeUninit::<u64>::uninit(); _];
        const { assert!(size_of::<T>() + 8 <= size_of::<Self>() && align_of::<T>() <= align_of::<u64>()) };
        // SAFETY: the words are large enough and aligned for a `T`.
        unsafe { words.as_mut_ptr().cast::<T>().write(value) };
        Self { tag: u64::from_le_bytes(T::TAG), words }
    }

    /// The value in the struct, which may be NULL, that `internal` is part of.
    #[inline]
    pub(crate) fn of<T: Held>(internal: Option<&Self>) -> Result<&T> {
        let internal = internal.filter(|internal| internal.tag == u64::from_le_bytes(T::TAG));
        let internal =
            internal.ok_or_else(|| Failure::argument(format_args!("the {} is not open", T::NAME)))?;
        // SAFETY: only `new::<T>` sets this tag.
        Ok(unsafe { &*internal.words.as_ptr().cast::<T>() })
    }

    /// Moves the value out, if there is one.
    #[inline]
    pub(crate) fn take<T: Held>(&mut self) -> Option<T> {
        // SAFETY: only `new::<T>` sets this tag, and clearing it keeps the value from being read twice.
        (std::mem::take(&mut self.tag) == u64::from_le_bytes(T::TAG))
            .then(|| unsafe { self.words.as_ptr().cast::<T>().read() })
    }
}

/// Runs the body of an exported function that has a result, which is zeroed if it fails.
#[inline]
pub fn give<T>(out: Out<'_, T>, body: impl FnOnce() -> Result<T>) -> hotpot_status {
    let Some(out) = out else { return guard(|| Err(null("the result"))) };
    let status = guard(|| body().map(|value| _ = out.write(value)));
    if status != hotpot_status::HOTPOT_OK {
        *out = MaybeUninit::zeroed();
    }
    status
}

pub fn null(what: &str) -> Failure {
    Failure::argument(format_args!("{what} is NULL"))
}

pub fn out_of_range(what: &str, index: u32) -> Failure {
    Failure::argument(format_args!("there is no {what} {index}"))
}

/// One of `items`, which messages call `what`.
pub fn nth<'a, T>(items: &'a [T], index: u32, what: &str) -> Result<&'a T> {
    items.get(index as usize).ok_or_else(|| out_of_range(what, index))
}

/// The caller's bytes, which must outlive every use of the result.
#[inline]
pub unsafe fn bytes(data: *const c_void, size: usize) -> Result<&'static [u8]> {
    match size {
        0 => Ok(&[]),
        _ if data.is_null() => Err(null("the data")),
        // SAFETY: the caller vouches for `size` bytes.
        _ => Ok(unsafe { std::slice::from_raw_parts(data.cast(), size) }),
    }
}

/// The caller's room for `count` items, each set to `blank` since C may not have set them.
pub unsafe fn buffer<'a, T: Copy>(start: *mut T, count: usize, blank: T) -> Result<&'a mut [T]> {
    match count {
        0 => Ok(&mut []),
        _ if start.is_null() => Err(null("the buffer")),
        // SAFETY: the caller vouches for `count` items, and they are written before they are borrowed.
        _ => unsafe {
            std::slice::from_raw_parts_mut(start.cast(), count).fill(MaybeUninit::new(blank));
            Ok(std::slice::from_raw_parts_mut(start, count))
        },
    }
}

/// The caller's string.
#[inline]
pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(null("the name"));
    }
    // SAFETY: the caller vouches for a string that ends with a NUL.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map_err(|_| Failure::argument(format_args!("{text:?} is not UTF-8")))
}

/// A name from a cooked file, where a NUL follows every name, as a C string.
#[inline]
pub fn in_place(name: impl AsRef<[u8]>) -> *const c_char {
    let name = name.as_ref();
    if name.is_empty() { c"".as_ptr() } else { name.as_ptr().cast() }
}

/// Some short constants, joined, as a C string.
pub fn inline<const N: usize>(parts: &[&str]) -> [c_char; N] {
    let mut letters = parts.iter().flat_map(|part| part.bytes()).take(N - 1);
    std::array::from_fn(|_| letters.next().unwrap_or(0) as c_char)
}
