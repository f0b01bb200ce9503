//! As much of gRPC as providers need: one message each way, over HTTP/2.

use bytes::{BufMut, Bytes, BytesMut};
use h2::client::SendRequest;
use h2::{Ping, RecvStream};
use http::{HeaderMap, Request, Response};
use tokio::io::{AsyncRead, AsyncWrite};

/// The largest request or reply. Terraform has the same limit.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// Large enough that even AWS's schema is sent without a pause.
const WINDOW_BYTES: u32 = 64 << 20;
const FRAME_BYTES: u32 = 1 << 20;
/// Before each message: whether it is compressed, and its length.
const PREFIX_BYTES: usize = 5;

/// Why a call has no reply.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The server has no such method.
    Unimplemented,
    /// This call failed, and others may still work.
    Failed(String),
    /// The connection is lost.
    Disconnected(String),
}

impl From<h2::Error> for Failure {
    fn from(error: h2::Error) -> Self {
        if error.is_reset() {
            Self::Failed(error.to_string())
        } else {
            Self::Disconnected(error.to_string())
        }
    }
}

/// One connection. Calls may overlap.
#[derive(Clone)]
pub(crate) struct Connection(SendRequest<Bytes>);

impl Connection {
    /// Returns once the server has shown that it is listening.
    pub async fn open<S>(socket: S) -> Result<Self, h2::Error>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let (sender, mut connection) = h2::client::Builder::new()
            .initial_window_size(WINDOW_BYTES)
            .initial_connection_window_size(WINDOW_BYTES)
            .max_frame_size(FRAME_BYTES)
            .handshake(socket)
            .await?;
        let pings = connection.ping_pong();
        tokio::spawn(connection);
        if let Some(mut pings) = pings {
            pings.ping(Ping::opaque()).await?;
        }
        Ok(Self(sender))
    }

    /// Sends a request once, and waits for as long as it takes. Dropping this cancels the call.
    pub async fn call(&self, path: &str, request: &[u8]) -> Result<Bytes, Failure> {
        let (head, mut body) = self.send(path, request).await?.into_parts();
        let mut reply = BytesMut::new();
        while let Some(chunk) = next_chunk(&mut body).await? {
            if reply.len() + chunk.len() > PREFIX_BYTES + MAX_MESSAGE_BYTES {
                return Err(too_large("reply"));
            }
            reply.extend_from_slice(&chunk);
        }
        // A call that fails at once has its status in the headers, and no trailers.
        check_status(&body.trailers().await?.unwrap_or(head.headers))?;
        strip_prefix(reply.freeze())
    }

    /// Calls a method that streams, and throws away all that it sends.
    pub async fn drain(&self, path: &str) -> Result<(), Failure> {
        let mut body = self.send(path, &[]).await?.into_body();
        while next_chunk(&mut body).await?.is_some() {}
        Ok(())
    }

    async fn send(&self, path: &str, message: &[u8]) -> Result<Response<RecvStream>, Failure> {
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(too_large("request"));
        }
        let mut body = BytesMut::with_capacity(PREFIX_BYTES + message.len());
        body.put_u8(0);
        body.put_u32(message.len() as u32);
        body.extend_from_slice(message);
        let head = Request::post(format!("http://localhost{path}"))
            .header(http::header::CONTENT_TYPE, "application/grpc")
            .header(http::header::TE, "trailers")
            .body(())
            .map_err(|error| Failure::Failed(error.to_string()))?;
        let mut sender = self.0.clone().ready().await?;
        let (response, mut stream) = sender.send_request(head, false)?;
        // A server may refuse a call before it has the body. The response then says why.
        let _ = stream.send_data(body.freeze(), true);
        Ok(response.await?)
    }
}

async fn next_chunk(body: &mut RecvStream) -> Result<Option<Bytes>, Failure> {
    let chunk = body.data().await.transpose()?;
    if let Some(chunk) = &chunk {
        body.flow_control().release_capacity(chunk.len())?;
    }
    Ok(chunk)
}

fn too_large(what: &str) -> Failure {
    Failure::Failed(format!("the {what} is larger than {} MB", MAX_MESSAGE_BYTES >> 20))
}

fn check_status(headers: &HeaderMap) -> Result<(), Failure> {
    let header = |name| headers.get(name).map_or(&[][..], |value| value.as_bytes());
    match header("grpc-status") {
        b"0" => Ok(()),
        b"12" => Err(Failure::Unimplemented),
        b"" => Err(Failure::Failed("the reply has no gRPC status".to_owned())),
        status => Err(Failure::Failed(format!(
            "{} (gRPC status {})",
            percent_encoding::percent_decode(header("grpc-message")).decode_utf8_lossy(),
            String::from_utf8_lossy(status),
        ))),
    }
}

fn strip_prefix(body: Bytes) -> Result<Bytes, Failure> {
    match body.split_first_chunk::<PREFIX_BYTES>() {
        Some(([0, length @ ..], rest)) if u32::from_be_bytes(*length) as usize == rest.len() => {
            Ok(body.slice(PREFIX_BYTES..))
        }
        _ => Err(Failure::Failed("the reply is not one uncompressed message".to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_exactly_one_plain_message() {
        assert_eq!(strip_prefix(Bytes::from_static(&[0, 0, 0, 0, 1, 7])), Ok(vec![7].into()));
        for body in [&[][..], &[0, 0, 0, 0, 2, 7], &[0, 0, 0, 0, 0, 7], &[1, 0, 0, 0, 1, 7]] {
            assert!(strip_prefix(body.to_vec().into()).is_err(), "{body:?}");
        }
        assert!(check_status(&HeaderMap::new()).is_err());
    }
}
