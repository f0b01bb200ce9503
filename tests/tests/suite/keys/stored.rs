//! `secret`, and `Secret::stored`.

use kyku::prelude::*;
use kyku_runtime::testing::TestStack;
use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::{TOKEN, applied, refused, token};

fn changed(project: &Project) -> Vec<String> {
    project.plan().changes.into_iter().map(|change| change.id).collect()
}

#[test]
fn a_plan_shows_each_resource_that_a_new_value_reaches_with_or_without_a_key() {
    let project = applied();
    let before = project.state_json();
    project.feed("secret set token", "a second token\n").success().says("direct, in-text, mapped");
    assert_eq!(project.state_json()["resources"], before["resources"]);
    assert_eq!(changed(&project), ["direct", "in-text", "mapped"]);

    let mut keyless = project.elsewhere();
    keyless.unset("KYKU_PASSPHRASE").set("KYKU_STATE_DIR", project.path(".kyku").to_str().unwrap());
    assert_eq!(changed(&keyless), ["direct", "in-text", "mapped"]);
    assert_eq!(keyless.run("plan --json").json::<Value>()["outputChanges"][0]["name"], "login");
    project.converge();
    assert_eq!(project.outputs()["login"], "user:a second token");
    keyless.run("plan --detailed-exitcode").success();

    // Only a key tells that it is back where it was. The apply then settles the plans that have none.
    project.feed("secret set token", "a third token").success();
    project.feed("secret set token", "a second token").success();
    assert!(project.apply().changes.is_empty());
    keyless.run("plan --detailed-exitcode").success();
    project.assert_hidden(TOKEN);
}

#[test]
fn the_same_value_again_changes_no_byte() {
    let project = applied();
    let before = project.state();
    project.feed("secret set token", format!("{TOKEN}\r\n")).success().says("already");
    assert_eq!(project.state(), before);
}

#[test]
fn a_value_may_have_many_lines() {
    let project = applied();
    let lines = "-----BEGIN A KEY-----\n\n  two é\n-----END A KEY-----\n";
    project.feed("secret set token", format!("\u{feff}{}", lines.replace('\n', "\r\n"))).success();
    assert_eq!(token(&project), lines);
    project.converge();
    assert_eq!(project.outputs()["login"], format!("user:{lines}"));
    project.feed("secret set token --exact", "one\r\n").success();
    let shown: Value = project.run("secret get token --json").success().json();
    assert_eq!(shown, json!({ "name": "token", "value": "one\r\n" }));
}

#[test]
fn a_value_is_never_taken_from_an_argument_nor_repeated() {
    let project = applied();
    for line in [
        "token a-long-value",
        "token=a-long-value",
        "token --value a-long-value",
        "token -a-long-value",
    ] {
        refused(&project, &format!("secret set {line}"), "never a value").never_says("long-value");
    }
}

#[test]
fn what_is_empty_huge_or_no_text_is_refused() {
    let project = applied();
    let huge = vec![b'a'; (1 << 20) + 1];
    for (value, cause) in
        [(&b"\r\n"[..], "is empty"), (&huge, "1 MiB"), (b"\xff\xfea\0", "not UTF-8")]
    {
        project.feed("secret set token", value).failure().says(cause);
    }
    assert_eq!(token(&project), TOKEN);
    refused(&project, "secret set a:b", "cannot be a stored secret's name");
    refused(&project, "secret get tokne", "did you mean `token`?");
    refused(&project, "secret get token --env prod", "not stored in the environment `prod`");
}

#[test]
fn listing_and_removing_need_no_key_and_destroy_removes_none() {
    let mut project = applied();
    project.feed("secret set spare", "a spare value").success().says("Nothing uses it");
    project.destroy();
    assert_eq!(token(&project), TOKEN);

    project.unset("KYKU_PASSPHRASE");
    refused(&project, "secret get token", "KYKU_PASSPHRASE");
    refused(&project, "secret rm token", "used by direct, in-text, mapped, the output \"login\"");
    project.run("secret rm token --force").success();
    let listed: Value = project.run("secret list --json").success().json();
    assert_eq!((&listed[0]["name"], &listed[0]["usedBy"]), (&json!("spare"), &json!([])));
    assert_eq!((&listed[1]["name"], &listed[1]["updatedAt"]), (&json!("token"), &Value::Null));
    refused(&project, "plan", "run `secret set token`").says("local.rs");
    project.run("validate").success();
    project.run("plan --destroy").success();
}

#[test]
fn a_saved_plan_is_refused_once_a_value_has_changed_though_it_was_made_with_no_key() {
    let mut project = applied();
    project.feed("secret set token", "the reviewed one").success();
    project.unset("KYKU_PASSPHRASE").run("plan --out saved").success();
    project.set("KYKU_PASSPHRASE", kyku_tests::project::PASSPHRASE);
    project.feed("secret set token", "a later one").success();
    refused(&project, "apply saved", "the stored secret `token` differs");
}

#[test]
fn an_older_file_is_not_pushed_over_a_newer_value() {
    let project = applied();
    std::fs::write(project.path("older"), project.state().unwrap()).unwrap();
    project.feed("secret set token", "a newer value").success();
    refused(&project, "state push older", "holds the secret `token`");
}

#[test]
fn a_stack_test_stores_what_the_stack_needs() {
    let mut test = TestStack::new(|stack| stack.output("copy", Secret::stored("token"))).unwrap();
    assert!(test.plan().unwrap_err().message().contains("is not stored"));
    test.store_secret("token", "for the test").unwrap().apply().unwrap();
    assert_eq!(test.output::<String>("copy").unwrap(), "for the test");
    let misnamed = TestStack::new(|stack| stack.output("copy", Secret::stored("a b")));
    assert!(misnamed.unwrap_err().message().contains("cannot be a stored secret's name"));
}
