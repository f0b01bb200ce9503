//! The project, and the IAM policies on it and on buckets, secrets and service accounts.

use serde_json::{Value, json};

use super::common::{check_etag, error, fetch, fresh_tag, omit_empty, require};
use super::{GCP_PROJECT, GCP_PROJECT_NUMBER, iam};
use crate::fake::cloud::{Answer, Call, Handler, reply};
use crate::fake::json::Json;
use crate::fake::values::LONG_AGO;
use crate::fake::world::World;

/// The etag of a policy that has never been set.
const UNSET_ETAG: &str = "ACAB";

pub(super) fn route(operation: &str) -> Option<Handler> {
    let (resource, method) = operation.rsplit_once('.')?;
    let holders = [
        "cloudresourcemanager.projects",
        "storage.buckets",
        "secretmanager.projects.secrets",
        "iam.projects.serviceAccounts",
    ];
    Some(match method {
        "get" if resource == holders[0] => get_project,
        "getIamPolicy" if holders.contains(&resource) => get,
        "setIamPolicy" if holders.contains(&resource) => set,
        _ => return None,
    })
}

/// The project starts with other people's bindings, one of them conditional, which must survive.
pub(super) fn seed(world: &mut World) {
    let condition = json!({ "title": "until 2099", "expression": "request.time < timestamp('2099-01-01T00:00:00Z')" });
    let bindings = json!([
        { "role": "roles/owner", "members": ["user:owner@example.com"] },
        { "role": "roles/browser", "members": ["user:auditor@example.com"], "condition": condition },
    ]);
    let policy = json!({ "version": 3, "etag": fresh_tag(world), "bindings": bindings });
    for id in grants(&policy) {
        world.provide("projectMembers", &id, json!(id));
    }
    world.provide("policies", project(), policy);
}

/// A deleted service account stays in the project's policy, under another name.
pub(super) fn mark_deleted(world: &mut World, account: &Value) {
    let member = format!("serviceAccount:{}", account["email"].text());
    let Some(mut policy) = world.get("policies", project()).cloned() else { return };
    let members = policy["bindings"]
        .items_mut()
        .iter_mut()
        .flat_map(|binding| binding["members"].items_mut());
    let renamed = members
        .filter(|it| **it == member)
        .map(|it| *it = json!(format!("deleted:{member}?uid={}", account["uniqueId"].text())));
    if renamed.count() > 0 {
        store(world, &project(), policy);
    }
}

fn project() -> String {
    format!("projects/{GCP_PROJECT}")
}

fn get_project(_: &mut World, _: &Call) -> Answer {
    let project = json!({
        "name": format!("projects/{GCP_PROJECT_NUMBER}"), "projectId": GCP_PROJECT, "displayName": "Fake project",
        "state": "ACTIVE", "createTime": LONG_AGO,
    });
    reply(200, project)
}

/// The id and the policy of the resource in a request's path.
fn addressed(world: &mut World, call: &Call) -> Answer<(String, Value)> {
    let id = match call.segment(0) {
        "storage" => fetch(world, "buckets", call.param("bucket"))
            .map(|_| format!("buckets/{}", call.param("bucket")))?,
        "secretmanager" => fetch(world, "secrets", call.param("secretsId"))
            .map(|_| format!("secrets/{}", call.param("secretsId")))?,
        "iam" => format!("serviceAccounts/{}", iam::visible_account(world, call)?),
        _ => project(),
    };
    let policy = world
        .get("policies", &id)
        .cloned()
        .unwrap_or_else(|| json!({ "version": 1, "etag": UNSET_ETAG }));
    Ok((id, policy))
}

fn has_conditions(policy: &Value) -> bool {
    policy["bindings"].items().iter().any(|binding| binding["condition"].is_object())
}

/// Below version 3, conditions are hidden behind a changed role name.
fn get(world: &mut World, call: &Call) -> Answer {
    let (_, mut policy) = addressed(world, call)?;
    let in_query = call
        .query_number("options.requestedPolicyVersion")
        .or(call.query_number("optionsRequestedPolicyVersion"));
    if in_query != Some(3) && call.body["options"]["requestedPolicyVersion"] != 3 {
        policy["version"] = json!(1);
        for binding in policy["bindings"].items_mut() {
            if binding.unset("condition").is_object() {
                binding["role"] =
                    json!(format!("{}_withcond_0123456789abcdef0123", binding["role"].text()));
            }
        }
    }
    omit_empty(&mut policy);
    reply(200, policy)
}

/// Replaces the whole policy. With no etag, nothing stops it from losing another's change.
fn set(world: &mut World, call: &Call) -> Answer {
    let (id, old) = addressed(world, call)?;
    let on_bucket = call.segment(0) == "storage";
    let given = if on_bucket { &call.body } else { &call.body["policy"] };
    check_etag(&old["etag"], &given["etag"]).map_err(|conflict| match on_bucket {
        true => error(
            412,
            "conditionNotMet",
            "At least one of the pre-conditions you specified did not hold.",
        ),
        false => conflict,
    })?;
    let needs_3 = has_conditions(given) || (has_conditions(&old) && given["etag"].is_string());
    require(!needs_3 || given["version"] == 3, "A policy with conditions needs version 3")?;
    let known = grants(&old);
    for grant in grants(given).iter().filter(|grant| !known.contains(grant)) {
        check_grant(world, &id, grant)?;
    }
    let bindings: Value = given["bindings"]
        .items()
        .iter()
        .filter(|binding| !binding["members"].items().is_empty())
        .cloned()
        .collect();
    let mut policy =
        json!({ "version": if has_conditions(given) { 3 } else { 1 }, "bindings": bindings });
    policy.copy_from(&old, &["auditConfigs"]);
    reply(200, store(world, &id, policy))
}

/// `<role> <member>` for each member of each binding.
fn grants(policy: &Value) -> Vec<String> {
    let of_binding = |binding: &Value| {
        Vec::from_iter(
            binding["members"]
                .items()
                .iter()
                .map(|member| format!("{} {}", binding["role"].text(), member.text())),
        )
    };
    policy["bindings"].items().iter().flat_map(of_binding).collect()
}

fn check_grant(world: &mut World, resource: &str, grant: &str) -> Answer<()> {
    let (role, member) = grant.split_once(' ').unwrap_or_default();
    let role_exists = match role.strip_prefix(&format!("{}/roles/", project())) {
        Some(custom) => world.get("roles", custom).is_some_and(|role| role["deleted"] != true),
        None => role.starts_with("roles/") && !role.contains("_withcond_"),
    };
    require(role_exists, &format!("Role ({role}) does not exist in the resource's hierarchy."))?;
    match member.split_once(':') {
        Some(("serviceAccount", email))
            if email.ends_with(&format!("@{GCP_PROJECT}.iam.gserviceaccount.com")) =>
        {
            require(
                iam::is_visible(world, email),
                &format!("Service account {email} does not exist."),
            )
        }
        Some(_) => Ok(()),
        None => {
            require(
                matches!(member, "allUsers" | "allAuthenticatedUsers"),
                &format!("The member {member} is of an unknown type."),
            )?;
            let bucket =
                resource.strip_prefix("buckets/").and_then(|name| world.get("buckets", name));
            match bucket.is_some_and(|bucket| {
                bucket["iamConfiguration"]["publicAccessPrevention"] == "enforced"
            }) {
                true => Err(error(
                    412,
                    "conditionNotMet",
                    "Public access prevention is enforced on the bucket.",
                )),
                false => Ok(()),
            }
        }
    }
}

fn store(world: &mut World, id: &str, mut policy: Value) -> Value {
    policy["etag"] = fresh_tag(world);
    omit_empty(&mut policy);
    world.provide("policies", id, policy.clone());
    if id == project() {
        let grants = grants(&policy);
        world.remove_where("projectMembers", |grant| !grants.iter().any(|kept| grant == kept));
        for grant in grants {
            if world.get("projectMembers", &grant).is_none() {
                world.insert("projectMembers", &grant, json!(grant));
            }
        }
    }
    policy
}
