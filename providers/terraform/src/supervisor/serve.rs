//! The supervisor's side.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs};

use bytes::Bytes;
use kyku::{Error, Result};
use prost::Message;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::frame::{self, Ask, Call, Closed, Receiver, Reply, Request, Sender, Start, Ticket};
use super::log::Log;
use super::ticket::{Place, Seal};
use super::{FOLDER_VARIABLE, SOCKET_NAME};
use crate::process::output::lock;
use crate::process::{EXIT_LIMIT, Environment, Running, os};
use crate::protocol::Version;

const SETTLING: Duration = Duration::from_millis(200);

/// Makes this process the supervisor of one provider, until Kyku is gone and no kept call is left.
pub(crate) async fn serve() -> Result<()> {
    let Some(folder) = env::var_os(FOLDER_VARIABLE).map(PathBuf::from) else {
        return Err(Error::new("only Kyku itself starts a provider's supervisor"));
    };
    os::start_session().map_err(|error| Error::from(error).context("cannot start a session"))?;
    let path = folder.join(SOCKET_NAME);
    let socket = os::Socket::connect(&path).await;
    // Kyku would remove these, but it may be dead by now.
    let _ = fs::remove_file(&path).and_then(|()| fs::remove_dir(&folder));
    let socket = socket.map_err(|error| Error::from(error).context("cannot reach Kyku"))?;

    let (mut requests, replies, writing) = frame::split(socket);
    if let Some(supervisor) = Supervisor::start(&mut requests, replies).await {
        supervisor.run(&mut requests).await;
    }
    let _ = timeout(EXIT_LIMIT, writing).await;
    Ok(())
}

struct Supervisor {
    provider: Arc<Running>,
    replies: Sender,
    calls_folder: PathBuf,
    log: Option<Arc<Mutex<Log>>>,
    /// Calls that change nothing, and are of no use once Kyku is gone.
    passing: JoinSet<()>,
    kept: JoinSet<()>,
}

impl Supervisor {
    async fn start(requests: &mut Receiver, replies: Sender) -> Option<Self> {
        let Request { id, ask: Some(Ask::Start(start)) } = requests.next().await? else {
            return None;
        };
        // Kyku sends nothing more until it has the reply, so anything at all means that it is gone.
        let started = tokio::select! {
            started = start_provider(&start) => started,
            _ = requests.next::<Request>() => return None,
        };
        let is_six = started.as_ref().map(|provider| provider.version() == Version::Six);
        replies.send(&Reply::new(id, is_six.map(encode).map_err(Error::clone)));
        Some(Self {
            provider: Arc::new(started.ok()?),
            replies,
            calls_folder: os::path_from_bytes(&start.calls),
            log: None,
            passing: JoinSet::new(),
            kept: JoinSet::new(),
        })
    }

    async fn run(mut self, requests: &mut Receiver) {
        let close = loop {
            let Some(Request { id, ask: Some(ask) }) = requests.next().await else { break None };
            while self.passing.try_join_next().or_else(|| self.kept.try_join_next()).is_some() {}
            match ask {
                Ask::Call(call) => self.forward(id, call),
                Ask::OpenLog(()) => {
                    let log = self.provider.check_running().and_then(|()| self.log());
                    let opened = log.map(|log| encode(lock(&log).id().0));
                    self.replies.send(&Reply::new(id, opened));
                }
                Ask::Close(()) => break Some(id),
                Ask::Start(_) => break None,
            }
        };
        self.finish(close).await;
    }

    fn log(&mut self) -> Result<Arc<Mutex<Log>>> {
        let log = match self.log.take() {
            Some(log) => log,
            None => Arc::new(Mutex::new(Log::create(&self.calls_folder)?)),
        };
        Ok(self.log.insert(log).clone())
    }

    fn forward(&mut self, id: u64, Call { path, body, ticket }: Call) {
        let (provider, replies) = (self.provider.clone(), self.replies.clone());
        let Some(ticket) = ticket else {
            self.passing.spawn(async move {
                replies.send(&Reply::new(id, provider.call(&path, &body).await));
            });
            return;
        };
        let log = self.log();
        self.kept.spawn(async move {
            let reply = async { call_kept(&provider, &*log?, &path, &body, &ticket).await };
            replies.send(&Reply::new(id, reply.await));
        });
    }

    /// `close` is Kyku's last request, if it lived to make one.
    async fn finish(mut self, mut close: Option<u64>) {
        self.passing.shutdown().await;
        // A call that has just been answered ends at once. Kyku has given up on any other, so it
        // is not made to wait for them.
        let is_busy = timeout(SETTLING, self.wait_for_kept_calls()).await.is_err();
        if is_busy && let Some(id) = close.take() {
            let closed = Closed { log: self.provider.take_log(), is_busy };
            self.replies.send(&Reply::new(id, Ok(encode(closed))));
        }
        self.wait_for_kept_calls().await;
        if let Some(log) = self.log.take() {
            // A log with no end is read with due caution, and there is nobody to tell.
            let _ = lock(&log).end();
        }
        let log = self.provider.close().await;
        if let Some(id) = close {
            self.replies.send(&Reply::new(id, Ok(encode(Closed { log, is_busy }))));
        }
    }

    async fn wait_for_kept_calls(&mut self) {
        while self.kept.join_next().await.is_some() {}
    }
}

async fn start_provider(start: &Start) -> Result<Running> {
    env::set_current_dir(os::path_from_bytes(&start.working_folder))?;
    let environment = Environment::Inherited { keeps_log: start.keeps_log };
    Running::start(&os::path_from_bytes(&start.binary), environment).await
}

async fn call_kept(
    provider: &Running,
    log: &Mutex<Log>,
    path: &str,
    body: &[u8],
    ticket: &Ticket,
) -> Result<Bytes> {
    let place = Place::parse(&ticket.place)?;
    let seal = Seal::new(place, &ticket.key)?;
    lock(log).record_sent(place)?;
    let reply = provider.call(path, body).await?;
    // A reply that cannot be kept is passed on all the same: Kyku is most likely alive to save it.
    let _ = seal.encrypt(&reply).and_then(|ciphertext| lock(log).record_reply(place, &ciphertext));
    Ok(reply)
}

fn encode(message: impl Message) -> Bytes {
    message.encode_to_vec().into()
}
