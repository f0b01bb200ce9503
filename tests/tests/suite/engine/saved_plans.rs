//! `plan --out` and `apply FILE`.

use std::fs;

use kyku_tests::project::Project;

use super::quickstart;

#[test]
fn a_saved_plan_is_applied_unasked_with_a_new_token() {
    let Some((fake, mut project)) = quickstart() else { return };
    let (secret, passphrase) =
        (project.outputs()["app_token"].clone(), kyku_tests::project::PASSPHRASE);
    project.stage("replaced").unset("KYKU_PASSPHRASE").run("plan --out saved").success();
    fake.set_token("a-fresh-token");
    project
        .set("HCLOUD_TOKEN", "a-fresh-token")
        .set("KYKU_PASSPHRASE", passphrase)
        .run("apply saved")
        .success();
    project.assert_settled();
    project.assert_hidden(secret.as_str().unwrap());
    project.assert_hidden("a-fresh-token");
}

#[test]
fn a_saved_plan_that_no_longer_holds_is_refused_with_what_differs() {
    let Some((fake, mut project)) = quickstart() else { return };
    project.stage("edited").run("plan --out saved").success();
    project.stage("replaced").run("apply saved").failure().says("web-0: now needs a replace");
    fake.edit("networks", project.provider_id("network"), |network| {
        network["name"] = "other".into()
    });
    project.stage("edited").run("apply saved").failure().says("network: `name` differs");
    assert!(fake.mutations().is_empty());

    fs::write(project.path("notes"), "mine").unwrap();
    project.run("apply notes").failure().says("not a plan");
    project.run("plan --out notes").failure().says("not a plan");
    assert_eq!(fs::read_to_string(project.path("notes")).unwrap(), "mine");
}

#[test]
fn a_saved_plan_is_applied_to_its_own_environment_alone() {
    let project = Project::example("quickstart");
    project.run("plan --sandbox --env prod --out saved").success();
    for other in ["default", "dev"] {
        project.run(&format!("apply saved --env {other}")).failure().says("prod");
    }
    project.run("apply saved").success();
    project.run("plan --sandbox --env prod --detailed-exitcode").success();
}
