//! IAM: service accounts and custom roles.

use serde_json::{Value, json};

use super::GCP_PROJECT;
use super::common::{
    self, apply_mask, check_etag, ensure_free, error, fetch, fresh_tag, is_name, not_found,
    require, show,
};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::{Json, fields};
use crate::fake::values::made_of;
use crate::fake::world::World;

const ACCOUNTS: &str = "serviceAccounts";
const ROLE_FIELDS: &[&str] = &["title", "description", "includedPermissions", "stage"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("iam.projects.")? {
        "serviceAccounts.list" => {
            |w, call| common::page(w, call, "accounts", common::listed(w, ACCOUNTS, ""), (20, 100))
        }
        "serviceAccounts.get" => |world, call| {
            visible_account(world, call).and_then(|email| show(world, ACCOUNTS, &email))
        },
        "serviceAccounts.create" => create_account,
        "serviceAccounts.patch" => patch_account,
        "serviceAccounts.disable" => |world, call| set_disabled(world, call, json!(true)),
        "serviceAccounts.enable" => |world, call| set_disabled(world, call, Value::Null),
        "serviceAccounts.delete" => delete_account,
        "roles.list" => list_roles,
        "roles.get" => |world, call| show(world, "roles", call.param("rolesId")),
        "roles.create" => create_role,
        "roles.patch" => patch_role,
        "roles.delete" => |world, call| set_deleted(world, call, true),
        "roles.undelete" => |world, call| set_deleted(world, call, false),
        _ => return None,
    })
}

/// Whether other calls can see a service account yet. A new one is missed by the first to ask.
pub(super) fn is_visible(world: &mut World, email: &str) -> bool {
    world.get(ACCOUNTS, email).is_some() && !world.lingers(ACCOUNTS, email)
}

/// The email of the account in a request's path, which may give its unique id.
pub(super) fn visible_account(world: &mut World, call: &Call) -> Answer<String> {
    let given = call.param("serviceAccountsId");
    let email = world
        .find(ACCOUNTS, "uniqueId", &json!(given))
        .map_or(given, |account| account["email"].text())
        .to_owned();
    ensure(is_visible(world, &email), || not_found(given))?;
    Ok(email)
}

fn check_lengths(object: &Value, title: &str) -> Answer<()> {
    require(object[title].text().len() <= 100, &format!("{title} is longer than 100 bytes"))?;
    require(object["description"].text().len() <= 256, "description is longer than 256 bytes")
}

fn create_account(world: &mut World, call: &Call) -> Answer {
    let id = call.body["accountId"].text();
    require(id.len() >= 6 && is_name(id, 30), "The account ID must be 6 to 30 of a-z, 0-9 and -")?;
    let email = format!("{id}@{GCP_PROJECT}.iam.gserviceaccount.com");
    ensure_free(world, ACCOUNTS, &email)?;
    let unique_id = format!("1{:020}", world.next_id());
    let mut account = json!({
        "name": format!("projects/{GCP_PROJECT}/serviceAccounts/{email}"), "projectId": GCP_PROJECT,
        "email": email, "uniqueId": unique_id, "oauth2ClientId": unique_id, "etag": fresh_tag(world),
    });
    account.copy_from(&call.body["serviceAccount"], &["displayName", "description"]);
    check_lengths(&account, "displayName")?;
    world.insert(ACCOUNTS, &email, account);
    world.linger(ACCOUNTS, &email);
    show(world, ACCOUNTS, &email)
}

fn patch_account(world: &mut World, call: &Call) -> Answer {
    let email = visible_account(world, call)?;
    let mut account = fetch(world, ACCOUNTS, &email)?;
    apply_mask(
        &mut account,
        &call.body["serviceAccount"],
        call.body["updateMask"].text(),
        &["displayName", "description"],
    )?;
    check_lengths(&account, "displayName")?;
    world.save(ACCOUNTS, &email, &account);
    show(world, ACCOUNTS, &email)
}

fn set_disabled(world: &mut World, call: &Call, disabled: Value) -> Answer {
    let email = visible_account(world, call)?;
    world.edit(ACCOUNTS, email, |account| account["disabled"] = disabled);
    reply(200, json!({}))
}

fn delete_account(world: &mut World, call: &Call) -> Answer {
    let email = visible_account(world, call)?;
    common::remove(world, ACCOUNTS, &email)?;
    reply(200, json!({}))
}

/// Permissions are listed only in the full view, and deleted roles only on request.
fn list_roles(world: &mut World, call: &Call) -> Answer {
    let mut roles = common::listed(world, "roles", "");
    roles.retain(|role| role["deleted"] != true || call.query("showDeleted") == Some("true"));
    if call.query("view") != Some("FULL") {
        roles.iter_mut().for_each(|role| drop(role.unset("includedPermissions")));
    }
    common::page(world, call, "roles", roles, (300, 1000))
}

fn create_role(world: &mut World, call: &Call) -> Answer {
    let id = call.body["roleId"].text();
    require(
        (3..=64).contains(&id.len()) && made_of(id, "_."),
        "The role ID must be 3 to 64 of letters, digits, _ and .",
    )?;
    ensure(world.get("roles", id).is_none_or(|role| role["deleted"] != true), || {
        error(
            400,
            "failedPrecondition",
            "You can't create a role with the ID of one which has been marked for deletion.",
        )
    })?;
    ensure_free(world, "roles", id)?;
    let mut role = json!({ "name": format!("projects/{GCP_PROJECT}/roles/{id}") });
    role.copy_from(&call.body["role"], ROLE_FIELDS);
    world.insert("roles", id, Value::Null);
    save_role(world, id, role)
}

fn save_role(world: &mut World, id: &str, mut role: Value) -> Answer {
    check_lengths(&role, "title")?;
    let permissions = role["includedPermissions"].items_mut();
    let is_permission =
        |name: &Value| name.text().split('.').count() >= 3 && made_of(name.text(), "./_");
    require(permissions.iter().all(is_permission), "A permission is not valid")?;
    permissions.sort_by(|a, b| a.text().cmp(b.text()));
    permissions.dedup();
    // ALPHA is the enum's zero, which replies leave out.
    if role["stage"] == "ALPHA" {
        role.unset("stage");
    }
    role["etag"] = fresh_tag(world);
    world.save("roles", id, &role);
    show(world, "roles", id)
}

fn patch_role(world: &mut World, call: &Call) -> Answer {
    let id = call.param("rolesId");
    let mut role = fetch(world, "roles", id)?;
    ensure(role["deleted"] != true, || error(400, "failedPrecondition", "The role is deleted"))?;
    check_etag(&role["etag"], &call.body["etag"])?;
    let given = fields(&call.body)
        .map(|(field, _)| field.as_str())
        .filter(|field| ROLE_FIELDS.contains(field));
    let mask =
        call.query("updateMask").map_or_else(|| Vec::from_iter(given).join(","), str::to_owned);
    apply_mask(&mut role, &call.body, &mask, ROLE_FIELDS)?;
    save_role(world, id, role)
}

/// A deleted role still answers and holds its id, but is no longer in the inventory.
fn set_deleted(world: &mut World, call: &Call, deleted: bool) -> Answer {
    let id = call.param("rolesId");
    let mut role = fetch(world, "roles", id)?;
    ensure((role["deleted"] == true) != deleted, || {
        error(400, "failedPrecondition", "The role is already in that state")
    })?;
    role["deleted"] = json!(deleted.then_some(true));
    world.set_counted("roles", id, !deleted);
    save_role(world, id, role)
}
