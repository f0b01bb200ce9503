//! What Kyku and its supervisor say to each other: protobuf messages, each after its length.
//!
//! Both ends are the same program, so none of this needs a version.

use bytes::{BufMut, Bytes};
use kyku::{Error, Result};
use prost::{Message, Oneof};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

#[derive(Message)]
pub(super) struct Request {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(oneof = "Ask", tags = "2, 3, 4, 5")]
    pub ask: Option<Ask>,
}

#[derive(Oneof)]
pub(super) enum Ask {
    /// The first request. The reply is whether the provider speaks protocol 6.
    #[prost(message, tag = "2")]
    Start(Start),
    /// The reply is the provider's.
    #[prost(message, tag = "3")]
    Call(Call),
    /// The reply is the id of the log, if the provider is still running.
    #[prost(message, tag = "4")]
    OpenLog(()),
    /// The last request. The reply is [`Closed`].
    #[prost(message, tag = "5")]
    Close(()),
}

#[derive(Message)]
pub(super) struct Start {
    #[prost(bytes = "vec", tag = "1")]
    pub working_folder: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    pub binary: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    pub calls: Vec<u8>,
    #[prost(bool, tag = "4")]
    pub keeps_log: bool,
}

#[derive(Message)]
pub(super) struct Call {
    #[prost(string, tag = "1")]
    pub path: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub body: Bytes,
    /// Only a call whose reply is kept has one.
    #[prost(message, optional, tag = "3")]
    pub ticket: Option<Ticket>,
}

#[derive(Message)]
pub(super) struct Ticket {
    #[prost(string, tag = "1")]
    pub place: String,
    #[prost(string, tag = "2")]
    pub key: String,
}

#[derive(Message)]
pub(super) struct Closed {
    #[prost(string, repeated, tag = "1")]
    pub log: Vec<String>,
    /// Kept calls are still in flight, so the supervisor stays.
    #[prost(bool, tag = "2")]
    pub is_busy: bool,
}

#[derive(Message)]
pub(super) struct Reply {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(bytes = "bytes", tag = "2")]
    body: Bytes,
    #[prost(string, optional, tag = "3")]
    error: Option<String>,
    #[prost(string, optional, tag = "4")]
    help: Option<String>,
}

impl Reply {
    pub fn new(id: u64, result: Result<Bytes>) -> Self {
        match result {
            Ok(body) => Self { id, body, error: None, help: None },
            Err(error) => Self {
                id,
                body: Bytes::new(),
                error: Some(error.message().to_owned()),
                help: error.next_step().map(str::to_owned),
            },
        }
    }

    pub fn into_result(self) -> Result<Bytes> {
        match (self.error, self.help) {
            (None, _) => Ok(self.body),
            (Some(message), None) => Err(Error::new(message)),
            (Some(message), Some(help)) => Err(Error::new(message).help(help)),
        }
    }
}

/// Splits a socket. The task writes what is sent, and ends once every [`Sender`] is dropped.
pub(super) fn split<S: AsyncRead + AsyncWrite + Send + 'static>(
    socket: S,
) -> (Receiver, Sender, JoinHandle<()>) {
    let (reader, mut writer) = tokio::io::split(socket);
    let (sender, mut frames) = unbounded_channel::<Vec<u8>>();
    let writing = tokio::spawn(async move {
        while let Some(frame) = frames.recv().await {
            if writer.write_all(&frame).await.is_err() {
                break;
            }
        }
        let _ = writer.shutdown().await;
    });
    (Receiver(BufReader::new(Box::new(reader))), Sender(sender), writing)
}

/// Queues whole frames, so that a caller that is cancelled cannot leave half of one.
#[derive(Clone)]
pub(super) struct Sender(UnboundedSender<Vec<u8>>);

impl Sender {
    /// If the other end is gone, the [`Receiver`] says so.
    pub fn send(&self, message: &impl Message) {
        let length = message.encoded_len();
        let mut frame = Vec::with_capacity(size_of::<u64>() + length);
        frame.put_u64(length as u64);
        if message.encode(&mut frame).is_ok() {
            let _ = self.0.send(frame);
        }
    }
}

pub(super) struct Receiver(BufReader<Box<dyn AsyncRead + Send + Unpin>>);

impl Receiver {
    /// The next message, or `None` once the other end is gone, even if in the middle of one.
    pub async fn next<M: Message + Default>(&mut self) -> Option<M> {
        let length = self.0.read_u64().await.ok()?;
        let mut frame = Vec::with_capacity(length.min(1 << 20) as usize);
        let received = (&mut self.0).take(length).read_to_end(&mut frame).await.ok()?;
        if received as u64 != length {
            return None;
        }
        M::decode(Bytes::from(frame)).ok()
    }
}
