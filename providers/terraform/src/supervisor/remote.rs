//! Kyku's side.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use kyku::provider::plugin::{Launch, Ticket};
use kyku::{Error, Result};
use prost::Message;
use tokio::process::{Child, Command};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::frame::{self, Ask, Call, Closed, Receiver, Reply, Request, Sender, Start};
use super::ticket::{LogId, Place};
use super::{FOLDER_VARIABLE, SOCKET_NAME};
use crate::process::output::{Output, lock};
use crate::process::{EXIT_LIMIT, START_LIMIT, os, provider_name};
use crate::protocol::Version;

/// A provider behind its supervisor. Dropping it is to the supervisor as if Kyku had died.
pub(crate) struct Remote {
    link: Link,
    version: Version,
    supervisor: Mutex<Option<Child>>,
    tickets: AtomicU64,
}

impl Remote {
    pub async fn start(binary: &Path, launch: &Launch) -> Result<Self> {
        let name = provider_name(binary);
        let (supervisor, receiver, sender) = spawn(launch).await.map_err(|error| {
            error.context(format_args!("cannot start the supervisor of the provider `{name}`"))
        })?;
        let link = Link::new(name, receiver, sender);
        // The supervisor works in another folder than this process.
        let here = env::current_dir()?;
        let bytes = |path: &Path| here.join(path).into_os_string().into_encoded_bytes();
        let start = Start {
            working_folder: bytes(&launch.folder),
            binary: bytes(binary),
            calls: bytes(&launch.calls),
            keeps_log: launch.keeps_log,
        };
        let is_six = bool::decode(link.ask(Ask::Start(start)).await?)?;
        Ok(Self {
            link,
            version: if is_six { Version::Six } else { Version::Five },
            supervisor: Mutex::new(Some(supervisor)),
            tickets: AtomicU64::new(0),
        })
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// The log is there, and locked, before any ticket names it. A provider that is dead gets no
    /// ticket, so that a call which cannot reach it is never taken for one that may have.
    pub async fn ticket(&self) -> Result<Ticket> {
        let log = LogId(u64::decode(self.link.ask(Ask::OpenLog(())).await?)?);
        Place { log, number: self.tickets.fetch_add(1, Ordering::Relaxed) }.ticket()
    }

    pub async fn call(&self, path: &str, body: Vec<u8>, ticket: Option<&Ticket>) -> Result<Bytes> {
        let ticket = ticket.cloned().map(|Ticket { place, key }| frame::Ticket { place, key });
        self.link.ask(Ask::Call(Call { path: path.to_owned(), body: body.into(), ticket })).await
    }

    pub async fn close(&self) -> Vec<String> {
        let Some(mut supervisor) = lock(&self.supervisor).take() else { return Vec::new() };
        let reply = self.link.ask(Ask::Close(())).await.unwrap_or_default();
        let closed = Closed::decode(reply).unwrap_or_default();
        if !closed.is_busy {
            let _ = timeout(EXIT_LIMIT, supervisor.wait()).await;
        }
        closed.log
    }
}

/// Runs this program again, and waits for it to call back.
async fn spawn(launch: &Launch) -> Result<(Child, Receiver, Sender)> {
    const HELP: &str = "Kyku runs your program again to supervise a provider, \
                        so `main` must hand its command line to Kyku without waiting for input";
    // A `main` that ignores its arguments would otherwise start copies of itself without end.
    if env::var_os(FOLDER_VARIABLE).is_some() {
        return Err(Error::new("this process is a supervisor itself").help(HELP));
    }
    let folder = os::socket_folder()?;
    let listener = os::Listener::bind(folder.path().join(SOCKET_NAME))?;
    // Whoever reads Kyku's output to its end must not be kept waiting by the supervisor.
    let mut child = Command::new(env::current_exe()?)
        .args(&launch.supervisor_args)
        .env(FOLDER_VARIABLE, folder.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let stderr = child.stderr.take().ok_or_else(|| Error::new("its output cannot be read"))?;
    let stderr = Output::read(stderr, false);
    let why = tokio::select! {
        accepted = listener.accept() => {
            let (receiver, sender, _) = frame::split(accepted?.0);
            return Ok((child, receiver, sender));
        }
        status = child.wait() => format!("it ended ({})", status?),
        () = sleep(START_LIMIT) => format!("it was not ready after {} s", START_LIMIT.as_secs()),
    };
    let _ = child.kill().await;
    stderr.wait_for_end(EXIT_LIMIT).await;
    Err(Error::new(why + &stderr.quote_last_words()).help(HELP))
}

/// Who waits for which reply. It is `None` once the supervisor is gone.
type Waiting = Mutex<Option<BTreeMap<u64, oneshot::Sender<Reply>>>>;

/// Matches replies to requests.
struct Link {
    provider: String,
    sender: Sender,
    waiting: Arc<Waiting>,
    requests: AtomicU64,
}

impl Link {
    fn new(provider: String, mut receiver: Receiver, sender: Sender) -> Self {
        let waiting: Arc<Waiting> = Arc::new(Mutex::new(Some(BTreeMap::new())));
        let shared = waiting.clone();
        tokio::spawn(async move {
            while let Some(reply) = receiver.next::<Reply>().await {
                let caller = lock(&shared).as_mut().and_then(|callers| callers.remove(&reply.id));
                if let Some(caller) = caller {
                    let _ = caller.send(reply);
                }
            }
            *lock(&shared) = None;
        });
        Self { provider, sender, waiting, requests: AtomicU64::new(0) }
    }

    async fn ask(&self, ask: Ask) -> Result<Bytes> {
        let id = self.requests.fetch_add(1, Ordering::Relaxed);
        let (caller, reply) = oneshot::channel();
        lock(&self.waiting).as_mut().ok_or_else(|| self.gone())?.insert(id, caller);
        self.sender.send(&Request { id, ask: Some(ask) });
        reply.await.map_err(|_| self.gone())?.into_result()
    }

    fn gone(&self) -> Error {
        let provider = &self.provider;
        Error::new(format!(
            "the supervisor of the provider `{provider}` has ended, and so has the provider"
        ))
        .help("run the command again")
    }
}
