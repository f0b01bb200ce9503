//! An operation and its input, as a signed request.

use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings,
    UriPathNormalizationMode, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kyku::provider::forms::percent_encode;
use kyku::{Error, Json, Result};

use super::encode::{Body, Encoded, encode};
use super::endpoint::{self, Endpoint};
use super::shape::{Operation, Service};

pub(crate) type Request = http::Request<Vec<u8>>;

/// Who sends a request, where and when.
pub(crate) struct Signing<'a> {
    pub config: &'a SdkConfig,
    pub region: &'a str,
    pub credentials: Credentials,
    pub time: SystemTime,
}

pub(crate) fn request(
    signing: &Signing<'_>,
    operation: &Operation,
    input: &Json,
) -> Result<Request> {
    let endpoint = endpoint::resolve(signing.config, operation.service, signing.region)?;
    let encoded = encode(operation, input);
    let address = address(&endpoint, operation, &encoded)?;
    let mut request = http::Request::builder().method(operation.method).uri(address);
    for (name, value) in &encoded.headers {
        request = request.header(*name, value);
    }
    let mut body = Vec::new();
    if let Some(Body { content_type, text }) = encoded.body {
        request = request.header("content-type", content_type);
        body = text.into_bytes();
    }
    if matches!(operation.method, "POST" | "PUT") {
        request = request.header("content-length", body.len());
    }
    if operation.needs_checksum {
        let checksum = STANDARD.encode(crc32fast::hash(&body).to_be_bytes());
        request = request.header("x-amz-sdk-checksum-algorithm", "CRC32");
        request = request.header("x-amz-checksum-crc32", checksum);
    }
    let mut request = request.body(body)?;
    authorize(&mut request, signing, operation.service, endpoint.signing_region)?;
    Ok(request)
}

fn address(endpoint: &Endpoint<'_>, operation: &Operation, encoded: &Encoded) -> Result<String> {
    let (path, fixed_query) = operation.uri.split_once('?').unwrap_or((operation.uri, ""));
    let mut address = match path {
        "/{Bucket}" => bucket_address(endpoint, label(encoded, "Bucket")?),
        _ => endpoint.url.clone() + &filled(path, encoded)?,
    };
    let fixed_query = (!fixed_query.is_empty()).then_some(fixed_query);
    let query: Vec<_> =
        fixed_query.into_iter().chain(encoded.query.iter().map(String::as_str)).collect();
    if !query.is_empty() {
        address = format!("{address}?{}", query.join("&"));
    }
    // It is not quoted, as it may hold a password.
    if !["http://", "https://"].iter().any(|scheme| address.starts_with(scheme)) {
        return Err(Error::new("the endpoint is not an http or https address")
            .help("write AWS_ENDPOINT_URL as `https://host`"));
    }
    Ok(address)
}

/// The path, with each label in its place.
fn filled(path: &str, encoded: &Encoded) -> Result<String> {
    let mut segments = Vec::new();
    for segment in path.split('/').filter(|segment| !segment.is_empty()) {
        segments.push(match segment.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            // Route 53 gives a zone's id with this before it, and takes it without.
            Some(name) => percent_encode(label(encoded, name)?.trim_start_matches("/hostedzone/")),
            None => segment.to_owned(),
        });
    }
    Ok(format!("/{}", segments.join("/")))
}

/// With no text, or with dots, the path would name something else.
fn label<'a>(encoded: &'a Encoded, name: &str) -> Result<&'a str> {
    let found = encoded.labels.iter().find(|(label, _)| label == name);
    match found.map_or("", |(_, value)| value.as_str()) {
        value @ ("" | "." | "..") => Err(Error::new(format!("`{name}` cannot be {value:?}"))),
        value => Ok(value),
    }
}

/// A stand-in for S3 seldom has a host name for each bucket, and S3's certificate covers no dots.
fn bucket_address(endpoint: &Endpoint<'_>, bucket: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_host_label = (3..=63).contains(&bucket.len())
        && bucket.starts_with(is_plain)
        && bucket.ends_with(is_plain)
        && bucket.chars().all(|c| is_plain(c) || c == '-');
    match endpoint.url.strip_prefix("https://") {
        Some(host) if is_host_label && !endpoint.is_custom => format!("https://{bucket}.{host}/"),
        _ => format!("{}/{}/", endpoint.url, percent_encode(bucket)),
    }
}

fn authorize(
    request: &mut Request,
    signing: &Signing<'_>,
    service: &Service,
    region: &str,
) -> Result<()> {
    let mut settings = SigningSettings::default();
    if service.is_s3() {
        settings.percent_encoding_mode = PercentEncodingMode::Single;
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
    }
    let identity = signing.credentials.clone().into();
    let params = SigningParams::builder().identity(&identity).region(region);
    let params = params.name(service.signing_name).time(signing.time).settings(settings);

    let mut headers = Vec::new();
    for (name, value) in request.headers() {
        headers.push((name.as_str(), std::str::from_utf8(value.as_bytes())?));
    }
    let signable = SignableRequest::new(
        request.method().as_str(),
        request.uri().to_string(),
        headers.into_iter(),
        SignableBody::Bytes(request.body()),
    )?;
    let (signed, _) = sign(signable, &params.build()?.into())?.into_parts();
    signed.apply_to_request_http1x(request);
    Ok(())
}
