//! A blocking client of the Remote Execution API. It knows nothing of assets.

mod actions;
mod blobs;
mod interrupt;
mod results;
mod server;
mod tree;

use std::fmt;

pub use actions::Action;
use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
pub use blobs::{Blobs, PIECE};
pub use interrupt::exit_on_interrupt;
pub use results::{Files, Key};
pub use server::{Connection, Server};
pub use tree::Folder;

use crate::Digest;

/// The result of talking to a server.
pub type Result<T> = std::result::Result<T, Fault>;

/// Why a server gave no answer, after any retries.
#[derive(Clone, Debug)]
pub struct Fault {
    code: tonic::Code,
    cause: String,
}

impl Fault {
    /// One that trying again will not mend.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { code: tonic::Code::DataLoss, cause: cause.into() }
    }

    /// Whether the server is at work, and only would not do this.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.code, tonic::Code::Unavailable | tonic::Code::DeadlineExceeded)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl From<Digest> for api::Digest {
    fn from(digest: Digest) -> Self {
        Self { hash: digest.to_string(), size_bytes: digest.size as i64 }
    }
}

/// The digest in a reply, if it is a well-formed one.
fn digest_in(field: &Option<api::Digest>) -> Option<Digest> {
    let api::Digest { hash: text, size_bytes } = field.as_ref().filter(|digest| digest.hash.len() == 64)?;
    let mut hash = [0; 32];
    for (index, byte) in hash.iter_mut().enumerate() {
        *byte = u8::from_str_radix(text.get(2 * index..2 * index + 2)?, 16).ok()?;
    }
    Some(Digest { hash, size: u64::try_from(*size_bytes).ok()? })
}

/// The status of one part of a reply. None is success.
fn status_in(field: Option<bazel_remote_apis::google::rpc::Status>) -> tonic::Result<()> {
    match field.filter(|status| status.code != 0) {
        Some(status) => {
            let details = prost::Message::encode_to_vec(&status).into();
            Err(tonic::Status::with_details(status.code.into(), status.message, details))
        }
        None => Ok(()),
    }
}

/// Makes the absence of something an answer.
fn if_found<T>(result: tonic::Result<T>) -> tonic::Result<Option<T>> {
    match result {
        Err(status) if status.code() == tonic::Code::NotFound => Ok(None),
        result => result.map(Some),
    }
}
