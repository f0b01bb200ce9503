//! SIGKILL of Kyku, of its supervisor and of a provider, in the middle of a call.

use kyku_tests::services::Postgres;
use rustix::process::Signal;
use serde_json::json;

use super::site::{APPLY, DESTROY, Site, WAITING, is_provider, wait_until_it_says};

const EXAMPLE: &str = "examples/postgres";
/// A statement that changes something, with the name that follows it.
const CHANGE: &str = r#"(CREATE|ALTER|DROP|GRANT|REVOKE|REASSIGN) [A-Z ,]+"\w+""#;
const NEVER_ANSWERED: &str = "never answered";

fn count(requests: &[String], start: &str) -> usize {
    requests.iter().filter(|request| request.starts_with(start)).count()
}

/// Kills `line` at its `nth` change, and runs it again. Returns whether it had that many.
#[allow(clippy::print_stderr, reason = "a failure must say which kill it followed")]
fn kill_and_finish(site: &Site<Postgres>, line: &str, nth: usize) -> bool {
    let Some(held) = site.try_hold(line, CHANGE, nth) else { return false };
    eprintln!("killing `{line}` at the last of {:?}", site.gate.seen());
    held.kill();
    let next = site.project.spawn(line);
    wait_until_it_says(&next, WAITING);
    site.gate.release();
    next.wait().success().never_says("warning");
    held.assert_no_process_stays();
    let seen = site.gate.seen();
    assert!(count(&seen, "CREATE ROLE") <= 1 && count(&seen, "CREATE DATABASE") <= 1, "{seen:?}");
    true
}

#[test]
fn a_kill_at_each_statement_leaves_no_orphan_duplicate_or_process() {
    let mut site = Site::on_postgres(EXAMPLE);
    // One call at a time, so that the nth statement is the same in every run.
    site.project = site.project.flags("--parallelism 1");
    let mut kills = [0; 4];
    for nth in 1.. {
        let before = kills;
        for (phase, stage) in ["base", "rotated", "replaced"].into_iter().enumerate() {
            site.project.stage(stage);
            if kill_and_finish(&site, APPLY, nth) {
                kills[phase] += 1;
                site.project.assert_settled();
                let password = site.project.outputs()["password"].as_str().unwrap().to_owned();
                site.server.psql("app", &password, "shop", "select 1").unwrap();
            }
        }
        kills[3] += usize::from(kill_and_finish(&site, DESTROY, nth));
        assert_eq!([site.server.roles(), site.server.databases()].concat(), [""; 0]);
        assert!(site.project.records().is_empty());
        if kills == before {
            break;
        }
    }
    assert!(kills.iter().all(|&count| count >= 3), "{kills:?}");
}

#[test]
fn a_kill_during_the_reads_of_a_plan_ends_the_provider_at_once() {
    let site = Site::on_postgres(EXAMPLE);
    site.project.apply();
    let state = site.project.state();
    let mut nth = 1;
    while let Some(held) = site.try_hold("plan", "SELECT", nth) {
        held.kill();
        // Nothing waits for a read, so they end though its reply is still held.
        held.assert_no_process_stays();
        site.gate.release();
        nth *= 2;
    }
    assert!(nth > 3);
    site.project.assert_settled();
    assert_eq!(site.project.state(), state);
}

#[test]
fn a_create_that_outlives_kyku_is_deleted_by_a_destroy() {
    let site = Site::on_postgres(EXAMPLE);
    let held = site.hold(APPLY, "CREATE DATABASE");
    held.kill();
    site.gate.release();
    held.assert_no_process_stays();
    site.project.destroy();
    assert_eq!([site.server.roles(), site.server.databases()].concat(), [""; 0]);
}

#[test]
fn objects_with_no_unique_name_are_made_once() {
    let mut site = Site::on_moto("terraform/crash-network");
    let creates = ["CreateVpc", "CreateSecurityGroup"];
    let deletes = ["DeleteSecurityGroup", "DeleteVpc"];
    let phases = [
        ("base", APPLY, creates.to_vec(), json!([["10.1.0.0/16"], 1])),
        ("replace", APPLY, [deletes, creates].concat(), json!([["10.2.0.0/16"], 1])),
        ("replace", DESTROY, deletes.to_vec(), json!([[], 0])),
    ];
    for (stage, line, actions, live) in phases {
        site.project.stage(stage);
        // Each run takes up the call of the one before, and is killed at its own first change.
        for action in actions {
            let held = site.hold(line, "Action=(Create|Delete)[A-Za-z]+");
            held.kill();
            site.gate.release();
            held.assert_no_process_stays();
            assert_eq!(site.gate.seen(), [format!("Action={action}")]);
        }
        site.project.run(line).success().never_says("warning");
        assert_eq!(site.gate.seen().len(), 1);
        let found = site.server.boto(
            "ec2 = client('ec2')
vpcs = [it['CidrBlock'] for it in ec2.describe_vpcs()['Vpcs'] if not it['IsDefault']]
groups = [it for it in ec2.describe_security_groups()['SecurityGroups'] if it['GroupName'] != 'default']
result = [vpcs, len(groups)]",
        );
        assert_eq!(found, live);
        assert_eq!(site.project.records().len(), if line == DESTROY { 0 } else { 2 });
    }
}

#[test]
fn when_the_supervisor_dies_too_the_plan_names_the_create_and_import_takes_it_in() {
    let site = Site::on_postgres(EXAMPLE);
    site.project.run("apply --auto-approve --target app").success();
    let held = site.hold(APPLY, "CREATE DATABASE");
    // As in a power cut, none of them sees another end.
    held.run.signal_job(Signal::STOP);
    held.below.iter().for_each(|process| process.signal(Signal::KILL));
    held.kill();
    held.assert_no_process_stays();
    site.gate.release();
    assert_eq!(site.server.databases(), ["shop"]);

    site.project.run("plan").success().says(NEVER_ANSWERED).says("import shop ID");
    site.project.run("import shop shop").success();
    site.project.run(APPLY).success().never_says(NEVER_ANSWERED);
    site.project.assert_settled();
    assert_eq!(site.gate.seen().len(), 1);
}

#[test]
fn a_provider_that_is_killed_in_a_call_is_reported_and_nothing_is_lost() {
    let site = Site::on_postgres(EXAMPLE);
    site.project.run("apply --auto-approve --target app").success();
    let held = site.hold(APPLY, "CREATE DATABASE");
    held.below.iter().filter(|it| is_provider(it)).for_each(|it| it.signal(Signal::KILL));
    let run =
        held.run.wait().failure().says("the provider `postgresql`").says("may have been made");
    run.says("import shop ID");
    held.assert_no_process_stays();
    site.gate.release();
    assert_eq!(site.gate.seen().len(), 1);

    let plan = site.project.plan();
    assert_eq!(plan.actions(), [("access", "create"), ("shop", "create")]);
    assert!(plan.warnings.iter().any(|it| it.message.contains(NEVER_ANSWERED)), "{plan:#?}");
    site.project.run("import shop shop").success();
    site.project.converge();
}
