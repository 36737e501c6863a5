//! What stands in for the servers when the `remote` feature is off.

use super::execute::{Batch, Executor};
use super::{Pending, Reporter};
use crate::Digest;
use crate::job::Product;
use crate::remote::RemoteSettings;

/// There is never one of these.
pub struct Remote<'a>(&'a std::convert::Infallible);

impl Remote<'_> {
    pub fn new(settings: &RemoteSettings, reporter: &Reporter) -> Option<Self> {
        if settings.remote_cache.is_some() || settings.remote_exec.is_some() {
            reporter.warn("this hotpot was built without the `remote` feature, and uses no server");
        }
        None
    }

    pub(super) fn run(&self, _: &Executor, _: &[Pending], _: Vec<Batch>) {
        match *self.0 {}
    }

    pub(super) fn offer(&self, _: &Digest, _: &Product) {
        match *self.0 {}
    }
}
