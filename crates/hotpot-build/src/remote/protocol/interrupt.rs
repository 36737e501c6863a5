//! Cancelling operations, so that a farm does not go on working for a build that has stopped.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, Once};
use std::time::Duration;

use bazel_remote_apis::google::longrunning::CancelOperationRequest;
use bazel_remote_apis::google::longrunning::operations_client::OperationsClient;

use super::Server;
use super::server::Transport;
use crate::locked;

/// Servers need not offer cancelling, so it is tried once, and briefly.
const PATIENCE: Duration = Duration::from_secs(1);

/// The operations that this process has under way, or `None` once it is ending.
static RUNNING: Mutex<Option<BTreeMap<u64, (Transport, String)>>> = Mutex::new(Some(BTreeMap::new()));

/// An operation that an interrupt would cancel, for as long as this lives.
pub(super) struct Running {
    pub name: String,
    number: u64,
}

impl Running {
    pub fn new(server: &Server, name: String) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        if let Some(running) = &mut *locked(&RUNNING) {
            running.insert(number, (server.transport.clone(), name.clone()));
        }
        Self { name, number }
    }

    pub async fn cancel(self, server: &Server) {
        cancel((server.transport.clone(), self.name.clone())).await;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(running) = &mut *locked(&RUNNING) {
            running.remove(&self.number);
        }
    }
}

async fn cancel((transport, name): (Transport, String)) {
    let mut client = OperationsClient::new(transport);
    let _ = tokio::time::timeout(PATIENCE, client.cancel_operation(CancelOperationRequest { name })).await;
}

/// Never returns if the process is ending, so that cancelled work is neither sent again nor done here.
pub(super) async fn hold_if_ending() {
    let is_ending = locked(&RUNNING).is_none();
    if is_ending {
        std::future::pending().await
    }
}

/// From now on, Ctrl-C or a request to terminate cancels every operation before it ends the process.
pub fn exit_on_interrupt(server: &Server) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        server.runtime.spawn(async {
            let code = tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => 130,
                Some(()) = terminate() => 143,
                else => return,
            };
            let running = locked(&RUNNING).take().unwrap_or_default();
            futures_util::future::join_all(running.into_values().map(cancel)).await;
            std::process::exit(code);
        });
    });
}

/// What CI systems send to stop a job.
async fn terminate() -> Option<()> {
    #[cfg(unix)]
    return tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()).ok()?.recv().await;
    #[cfg(not(unix))]
    None
}
