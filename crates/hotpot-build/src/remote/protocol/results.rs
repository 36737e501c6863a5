//! The action cache, used as a map from keys to lists of files.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::api::action_cache_client::ActionCacheClient;
use super::{Action, Blobs, Fault, Folder, Result, Server, api, digest_in, if_found};
use crate::Digest;

/// Calls under way at once. The protocol has no batch of look-ups or updates.
const CONCURRENT_CALLS: usize = 256;

/// The files of a result, each with its path.
pub type Files = Vec<(String, Digest)>;

/// What a result is stored under: an action that is never run.
pub struct Key<'a> {
    /// Says what kind of result it is.
    pub label: &'a str,
    /// The paths that the result's files are at or under.
    pub outputs: &'a [&'a str],
    pub digest: Digest,
}

impl Key<'_> {
    fn store(&self, blobs: &mut Blobs) -> Digest {
        let action = Action {
            arguments: &[self.label],
            outputs: self.outputs,
            root: &Folder::default(),
            properties: &[],
            timeout: None,
        };
        let action = api::Action { salt: self.digest.hash.to_vec(), ..action.message(blobs) };
        blobs.add_message(&action)
    }
}

pub(super) fn files_of(result: api::ActionResult) -> Files {
    result.output_files.into_iter().filter_map(|file| Some((file.path, digest_in(&file.digest)?))).collect()
}

impl Server {
    /// What is stored under each of `keys`.
    pub fn look_up(&self, keys: &[Key]) -> Result<Vec<Option<Files>>> {
        let look_up = async |action: Digest| {
            let call = self.call(async |_| {
                let request = api::GetActionResultRequest {
                    instance_name: self.instance.clone(),
                    action_digest: Some(action.into()),
                    ..Default::default()
                };
                if_found(ActionCacheClient::new(self.transport.clone()).get_action_result(request).await)
            });
            // Some servers keep failures too.
            Ok(call
                .await?
                .map(tonic::Response::into_inner)
                .filter(|result| result.exit_code == 0)
                .map(files_of))
        };
        let calls = keys.iter().map(|key| look_up(key.store(&mut Blobs::default())));
        self.runtime.block_on(stream::iter(calls).buffered(CONCURRENT_CALLS).try_collect())
    }

    /// Stores results whose files are in `blobs` or already on the server, but not those with a file
    /// that is too large for it. Gives the number stored.
    pub fn store(&self, results: &[(Key, Files)], mut blobs: Blobs) -> Result<usize> {
        if !self.takes_results && !results.is_empty() {
            return Err(Fault::new("it does not let this client add results"));
        }
        let fits = |files: &Files| files.iter().all(|(_, digest)| digest.size <= self.blob_limit);
        let results = Vec::from_iter(results.iter().filter(|(_, files)| fits(files)));
        blobs.keep_within(self.blob_limit);
        // Blobs go first, actions among them, so that no result names what is not there.
        let actions: Vec<_> = results.iter().map(|(key, _)| key.store(&mut blobs)).collect();
        self.upload(&blobs)?;
        let update = async |action: Digest, files: &Files| {
            self.call(async |_| {
                let file = |(path, digest): &(String, Digest)| api::OutputFile {
                    path: path.clone(),
                    digest: Some((*digest).into()),
                    ..Default::default()
                };
                let result = api::ActionResult {
                    output_files: files.iter().map(file).collect(),
                    ..Default::default()
                };
                let request = api::UpdateActionResultRequest {
                    instance_name: self.instance.clone(),
                    action_digest: Some(action.into()),
                    action_result: Some(result),
                    ..Default::default()
                };
                ActionCacheClient::new(self.transport.clone()).update_action_result(request).await.map(drop)
            })
            .await
        };
        let calls = actions.into_iter().zip(&results).map(|(action, (_, files))| update(action, files));
        self.runtime.block_on(stream::iter(calls).buffer_unordered(CONCURRENT_CALLS).try_collect::<()>())?;
        Ok(results.len())
    }
}
