//! Which servers to use, and how.

use std::fmt;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Address;
use crate::{Error, Options, Result};

/// The environment variable from which the command line takes the token.
pub const TOKEN_VARIABLE: &str = "HOTPOT_REMOTE_TOKEN";
/// The one from which it takes [`RemoteOptions::trusted`].
pub const TRUST_VARIABLE: &str = "HOTPOT_REMOTE_TRUST";
/// The one from which it takes [`RemoteSettings::remote_worker`].
pub const WORKER_VARIABLE: &str = "HOTPOT_REMOTE_WORKER";

/// The settings that are both flags and keys at the top of a manifest.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Remote cache and farm")]
pub struct RemoteSettings {
    /// A cache to share, as grpcs://HOST:PORT or grpc://HOST:PORT. A token comes from HOTPOT_REMOTE_TOKEN
    #[arg(long, value_name = "URL")]
    pub remote_cache: Option<String>,
    /// A farm to send jobs to. It is the remote cache too, unless another is named
    #[arg(long, value_name = "URL")]
    pub remote_exec: Option<String>,
    /// The instance's name on the servers. Default: empty
    #[arg(long, value_name = "NAME")]
    pub remote_instance: Option<String>,
    /// Add nothing to the remote cache
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub remote_read_only: Option<bool>,
    /// The platform properties, each NAME=VALUE, by which the farm chooses workers
    #[arg(long, value_name = "NAME=VALUE")]
    pub remote_property: Option<Vec<String>>,
    /// The hotpot that workers run: a static program, or a folder from `hotpot worker --bundle`.
    /// Default: this one, on Linux
    #[arg(long, value_name = "PATH", env = WORKER_VARIABLE)]
    // Not a key: a manifest could have any file uploaded, and any program fill the caches.
    #[serde(skip)]
    pub remote_worker: Option<PathBuf>,
    /// How many actions the farm is given at once. Default: 64
    #[arg(long, value_name = "N")]
    pub remote_jobs: Option<NonZeroU16>,
    /// The seconds that a server may take over an answer, or over each MiB of a file. Default: 10
    #[arg(long, value_name = "SECONDS")]
    pub remote_timeout: Option<NonZeroU32>,
    /// The seconds that an action may take, with its wait in the farm's queue. Default: 300
    #[arg(long, value_name = "SECONDS")]
    pub remote_action_timeout: Option<NonZeroU32>,
}

/// What a caller may choose about servers.
#[derive(Debug, Default)]
pub struct RemoteOptions {
    /// These override the manifest's, one by one.
    pub settings: RemoteSettings,
    /// Pass over the manifest's settings.
    pub ignore_manifest: bool,
    /// The URLs of servers that a manifest may name, besides those in `settings` and on this machine.
    pub trusted: Vec<String>,
    /// Sent as a bearer token, but only to a server in `settings` or `trusted`, and only over TLS or to
    /// this machine.
    pub token: Option<Token>,
    /// Cook nothing here that the farm can.
    pub send_everything: bool,
    /// From the first action on, answer Ctrl-C and SIGTERM by cancelling all actions and ending the process.
    pub exit_on_interrupt: bool,
}

impl RemoteOptions {
    /// Whether the caller, and not only a manifest, has named this server.
    pub(crate) fn names(&self, address: &Address) -> bool {
        let RemoteSettings { remote_cache, remote_exec, .. } = &self.settings;
        let mut urls = self.trusted.iter().chain(remote_cache).chain(remote_exec);
        urls.any(|url| Address::parse(url).as_ref() == Ok(address))
    }
}

/// A secret that cannot be printed by accident.
#[derive(Clone)]
pub struct Token(#[cfg_attr(not(feature = "remote"), expect(dead_code))] pub(crate) String);

impl Token {
    /// `text` without the white space around it, unless nothing is left.
    pub fn new(text: &str) -> Option<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self(text.into()))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

impl RemoteSettings {
    /// Finds a value that is wrong, and gives its key and the cause.
    pub(crate) fn check(&self) -> std::result::Result<(), (&'static str, String)> {
        for (key, url) in [("remote-cache", &self.remote_cache), ("remote-exec", &self.remote_exec)] {
            url.as_deref().map(Address::parse).transpose().map_err(|cause| (key, cause))?;
        }
        let is_pair = |text: &&String| text.split_once('=').is_some_and(|(name, _)| !name.trim().is_empty());
        match self.remote_property.iter().flatten().find(|text| !is_pair(text)) {
            Some(text) => Err(("remote-property", format!("expected NAME=VALUE, and not `{text}`"))),
            None => Ok(()),
        }
    }

    /// The settings for a build, given that these are the manifest's.
    ///
    /// Anyone may have written the manifest. A server receives the user's files, and its answers go into
    /// a cache that all their projects share, so one on another machine needs the user's word.
    pub(crate) fn under(self, options: &Options, warnings: &mut Vec<String>) -> Result<Self> {
        let (given, ignore_manifest) = (options.remote.settings.clone(), options.remote.ignore_manifest);
        given.check().map_err(|(key, cause)| Error::Usage(format!("--{key}: {cause}")))?;
        for url in &options.remote.trusted {
            Address::parse(url).map_err(|cause| Error::Usage(format!("{TRUST_VARIABLE}: {cause}")))?;
        }
        let manifest = if ignore_manifest { Self::default() } else { self };
        let mut if_trusted = |url: Option<String>| {
            let address = Address::parse(url.as_ref()?).ok()?;
            if address.is_local() || options.remote.names(&address) {
                return url;
            }
            warnings.push(format!(
                "the manifest names the server {address}, which is not used: if you trust it with your \
                 files, add it to {TRUST_VARIABLE}; if not, give --no-remote"
            ));
            None
        };
        let remote_exec = given.remote_exec.or_else(|| if_trusted(manifest.remote_exec));
        if options.remote.send_everything && remote_exec.is_none() {
            return Err(Error::Usage("-j 0 leaves no thread to do the work: it needs --remote-exec".into()));
        }
        // One who wants no cache gets none but that which they name themselves.
        let implied =
            || options.cache.as_ref().and_then(|_| if_trusted(manifest.remote_cache).or(remote_exec.clone()));
        Ok(Self {
            remote_cache: given.remote_cache.or_else(implied),
            remote_exec,
            remote_instance: given.remote_instance.or(manifest.remote_instance),
            remote_read_only: given.remote_read_only.or(manifest.remote_read_only),
            remote_property: given.remote_property.or(manifest.remote_property),
            remote_worker: given.remote_worker,
            remote_jobs: given.remote_jobs.or(manifest.remote_jobs),
            remote_timeout: given.remote_timeout.or(manifest.remote_timeout),
            remote_action_timeout: given.remote_action_timeout.or(manifest.remote_action_timeout),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_goes_only_over_tls_or_to_this_machine() {
        let may_go_to = |url| Address::parse(url).unwrap().keeps_secrets();
        for url in ["grpcs://cache.example", "grpc://localhost:1", "grpc://127.0.0.2:1", "grpc://[::1]:1"] {
            assert!(may_go_to(url), "{url}");
        }
        for url in [
            "grpc://cache.example",
            "grpc://192.0.2.1",
            "grpc://localhost.example",
            "grpc://127.0.0.1.example",
        ] {
            assert!(!may_go_to(url), "{url}");
        }
    }

    #[test]
    fn a_manifest_alone_chooses_no_server_on_another_machine() {
        let (theirs, ours) = ("grpcs://theirs.example", "grpcs://ours.example:443");
        let resolve = |url: &str, remote: RemoteOptions| {
            let named = Some(url.to_owned());
            let manifest =
                RemoteSettings { remote_cache: named.clone(), remote_exec: named, ..Default::default() };
            let options =
                Options { remote, cache: Some(crate::Cache::new("".as_ref(), 0)), ..Default::default() };
            let mut warnings = Vec::new();
            let settings = manifest.under(&options, &mut warnings).unwrap();
            let gets_token = options.remote.names(&Address::parse(url).unwrap());
            (settings.remote_cache, settings.remote_exec, gets_token, !warnings.is_empty())
        };
        let trusting =
            || RemoteOptions { trusted: vec!["GRPCS://ours.example".into()], ..Default::default() };
        let used = |url: &str| Some(url.to_owned());
        for url in [theirs, "grpcs://ours.example:444", "grpc://ours.example:443"] {
            assert_eq!(resolve(url, trusting()), (None, None, false, true));
        }
        assert_eq!(resolve(ours, trusting()), (used(ours), used(ours), true, false));
        let local = "grpc://127.0.0.1:1";
        assert_eq!(resolve(local, trusting()), (used(local), used(local), false, false));
        let settings = RemoteSettings { remote_exec: used(ours), ..Default::default() };
        let flagged = RemoteOptions { settings, ..Default::default() };
        assert_eq!(resolve(theirs, flagged), (used(ours), used(ours), false, true));
    }

    #[test]
    fn options_print_without_their_token() {
        let options = RemoteOptions { token: Token::new("sesame\n"), ..RemoteOptions::default() };
        assert!(options.token.is_some() && !format!("{options:?}").contains("sesame"));
    }
}
