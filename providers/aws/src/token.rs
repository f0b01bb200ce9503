//! Tokens for EKS: a presigned `GetCallerIdentity` request, which the cluster sends to STS.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use kyku::provider::{ApiError, ApiResult, Token};

use crate::catalog::domain;
use crate::wire::escape;

/// A cluster takes a token for 15 minutes, whatever expiry it states.
const LIFETIME: Duration = Duration::from_secs(14 * 60);

/// `cluster` is `region/name`.
pub(crate) fn for_cluster(cluster: &str, credentials: Credentials, now: SystemTime) -> ApiResult<Token> {
    let (region, name) = cluster
        .split_once('/')
        .ok_or_else(|| ApiError::fatal(format!("`{cluster}` does not name an EKS cluster")))?;
    let expires = credentials.expiry().map_or(now + LIFETIME, |expiry| expiry.min(now + LIFETIME));
    let mut url = format!(
        "https://sts.{region}.{}/?Action=GetCallerIdentity&Version=2011-06-15",
        domain(region)
    );

    let mut settings = SigningSettings::default();
    settings.signature_location = SignatureLocation::QueryParams;
    settings.expires_in = Some(Duration::from_secs(60));
    let identity = credentials.into();
    let signer = SigningParams::builder().identity(&identity).region(region).name("sts");
    let signer = signer.time(now).settings(settings).build()?.into();
    let headers = [("x-k8s-aws-id", name)].into_iter();
    let request = SignableRequest::new("GET", url.clone(), headers, SignableBody::Bytes(&[]))?;
    for (key, value) in sign(request, &signer)?.output().params() {
        url += &format!("&{key}={}", escape(value));
    }
    Ok(Token::new(format!("k8s-aws-v1.{}", URL_SAFE_NO_PAD.encode(url)), Some(expires)))
}
