//! Running a command on the farm.

use std::sync::atomic::Ordering;
use std::time::Duration;

use bazel_remote_apis::google::longrunning::operation;
use bazel_remote_apis::google::protobuf;
use prost::Message;
use tonic::{Code, Status};

use super::api::execution_client::ExecutionClient;
use super::interrupt::{Running, hold_if_ending};
use super::results::{Files, files_of};
use super::{Blobs, Fault, Folder, PIECE, Result, Server, api, digest_in, if_found, status_in};
use crate::Digest;

/// How often a waiting action asks whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(100);

/// A command with its inputs.
pub struct Action<'a> {
    pub arguments: &'a [&'a str],
    /// The files and folders that it makes, sorted.
    pub outputs: &'a [&'a str],
    pub root: &'a Folder,
    /// Names and values, sorted.
    pub properties: &'a [(&'a str, &'a str)],
    pub timeout: Option<Duration>,
}

impl Action<'_> {
    /// Adds all that describes the action to `blobs`, and gives its digest.
    pub fn store(&self, blobs: &mut Blobs) -> Digest {
        // Results are cached job by job, so that they are found however the jobs are next divided.
        let action = api::Action { do_not_cache: true, ..self.message(blobs) };
        blobs.add_message(&action)
    }

    pub(super) fn message(&self, blobs: &mut Blobs) -> api::Action {
        let property = |&(name, value): &(&str, &str)| api::platform::Property {
            name: name.into(),
            value: value.into(),
        };
        let platform = (!self.properties.is_empty())
            .then(|| api::Platform { properties: self.properties.iter().map(property).collect() });
        #[expect(deprecated, reason = "the protocol asks clients to give the platform in both places")]
        let command = api::Command {
            arguments: self.arguments.iter().map(|&argument| argument.into()).collect(),
            output_paths: self.outputs.iter().map(|&path| path.into()).collect(),
            platform: platform.clone(),
            ..Default::default()
        };
        api::Action {
            command_digest: Some(blobs.add_message(&command).into()),
            input_root_digest: Some(self.root.store(blobs).into()),
            timeout: self
                .timeout
                .map(|timeout| protobuf::Duration { seconds: timeout.as_secs() as i64, nanos: 0 }),
            platform,
            ..Default::default()
        }
    }
}

impl Server {
    /// Runs an action and gives its files, or `None` if it is cancelled for being no longer `wanted`.
    ///
    /// `upload` comes before every attempt, as the server may have dropped an input since the last.
    pub fn execute(
        &self,
        action: Digest,
        limit: Duration,
        upload: impl Fn() -> Result<()>,
        wanted: impl Fn() -> bool,
    ) -> Result<Option<Files>> {
        let (mut running, mut attempts) = (None, 0);
        let result = loop {
            if running.is_none() {
                upload()?;
            }
            if !wanted() {
                break Ok(None);
            }
            let outcome = self.runtime.block_on(async {
                let unwanted = async {
                    while wanted() {
                        tokio::time::sleep(GLANCE).await;
                    }
                };
                let outcome = tokio::select! {
                    outcome = self.follow(action, &mut running) => Ok(Some(outcome)),
                    () = unwanted => Ok(None),
                    fault = self.loss_of_contact() => Err(fault),
                    () = tokio::time::sleep(limit) => {
                        Err(Fault::new(format!("an action did not finish in {} s", limit.as_secs())))
                    }
                };
                hold_if_ending().await;
                outcome
            });
            attempts += 1;
            match outcome {
                Ok(Some(Ok(result))) => break Ok(Some(result)),
                Ok(Some(Err(status))) => {
                    if let Err(fault) = self.runtime.block_on(self.pause_or_give_up(&status, attempts)) {
                        break Err(fault);
                    }
                }
                Ok(None) => break Ok(None),
                Err(fault) => break Err(fault),
            }
        };
        if let Some(running) = running {
            self.runtime.block_on(running.cancel(self));
        }
        match result? {
            Some(result) if result.exit_code != 0 => Err(self.failure(result)),
            result => Ok(result.map(files_of)),
        }
    }

    /// Starts the action, or rejoins it if it is `running`, and waits for its end.
    async fn follow(
        &self,
        action: Digest,
        running: &mut Option<Running>,
    ) -> tonic::Result<api::ActionResult> {
        hold_if_ending().await;
        self.calls.fetch_add(1, Ordering::Relaxed);
        let mut client = ExecutionClient::new(self.transport.clone());
        let name = running.as_ref().map(|running| running.name.clone());
        let last = async {
            let mut updates = match name {
                Some(name) => client.wait_execution(api::WaitExecutionRequest { name }).await?,
                None => {
                    let request = api::ExecuteRequest {
                        instance_name: self.instance.clone(),
                        action_digest: Some(action.into()),
                        skip_cache_lookup: true,
                        ..Default::default()
                    };
                    client.execute(request).await?
                }
            };
            while let Some(update) = updates.get_mut().message().await? {
                if update.done {
                    return Ok(update.result);
                } else if running.is_none() && !update.name.is_empty() {
                    *running = Some(Running::new(self, update.name));
                }
            }
            Err(Status::unavailable("it stopped reporting on an action"))
        };
        let last = last.await;
        if last.as_ref().is_err_and(|status| status.code() == Code::FailedPrecondition) {
            // This is the end of the operation, and not of the connection.
            *running = None;
        }
        let last = if_found(last.map_err(mendable))?;
        *running = None;
        let response = match last.ok_or_else(|| Status::aborted("it lost an action"))? {
            Some(operation::Result::Response(response)) => {
                api::ExecuteResponse::decode(&response.value[..]).ok()
            }
            Some(operation::Result::Error(status)) => {
                status_in(Some(status)).map(|()| None).map_err(mendable)?
            }
            None => None,
        };
        let response = response.unwrap_or_default();
        // A fault of the farm's own comes with an exit code of 0.
        status_in(response.status).map_err(mendable)?;
        response.result.ok_or_else(|| Status::internal("an action ended with no result"))
    }

    /// An action is silent while it runs, so only a call can tell whether the server is still there.
    async fn loss_of_contact(&self) -> Fault {
        loop {
            tokio::select! {
                fault = self.closing() => return fault,
                () = tokio::time::sleep(self.timeout) => {}
            }
            if let Err(fault) = self.capabilities().await {
                return fault;
            }
        }
    }

    fn failure(&self, result: api::ActionResult) -> Fault {
        let stored = digest_in(&result.stderr_digest).filter(|digest| digest.size <= PIECE);
        let stored = stored.and_then(|digest| self.read(&[digest]).ok()?.pop()?);
        let said = self.printable(&String::from_utf8_lossy(&stored.unwrap_or(result.stderr_raw)));
        Fault::new(format!("a worker exited with code {}: {said}", result.exit_code))
    }
}

/// Has an action that failed for want of an input tried again, after an upload.
fn mendable(status: Status) -> Status {
    match status.code() {
        Code::FailedPrecondition => {
            Status::with_details(Code::Aborted, status.message(), status.details().to_vec().into())
        }
        // This is the action's time limit, and not silence from the server.
        Code::DeadlineExceeded => {
            Status::out_of_range(format!("an action ran out of time: {}", status.message()))
        }
        _ => status,
    }
}
