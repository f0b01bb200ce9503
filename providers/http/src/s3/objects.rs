//! What a bucket holds, and emptying it.

use kyku::provider::{ApiError, ApiResult};

use super::xml;
use crate::reply::unexpected;
use crate::{Client, Method, Path, Request};

/// The most that one list returns and one delete takes.
const BATCH: u16 = 1000;

/// One version of an object, or the marker that its delete left.
struct Version {
    key: String,
    id: String,
}

/// Whether the bucket has any object, old version or delete marker.
pub(super) async fn any(client: &Client, bucket: &Path) -> ApiResult<bool> {
    Ok(!versions(client, bucket, 1).await?.is_empty())
}

/// Deletes a batch of versions. Returns whether there were any.
pub(super) async fn delete_some(client: &Client, bucket: &Path) -> ApiResult<bool> {
    let versions = versions(client, bucket, BATCH).await?;
    if versions.is_empty() {
        return Ok(false);
    }
    let object = |Version { key, id }: &Version| {
        format!("<Object>{}{}</Object>", xml::element("Key", key), xml::element("VersionId", id))
    };
    let inner = format!("<Quiet>true</Quiet>{}", versions.iter().map(object).collect::<String>());
    let request = Request::new(Method::POST, bucket.clone().flag("delete"));
    let body = client.send(xml::with_document(request, "Delete", &inner)).await?.bytes()?;

    // The call succeeds even when objects were refused, as locked ones are.
    let document = xml::parse(&body, "DeleteResult")?;
    let Some(refused) = xml::children(document.root_element(), "Error").next() else {
        return Ok(true);
    };
    let [key, code] = ["Key", "Code"].map(|name| xml::text(refused, name).unwrap_or_default());
    Err(ApiError::fatal(format!("the object {key:?} could not be deleted ({code})"))
        .help("lift its lock or the policy that protects it, then try again"))
}

async fn versions(client: &Client, bucket: &Path, most: u16) -> ApiResult<Vec<Version>> {
    let path = bucket.clone().flag("versions").query("max-keys", most);
    let body = client.send(Request::new(Method::GET, path)).await?.bytes()?;
    let document = xml::parse(&body, "ListVersionsResult")?;
    let root = document.root_element();
    let entries = xml::children(root, "Version").chain(xml::children(root, "DeleteMarker"));
    entries
        .map(|entry| {
            let key = xml::text(entry, "Key").ok_or_else(|| unexpected("a version has no key"))?;
            // An object written while versioning was off has the version "null".
            let id = xml::text(entry, "VersionId").unwrap_or("null");
            Ok(Version { key: key.to_owned(), id: id.to_owned() })
        })
        .collect()
}
