//! One writer at a time. `shared` puts a bucket through the same checks.

use std::fs;
use std::time::{Duration, SystemTime};

use kyku_tests::eventually;
use kyku_tests::fake::{Flow, Moment};
use kyku_tests::project::{Process, Project};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{applied, quickstart};

fn log(project: &Project) -> Vec<String> {
    fs::read_to_string(project.path("log")).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Starts an apply that keeps the lock until [`release`].
pub fn hold(project: &mut Project, turn: &str) -> Process {
    fs::write(project.path("hold"), "").unwrap();
    let holder = project.stage(turn).spawn("apply --auto-approve");
    eventually("the holder is at work", || log(project).contains(&format!("start {turn}")));
    holder
}

pub fn release(project: &Project) {
    fs::remove_file(project.path("hold")).unwrap();
}

pub fn minutes_ago(minutes: u64) -> String {
    humantime::format_rfc3339(SystemTime::now() - Duration::from_secs(minutes * 60)).to_string()
}

pub fn twenty_applies_take_turns(mut project: Project) {
    let applies: Vec<_> = (0..20)
        .map(|turn| {
            project.stage(&turn.to_string()).spawn("apply --auto-approve --lock-timeout 5m")
        })
        .collect();
    applies.iter().for_each(|apply| drop(apply.wait().success()));
    let log = log(&project);
    assert_eq!(log.len(), 40);
    assert!(log.chunks(2).all(|pair| pair[0].replace("start", "end") == pair[1]), "{log:?}");
    project.stage(log[39].trim_start_matches("end ")).assert_settled();
}

/// Runs `line` on `examples/quickstart`, and has `take_lock` called during its first change.
pub fn a_run_that_lost_its_lock_sends_no_more(
    project: Project,
    (stage, line): (&str, &str),
    take_lock: impl FnOnce() + Send + 'static,
) {
    let (fake, mut project) = applied(project);
    let mut take_lock = Some(take_lock);
    fake.on_mutation(move |moment, _| {
        if let Some(take_lock) = take_lock.take_if(|_| moment == Moment::After) {
            take_lock();
        }
        Flow::Continue
    });
    let line = format!("{line} --auto-approve");
    // At full length, the wait between heartbeats is too long for one of them to bring the news.
    project.set("KYKU_TIME_SCALE", "1");
    let run = project.stage(stage).run(&format!("{line} --parallelism 1"));
    let sent: Vec<_> = fake.mutations().into_iter().map(|request| request.operation).collect();
    assert_eq!(sent.len(), 1, "{sent:?}: {run}");
    run.failure().says("lost the state lock");

    project.set("KYKU_TIME_SCALE", "0.01").run("force-unlock").success();
    project.run(&line).success();
}

/// A stage and a command that delete, that update and that replace, each more than one object.
pub const LONG_RUNS: [(&str, &str); 3] =
    [("base", "destroy"), ("edited", "apply"), ("base", "apply --replace web-0 --replace web-1")];

#[test]
fn a_run_whose_lock_file_is_deleted_sends_no_more_changes() {
    for run in LONG_RUNS {
        let project = Project::example("quickstart");
        let lock = project.path(".kyku/.kyku.lock");
        a_run_that_lost_its_lock_sends_no_more(project, run, || fs::remove_file(lock).unwrap());
    }
}

#[test]
fn each_environment_has_a_lock_of_its_own() {
    let mut project = Project::new("local/witness");
    let first = hold(&mut project, "default");
    let others = ["prod", "dev"].map(|env| {
        let apply = project.stage(env).spawn(&format!("apply --auto-approve --env {env}"));
        eventually("it is at work, or has given up", || {
            log(&project).contains(&format!("start {env}")) || !apply.is_running()
        });
        assert!(apply.is_running(), "{}", apply.so_far());
        apply
    });
    for env in ["default", "prod"] {
        project.run(&format!("apply --auto-approve --env {env}")).failure().says("locked by");
    }
    project.run("force-unlock --env idle").success();
    project.run("force-unlock --env prod").failure().says("still running");
    release(&project);
    for apply in others.iter().chain([&first]) {
        apply.wait().success();
    }
}

#[test]
fn of_twenty_applies_no_two_hold_the_lock() {
    twenty_applies_take_turns(Project::new("local/witness"));
}

#[test]
fn a_live_holder_keeps_the_lock_past_five_minutes_and_a_dead_one_loses_it_at_once() {
    let mut project = Project::new("local/witness").envs([("KYKU_TIME_SCALE", "1")]);
    let (holder, lock) = (hold(&mut project, "first"), project.path(".kyku/.kyku.lock"));
    let mut record: Value = serde_json::from_slice(&fs::read(&lock).unwrap()).unwrap();
    record["timestamp"] = json!(minutes_ago(60));
    fs::write(&lock, record.to_string()).unwrap();
    project
        .stage("second")
        .run("apply --auto-approve")
        .failure()
        .says("locked by process")
        .says("--lock-timeout");
    project.run("force-unlock").failure().says("still running");
    project.run("plan").success();
    holder.kill();
    release(&project);
    project.converge();
}

#[test]
fn another_hosts_record_holds_until_it_is_stale_or_broken() {
    let project = Project::new("local/witness");
    project.apply();
    let held = |minutes| {
        let record = json!({ "pid": 1, "host": "elsewhere", "timestamp": minutes_ago(minutes) });
        fs::write(project.path(".kyku/.kyku.lock"), record.to_string()).unwrap();
        project.run("apply --auto-approve")
    };
    held(6).success();
    held(4).failure().says("elsewhere");
    project.run("force-unlock").success().says("elsewhere");
    project.apply();
}

#[test]
fn a_signal_lets_calls_in_flight_finish_and_frees_the_lock() {
    for signal in [Signal::TERM, Signal::INT] {
        let (fake, mut project) = quickstart();
        fake.set_latency(Duration::from_millis(200));
        let apply = project.stage("replaced").spawn("apply --auto-approve");
        eventually("a server is asked for", || !fake.requests_to("create_server").is_empty());
        apply.signal(signal);
        apply.wait().failure().says("interrupted");
        let state = project.state().unwrap();
        assert!(
            fake.ids("servers")
                .iter()
                .all(|id| state.contains(&format!("\"providerId\": \"{id}\""))),
            "{state}"
        );
        fake.set_latency(Duration::ZERO);
        project.converge();
        assert_eq!(fake.count("servers"), 2);
    }
}

#[test]
fn a_failed_state_write_leaves_the_old_state_whole_and_the_run_recoverable() {
    let (fake, mut project) = quickstart();
    let (before, obstacle) = (project.state(), project.path(".kyku/state.json.tmp"));
    fs::create_dir(&obstacle).unwrap();
    project.stage("replaced").run("apply --auto-approve").failure().says("cannot write");
    assert_eq!(project.state(), before);
    assert_eq!(fake.requests_to("create_server").len(), 2);
    fs::remove_dir(obstacle).unwrap();
    project.converge();
    assert_eq!((fake.requests_to("create_server").len(), fake.count("servers")), (2, 2));
}
