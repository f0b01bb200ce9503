//! GET requests to a registry or a mirror, with limits on where they go, how long they take and what they return.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use kyku::{Error, Result};
use reqwest::{Response, StatusCode, redirect};
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::cache::progress::Progress;

const MAX_DOCUMENT: u64 = 32 << 20;
const MAX_DOWNLOAD: u64 = 4 << 30;
const MAX_REDIRECTS: usize = 10;
/// For a connection, or the next bytes. A whole download has no deadline, as links can be slow.
const SILENCE: Duration = Duration::from_secs(30);
const DOCUMENT_DEADLINE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Http {
    client: reqwest::Client,
    /// Only a source on this machine may lead to plain HTTP, and only on this machine.
    is_local: bool,
}

/// A reply, and the URL that it came from after redirects, which its own URLs are relative to.
pub struct Fetched<T> {
    pub url: Url,
    pub body: T,
}

impl Http {
    /// A client for the source at `base`.
    pub fn new(base: &Url) -> Result<Self> {
        // This fails only if the program has chosen a provider already, which then serves.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and is the one provider linked"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let is_local = is_loopback(base);
        let redirects = redirect::Policy::custom(move |attempt| {
            if attempt.previous().len() > MAX_REDIRECTS {
                attempt.error("it redirects without end")
            } else if is_allowed(attempt.url(), is_local) {
                attempt.follow()
            } else {
                attempt.error("it redirects to a URL that is not https")
            }
        });
        let builder = || {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("kyku/", env!("CARGO_PKG_VERSION")))
                .referer(false)
                .connect_timeout(SILENCE)
                .read_timeout(SILENCE);
            if is_local { builder.no_proxy() } else { builder }
        };
        // A source on this machine works where no CA certificates are installed.
        let builder = match is_local && builder().build().is_err() {
            true => builder().tls_certs_only([]),
            false => builder(),
        };
        let client = builder.redirect(redirects).build().map_err(|error| {
            Error::from(error)
                .context("cannot set up TLS")
                .help("install the system's CA certificates, or set SSL_CERT_FILE")
        })?;
        Ok(Self { client, is_local })
    }

    /// A JSON document, or `None` if the server has none there.
    pub async fn json<T: DeserializeOwned>(&self, url: &Url) -> Result<Option<Fetched<T>>> {
        let Some(Fetched { url, body }) = self.bytes(url).await? else { return Ok(None) };
        let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        let body = serde_json::from_slice(text).map_err(|error| {
            Error::new(format!("{} does not follow the protocol: {error}", shown(&url)))
                .help("check that this is a registry or a mirror of providers, and any proxy")
        })?;
        Ok(Some(Fetched { url, body }))
    }

    pub async fn bytes(&self, url: &Url) -> Result<Option<Fetched<Vec<u8>>>> {
        let Some(mut response) = self.get(url, Some(DOCUMENT_DEADLINE)).await? else {
            return Ok(None);
        };
        let mut body = Vec::new();
        receive(url, &mut response, MAX_DOCUMENT, &mut body, &|_, _| {}).await?;
        Ok(Some(Fetched { url: response.url().clone(), body }))
    }

    pub async fn download(&self, url: &Url, to: &mut File, progress: &dyn Progress) -> Result<()> {
        let mut response = self.get(url, None).await?.ok_or_else(|| missing(url))?;
        let report = |bytes, total| progress.received(bytes, total);
        receive(url, &mut response, MAX_DOWNLOAD, to, &report).await
    }

    async fn get(&self, url: &Url, deadline: Option<Duration>) -> Result<Option<Response>> {
        if !is_allowed(url, self.is_local) {
            return Err(Error::new(format!("{} is not an https URL", shown(url)))
                .help("providers are fetched over https, or over http from this machine"));
        }
        let mut request = self.client.get(url.clone());
        if let Some(deadline) = deadline {
            request = request.timeout(deadline);
        }
        let response = request.send().await.map_err(|error| failure(url, error))?;
        let status = response.status();
        let refusal = || Error::new(format!("{} answered {status}", shown(url)));
        match status {
            StatusCode::OK => Ok(Some(response)),
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(None),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(refusal().help(format!(
                "Kyku sends no token to a registry; copy the provider to a mirror, and set {}",
                super::VARIABLE
            ))),
            _ => Err(refusal().help("run the command again later")),
        }
    }
}

async fn receive(
    url: &Url,
    response: &mut Response,
    limit: u64,
    to: &mut impl Write,
    report: &dyn Fn(u64, Option<u64>),
) -> Result<()> {
    let too_large = || {
        Error::new(format!("{} is over the limit of {} MiB", shown(url), limit >> 20))
            .help("check that this is a registry or a mirror of providers")
    };
    let total = response.content_length();
    if total.is_some_and(|total| total > limit) {
        return Err(too_large());
    }
    let mut received = 0;
    while let Some(chunk) = response.chunk().await.map_err(|error| failure(url, error))? {
        received += chunk.len() as u64;
        if received > limit {
            return Err(too_large());
        }
        to.write_all(&chunk)
            .map_err(|error| Error::from(error).context("cannot save a download"))?;
        report(received, total);
    }
    Ok(())
}

/// A URL in a reply, which may be relative to that reply's.
pub fn resolve(base: &Url, reference: &str) -> Result<Url> {
    base.join(reference).map_err(|error| {
        Error::new(format!("{} gives {reference:?} as a URL: {error}", shown(base)))
    })
}

/// Without the last slash, joining a path would drop the last segment.
pub fn as_folder(mut url: Url) -> Url {
    if !url.path().ends_with('/') {
        url.set_path(&format!("{}/", url.path()));
    }
    url
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn is_allowed(url: &Url, is_local: bool) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_local && is_loopback(url))
}

pub fn missing(url: &Url) -> Error {
    Error::new(format!("{} is listed, but is not there", shown(url)))
        .help("tell whoever publishes the provider or runs the mirror")
}

fn failure(url: &Url, error: reqwest::Error) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Error::new(format!("cannot fetch {}: {cause}", shown(url))).help(format!(
        "check the network and any proxy, and run the command again; {} names a mirror",
        super::VARIABLE
    ))
}

/// A URL's user, password and query can be credentials.
fn shown(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}{}", url.scheme(), url.host_str().unwrap_or_default(), url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_goes_only_from_this_machine_to_this_machine() {
        for (url, from_local, from_remote) in [
            ("https://example.com/a", true, true),
            ("http://127.0.0.1:1/a", true, false),
            ("http://localhost/a", true, false),
            ("http://example.com/a", false, false),
            ("http://127.0.0.1.example.com/a", false, false),
            ("file:///a", false, false),
        ] {
            let url = Url::parse(url).unwrap();
            assert_eq!(
                (is_allowed(&url, true), is_allowed(&url, false)),
                (from_local, from_remote)
            );
        }
    }

    #[test]
    fn no_credential_is_shown() {
        let url = Url::parse("https://me:secret@example.com:8443/a.zip?token=secret").unwrap();
        assert_eq!(shown(&url), "https://example.com:8443/a.zip");
    }
}
