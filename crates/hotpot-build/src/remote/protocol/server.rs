//! One connection: credentials, time limits and retries.

use std::error::Error as _;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bazel_remote_apis::google::{protobuf, rpc};
use prost::Message;
use tokio::runtime::Runtime;
use tokio::sync::{Notify, Semaphore, watch};
use tonic::metadata::{AsciiMetadataValue, BinaryMetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use super::api::capabilities_client::CapabilitiesClient;
use super::{Fault, PIECE, Result, api};
use crate::remote::{Address, TOKEN_VARIABLE, Token};

/// How many times a call is made before its failure counts.
pub(super) const ATTEMPTS: u32 = 4;
/// A server that puts off a retry for longer than this is not worth waiting for.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// Transfers under way at once: enough to fill a long link, and few enough for each to move.
const TRANSFERS: usize = 8;
/// The words that mark the parts of a blob's resource name, which starts with the instance's.
const KEYWORDS: [&str; 7] =
    ["blobs", "uploads", "actions", "actionResults", "operations", "capabilities", "compressed-blobs"];

/// Moves bytes for every connection. It starts with the first of them.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build());

pub(super) type Transport = InterceptedService<Channel, Headers>;

/// How to reach a server.
pub struct Connection<'a> {
    pub address: &'a Address,
    pub instance: &'a str,
    pub token: Option<&'a Token>,
    pub timeout: Duration,
}

/// A server that has said what it can do.
pub struct Server {
    pub(super) runtime: &'static Runtime,
    pub(super) transport: Transport,
    pub(super) instance: String,
    pub(super) timeout: Duration,
    /// The most bytes in one batch of blobs.
    pub(super) batch_limit: u64,
    /// The most bytes in a blob that is uploaded.
    pub(super) blob_limit: u64,
    /// Whether this client may add to the action cache.
    pub(super) takes_results: bool,
    pub(super) transfers: Semaphore,
    token: Option<Token>,
    withholds_token: bool,
    /// Once this is set, every call ends with it at once.
    closed: watch::Sender<Option<Fault>>,
    pub executes: bool,
    pub calls: AtomicU64,
    pub downloaded: AtomicU64,
    pub uploaded: AtomicU64,
}

/// What goes with every call.
#[derive(Clone)]
pub(super) struct Headers {
    authorization: Option<AsciiMetadataValue>,
    /// By which servers group the calls of one build.
    invocation: BinaryMetadataValue,
}

impl Interceptor for Headers {
    fn call(&mut self, mut request: tonic::Request<()>) -> tonic::Result<tonic::Request<()>> {
        let headers = request.metadata_mut();
        headers.insert_bin("build.bazel.remote.execution.v2.requestmetadata-bin", self.invocation.clone());
        if let Some(value) = &self.authorization {
            headers.insert("authorization", value.clone());
        }
        Ok(request)
    }
}

impl Headers {
    fn new(token: Option<&Token>) -> Result<Self> {
        let bearer = |Token(token): &Token| {
            let unfit = |_| Fault::new(format!("{TOKEN_VARIABLE} must be one line of text"));
            let mut value = AsciiMetadataValue::try_from(format!("Bearer {token}")).map_err(unfit)?;
            value.set_sensitive(true);
            Result::Ok(value)
        };
        let tool =
            api::ToolDetails { tool_name: "hotpot".into(), tool_version: env!("CARGO_PKG_VERSION").into() };
        let invocation = api::RequestMetadata {
            tool_details: Some(tool),
            tool_invocation_id: uuid(),
            ..Default::default()
        };
        let invocation = BinaryMetadataValue::from_bytes(&invocation.encode_to_vec());
        Ok(Self { authorization: token.map(bearer).transpose()?, invocation })
    }
}

pub(super) fn uuid() -> String {
    uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid().to_string()
}

impl Server {
    /// Connects, and asks for the server's limits.
    pub fn connect(Connection { address, instance, token, timeout }: Connection) -> Result<Self> {
        if let Some(word) = instance.split('/').find(|word| KEYWORDS.contains(word)) {
            return Err(Fault::new(format!("the protocol does not allow `{word}` in remote-instance")));
        }
        let runtime = RUNTIME.as_ref().map_err(|error| Fault::new(error.to_string()))?;
        let _context = runtime.enter();
        let channel = channel(address, timeout).map_err(|error| Fault::new(root_cause(&error)))?;
        let sent = token.filter(|_| address.keeps_secrets());
        let mut server = Self {
            runtime,
            transport: InterceptedService::new(channel, Headers::new(sent)?),
            instance: instance.into(),
            timeout,
            batch_limit: PIECE,
            blob_limit: u64::MAX,
            takes_results: true,
            transfers: Semaphore::new(TRANSFERS),
            token: token.cloned(),
            withholds_token: token.is_some() && sent.is_none(),
            closed: watch::Sender::new(None),
            executes: false,
            calls: 0.into(),
            downloaded: 0.into(),
            uploaded: 0.into(),
        };
        let capabilities = runtime.block_on(server.capabilities())?;
        let cache = capabilities.cache_capabilities.unwrap_or_default();
        if !takes_sha256(&cache.digest_functions) {
            return Err(Fault::new("it does not take SHA-256 digests"));
        }
        // Zero means that only the size of a message is limited.
        if let Ok(limit @ 1..) = u64::try_from(cache.max_batch_total_size_bytes) {
            server.batch_limit = limit.min(PIECE);
        }
        if let Ok(limit @ 1..) = u64::try_from(cache.max_cas_blob_size_bytes) {
            server.blob_limit = limit;
        }
        server.takes_results =
            cache.action_cache_update_capabilities.is_none_or(|cache| cache.update_enabled);
        server.executes = capabilities.execution_capabilities.is_some_and(|mut farm| {
            farm.digest_functions.push(farm.digest_function);
            farm.exec_enabled && takes_sha256(&farm.digest_functions)
        });
        Ok(server)
    }

    pub(super) async fn capabilities(&self) -> Result<api::ServerCapabilities> {
        self.call(async |_| {
            let request = api::GetCapabilitiesRequest { instance_name: self.instance.clone() };
            Ok(CapabilitiesClient::new(self.transport.clone()).get_capabilities(request).await?.into_inner())
        })
        .await
    }

    /// Ends every call, now and to come, with `fault`.
    pub fn close(&self, fault: &Fault) {
        self.closed.send_replace(Some(fault.clone()));
    }

    pub fn is_closed(&self) -> bool {
        self.closed.borrow().is_some()
    }

    /// Waits until the connection is closed, and gives the reason.
    pub(super) async fn closing(&self) -> Fault {
        let mut closed = self.closed.subscribe();
        let fault = closed.wait_for(Option::is_some).await.ok().and_then(|fault| fault.clone());
        fault.expect("the sender outlives this")
    }

    /// Makes a call, again if its failure may pass. One that moves a large blob signals each piece of it,
    /// which renews its time.
    pub(super) async fn call<T>(&self, call: impl AsyncFn(&Arc<Notify>) -> tonic::Result<T>) -> Result<T> {
        let mut attempt = 0;
        loop {
            let progress = Arc::new(Notify::new());
            let stall =
                async { while tokio::time::timeout(self.timeout, progress.notified()).await.is_ok() {} };
            let counted = async {
                self.calls.fetch_add(1, Ordering::Relaxed);
                call(&progress).await
            };
            let status = tokio::select! {
                biased;
                fault = self.closing() => return Err(fault),
                answer = counted => match answer {
                    Ok(answer) => return Ok(answer),
                    Err(status) => status,
                },
                () = stall => Status::deadline_exceeded(format!("no answer in {} s", self.timeout.as_secs())),
            };
            attempt += 1;
            self.pause_or_give_up(&status, attempt).await?;
        }
    }

    /// Waits before the next attempt, if there is to be one after this many.
    pub(super) async fn pause_or_give_up(&self, status: &Status, attempts: u32) -> Result<()> {
        // A broken connection shows as any of the last three.
        let may_pass = matches!(
            status.code(),
            Code::Unavailable
                | Code::ResourceExhausted
                | Code::Aborted
                | Code::Internal
                | Code::Unknown
                | Code::Cancelled
        );
        let asked = retry_delay(status);
        if !asked.map_or(may_pass, |pause| pause <= LONGEST_PAUSE) || attempts >= ATTEMPTS {
            return Err(self.fault(status));
        }
        let back_off = Duration::from_millis(fastrand::u64(25..50) << attempts);
        tokio::time::sleep(asked.unwrap_or_default().max(back_off)).await;
        Ok(())
    }

    pub(super) fn fault(&self, status: &Status) -> Fault {
        let mut cause = match status.source() {
            Some(source) => root_cause(source),
            None if status.message().is_empty() => status.code().description().to_lowercase(),
            None => status.message().into(),
        };
        cause = self.printable(&cause);
        if self.withholds_token {
            cause += " (the token was not sent, as grpc:// is not encrypted)";
        } else if self.token.is_none() && status.code() == Code::Unauthenticated {
            cause += &format!(" (a token goes in {TOKEN_VARIABLE})");
        }
        Fault { code: status.code(), cause }
    }

    /// A server's words as one short line, without the token, which some servers quote back.
    pub(super) fn printable(&self, text: &str) -> String {
        let text = self.token.as_ref().map_or(text.into(), |Token(token)| text.replace(token, "[token]"));
        text.trim().chars().map(|c| if c.is_control() { ' ' } else { c }).take(400).collect()
    }
}

/// A server that names no digest function is given the benefit of the doubt.
fn takes_sha256(functions: &[i32]) -> bool {
    use api::digest_function::Value::{Sha256, Unknown};
    functions.contains(&(Sha256 as i32)) || functions.iter().all(|&function| function == Unknown as i32)
}

fn channel(address: &Address, timeout: Duration) -> std::result::Result<Channel, tonic::transport::Error> {
    let Address { is_encrypted, host, port } = address;
    let endpoint =
        Endpoint::from_shared(format!("http{}://{host}:{port}", if *is_encrypted { "s" } else { "" }))?
            .connect_timeout(timeout)
            .tcp_keepalive(Some(Duration::from_secs(60)))
            // HTTP/2's own sizes would spend a round trip on every 64 KiB.
            .initial_stream_window_size(8 << 20)
            .initial_connection_window_size(32 << 20)
            .max_frame_size(PIECE as u32);
    let tls = || ClientTlsConfig::new().with_native_roots().domain_name(host.trim_matches(['[', ']']));
    Ok(if *is_encrypted { endpoint.tls_config(tls())? } else { endpoint }.connect_lazy())
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// `google.rpc.RetryInfo`.
#[derive(Clone, PartialEq, Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    retry_delay: Option<protobuf::Duration>,
}

/// How long the server has asked us to wait.
fn retry_delay(status: &Status) -> Option<Duration> {
    let details = rpc::Status::decode(status.details()).ok()?.details;
    let detail = details.iter().find(|detail| detail.type_url.ends_with("/google.rpc.RetryInfo"))?;
    let delay = RetryInfo::decode(&detail.value[..]).ok()?.retry_delay?;
    Some(Duration::new(delay.seconds.try_into().ok()?, delay.nanos.try_into().ok()?))
}
