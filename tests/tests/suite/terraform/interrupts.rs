//! Ctrl-C and `timeout`, in the middle of a call.

use std::fs;

use kyku_tests::eventually;
use kyku_tests::services::Terraform;
use rustix::process::Signal;

use super::site::{APPLY, Site, WAITING, assert_all_end, wait_until_it_says};

const CUT_SHORT: &str = "to cut its work";

#[test]
fn after_ctrl_c_a_short_call_finishes_and_is_saved() {
    let mut site = Site::on_postgres("examples/postgres");
    site.project.run("apply --auto-approve --target app").success();
    site.project.set("KYKU_TIME_SCALE", "1");
    let held = site.hold(APPLY, "CREATE DATABASE");
    held.run.signal_job(Signal::INT);
    site.gate.release();
    assert_ne!(held.run.wait().never_says(CUT_SHORT).code, Some(0));
    held.assert_no_process_stays();
    assert_eq!(site.project.provider_id("shop"), "shop");
    assert_eq!(site.project.converge().actions(), [("access", "create")]);
}

#[test]
fn after_ctrl_c_a_long_call_is_cut_short() {
    let terraform = Terraform::find();
    let mut project = terraform.project("terraform/crash-sleep");
    let run = project.set("KYKU_TIME_SCALE", "0.2").spawn_job(APPLY);
    eventually("the call began", || {
        let mut entries = fs::read_dir(project.path(".kyku")).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with("calls"))
    });
    let below = run.descendants();
    run.signal_job(Signal::INT);
    run.wait().failure().says(CUT_SHORT);
    assert_all_end(&below);
    assert_eq!(project.plan().actions(), [("pause", "create")]);
}

#[test]
fn a_queue_that_is_cut_short_is_tainted_with_its_id() {
    let site = Site::on_moto("terraform/crash-queue");
    let held = site.hold(APPLY, "GetQueueAttributes");
    site.gate.release();
    held.run.signal_job(Signal::INT);
    held.run.wait().failure().says(CUT_SHORT);
    held.assert_no_process_stays();

    let id = site.project.provider_id("jobs");
    assert!(id.ends_with("/jobs"), "{id}");
    assert_eq!(site.project.plan().actions(), [("jobs", "replace")]);
    site.project.run_args(&["import", "jobs", &id]).success();
    assert_eq!(site.project.plan().summary.replace, 0);
}

#[test]
fn a_call_that_times_out_goes_on_and_the_next_run_takes_it_up() {
    let site = Site::on_postgres("terraform/crash-timeout");
    site.gate.hold("CREATE DATABASE", 1);
    site.project.run(APPLY).failure().says("timed out after 2s");
    eventually("the server answered", || site.gate.is_holding());
    let next = site.project.spawn(APPLY);
    wait_until_it_says(&next, WAITING);
    site.gate.release();
    next.wait().success();
    assert_eq!(site.project.provider_id("shop"), "shop");
    assert_eq!(site.gate.seen().len(), 1);
}
