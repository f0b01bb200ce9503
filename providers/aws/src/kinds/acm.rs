//! Certificates that ACM issues once DNS proves the domain.
//!
//! A certificate is ready as soon as it says which records it wants. A second part, made after
//! those records, is ready once it is issued, and listeners refer to that one.

use std::collections::BTreeMap;
use std::time::Duration;

use kyku::Json;
use kyku::provider::{
    ApiResult, Attribute, Create, Created, Health, Key, Kind, List, Listing, Marking, Object, Page,
    Read, Sample, Step, async_trait, every_page,
};
use serde::Deserialize;
use serde_json::json;

use super::{Driver, REGION, SETTLE, read_each};
use crate::json::{items, next_page, text_at, texts, typed, with};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::acm::*;
use crate::wire::tables::elbv2::DESCRIBE_LISTENERS;

pub(super) const DRIVERS: &[&dyn Driver] = &[&Certificates, &Issues];

pub(crate) static CERTIFICATE: Kind = Kind::new("certificate")
    .keys(&[REGION, TAGS, Key::new("SubjectAlternativeNames").list(List::Set).read(Read::Never)])
    .attributes(&[Attribute::new("proofs", Sample::Json("{}"))])
    .scope(&["Region", "DomainName"])
    .held_while_used()
    .settle(SETTLE);

pub(crate) static ISSUE: Kind = Kind::new("certificate_issue")
    .keys(&[REGION])
    .marking(Marking::Parent)
    .unlisted()
    .settle(SETTLE)
    .timeout(Duration::from_secs(45 * 60));

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Certificate {
    status: String,
    failure_reason: Option<String>,
    #[serde(default)]
    domain_validation_options: Vec<Validation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Validation {
    domain_name: String,
    resource_record: Option<Json>,
}

impl Certificate {
    /// Its health, given what it is while it waits to be validated.
    fn health(&self, waiting: Health) -> Health {
        match self.status.as_str() {
            "ISSUED" => Health::Ready,
            "PENDING_VALIDATION" => waiting,
            status => Health::Failed(self.failure_reason.as_deref().unwrap_or(status).to_owned()),
        }
    }
}

async fn describe(aws: &Session, arn: &str) -> ApiResult<Option<Json>> {
    let reply = aws.if_found(&DESCRIBE_CERTIFICATE, json!({ "CertificateArn": arn })).await?;
    Ok(reply.map(|reply| reply["Certificate"].clone()))
}

/// A list holds only certificates with the first two, unless it is told.
const KEY_TYPES: [&str; 7] = [
    "RSA_1024",
    "RSA_2048",
    "RSA_3072",
    "RSA_4096",
    "EC_prime256v1",
    "EC_secp384r1",
    "EC_secp521r1",
];

/// Whether a certificate of the session's region needs the proof of `domain`. One of Kyku's that
/// nothing uses does not: it is on its way out, or its stack makes the record again.
pub(super) async fn needs_proof(aws: &Session, domain: &str) -> ApiResult<bool> {
    let summaries = every_page(|next| async move {
        let input = json!({ "Includes": { "keyTypes": KEY_TYPES }, "NextToken": next });
        let reply = aws.call(&LIST_CERTIFICATES, input).await?;
        Ok((items(&reply["CertificateSummaryList"]).to_vec(), next_page(&reply["NextToken"])))
    });
    for summary in summaries.await? {
        let others = texts(&summary["SubjectAlternativeNameSummaries"]);
        let mut names = others.into_iter().chain(summary["DomainName"].as_str());
        if names.any(|name| name.trim_start_matches("*.") == domain)
            && let Some(found) =
                Certificates.read(aws, text_at(&summary, "/CertificateArn")?, &Json::Null).await?
            && found.config["Type"] == "AMAZON_ISSUED"
            && (found.mark.is_none() || is_in_use(aws, &found).await?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// ACM goes on naming a balancer for minutes after its listener is deleted, so the balancer is asked.
async fn is_in_use(aws: &Session, certificate: &Object) -> ApiResult<bool> {
    for user in texts(&certificate.config["InUseBy"]) {
        if !user.contains(":loadbalancer/") {
            return Ok(true);
        }
        let reply = aws.if_found(&DESCRIBE_LISTENERS, json!({ "LoadBalancerArn": user })).await?;
        let reply = reply.unwrap_or_default();
        let mut served =
            items(&reply["Listeners"]).iter().flat_map(|it| items(&it["Certificates"]));
        if served.any(|it| it["CertificateArn"] == certificate.id) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Certificates;

#[async_trait]
impl Driver for Certificates {
    fn kind(&self) -> &'static Kind {
        &CERTIFICATE
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let reply = aws
            .call(&LIST_CERTIFICATES, json!({ "MaxItems": 1000, "NextToken": listing.page }))
            .await?;
        let domain = listing.scope.get("DomainName");
        let arns = (items(&reply["CertificateSummaryList"]).iter())
            .filter(|summary| domain.is_none_or(|domain| summary["DomainName"] == *domain))
            .filter_map(|summary| summary["CertificateArn"].as_str());
        read_each(self, aws, arns.collect(), &reply["NextToken"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let Some(reply) = describe(aws, id).await? else {
            return Ok(None);
        };
        let input = json!({ "CertificateArn": id });
        let tags = aws.if_found(&LIST_TAGS_FOR_CERTIFICATE, input).await?.unwrap_or_default();
        let certificate: Certificate = typed(&reply)?;
        let proofs: Option<BTreeMap<_, _>> = (certificate.domain_validation_options.iter())
            .map(|option| Some((&option.domain_name, option.resource_record.as_ref()?)))
            .collect();
        let object = tags::object(id, &reply, tags::from_list(&tags["Tags"]));
        Ok(Some(match proofs.filter(|proofs| !proofs.is_empty()) {
            Some(proofs) => {
                object.health(certificate.health(Health::Ready)).attribute("proofs", json!(proofs))
            }
            None => object
                .health(certificate.health(Health::Pending("choosing its DNS records".to_owned()))),
        }))
    }

    async fn find(&self, _: &Session, _: &Json) -> ApiResult<Option<Object>> {
        // Any number of certificates can be for one domain, so none is in the way of another.
        Ok(None)
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let tags = tags::to_list(&tags::for_create(create));
        let input =
            with(create.body, json!({ "Tags": tags, "IdempotencyToken": create.mark.token }));
        let reply = aws.call(&REQUEST_CERTIFICATE, input).await?;
        Ok(Created::new(text_at(&reply, "/CertificateArn")?, Step::Settling))
    }

    async fn tag(&self, aws: &Session, certificate: &Object, tags: &Tags) -> ApiResult<()> {
        let input = json!({ "CertificateArn": certificate.id, "Tags": tags::to_list(tags) });
        aws.call(&ADD_TAGS_TO_CERTIFICATE, input).await.map(drop)
    }

    async fn untag(&self, aws: &Session, certificate: &Object, keys: &[String]) -> ApiResult<()> {
        let keys: Json = keys.iter().map(|key| json!({ "Key": key })).collect();
        let input = json!({ "CertificateArn": certificate.id, "Tags": keys });
        aws.call(&REMOVE_TAGS_FROM_CERTIFICATE, input).await.map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, certificate: &Object) -> ApiResult<Step> {
        aws.if_found(&DELETE_CERTIFICATE, json!({ "CertificateArn": certificate.id })).await?;
        Ok(Step::Settling)
    }
}

struct Issues;

#[async_trait]
impl Driver for Issues {
    fn kind(&self) -> &'static Kind {
        &ISSUE
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let Some(reply) = describe(aws, id).await? else {
            return Ok(None);
        };
        let waiting = "waiting for DNS validation, which needs the domain delegated to its zone";
        let health = typed::<Certificate>(&reply)?.health(Health::Pending(waiting.to_owned()));
        Ok(Some(Object::new(id, json!({ "CertificateArn": id })).health(health)))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/CertificateArn")?, config).await
    }

    async fn create(&self, _: &Session, create: &Create<'_>) -> ApiResult<Created> {
        Ok(Created::new(text_at(create.body, "/CertificateArn")?, Step::Settling))
    }

    async fn delete(&self, _: &Session, _: &Json, _: &Object) -> ApiResult<Step> {
        Ok(Step::Done(None))
    }
}
