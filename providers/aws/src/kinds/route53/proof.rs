//! The records by which ACM checks a domain.
//!
//! An account has one for each domain, which all of its certificates share, in every region. So one
//! may be there already, and it must stay while another certificate needs it to be renewed.

use kyku::Json;
use kyku::provider::{ApiResult, Failure, Object};

use crate::json::texts;
use crate::kinds::acm;
use crate::session::Session;

/// The domain that a record proves, if it is such a record.
pub(super) fn proved_domain(config: &Json) -> Option<&str> {
    let is_acms =
        matches!(texts(&config["Values"])[..], [value] if value.contains(".acm-validations."));
    let (_, domain) = config["Name"].as_str()?.strip_prefix('_')?.split_once('.')?;
    (is_acms && config["Type"] == "CNAME").then_some(domain)
}

pub(super) fn is_same_proof(config: &Json, existing: &Object) -> bool {
    proved_domain(config).is_some() && existing.config["Values"] == config["Values"]
}

pub(super) async fn is_needed(aws: &Session, domain: &str) -> ApiResult<bool> {
    for region in aws.enabled_regions().await? {
        match acm::needs_proof(&Session::new(&aws.connection, region), domain).await {
            Ok(true) => return Ok(true),
            // An organisation may close regions, and then there is nothing in them.
            Err(failed) if failed.failure != Failure::Fatal => return Err(failed),
            _ => {}
        }
    }
    Ok(false)
}
