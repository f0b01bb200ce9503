//! Signature version 4.

use std::time::SystemTime;

use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings,
    UriPathNormalizationMode, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use kyku::provider::{ApiError, ApiResult, async_trait};

use crate::Credentials;

/// Signs requests for one region.
pub(super) struct Signer {
    pub access_key: String,
    pub secret_key: String,
    pub region: String,
}

impl Signer {
    fn sign_at(&self, request: &mut http::Request<Vec<u8>>, time: SystemTime) -> ApiResult<()> {
        let Self { access_key, secret_key, region } = self;
        if !access_key.chars().all(|c| c.is_ascii_graphic()) {
            return Err(ApiError::fatal("the access key holds a space or a control character")
                .help("copy the key again, as one word"));
        }
        let identity =
            aws_credential_types::Credentials::new(access_key, secret_key, None, None, "kyku")
                .into();
        let mut settings = SigningSettings::default();
        settings.percent_encoding_mode = PercentEncodingMode::Single;
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
        let params = SigningParams::builder()
            .identity(&identity)
            .region(region)
            .name("s3")
            .time(time)
            .settings(settings)
            .build()?
            .into();

        let headers = request.headers().iter();
        let headers = headers.map(|(name, value)| Ok((name.as_str(), value.to_str()?)));
        let headers = headers.collect::<ApiResult<Vec<_>>>()?;
        let signable = SignableRequest::new(
            request.method().as_str(),
            request.uri().to_string(),
            headers.into_iter(),
            SignableBody::Bytes(request.body()),
        )?;
        let (signed, _) = sign(signable, &params)?.into_parts();
        signed.apply_to_request_http1x(request);
        Ok(())
    }
}

#[async_trait]
impl Credentials for Signer {
    async fn authorize(&self, request: &mut http::Request<Vec<u8>>) -> ApiResult<()> {
        self.sign_at(request, SystemTime::now())
    }

    fn secrets(&self) -> Vec<String> {
        vec![self.secret_key.clone()]
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// moto checks no signature, so this one is compared with botocore's for the same request.
    #[test]
    fn a_signature_is_the_one_that_botocore_makes() {
        let signer = Signer {
            access_key: "dummy-access-key".into(),
            secret_key: "dummy-secret-key".into(),
            region: "fsn1".into(),
        };
        let mut request = http::Request::put("http://127.0.0.1:9000/assets?versioning")
            .header("content-type", "application/xml")
            .body(b"<a/>".to_vec())
            .unwrap();
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        signer.sign_at(&mut request, time).unwrap();
        assert_eq!(
            request.headers()["authorization"],
            "AWS4-HMAC-SHA256 Credential=dummy-access-key/20231114/fsn1/s3/aws4_request, \
             SignedHeaders=content-type;host;x-amz-content-sha256;x-amz-date, \
             Signature=f29929f96ae648e4aecd3f1fcf53a7b62c81ffceac9fc1d4aa8a13c19f0a2e71"
        );
    }
}
