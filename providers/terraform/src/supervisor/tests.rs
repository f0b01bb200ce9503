//! This test program is its own supervisor, and its own Kyku where one has to be killed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Child;
use std::sync::Arc;

use kyku::provider::plugin::{Launch, Ticket};
use rmpv::Value;
use tokio::task::{JoinHandle, JoinSet};

use super::{FOLDER_VARIABLE, Fate, collect, serve};
use crate::process::Client;
use crate::process::fixture::{
    Script, holds, kill_group, packed, parents_folder, script_in, until,
};
use crate::protocol::messages::*;
use crate::testing::binary;

/// The other tests run this one as their supervisor, after the test harness has used its output.
#[tokio::test]
async fn only_kyku_starts_a_supervisor() {
    let served = serve().await;
    if std::env::var_os(FOLDER_VARIABLE).is_none() {
        assert_eq!(
            served.unwrap_err().message(),
            "only Kyku itself starts a provider's supervisor"
        );
    }
}

fn launch(folder: &Path) -> Launch {
    Launch {
        supervisor_args: vec![
            "--exact".into(),
            "supervisor::tests::only_kyku_starts_a_supervisor".into(),
        ],
        folder: ".".into(),
        calls: folder.join("state/calls"),
        keeps_log: true,
    }
}

async fn start(folder: &Path) -> Arc<Client> {
    Arc::new(Client::supervised(&script_in(folder), &launch(folder)).await.unwrap())
}

async fn start_time(folder: &Path) -> Arc<Client> {
    let client = start(folder).await;
    let config = packed(&Value::Map(Vec::new()));
    let request = ConfigureProviderRequest { config, ..Default::default() };
    assert_eq!(client.call(&request).await.unwrap().diagnostics, []);
    client
}

fn time() -> Script {
    Script::running(&binary("time"))
}

fn fate(script: &Script, ticket: &Ticket) -> Fate {
    collect(&launch(script.folder()).calls, ticket)
}

fn log(folder: &Path, ticket: &Ticket) -> String {
    let (file, _) = ticket.place.split_once(':').unwrap();
    fs::read_to_string(launch(folder).calls.join(file)).unwrap()
}

/// The create of a `time_sleep`.
fn sleep(duration: &str) -> ApplyResourceChangeRequest {
    let object = |id| {
        packed(&Value::Map(vec![
            ("create_duration".into(), duration.into()),
            ("destroy_duration".into(), Value::Nil),
            ("id".into(), id),
            ("triggers".into(), Value::Map(vec![("key".into(), "canary".into())])),
        ]))
    };
    ApplyResourceChangeRequest {
        type_name: "time_sleep".to_owned(),
        prior_state: packed(&Value::Nil),
        planned_state: object(Value::Ext(0, vec![0])),
        config: object(Value::Nil),
        ..Default::default()
    }
}

type InFlight = JoinHandle<kyku::Result<ApplyResourceChangeResponse>>;

/// Returns once the supervisor has a kept call in hand.
async fn begin(folder: &Path, client: &Arc<Client>, duration: &str) -> (Ticket, InFlight) {
    let ticket = client.ticket().await.unwrap();
    let (client, request, own) = (client.clone(), sleep(duration), ticket.clone());
    let call = tokio::spawn(async move { client.call_kept(&request, &own).await });
    until("it is sent", || log(folder, &ticket).contains("sent")).await;
    (ticket, call)
}

fn assert_created(fate: Fate) {
    let Fate::Reply(reply) = fate else { panic!("{fate:?}") };
    assert_eq!(reply.diagnostics, []);
    assert!(holds(&reply.new_state.unwrap().msgpack, "canary"));
}

async fn until_all_is_gone(script: &Script) {
    until("the provider ends", || script.is_cleaned_up()).await;
    until("the supervisor ends", || !script.parent().is_alive()).await;
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_reply_is_kept_encrypted_and_a_ticket_works_once() {
    let script = time();
    let client = start_time(script.folder()).await;
    let calls = launch(script.folder()).calls;
    client.call(&GetProviderSchemaRequest {}).await.unwrap();
    assert!(!calls.exists());

    let (used, unused) = (client.ticket().await.unwrap(), client.ticket().await.unwrap());
    assert!(used.place != unused.place && used.key != unused.key);
    let reply = client.call_kept(&sleep("1ms"), &used).await.unwrap();
    assert_eq!(fate(&script, &used), Fate::Reply(reply));
    assert_eq!(fate(&script, &unused), Fate::Running);
    let error = client.call_kept(&sleep("1ms"), &used).await.unwrap_err();
    assert!(error.message().contains("is used"), "{error}");

    assert!(client.close().await.iter().any(|line| line.contains("ApplyResourceChange")));
    assert!(script.is_cleaned_up());
    until_all_is_gone(&script).await;
    assert_created(fate(&script, &used));
    assert_eq!(fate(&script, &unused), Fate::NeverSent);
    let log = log(script.folder(), &used);
    assert!(
        !log.contains("canary") && !log.contains(&used.key) && log.lines().count() == 3,
        "{log}"
    );
    assert_eq!(calls.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(fs::read_to_string(calls.join(".gitignore")).unwrap(), "*\n");
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn overlapping_calls_each_get_their_own_reply() {
    let helm = binary("helm");
    let script = Script::running(&helm);
    let client = start(script.folder()).await;
    let mut calls = JoinSet::new();
    for number in 0..200 {
        let client = client.clone();
        calls.spawn(async move {
            // A few are larger than a socket's buffer.
            let type_name =
                format!("type{number}{}", "x".repeat(if number < 3 { 300_000 } else { 1 }));
            let request = ReadResourceRequest { type_name, ..Default::default() };
            let reply = client.call(&request).await.unwrap();
            assert!(reply.diagnostics[0].detail.contains(&request.type_name));
        });
    }
    calls.join_all().await;
    drop(client);
    until_all_is_gone(&script).await;
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn stop_cuts_a_kept_call_short() {
    let script = time();
    let client = start_time(script.folder()).await;
    let (_, call) = begin(script.folder(), &client, "2m").await;
    // Stop reaches only the calls that the provider has begun.
    while !call.is_finished() {
        client.call(&StopProviderRequest {}).await.unwrap();
    }
    assert_eq!(call.await.unwrap().unwrap().diagnostics[0].severity(), Severity::Error);
    client.close().await;
}

/// Plays Kyku: leaves a kept call and one that is not kept in flight, and waits to be killed.
async fn apply_until_killed(folder: &Path, duration: &str) {
    let client = start_time(folder).await;
    let other = client.clone();
    tokio::spawn(async move { other.call(&sleep("2m")).await });
    let (ticket, _call) = begin(folder, &client, duration).await;
    fs::write(folder.join("ticket"), format!("{} {}\n", ticket.place, ticket.key)).unwrap();
    until("this process is killed", || false).await;
}

async fn start_kyku(script: &Script) -> (Child, Ticket) {
    let kyku = script.rerun_test().process_group(0).spawn().unwrap();
    until("the call is sent", || script.read("ticket").ends_with('\n')).await;
    let text = script.read("ticket");
    let (place, key) = text.trim_end().split_once(' ').unwrap();
    (kyku, Ticket { place: place.to_owned(), key: key.to_owned() })
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_kept_call_outlives_kyku_and_its_process_group() {
    if let Some(folder) = parents_folder() {
        return apply_until_killed(&folder, "3s").await;
    }
    let script = time();
    let (kyku, ticket) = start_kyku(&script).await;
    kill_group(&kyku);
    assert!(!kyku.wait_with_output().unwrap().status.success());
    until_all_is_gone(&script).await;
    assert_created(fate(&script, &ticket));
    assert!(log(script.folder(), &ticket).ends_with("end\n"));
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn the_provider_ends_when_kyku_and_the_supervisor_are_both_killed() {
    if let Some(folder) = parents_folder() {
        return apply_until_killed(&folder, "2m").await;
    }
    let script = time();
    let (kyku, ticket) = start_kyku(&script).await;
    kill_group(&kyku);
    // This returns only because the supervisor holds neither of Kyku's pipes.
    kyku.wait_with_output().unwrap();
    assert_eq!(fate(&script, &ticket), Fate::Running);
    script.parent().kill();
    until_all_is_gone(&script).await;
    until("the lock is free", || fate(&script, &ticket) != Fate::Running).await;
    assert!(matches!(fate(&script, &ticket), Fate::Unknown(_)));
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn close_does_not_wait_for_a_kept_call_and_calls_fail_once_the_supervisor_is_dead() {
    let script = time();
    let client = start_time(script.folder()).await;
    let (ticket, call) = begin(script.folder(), &client, "2m").await;
    assert!(!client.close().await.is_empty());
    assert_eq!(fate(&script, &ticket), Fate::Running);

    script.parent().kill();
    let gone = "the supervisor of the provider `my-script` has ended, and so has the provider";
    assert_eq!(call.await.unwrap().unwrap_err().message(), gone);
    assert_eq!(client.ticket().await.err().unwrap().message(), gone);
    until_all_is_gone(&script).await;
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_call_in_which_the_provider_died_has_an_unknown_fate() {
    let script = time();
    let client = start_time(script.folder()).await;
    let (ticket, call) = begin(script.folder(), &client, "2m").await;
    script.process().kill();
    let error = call.await.unwrap().unwrap_err();
    assert!(
        error.message().ends_with("answered ApplyResourceChange (signal: 9 (SIGKILL))"),
        "{error}"
    );
    assert!(error.next_step().is_some());
    let error = client.ticket().await.err().unwrap();
    assert!(error.message().starts_with("the provider `my-script` has ended"), "{error}");
    client.close().await;
    let Fate::Unknown(why) = fate(&script, &ticket) else { panic!() };
    assert_eq!(why.message(), "the provider never answered the call");
    until_all_is_gone(&script).await;
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn there_is_no_ticket_without_a_place_for_replies() {
    let script = time();
    fs::write(script.folder().join("state"), "a file").unwrap();
    let client = start(script.folder()).await;
    let error = client.ticket().await.err().unwrap();
    assert!(error.message().starts_with("cannot write "), "{error}");
    client.close().await;
}

#[tokio::test]
async fn a_failed_start_says_which_process_failed() {
    let script = Script::new("echo rubbish");
    let mut launch = launch(script.folder());
    let error = Client::supervised(&script.path(), &launch).await.err().unwrap();
    assert!(error.message().ends_with("it printed `rubbish` in place of a handshake"), "{error}");
    until_all_is_gone(&script).await;

    launch.supervisor_args = vec!["--no-such-flag".into()];
    let error = Client::supervised(&script.path(), &launch).await.err().unwrap();
    let start = "cannot start the supervisor of the provider `my-script`: it ended (exit status";
    assert!(
        error.message().starts_with(start) && error.message().contains("no-such-flag"),
        "{error}"
    );
}

#[tokio::test]
async fn a_provider_that_is_still_starting_ends_when_kyku_gives_up() {
    let script = Script::new("exec sleep 600");
    tokio::select! {
        _ = start(script.folder()) => panic!("it started"),
        () = until("it runs", || script.read("started").ends_with('\n')) => {}
    }
    until_all_is_gone(&script).await;
}
