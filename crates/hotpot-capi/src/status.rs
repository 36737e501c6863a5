//! Errors as codes with messages, and the guard that keeps panics out of C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hotpot_runtime::Error;
use hotpot_runtime::vfs::LoadError;

/// How a call went. After any but `HOTPOT_OK`, `hotpot_last_error` says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum hotpot_status {
    /// It succeeded.
    HOTPOT_OK = 0,
    /// No asset, sprite or animation has that name or ID.
    HOTPOT_ERROR_NOT_FOUND = 1,
    /// The bytes are another kind of file.
    HOTPOT_ERROR_WRONG_KIND = 2,
    /// The file is cut short.
    HOTPOT_ERROR_TRUNCATED = 3,
    /// The file contradicts its format or a checksum.
    HOTPOT_ERROR_DAMAGED = 4,
    /// The file was written by a later release.
    HOTPOT_ERROR_NEWER_VERSION = 5,
    /// The file uses something that this library does not read.
    HOTPOT_ERROR_UNSUPPORTED = 6,
    /// The operating system refused.
    HOTPOT_ERROR_IO = 7,
    /// A pointer is NULL, an index is out of range, a buffer is too small or a struct is not open.
    HOTPOT_ERROR_ARGUMENT = 8,
    /// A bug in hotpot.
    HOTPOT_ERROR_INTERNAL = 9,
}

use hotpot_status::*;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, in UTF-8. Never NULL; valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) struct Failure {
    status: hotpot_status,
    message: String,
}

impl Failure {
    #[cold]
    pub fn new(status: hotpot_status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(HOTPOT_ERROR_NOT_FOUND, message)
    }

    pub fn argument(message: impl Display) -> Self {
        Self::new(HOTPOT_ERROR_ARGUMENT, message)
    }
}

fn status_of(error: &Error) -> hotpot_status {
    match error {
        Error::WrongKind(_) => HOTPOT_ERROR_WRONG_KIND,
        Error::Truncated { .. } => HOTPOT_ERROR_TRUNCATED,
        Error::Damaged(_) => HOTPOT_ERROR_DAMAGED,
        Error::NewerVersion { .. } => HOTPOT_ERROR_NEWER_VERSION,
        Error::BufferTooSmall { .. } => HOTPOT_ERROR_ARGUMENT,
        _ => HOTPOT_ERROR_UNSUPPORTED,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(status_of(&error), error)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        let status = match &error {
            LoadError::UnknownPath(_) | LoadError::UnknownId(_) => HOTPOT_ERROR_NOT_FOUND,
            LoadError::Invalid { cause, .. } => status_of(cause),
            _ => HOTPOT_ERROR_IO,
        };
        Self::new(status, error)
    }
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> hotpot_status {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return HOTPOT_OK,
        Ok(Err(failure)) => failure,
        Err(_) => Failure::new(HOTPOT_ERROR_INTERNAL, "a bug in hotpot: standard error has the details"),
    };
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    failure.status
}
