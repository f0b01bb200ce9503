//! What a stack reads and does not own can go first.

use std::fs;

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use serde_json::json;

use super::{changes_nothing, vault};

/// A public key made of random bytes.
const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";

#[test]
fn a_stack_is_destroyed_though_what_it_looks_up_is_gone() {
    let fake = Fake::hetzner();
    fake.call("POST", "/v1/ssh_keys", json!({ "name": "borrowed", "public_key": PUBLIC_KEY }));
    let project = Project::new("guarded/borrowed-key").envs(fake.env());
    project.apply();
    fake.remove("ssh_keys", fake.ids("ssh_keys").remove(0));

    changes_nothing(&project, &fake, "apply --auto-approve", "borrowed");
    project.run("plan --destroy").success().says("2 to delete");
    project.run("destroy --auto-approve --target web").success();
    project.destroy();
    assert!(fake.is_empty());
}

#[test]
fn a_stack_is_destroyed_though_the_stack_that_it_reads_is_gone() {
    let other = vault();
    other.apply();
    let folder = other.path(".kyku");
    let reader = Project::new("local/reader").envs([("OTHER", folder.display().to_string())]);
    reader.apply();
    fs::remove_dir_all(folder).unwrap();

    reader.run("plan").failure().says("cannot read the stack");
    reader.destroy();
    assert_eq!(reader.outputs(), json!({}));
}
