//! A shared cache and a build farm, on any server of Bazel's Remote Execution API, version 2.
//!
//! The settings are always here, so that every build of hotpot reads every manifest. The rest needs the
//! `remote` feature.

mod address;
#[cfg(feature = "remote")]
pub(crate) mod program;
#[cfg(feature = "remote")]
pub(crate) mod protocol;
mod settings;
#[cfg(feature = "remote")]
pub mod worker;

pub(crate) use address::Address;
pub use settings::{RemoteOptions, RemoteSettings, TOKEN_VARIABLE, TRUST_VARIABLE, Token, WORKER_VARIABLE};

/// What has passed between this build and its servers so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Traffic {
    /// Jobs restored from the remote cache.
    pub cached: usize,
    /// Jobs cooked on the farm.
    pub cooked: usize,
    /// Products added to the remote cache.
    pub stored: usize,
    /// Actions sent to the farm.
    pub actions: usize,
    /// Those of them that it has not finished.
    pub running: usize,
    /// Calls made, retries included.
    pub calls: u64,
    /// Bytes of files received.
    pub downloaded: u64,
    /// Bytes of files sent.
    pub uploaded: u64,
}

/// Divides `items`, in order, into bunches whose sizes add up to at most `limit`, or that hold one item.
#[cfg(feature = "remote")]
pub(crate) fn bunches<T>(
    items: impl IntoIterator<Item = T>,
    limit: u64,
    size: impl Fn(&T) -> u64,
) -> Vec<Vec<T>> {
    let (mut bunches, mut total) = (Vec::<Vec<T>>::new(), 0_u64);
    for item in items {
        total = total.saturating_add(size(&item));
        match bunches.last_mut() {
            Some(last) if total <= limit => last.push(item),
            _ => {
                total = size(&item);
                bunches.push(vec![item]);
            }
        }
    }
    bunches
}
