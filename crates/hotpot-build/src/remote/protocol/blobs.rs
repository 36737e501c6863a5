//! Content-addressed storage: small blobs in batches, and large ones as streams.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{ReadRequest, WriteRequest};
use futures_util::future::try_join_all;
use futures_util::stream;
use prost::Message;
use tonic::Status;

use super::api::content_addressable_storage_client::ContentAddressableStorageClient;
use super::server::{Transport, uuid};
use super::{Fault, Result, Server, api, digest_in, if_found, status_in};
use crate::Digest;
use crate::digest::Hasher;

/// The most data in a message, well under the 4 MiB at which gRPC stops by default.
pub const PIECE: u64 = 1 << 20;
/// What a batch spends on naming a blob and giving its status.
const LABEL: u64 = 100;

/// Blobs to be uploaded.
#[derive(Clone, Default)]
pub struct Blobs(BTreeMap<Digest, Arc<Vec<u8>>>);

impl Blobs {
    pub fn insert(&mut self, digest: Digest, bytes: impl Into<Arc<Vec<u8>>>) -> Digest {
        self.0.insert(digest, bytes.into());
        digest
    }

    pub fn add(&mut self, bytes: Vec<u8>) -> Digest {
        self.insert(Digest::of(&bytes), bytes)
    }

    pub(super) fn add_message(&mut self, message: &impl Message) -> Digest {
        self.add(message.encode_to_vec())
    }

    /// Leaves out those of more than `limit` bytes.
    pub(super) fn keep_within(&mut self, limit: u64) {
        self.0.retain(|digest, _| digest.size <= limit);
    }

    pub fn digests(&self) -> impl Iterator<Item = Digest> {
        self.0.keys().copied()
    }
}

impl Server {
    /// Those of `digests` that the server does not have. Asking prolongs the life of the others.
    pub fn missing(&self, digests: impl IntoIterator<Item = Digest>) -> Result<BTreeSet<Digest>> {
        // Every server has the empty blob.
        let digests =
            Vec::from_iter(BTreeSet::from_iter(digests.into_iter().filter(|digest| digest.size > 0)));
        let ask = async |digests: &[Digest]| {
            self.call(async |_| {
                let request = api::FindMissingBlobsRequest {
                    instance_name: self.instance.clone(),
                    blob_digests: digests.iter().map(|&digest| digest.into()).collect(),
                    ..Default::default()
                };
                Ok(self.storage().find_missing_blobs(request).await?.into_inner().missing_blob_digests)
            })
            .await
        };
        let missing =
            self.runtime.block_on(try_join_all(digests.chunks((PIECE / LABEL) as usize).map(ask)))?;
        Ok(missing.into_iter().flatten().filter_map(|digest| digest_in(&Some(digest))).collect())
    }

    /// Uploads those of `blobs` that are `missing`.
    pub fn write(&self, blobs: &Blobs, missing: &BTreeSet<Digest>) -> Result<()> {
        let digests = blobs.digests().filter(|digest| missing.contains(digest)).collect::<Vec<_>>();
        if let Some(Digest { size, .. }) = digests.iter().find(|digest| digest.size > self.blob_limit) {
            return Err(Fault::new(format!(
                "it takes files of {} bytes, and one is {size}",
                self.blob_limit
            )));
        }
        let groups = self.batches(digests.into_iter());
        let write = async |group: &[Digest]| {
            let _turn = self.transfers.acquire().await;
            match group {
                [digest] if !self.fits_a_batch(digest) => self.write_stream(digest, &blobs.0[digest]).await?,
                _ => self.write_batch(group, blobs).await?,
            }
            self.uploaded.fetch_add(group.iter().map(|digest| digest.size).sum(), Ordering::Relaxed);
            Ok(())
        };
        self.runtime.block_on(try_join_all(groups.iter().map(|group| write(group)))).map(drop)
    }

    /// Makes sure that the server has `blobs`.
    pub fn upload(&self, blobs: &Blobs) -> Result<()> {
        self.write(blobs, &self.missing(blobs.digests())?)
    }

    /// The content of each of `digests` that the server still has, checked against it.
    pub fn read(&self, digests: &[Digest]) -> Result<Vec<Option<Vec<u8>>>> {
        let mut uses = BTreeMap::<Digest, usize>::new();
        digests.iter().for_each(|digest| *uses.entry(*digest).or_default() += 1);
        let groups = self.batches(uses.keys().copied().filter(|digest| digest.size > 0));
        let read = async |group: &[Digest]| {
            let _turn = self.transfers.acquire().await;
            match group {
                [digest] if !self.fits_a_batch(digest) => {
                    Ok(Vec::from_iter(self.read_stream(digest).await?.map(|bytes| (*digest, bytes))))
                }
                _ => self.read_batch(group).await,
            }
        };
        let found = self.runtime.block_on(try_join_all(groups.iter().map(|group| read(group))))?;
        let mut found: HashMap<_, _> = found.into_iter().flatten().collect();
        self.downloaded.fetch_add(found.keys().map(|digest| digest.size).sum(), Ordering::Relaxed);
        found.insert(Digest::of(&[]), Vec::new());
        let take = |digest: &Digest| {
            let left = uses.get_mut(digest)?;
            *left -= 1;
            if *left == 0 { found.remove(digest) } else { found.get(digest).cloned() }
        };
        Ok(digests.iter().map(take).collect())
    }

    fn storage(&self) -> ContentAddressableStorageClient<Transport> {
        ContentAddressableStorageClient::new(self.transport.clone())
    }

    fn fits_a_batch(&self, digest: &Digest) -> bool {
        digest.size.saturating_add(LABEL) <= self.batch_limit
    }

    /// Puts blobs together within the server's limit. One that is over it is alone.
    fn batches(&self, digests: impl Iterator<Item = Digest>) -> Vec<Vec<Digest>> {
        let (small, large): (Vec<_>, Vec<_>) = digests.partition(|digest| self.fits_a_batch(digest));
        let small = crate::remote::bunches(small, self.batch_limit, |digest| digest.size + LABEL);
        large.into_iter().map(|digest| vec![digest]).chain(small).collect()
    }

    fn resource(&self, kind: &str, digest: &Digest) -> String {
        let slash = if self.instance.is_empty() { "" } else { "/" };
        format!("{}{slash}{kind}/{digest}/{}", self.instance, digest.size)
    }

    async fn write_batch(&self, digests: &[Digest], blobs: &Blobs) -> Result<()> {
        self.call(async |_| {
            let part = |digest: &Digest| api::batch_update_blobs_request::Request {
                digest: Some((*digest).into()),
                data: blobs.0[digest].to_vec(),
                ..Default::default()
            };
            let request = api::BatchUpdateBlobsRequest {
                instance_name: self.instance.clone(),
                requests: digests.iter().map(part).collect(),
                ..Default::default()
            };
            let reply = self.storage().batch_update_blobs(request).await?.into_inner();
            reply.responses.into_iter().try_for_each(|part| status_in(part.status))
        })
        .await
    }

    async fn write_stream(&self, digest: &Digest, bytes: &Arc<Vec<u8>>) -> Result<()> {
        self.call(async |progress| {
            let mut name = self.resource(&format!("uploads/{}/blobs", uuid()), digest);
            let (bytes, progress) = (bytes.clone(), progress.clone());
            let pieces = (0..bytes.len()).step_by(PIECE as usize).map(move |start| {
                progress.notify_one();
                let end = bytes.len().min(start + PIECE as usize);
                WriteRequest {
                    // Only the first piece needs it.
                    resource_name: std::mem::take(&mut name),
                    write_offset: start as i64,
                    finish_write: end == bytes.len(),
                    data: bytes[start..end].to_vec(),
                }
            });
            let reply = ByteStreamClient::new(self.transport.clone()).write(stream::iter(pieces)).await?;
            match reply.into_inner().committed_size == digest.size as i64 {
                true => Ok(()),
                false => Err(Status::aborted("it kept only part of an upload")),
            }
        })
        .await
    }

    async fn read_batch(&self, digests: &[Digest]) -> Result<Vec<(Digest, Vec<u8>)>> {
        self.call(async |_| {
            let request = api::BatchReadBlobsRequest {
                instance_name: self.instance.clone(),
                digests: digests.iter().map(|&digest| digest.into()).collect(),
                ..Default::default()
            };
            let mut found = Vec::new();
            for part in self.storage().batch_read_blobs(request).await?.into_inner().responses {
                if if_found(status_in(part.status))?.is_some() {
                    let digest = digest_in(&part.digest).filter(|digest| *digest == Digest::of(&part.data));
                    found.push((digest.ok_or_else(damaged)?, part.data));
                }
            }
            Ok(found)
        })
        .await
    }

    async fn read_stream(&self, digest: &Digest) -> Result<Option<Vec<u8>>> {
        let read = async |progress: &tokio::sync::Notify| {
            let request = ReadRequest { resource_name: self.resource("blobs", digest), ..Default::default() };
            let client = ByteStreamClient::new(self.transport.clone());
            // The server chooses the size of a piece.
            let mut pieces = client.max_decoding_message_size(64 << 20).read(request).await?.into_inner();
            // The size is the server's word too, so only so much is set aside for it.
            let mut bytes = Vec::with_capacity(digest.size.min(256 << 20) as usize);
            let mut hasher = Hasher::default();
            while let Some(piece) = pieces.message().await? {
                let (before, after) = (bytes.len() as u64, (bytes.len() + piece.data.len()) as u64);
                if after > digest.size {
                    return Err(damaged());
                } else if after / PIECE > before / PIECE {
                    progress.notify_one();
                }
                hasher.update(&piece.data);
                bytes.extend_from_slice(&piece.data);
            }
            if hasher.finish() == *digest { Ok(bytes) } else { Err(damaged()) }
        };
        self.call(async |progress| if_found(read(progress).await)).await
    }
}

fn damaged() -> Status {
    Status::data_loss("it sent a file that does not match its digest")
}
