//! The check of a real account, with a fake in the account's place.

use std::io::Write;
use std::process::{Output, Stdio};

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Fake, Fault, Vendor};
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;

use super::{name, on_each_fake};

on_each_fake!(passes_and_leaves_nothing);

/// Runs the check with `answer` typed at its question. Returns how it ended, and what it printed.
fn check(backend: &impl Backend, line: &str, answer: &str) -> (bool, String) {
    let mut project = Project::new("").envs(backend.env());
    let mut command = project.unset("KYKU_TEST_STACK").command();
    command
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{answer}").unwrap();
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert_eq!(project.files(), Default::default(), "{text}");
    (status.success(), text)
}

fn passes_and_leaves_nothing(vendor: Vendor) {
    let fake = Fake::start(vendor);
    let (cloud, before) = (name(vendor), fake.live());
    let only = "vpc,ssh_key,vm,load_balancer,dns_zone,dns_record,database,kubernetes_cluster";
    let (passed, text) =
        check(&fake, &format!("--live {cloud} --domain example.net --only {only}"), &cloud);
    assert!(passed && text.contains(&format!("passed {cloud}/dns_record")), "{text}");
    assert_eq!(fake.live(), before);
    assert!(
        fake.requests().iter().all(|request| !request.body.to_string().contains("example.com"))
    );
    fake.assert_valid();
}

#[test]
fn passes_in_an_aws_account_that_has_no_network() {
    let account = Account::open();
    let before = account.live();
    let (passed, text) = check(&account, "--live aws --only volume", "aws");
    assert!(passed && text.contains("passed aws/volume"), "{text}");
    assert_eq!(account.live(), before);
}

#[test]
fn says_what_it_would_create_and_sends_nothing_until_confirmed() {
    let fake = Fake::hetzner();
    let (passed, text) = check(&fake, "--live hetzner", "yes");
    assert!(!passed && text.contains("hetzner/volume: Volume subject, Vpc network"), "{text}");
    assert!(!text.contains("dns_zone"), "{text}");
    assert_eq!(fake.requests().len(), 0);
}

#[test]
fn cleans_up_after_a_failure() {
    let fake = Fake::hetzner();
    fake.inject(|request| {
        (request.method == "POST" && request.path.ends_with("/servers"))
            .then_some(Fault::Status(403))
    });
    let (passed, text) = check(&fake, "--live hetzner --only vm", "hetzner");
    assert!(!passed && text.contains("hetzner/vm failed, and was cleaned up"), "{text}");
    assert_eq!(Backend::live(&fake), Default::default());
}
