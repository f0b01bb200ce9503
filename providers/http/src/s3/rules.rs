//! A bucket's expiry and CORS rules, as XML. Lifecycle rules that are not Kyku's are kept.

use kyku::Json;
use kyku::provider::ApiResult;
use roxmltree::Node;
use serde_json::json;

use super::xml::{self, element};
use crate::rest::items;

pub(super) const LIFECYCLE: &str = "LifecycleConfiguration";
pub(super) const CORS: &str = "CORSConfiguration";
const OUR_RULE: &str = "kyku-expiry";

/// The lists of a `cors` item, and their elements.
const CORS_LISTS: [(&str, &str); 3] =
    [("headers", "AllowedHeader"), ("methods", "AllowedMethod"), ("origins", "AllowedOrigin")];

fn is_ours(rule: &Node<'_, '_>) -> bool {
    xml::text(*rule, "ID") == Some(OUR_RULE)
}

fn number(parent: Node<'_, '_>, name: &'static str) -> Option<u64> {
    xml::text(parent, name)?.trim().parse().ok()
}

/// The days of Kyku's rule in a lifecycle document.
pub(super) fn expiry(body: &[u8]) -> ApiResult<Option<u64>> {
    let document = xml::parse(body, LIFECYCLE)?;
    let ours = xml::children(document.root_element(), "Rule").find(is_ours);
    let enabled = ours.filter(|rule| xml::text(*rule, "Status") == Some("Enabled"));
    Ok(enabled.and_then(|rule| number(xml::children(rule, "Expiration").next()?, "Days")))
}

/// The rules of a lifecycle document, if there is one, with Kyku's set to `days`.
pub(super) fn with_expiry(body: Option<&[u8]>, days: Option<u64>) -> ApiResult<String> {
    let mut rules = String::new();
    if let Some(body) = body {
        let document = xml::parse(body, LIFECYCLE)?;
        let others = xml::children(document.root_element(), "Rule").filter(|rule| !is_ours(rule));
        rules.extend(others.filter_map(|rule| document.input_text().get(rule.range())));
    }
    rules.extend(days.map(|days| {
        format!(
            "<Rule><Expiration><Days>{days}</Days></Expiration><ID>{OUR_RULE}</ID>\
             <Filter><Prefix></Prefix></Filter><Status>Enabled</Status></Rule>"
        )
    }));
    Ok(rules)
}

/// The key `cors` of a CORS document.
pub(super) fn cors(body: &[u8]) -> ApiResult<Json> {
    let document = xml::parse(body, CORS)?;
    let mut rules = Vec::new();
    for rule in xml::children(document.root_element(), "CORSRule") {
        let texts = |name| xml::children(rule, name).filter_map(|it| it.text()).collect::<Json>();
        let lists = CORS_LISTS.into_iter().map(|(key, name)| (key, texts(name)));
        let age = number(rule, "MaxAgeSeconds").map(|age| ("max_age_seconds", json!(age)));
        rules.push(lists.chain(age).collect::<Json>());
    }
    Ok(rules.into())
}

/// The elements for the key `cors`.
pub(super) fn cors_rules(config: &Json) -> String {
    let mut rules = String::new();
    for rule in items(config, "cors") {
        rules += "<CORSRule>";
        for (key, name) in CORS_LISTS {
            rules.extend(
                items(rule, key).iter().filter_map(Json::as_str).map(|it| element(name, it)),
            );
        }
        rules.extend(
            rule.get("max_age_seconds").map(|age| element("MaxAgeSeconds", &age.to_string())),
        );
        rules += "</CORSRule>";
    }
    rules
}
