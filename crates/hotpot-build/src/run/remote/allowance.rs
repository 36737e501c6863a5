//! A limit on the bytes that threads hold between them.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::locked;

pub struct Allowance {
    limit: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

/// Bytes that are given back when this is dropped.
pub struct Held<'a>(&'a Allowance, u64);

impl Allowance {
    pub fn new(limit: u64) -> Self {
        Self { limit, used: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits for room. More than the limit is granted when nothing else is held.
    pub fn take(&self, bytes: u64) -> Held<'_> {
        let bytes = bytes.min(self.limit);
        let used = self.freed.wait_while(locked(&self.used), |used| bytes > self.limit - *used);
        *used.unwrap_or_else(PoisonError::into_inner) += bytes;
        Held(self, bytes)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *locked(&self.0.used) -= self.1;
        self.0.freed.notify_all();
    }
}
