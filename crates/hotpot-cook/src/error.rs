//! Why a job failed.

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// A fault in a source or its settings, worded for the user.
///
/// A job does not know what its main source is called, so the caller adds that name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause and, where there is one, the fix.
    pub message: String,
    /// The file at fault, when the job reads several.
    pub file: Option<String>,
    /// The line at fault in a text file, from 1.
    pub line: Option<u64>,
}

impl Error {
    /// An error with no place.
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), file: None, line: None }
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the line at fault.
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// `file:line: message`, with `main_source` as the file when no other is named.
    pub fn located(&self, main_source: &str) -> String {
        let file = self.file.as_deref().unwrap_or(main_source);
        match self.line {
            Some(line) => format!("{file}:{line}: {}", self.message),
            None => format!("{file}: {}", self.message),
        }
    }
}

impl From<hotpot_runtime::Error> for Error {
    fn from(error: hotpot_runtime::Error) -> Self {
        Self::new(error)
    }
}

impl From<hotpot_codec::Error> for Error {
    fn from(error: hotpot_codec::Error) -> Self {
        Self::new(error)
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::Error::new(format_args!($($format)*))) };
}
pub(crate) use bail;
