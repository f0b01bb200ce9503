//! Mistakes, refusals and lost replies: each gets a clear error or is ridden out, and loses nothing.

use kyku_tests::conformance::Backend;
use kyku_tests::services::account::{Account, Reply};

use super::{changes, named, networked};

const APPLY: &str = "apply --auto-approve";

#[test]
fn validate_reports_all_that_aws_cannot_do_without_a_call() {
    let account = Account::open();
    let run = account.project("aws/mistakes").run("validate").failure();
    for words in [
        r#"did you mean "us-east"?"#,
        "use a range from /16 to /25",
        "AWS does not take the tag `aws:owner`",
        r#"did you mean "small"?"#,
        "the SSH key is in eu-west-1, and this server in us-east-1",
        "there is no `zone` 3 in us-east-1",
        "put the tcp listeners on a balancer of their own",
        "use 20 or more",
        "use 3 to 63 lower-case letters",
        "a zone's name is its `domain`",
        "a record's name is its `host`",
        "it is in us-east-1, and the volume `disk` in us-west-2",
        "astray: the security group `group` is in the network `west`",
        "front: the security group `group` is in the network `west`",
    ] {
        run.clone().says(words);
    }
    assert!(account.calls().is_empty());
}

#[test]
fn without_credentials_or_a_region_the_error_says_what_to_set() {
    let account = Account::open();
    let mut project = account.project("aws/ssh_key");
    project.unset("AWS_REGION").unset("AWS_DEFAULT_REGION");
    project.run(APPLY).failure().says("set AWS_REGION");
    account.calls();

    project
        .set("AWS_REGION", "us-east-1")
        .unset("AWS_ACCESS_KEY_ID")
        .unset("AWS_SECRET_ACCESS_KEY");
    assert_eq!(project.plan().summary.create, 1);
    project.run(APPLY).failure().says("no AWS credentials").says("AWS_PROFILE");
    assert!(account.calls().is_empty());
}

#[test]
fn a_failed_read_is_an_error_and_never_means_gone() {
    let account = Account::open();
    let project = account.project("aws/ssh_key");
    project.apply();
    let state = project.state();
    account.calls();

    account.refuse("GetCallerIdentity", usize::MAX, 403, "ExpiredToken");
    project.run(APPLY).failure().says("ExpiredToken: as the test asked").says("aws sso login");
    account.refuse("DescribeKeyPairs", usize::MAX, 403, "UnauthorizedOperation");
    project.run(APPLY).failure().says("UnauthorizedOperation").says("allow DescribeKeyPairs");
    for (status, page) in
        [(200, "<html>Sign in</html>"), (200, ""), (404, "<html/>"), (502, "down")]
    {
        account.intercept(
            move |call, moto| {
                if call.service == "ec2" { Reply::new(status, page) } else { moto() }
            },
        );
        project.run(APPLY).failure().says("DescribeKeyPairs");
    }
    let deep = format!("<DescribeKeyPairsResponse>{}", "<a>".repeat(100_000));
    let wide = format!("<DescribeKeyPairsResponse>{}", "<a/>".repeat(1_000_001));
    for (page, cause) in
        [(deep, "32 deep"), (wide, "1000000 nodes"), (" ".repeat(65 << 20), "limit of 64 MiB")]
    {
        account.intercept(
            move |call, moto| {
                if call.service == "ec2" { Reply::new(200, &page) } else { moto() }
            },
        );
        project.run(APPLY).failure().says("DescribeKeyPairs").says(cause);
    }
    assert_eq!(changes(&account.calls()), [""; 0]);
    assert_eq!(project.state(), state);
}

#[test]
fn another_account_or_region_is_refused() {
    let ours = Account::open();
    let theirs = Account::open();
    let mut project = ours.project("aws/ssh_key");
    project.apply();
    project.set("AWS_REGION", "eu-west-1").run(APPLY).failure().says("us-east-1").says("eu-west-1");

    let project = project.envs(theirs.env());
    for command in [APPLY, "destroy --auto-approve"] {
        project.run(command).failure().says(ours.id()).says(theirs.id());
    }
    assert_eq!(changes(&theirs.calls()), [""; 0]);
}

#[test]
fn a_denied_create_keeps_the_rest_and_the_next_apply_finishes() {
    let account = Account::open();
    let project = account.project("aws/identity");
    account.refuse("CreateRole", 1, 403, "AccessDenied");
    project
        .run(APPLY)
        .failure()
        .says("subject")
        .says("pairs.rs")
        .says("AccessDenied: as the test asked");
    assert_eq!(project.converge().actions(), [("subject", "create")]);
    assert_eq!(named(&account.calls(), "CreatePolicy").len(), 2);
}

#[test]
fn an_unknown_size_is_refused_in_the_words_of_aws() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.stage("unknown_size").run(APPLY).failure().says("InvalidInstanceType").says("t9.vast");
    assert_eq!(changes(&account.calls()), [""; 0]);
}

#[test]
fn throttling_lag_a_lost_reply_and_a_lingering_dependency_are_ridden_out() {
    let account = Account::open();
    let empty = account.live();
    let project = account.project("aws/vpc");
    let mut seen = Vec::new();
    account.intercept(move |call, moto| {
        seen.push(call.action.clone());
        let nth = seen.iter().filter(|action| **action == call.action).count();
        match (call.action.as_str(), nth) {
            ("CreateVpc", 1) | ("DescribeSubnets", 1 | 2) => {
                call.refusal(503, "RequestLimitExceeded", "slow down")
            }
            ("CreateVpc", 2) => {
                moto();
                call.refusal(500, "InternalError", "after it was carried out")
            }
            ("CreateSubnet" | "AttachInternetGateway", 1) => {
                call.refusal(400, "InvalidVpcID.NotFound", "not yet")
            }
            ("DeleteSubnet" | "DeleteVpc", 1..=3) => {
                call.refusal(400, "DependencyViolation", "still in use")
            }
            _ => moto(),
        }
    });

    project.converge();
    assert_eq!(named(&account.calls(), "CreateVpc").len(), 2);
    let live = account.live();
    assert_eq!([live["vpcs"] - empty["vpcs"], live["subnets"] - empty["subnets"]], [1, 6]);
    project.destroy();
    assert_eq!(named(&account.calls(), "DeleteVpc").len(), 4);
    assert_eq!(account.live(), empty);
}

#[test]
fn a_json_reply_of_too_many_values_is_not_parsed() {
    let account = Account::open();
    let project = account.project("aws/managed_secret");
    project.apply();
    let zeros = format!("{{\"SecretList\":[{}0]}}", "0,".repeat(1_000_000));
    account.intercept(
        move |call, moto| {
            if call.action == "ListSecrets" { Reply::new(200, &zeros) } else { moto() }
        },
    );
    project.run("plan").failure().says("more than 1000000 values");
}

#[test]
fn an_empty_page_that_leads_on_does_not_say_that_a_record_is_gone() {
    let account = Account::open();
    let project = account.project("aws/dns_record");
    project.apply();
    account.intercept(|call, moto| {
        if !call.action.starts_with("GET ") || !call.action.ends_with("/rrset") {
            return moto();
        }
        // The list ends, and the read of one record does not.
        let more = call.param("name").is_some();
        Reply::new(200, format!(
            "<ListResourceRecordSetsResponse><ResourceRecordSets/><IsTruncated>{more}</IsTruncated></ListResourceRecordSetsResponse>"
        ))
    });
    project.run("destroy --auto-approve").failure().says("an empty page");
    assert!(project.records().iter().any(|record| record.id == "subject"));
}
