//! Terraform's provider registry protocol.

use std::collections::BTreeMap;

use kyku::{Error, Result};
use serde::Deserialize;
use url::Url;

use super::http::{Fetched, Http, as_folder, is_loopback, missing, resolve};
use super::{Package, Zip};
use crate::address::Address;
use crate::lock::Version;

/// One provider's pages at its registry.
pub struct Registry {
    http: Http,
    base: Url,
}

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "providers.v1")]
    providers: Option<String>,
}

/// Registries write `null` for an empty list, so each list in their replies is optional.
#[derive(Deserialize)]
pub struct Listing {
    pub versions: Option<Vec<Listed>>,
    pub warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Listed {
    pub version: String,
    pub protocols: Option<Vec<String>>,
    pub platforms: Option<Vec<Platform>>,
}

#[derive(Deserialize)]
pub struct Platform {
    pub os: String,
    pub arch: String,
}

#[derive(Deserialize)]
pub struct Download {
    pub protocols: Option<Vec<String>>,
    pub filename: String,
    pub download_url: String,
    pub shasum: String,
    pub shasums_url: String,
    pub shasums_signature_url: Option<String>,
    pub signing_keys: Option<SigningKeys>,
    /// OpenTofu's addition to the protocol: the checksums of every platform.
    pub packages: Option<BTreeMap<String, Hashes>>,
}

#[derive(Deserialize)]
pub struct SigningKeys {
    pub gpg_public_keys: Option<Vec<SigningKey>>,
}

#[derive(Deserialize)]
pub struct SigningKey {
    pub ascii_armor: String,
}

#[derive(Deserialize)]
pub struct Hashes {
    pub hashes: Option<Vec<String>>,
}

impl Registry {
    pub async fn discover(address: &Address) -> Result<Self> {
        let host = address.registry();
        let at = |scheme: &str| {
            Url::parse(&format!("{scheme}://{host}/.well-known/terraform.json"))
                .map_err(|error| Error::new(format!("{host:?} is not a host: {error}")))
        };
        let url = if is_loopback(&at("https")?) { at("http")? } else { at("https")? };
        let http = Http::new(&url)?;
        let Some(Fetched { url, body: Services { providers: Some(providers) } }) =
            http.json(&url).await?
        else {
            return Err(Error::new(format!("{host} is not a registry of providers"))
                .help("check the host in the provider's address"));
        };
        let provider = format!("./{}/{}/", address.namespace(), address.name());
        let base = resolve(&as_folder(resolve(&url, &providers)?), &provider)?;
        Ok(Self { http, base })
    }

    /// `None` if the registry does not know the provider.
    pub async fn listing(&self) -> Result<Option<Listing>> {
        Ok(self.http.json(&resolve(&self.base, "versions")?).await?.map(|reply| reply.body))
    }

    /// `None` if there is no such build.
    pub async fn download(
        &self,
        version: &Version,
        platform: &str,
    ) -> Result<Option<Fetched<Download>>> {
        let path = format!("./{version}/download/{}", platform.replace('_', "/"));
        self.http.json(&resolve(&self.base, &path)?).await
    }

    pub fn package(&self, download: &Fetched<Download>) -> Result<Package> {
        let url = resolve(&download.url, &download.body.download_url)?;
        Ok(Package::Zip(Zip::Remote(self.http.clone(), url)))
    }

    /// A small file that `download` refers to.
    pub async fn file(&self, download: &Fetched<Download>, reference: &str) -> Result<Vec<u8>> {
        let url = resolve(&download.url, reference)?;
        Ok(self.http.bytes(&url).await?.ok_or_else(|| missing(&url))?.body)
    }
}
