//! Tokens for EKS: a presigned `GetCallerIdentity` request, which the cluster sends to STS.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use kyku::provider::forms::percent_encode;
use kyku::provider::{ApiError, ApiResult, Token};

use crate::catalog::domain;

/// A cluster takes a token for 15 minutes, whatever expiry it states.
const LIFETIME: Duration = Duration::from_secs(14 * 60);

/// `cluster` is `region/name`.
pub(crate) fn for_cluster(
    cluster: &str,
    credentials: Credentials,
    now: SystemTime,
) -> ApiResult<Token> {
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
        url += &format!("&{key}={}", percent_encode(value));
    }
    Ok(Token::new(format!("k8s-aws-v1.{}", URL_SAFE_NO_PAD.encode(url)), Some(expires)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_signed_for_its_cluster_and_ends_with_its_credentials() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        let soon = now + Duration::from_secs(60);
        let credentials =
            Credentials::new("dummy", "secret", Some("a+b/c".into()), Some(soon), "test");
        let token = for_cluster("eu-west-1/web", credentials, now).unwrap();
        assert_eq!(token.expires, Some(soon));
        let url = URL_SAFE_NO_PAD.decode(token.value.strip_prefix("k8s-aws-v1.").unwrap()).unwrap();
        let url = String::from_utf8(url).unwrap();
        assert!(url.starts_with("https://sts.eu-west-1.amazonaws.com/?Action=GetCallerIdentity&"));
        // The signature is the one that botocore's `SigV4QueryAuth` gives for this request.
        for part in [
            "X-Amz-SignedHeaders=host%3Bx-k8s-aws-id",
            "X-Amz-Signature=da483792a7efb70560b780d841d72e55d020b1a5d0b3ebd40f1b269e52394760",
        ] {
            assert!(url.contains(part), "{url}");
        }
    }
}
