//! State in a bucket. Every write is conditional, so a writer that is behind overwrites nothing.
//!
//! A bucket cannot append, so the journal is a folder of numbered pieces. It begins at the last
//! piece that is named as a start.

use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::EnvName;
use kyku::provider::async_trait;
use kyku::{Error, Result};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutMode, UpdateVersion};
use tokio::sync::{Mutex, OnceCell};

use super::{Access, Store, environment_of, file_name};
use crate::state::format::{MAX_BYTES, too_large};
use crate::state::lock::{self, Holder};

const START: &str = ".start.jsonl";
/// What the lock's object holds while it is free. Deleting it could not be made conditional.
const FREE: &[u8] = b"null";
const CONCURRENT_READS: usize = 16;

pub struct Bucket {
    client: OnceCell<Arc<dyn ObjectStore>>,
    access: Access,
    url: String,
    /// The scheme and the bucket.
    origin: String,
    root: Path,
    state: Path,
    journal: Path,
    lock: Path,
    /// The state as this run last read or wrote it.
    last_state: Mutex<Option<Stored>>,
    next_piece: Mutex<u64>,
    held: Mutex<Option<(Holder, UpdateVersion)>>,
}

struct Stored {
    bytes: Vec<u8>,
    version: UpdateVersion,
}

impl Stored {
    fn holder(&self) -> Option<Holder> {
        serde_json::from_slice(&self.bytes).ok().flatten()
    }
}

impl Bucket {
    pub fn new(url: &str, access: Access, env: &EnvName) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_legal = !bucket.is_empty()
            && bucket.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let root = Path::parse(prefix).ok().filter(|_| is_legal).ok_or_else(|| {
            Error::new(format!("{url} is not the address of a place in a bucket"))
                .help("write it as `s3://bucket/prefix` or `gs://bucket/prefix`")
        })?;
        let named = |stem, extension| root.clone().join(file_name(stem, env, extension));
        Ok(Self {
            client: OnceCell::new(),
            access,
            url: url.to_owned(),
            origin: format!("{scheme}://{bucket}"),
            state: named("state", "json"),
            journal: named("journal", "d"),
            lock: named("kyku", "lock"),
            root,
            last_state: Mutex::default(),
            next_piece: Mutex::default(),
            held: Mutex::default(),
        })
    }

    async fn client(&self) -> Result<&Arc<dyn ObjectStore>> {
        let (scheme, bucket) = self.origin.split_once("://").unwrap_or_default();
        let client =
            self.client.get_or_try_init(|| super::client::connect(scheme, bucket, &self.access));
        client.await.map_err(|error| error.context(format!("cannot use {}", self.url)))
    }

    /// The object whose key is the prefix itself.
    pub async fn read_root(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.get(&self.root).await?.map(|stored| stored.bytes))
    }

    fn name(&self, path: &Path) -> String {
        format!("{}/{path}", self.origin)
    }

    fn failed(
        &self,
        doing: &str,
        path: &Path,
    ) -> impl FnOnce(object_store::Error) -> Error + use<> {
        let context = format!("cannot {doing} {}", self.name(path));
        |error| {
            Error::from(error).context(context).help("check that the bucket exists, and that the credentials may read, write, list and delete there")
        }
    }

    async fn get(&self, path: &Path) -> Result<Option<Stored>> {
        let reply = match self.client().await?.get(path).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            reply => reply.map_err(self.failed("read", path))?,
        };
        if reply.meta.size > MAX_BYTES {
            return Err(too_large().context(format!("cannot read {}", self.name(path))));
        }
        let version =
            UpdateVersion { e_tag: reply.meta.e_tag.clone(), version: reply.meta.version.clone() };
        Ok(Some(Stored {
            bytes: reply.bytes().await.map_err(self.failed("read", path))?.into(),
            version,
        }))
    }

    /// Writes over the version `over`, or where there is nothing. `None` if someone else came first.
    async fn put(
        &self,
        path: &Path,
        bytes: &[u8],
        over: Option<&UpdateVersion>,
    ) -> Result<Option<UpdateVersion>> {
        let mut over = over.cloned();
        loop {
            let mode = over.clone().map_or(PutMode::Create, PutMode::Update);
            match self.client().await?.put_opts(path, bytes.to_vec().into(), mode.into()).await {
                Ok(written) => return Ok(Some(written.into())),
                Err(
                    object_store::Error::AlreadyExists { .. }
                    | object_store::Error::Precondition { .. },
                ) => {}
                Err(error) => return Err(self.failed("write", path)(error)),
            }
            let Some(stored) = self.get(path).await? else { return Ok(None) };
            // The client repeats a request whose reply was lost, and that then meets its own write.
            if stored.bytes == bytes {
                return Ok(Some(stored.version));
            }
            // Spaces refuses an `If-Match` in quotes, though nobody came first. It takes one without.
            match &mut over {
                Some(UpdateVersion { e_tag: Some(tag), .. })
                    if tag.starts_with('"') && stored.version.e_tag.as_ref() == Some(tag) =>
                {
                    *tag = tag.trim_matches('"').to_owned();
                }
                _ => return Ok(None),
            }
        }
    }

    async fn check_held(&self) -> Result<()> {
        let id = self.held.lock().await.as_ref().map(|(me, _)| me.id.clone());
        let holder = self.get(&self.lock).await?.as_ref().and_then(Stored::holder);
        if id.is_some() && holder.map(|holder| holder.id) == id {
            Ok(())
        } else {
            Err(lock::lost())
        }
    }

    /// The journal's pieces, in order.
    async fn pieces(&self) -> Result<Vec<Path>> {
        let listed = self
            .client()
            .await?
            .list(Some(&self.journal))
            .map_ok(|piece| piece.location)
            .try_collect();
        let mut pieces: Vec<Path> = listed.await.map_err(self.failed("list", &self.journal))?;
        pieces.sort();
        Ok(pieces)
    }

    async fn add_piece(&self, text: &str, suffix: &str) -> Result<()> {
        let mut next = self.next_piece.lock().await;
        self.put(
            &self.journal.clone().join(format!("{:010}{suffix}", *next)),
            text.as_bytes(),
            None,
        )
        .await?
        .ok_or_else(lock::lost)?;
        *next += 1;
        Ok(())
    }

    async fn delete(&self, path: &Path) -> Result<()> {
        match self.client().await?.delete(path).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            deleted => deleted.map_err(self.failed("remove", path)),
        }
    }

    fn backup(&self) -> Path {
        self.root.clone().join(format!("{}.backup", self.state.filename().unwrap_or_default()))
    }
}

fn is_start(piece: &Path) -> bool {
    piece.as_ref().ends_with(START)
}

#[async_trait]
impl Store for Bucket {
    fn state_name(&self) -> String {
        self.name(&self.state)
    }

    fn journal_name(&self) -> String {
        self.name(&self.journal)
    }

    async fn read_state(&self) -> Result<Option<String>> {
        let stored = self.get(&self.state).await?;
        let text =
            stored.as_ref().map(|stored| String::from_utf8(stored.bytes.clone())).transpose();
        *self.last_state.lock().await = stored;
        text.map_err(|_| {
            Error::new(format!("{} is not UTF-8 text", self.state_name()))
                .help("restore it from the `.backup` beside it")
        })
    }

    async fn write_state(&self, text: &str) -> Result<()> {
        self.check_held().await?;
        let mut last = self.last_state.lock().await;
        if let Some(previous) = &*last {
            self.client()
                .await?
                .put(&self.backup(), previous.bytes.clone().into())
                .await
                .map_err(self.failed("write", &self.backup()))?;
        }
        let version = self
            .put(&self.state, text.as_bytes(), last.as_ref().map(|stored| &stored.version))
            .await?
            .ok_or_else(|| {
                Error::new(format!(
                    "{} was changed by someone else during this run, so it was not overwritten",
                    self.state_name()
                ))
                .help("run `plan`; `import --strays` finds anything that was not recorded")
            })?;
        *last = Some(Stored { bytes: text.into(), version });
        Ok(())
    }

    async fn remove_backup(&self) -> Result<()> {
        self.delete(&self.backup()).await
    }

    async fn read_journal(&self) -> Result<Vec<u8>> {
        let mut pieces = self.pieces().await?;
        let live = pieces.split_off(pieces.iter().rposition(is_start).unwrap_or(pieces.len()));
        let read = stream::iter(live)
            .map(|piece| async move { self.get(&piece).await })
            .buffered(CONCURRENT_READS);
        // A piece is missing only if its run has just finished, and then state has it all.
        let read: Option<Vec<_>> = read.try_collect::<Vec<_>>().await?.into_iter().collect();
        Ok(read.into_iter().flatten().flat_map(|piece| piece.bytes).collect())
    }

    async fn restart_journal(&self, text: &str) -> Result<()> {
        self.check_held().await?;
        let old = self.pieces().await?;
        let numbers =
            old.iter().filter_map(|piece| piece.filename()?.split('.').next()?.parse::<u64>().ok());
        *self.next_piece.lock().await = numbers.max().map_or(0, |last| last.saturating_add(1));
        if !text.is_empty() {
            self.add_piece(text, START).await?;
        }
        // Without its start, what is left of a journal counts for nothing.
        let (starts, rest): (Vec<_>, Vec<_>) = old.into_iter().partition(is_start);
        for start in &starts {
            self.delete(start).await?;
        }
        stream::iter(rest)
            .map(|piece| async move { self.delete(&piece).await })
            .buffer_unordered(CONCURRENT_READS)
            .try_collect()
            .await
    }

    async fn append_journal(&self, lines: String, _durable: bool) -> Result<()> {
        // A piece from a run that lost the lock would land in the journal of the run that has it.
        self.check_held().await?;
        self.add_piece(&lines, ".jsonl").await
    }

    async fn try_lock(&self, me: &Holder) -> Result<Option<Holder>> {
        let stored = self.get(&self.lock).await?;
        if let Some(holder) =
            stored.as_ref().and_then(Stored::holder).filter(|holder| !holder.is_stale())
        {
            return Ok(Some(holder));
        }
        let Some(version) = self
            .put(
                &self.lock,
                &serde_json::to_vec(me)?,
                stored.as_ref().map(|stored| &stored.version),
            )
            .await?
        else {
            return Ok(Some(
                self.get(&self.lock).await?.as_ref().and_then(Stored::holder).unwrap_or_default(),
            ));
        };
        *self.held.lock().await = Some((me.clone(), version));
        Ok(None)
    }

    async fn check_lock(&self) -> Result<()> {
        // A lock that has gone stale, as on a machine that slept, could be broken at any moment.
        let is_stale = self.held.lock().await.as_ref().is_some_and(|(me, _)| me.is_stale());
        if is_stale { self.refresh_lock().await } else { self.check_held().await }
    }

    async fn refresh_lock(&self) -> Result<()> {
        let mut held = self.held.lock().await;
        let (me, version) = held.as_mut().ok_or_else(lock::lost)?;
        let refreshed = me.refreshed();
        *version = self
            .put(&self.lock, &serde_json::to_vec(&refreshed)?, Some(version))
            .await?
            .ok_or_else(lock::lost)?;
        *me = refreshed;
        Ok(())
    }

    async fn unlock(&self) -> Result<()> {
        // If the lock is someone else's by now, the write is refused and it stays theirs.
        let Some((_, version)) = self.held.lock().await.take() else { return Ok(()) };
        self.put(&self.lock, FREE, Some(&version)).await.map(drop)
    }

    async fn force_unlock(&self) -> Result<Option<Holder>> {
        let Some((holder, stored)) =
            self.get(&self.lock).await?.and_then(|stored| Some((stored.holder()?, stored)))
        else {
            return Ok(None);
        };
        self.put(&self.lock, FREE, Some(&stored.version)).await?.ok_or_else(|| {
            Error::new(format!(
                "the lock is held by {}, which has just shown that it is alive",
                holder.describe()
            ))
            .help("stop that run, or wait for it")
        })?;
        Ok(Some(holder))
    }

    fn sibling(&self, env: &EnvName) -> Result<Arc<dyn Store>> {
        Ok(Arc::new(Self::new(&self.url, self.access.clone(), env)?))
    }

    async fn environments(&self) -> Result<Vec<String>> {
        let listed = self
            .client()
            .await?
            .list_with_delimiter(Some(&self.root))
            .await
            .map_err(self.failed("list", &self.root))?;
        Ok(listed
            .objects
            .iter()
            .filter_map(|object| environment_of(object.location.filename()?))
            .collect())
    }
}
