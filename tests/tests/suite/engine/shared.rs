//! State in a bucket on moto, behind a proxy that makes its conditional puts atomic.

use std::fs;

use kyku_tests::conformance::Backend;
use kyku_tests::eventually;
use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;
use serde_json::Value;

use super::locks::{
    LONG_RUNS, a_run_that_lost_its_lock_sends_no_more, hold, minutes_ago, release,
    twenty_applies_take_turns,
};
use super::{assert_both_servers_got_the_token, crash_after_first_server};

/// Bucket names are shared by all accounts.
fn shared(project: Project) -> (Account, Project) {
    let account = Account::open();
    account.boto(&format!("s3.create_bucket(Bucket='state-{}')", account.id()));
    let project = project
        .envs(account.env())
        .envs([("KYKU_STATE_DIR", format!("s3://state-{}/shop", account.id()))]);
    (account, project)
}

fn get(account: &Account, name: &str) -> Value {
    account.look(&format!(
        "json.load(s3.get_object(Bucket='state-{}', Key='shop/{name}')['Body'])",
        account.id()
    ))
}

fn put(account: &Account, name: &str, content: &Value) {
    account.boto(&format!(
        "s3.put_object(Bucket='state-{}', Key='shop/{name}', Body={:?})",
        account.id(),
        content.to_string()
    ));
}

#[test]
#[ignore = "needs moto"]
fn of_twenty_applies_no_two_hold_the_lock() {
    let (_account, project) = shared(Project::new("local/witness"));
    twenty_applies_take_turns(project.envs([("KYKU_TIME_SCALE", "0.3")]));
}

#[test]
#[ignore = "needs moto"]
fn a_live_holder_keeps_its_record_fresh_and_a_dead_ones_goes_stale() {
    let (account, mut project) = shared(Project::new("local/witness"));
    let holder = hold(&mut project, "first");
    let first = get(&account, "kyku.lock");
    eventually("the record is refreshed", || {
        get(&account, "kyku.lock")["timestamp"] != first["timestamp"]
    });
    holder.kill();
    release(&project);
    project.stage("second").run("apply --auto-approve").failure().says("locked by");
    let mut record = first;
    record["timestamp"] = minutes_ago(6).into();
    put(&account, "kyku.lock", &record);
    project.converge();
}

#[test]
#[ignore = "needs moto"]
fn a_holder_that_lost_the_lock_or_fell_behind_overwrites_nothing() {
    let (account, project) = shared(Project::new("local/witness"));
    let mut project = project.envs([("KYKU_TIME_SCALE", "1")]);
    project.apply();
    let (holder, mut state) = (hold(&mut project, "first"), get(&account, "state.json"));
    state["editedBy"] = "someone else".into();
    put(&account, "state.json", &state);
    release(&project);
    holder.wait().failure().says("changed by someone else");

    let holder = hold(&mut project, "second");
    let state = get(&account, "state.json");
    project.run("force-unlock").success();
    release(&project);
    holder.wait().failure().says("lost the state lock");
    assert_eq!(get(&account, "state.json"), state);
}

#[test]
#[ignore = "needs moto"]
fn a_run_that_is_unlocked_by_force_sends_no_more_changes() {
    for run in LONG_RUNS {
        let (_account, project) = shared(Project::example("quickstart"));
        let colleague = project.elsewhere();
        a_run_that_lost_its_lock_sends_no_more(project, run, move || {
            colleague.run("force-unlock").success();
        });
    }
}

#[test]
#[ignore = "needs moto"]
fn another_machine_recovers_a_crashed_run() {
    let (_account, project) = shared(Project::example("quickstart"));
    let fake = Fake::hetzner();
    let project = project.envs(fake.env());
    crash_after_first_server(&project, &fake);

    let other = project.elsewhere();
    other.run("force-unlock").success();
    other.converge();
    assert_both_servers_got_the_token(&other, &fake);
    assert!(project.files().is_empty() && other.files().is_empty());
}

#[test]
#[ignore = "needs moto"]
fn push_and_pull_move_state_in_and_out() {
    let (account, remote) = shared(super::vault());
    let local = super::vault();
    local.apply();
    remote.run_args(&["state", "push", local.path(".kyku/state.json").to_str().unwrap()]).success();
    remote.assert_settled();
    assert_eq!(Some(remote.run("state pull").success().stdout), local.state());

    local.destroy();
    fs::copy(local.path(".kyku/state.json"), remote.path("emptied")).unwrap();
    remote.run("state push emptied").failure().says("--force");
    assert!(get(&account, "state.json")["resources"]["calm"].is_object());
    remote.run("plan --state-dir s3://no-such-bucket/x").failure().says("help:");
}

#[test]
#[ignore = "needs moto"]
fn the_log_has_each_request_to_the_bucket() {
    let (_account, project) = shared(Project::new("local/witness"));
    let log = project.run("plan -vv").success().log;
    let is_read =
        |line: &str| line.contains("state GET http://127") && line.contains("state.json -> 404");
    assert!(log.lines().any(is_read), "{log}");
}
