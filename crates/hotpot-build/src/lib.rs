//! Builds a game's assets for every platform, incrementally.
//!
//! ```no_run
//! use hotpot_build::{Event, Options, Session};
//!
//! let options = Options { platforms: vec!["android".into()], ..Options::default() };
//! let summary = Session::new("assets", options).build(&|event| {
//!     if let Event::Error(message) = event {
//!         eprintln!("{message}");
//!     }
//! })?;
//! assert_eq!(summary.failed, 0);
//! # Ok::<(), hotpot_build::Error>(())
//! ```
//!
//! A build reads the manifest, lists the sources, plans a task for each output, checks which are out of
//! date, gets each one's product from the [`Cache`] or by running its [`job::Job`], and installs it. All
//! of it runs on the current `rayon` pool.

mod budget;
mod cache;
mod clean;
mod digest;
mod error;
mod event;
mod ids;
mod init;
pub mod job;
mod layout;
mod manifest;
mod options;
mod overlap;
pub mod pack;
pub mod paths;
mod plan;
pub mod remote;
pub mod report;
mod run;
mod session;
mod size;
mod sources;
mod stamp;
mod state;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cache::Cache;
pub use clean::clean;
pub use digest::Digest;
pub use error::{Error, Result};
pub use event::{Event, Observer, Origin, Outcome, Reason, Report, Summary};
pub use init::init;
pub use layout::Layout;
pub use manifest::keys::schema;
pub use options::Options;
pub use session::Session;
pub use size::{format_size, parse_size};
pub use state::Output;

/// Takes a lock. Nothing here leaves guarded data half changed, so a panic elsewhere does not spoil it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
