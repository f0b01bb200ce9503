//! Holders across environments.

use std::fs;

use kyku_tests::project::PASSPHRASE;

use super::{holders, only, refused, team};

#[test]
fn a_new_environment_takes_anothers_holders_and_nothing_else() {
    let (_, mut project) = team();
    refused(&project, "keys copy --from staging --env prod", "no key to take holders from");
    project.run("keys copy --from default --env prod").success().says("The new environment");
    refused(&project, "keys copy --from default --env prod", "has a key already");
    assert_eq!(holders(&project, "--env prod"), holders(&project, ""));

    only(&mut project, "laptop");
    refused(&project, "plan --env prod", "secret set token --env prod");
    refused(&project, "apply --env prod --auto-approve", "not stored in the environment `prod`");
    project.feed("secret set token --env prod", "of prod").success();
    project.run("apply --env prod --auto-approve").success();
    assert_eq!(project.run("output login --raw --show-secrets --env prod").stdout, "user:of prod");
}

#[test]
fn all_environments_change_or_none_does() {
    let (tools, mut project) = team();
    project.feed("secret set token --env dev", "of dev").success();
    project.set("KYKU_PASSPHRASE", "another passphrase altogether");
    project.feed("secret set token --env prod", "of prod").success();
    tools.age_key(&project.path("ci"), &[]);
    project.set("KYKU_PASSPHRASE", PASSPHRASE);
    refused(&project, "keys add ci --age ci.pub --all-envs", "the environment `prod`");

    let prod = "--env prod --passphrase-file other";
    fs::write(project.path("other"), "another passphrase altogether").unwrap();
    project.unset("KYKU_PASSPHRASE").run(&format!("keys add ci --age ci.pub {prod}")).success();
    project.set("KYKU_PASSPHRASE", PASSPHRASE).run("keys add ci --age ci.pub --all-envs").success();
    assert_eq!(holders(&project, "--all-envs").iter().filter(|it| *it == "ci").count(), 3);

    only(&mut project, "ci").run("keys remove passphrase laptop --all-envs").success();
    assert_eq!(holders(&project, "--all-envs"), ["ci", "desk", "ci", "ci"]);
    refused(&project, "keys remove ci --all-envs", "the last holder");
    assert_eq!(project.run("secret get token --env dev").success().stdout, "of dev");
}

#[test]
fn a_state_that_is_copied_to_another_environment_or_stack_does_not_open() {
    let (_, mut project) = team();
    let text = project.state().unwrap();
    let copies = [
        (text.clone(), "belongs to the environment `default`"),
        (
            text.replacen("\n  \"environment\": \"default\"", "\n  \"environment\": \"dev\"", 1),
            "is bound to",
        ),
        (text.replace("\"default\"", "\"dev\""), "copied from another stack or environment"),
    ];
    for (copy, cause) in copies {
        fs::write(project.path(".kyku/state.dev.json"), copy).unwrap();
        refused(&project, "secret get token --env dev", cause);
    }
    project.put_state(&text.replace("\"team\"", "\"renamed\""));
    refused(project.stage("renamed"), "secret get token", "copied from another stack");
}
