//! `custom_config` on the wire, and what a change to each sort of key does.

use std::sync::{Arc, Mutex};

use kyku_tests::project::Plan;
use kyku_tests::services::account::{Account, Reply};
use serde_json::json;

use super::{changes, named, networked, the};

const SERVER: &str = "ec2.describe_instances()['Reservations'][0]['Instances'][0]";

#[track_caller]
fn reason_to_replace(plan: &Plan, id: &str, path: &str) -> String {
    assert_eq!(plan.action(id), Some("replace"), "{plan:#?}");
    let fields = plan.fields(id);
    let field = fields.iter().find(|field| field.path == path && field.forces_replace);
    field.and_then(|field| field.note.clone()).unwrap_or_else(|| panic!("{plan:#?}"))
}

#[test]
fn tenancy_and_an_unknown_key_reach_the_api() {
    let account = Account::open();
    let mut project = account.project("aws/tenancy");
    project.converge();
    assert_eq!(the(&account.calls(), "CreateVpc").param("BrandNewField.Size"), Some("1"));
    let vpc =
        format!("ec2.describe_vpcs(VpcIds=['{}'])['Vpcs'][0]", project.provider_id("main-vpc"));
    assert_eq!(account.look(&vpc)["InstanceTenancy"], "dedicated");

    let plan = project.stage("shared").plan();
    assert!(reason_to_replace(&plan, "main-vpc", "InstanceTenancy").contains("old tenancy"));
    project
        .stage("misspelt")
        .run("validate")
        .success()
        .says("did you mean")
        .says("InstanceTenancy");
    project.stage("owned").run("validate").failure().says("CidrBlock").says("`cidr`");
}

#[test]
fn a_running_server_takes_its_guards_in_place_and_gives_them_up() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.apply();
    let id = project.provider_id("server");
    let guards = format!(
        "[{SERVER}['MetadataOptions']['InstanceMetadataTags']] + [
    ec2.describe_instance_attribute(InstanceId='{id}', Attribute='d' + key[1:])[key]['Value']
    for key in ['DisableApiTermination', 'DisableApiStop']]"
    );

    assert_eq!(project.stage("guarded").converge().actions(), [("server", "update")]);
    assert_eq!(account.look(&guards), json!(["enabled", true, true]));
    account.calls();
    project.run("destroy --auto-approve").failure().says("`DisableApiTermination: false`");
    assert_eq!(changes(&account.calls()), [""; 0]);

    assert_eq!(project.stage("base").converge().actions(), [("server", "update")]);
    assert_eq!(account.look(&guards), json!(["disabled", false, false]));
    assert_eq!(project.provider_id("server"), id);
}

/// moto lacks or drops these three, so the test keeps what was set and shows it in replies.
#[test]
fn monitoring_credits_and_shutdown_each_have_their_call() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.apply();
    let done = Arc::new(Mutex::new(Vec::new()));
    account.intercept(move |call, moto| {
        let mut done = done.lock().unwrap();
        let after = |action: &str| done.iter().any(|it| it == action);
        let reply = |inside| Reply::new(200, format!("<{0}Response>{inside}</{0}Response>", call.action));
        match call.action.as_str() {
            _ if call.mutates() => {
                done.push(call.action.clone());
                reply("")
            }
            "DescribeInstances" if after("MonitorInstances") => {
                moto().replace("<state>disabled</state>", "<state>enabled</state>")
            }
            "DescribeInstanceAttribute" if after("ModifyInstanceAttribute") => reply(
                "<instanceInitiatedShutdownBehavior><value>terminate</value></instanceInitiatedShutdownBehavior>",
            ),
            "DescribeInstanceCreditSpecifications" if after("ModifyInstanceCreditSpecification") => {
                moto().replace("standard", "unlimited")
            }
            _ => moto(),
        }
    });
    account.calls();

    assert_eq!(project.stage("tuned").converge().actions(), [("server", "update")]);
    let (calls, id) = (account.calls(), project.provider_id("server"));
    assert_eq!(changes(&calls).len(), 3);
    assert_eq!(the(&calls, "MonitorInstances").params["InstanceId.1"], id);
    let credits = the(&calls, "ModifyInstanceCreditSpecification");
    assert_eq!(credits.params["InstanceCreditSpecification.1.CpuCredits"], "unlimited");
    let shutdown = the(&calls, "ModifyInstanceAttribute");
    assert_eq!(shutdown.params["InstanceInitiatedShutdownBehavior.Value"], "terminate");
}

#[test]
fn only_a_stopped_server_is_resized_in_place() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.apply();
    let plan = project.stage("optimized").plan();
    assert!(reason_to_replace(&plan, "server", "EbsOptimized").contains("stopped instance"));
    let plan = project.stage("larger").plan();
    assert!(reason_to_replace(&plan, "server", "InstanceType").contains("stop it first"));

    account.look(&format!("ec2.stop_instances(InstanceIds=[{SERVER}['InstanceId']])"));
    account.calls();
    assert_eq!(project.converge().actions(), [("server", "update")]);
    assert_eq!(changes(&account.calls()), ["ModifyInstanceAttribute"]);
    let server = account.look(SERVER);
    assert_eq!([&server["InstanceType"], &server["State"]["Name"]], ["t3.large", "stopped"]);
}

/// moto lacks both keys, so the test shows in replies what was set.
#[test]
fn a_volume_keeps_its_data_when_trimming_and_standby_zones_change() {
    let account = networked();
    let mut project = account.project("aws/volume_keys");
    project.apply();
    let set = "<trimOnAttach>enabled</trimOnAttach><multiAvailabilityZoneConfiguration>\
        <configurationType>multi-az-1</configurationType></multiAvailabilityZoneConfiguration><size>";
    let mut is_modified = false;
    account.intercept(move |call, moto| {
        is_modified |= call.action == "ModifyVolume";
        let reply = |inside| Reply::new(200, format!("<{0}Response>{inside}</{0}Response>", call.action));
        match call.action.as_str() {
            "ModifyVolume" => reply(""),
            "DescribeVolumesModifications" => reply(
                "<volumeModificationSet><item><modificationState>optimizing</modificationState></item></volumeModificationSet>",
            ),
            "DescribeVolumes" if is_modified => moto().replace("<size>", set),
            _ => moto(),
        }
    });

    assert_eq!(project.stage("tuned").converge().actions(), [("disk", "update")]);
    let calls = account.calls();
    let sent = ["TrimOnAttach", "MultiAvailabilityZoneConfiguration.ConfigurationType"];
    assert_eq!(
        sent.map(|name| the(&calls, "ModifyVolume").param(name)),
        [Some("enabled"), Some("multi-az-1")]
    );
}

#[test]
fn storage_that_grew_by_itself_is_no_change() {
    let account = Account::open();
    let mut project = account.project("aws/database_keys");
    project.apply();
    let db = "rds.describe_db_instances()['DBInstances'][0]";
    account.boto(&format!(
        "rds.modify_db_instance(DBInstanceIdentifier={db}['DBInstanceIdentifier'], AllocatedStorage=500, ApplyImmediately=True)"
    ));
    project.assert_settled();
    project.stage("protected").converge();
    assert_eq!(account.look(db)["AllocatedStorage"], 500);
}

#[test]
fn a_database_changes_in_place_and_is_deleted_only_when_allowed() {
    let account = Account::open();
    let mut project = account.project("aws/database_keys");
    project.apply();
    let url = project.outputs()["url"].as_str().unwrap().to_owned();
    assert!(url.starts_with("mysql://kyku:a%20canary%3A%20100%25%3F@"), "{url}");
    account.calls();
    project.run("destroy --auto-approve").failure().says("on_delete");
    assert_eq!(changes(&account.calls()), [""; 0]);

    assert_eq!(project.stage("protected").converge().actions(), [("db", "update")]);
    let calls = account.calls();
    let modify = the(&calls, "ModifyDBInstance");
    assert_eq!(
        [modify.param("ApplyImmediately"), modify.param("MasterUserPassword")],
        [Some("true"), None]
    );
    let db = account.look("rds.describe_db_instances()['DBInstances'][0]");
    assert_eq!(
        [&db["BackupRetentionPeriod"], &db["DeletionProtection"]],
        [&json!(14), &json!(true)]
    );
    project.run("destroy --auto-approve").failure().says("`DeletionProtection: false`");
    assert!(named(&account.calls(), "DeleteDBInstance").is_empty());

    project.stage("unprotected").apply();
    project.destroy();
    assert_eq!(
        account.look("len(rds.describe_db_snapshots(SnapshotType='manual')['DBSnapshots'])"),
        1
    );
    project.assert_hidden("a canary: 100%?");
    project.assert_hidden("a%20canary%3A");
}

#[test]
fn a_bucket_is_emptied_only_when_forced() {
    let account = Account::open();
    let mut project = account.project("aws/kept_bucket");
    project.apply();
    let name = project.provider_id("files");
    account.boto(&format!(
        "for key in ['a <b> & c', 'a <b> & c', 'gone']: s3.put_object(Bucket='{name}', Key=key, Body=b'x')
s3.delete_object(Bucket='{name}', Key='gone')"
    ));
    project.run("destroy --auto-approve").failure().says("force_destroy: true");
    assert_eq!(
        account.look(&format!("len(s3.list_object_versions(Bucket='{name}')['Versions'])")),
        3
    );

    project.stage("forced").apply();
    project.destroy();
    assert_eq!(account.look("s3.list_buckets()['Buckets']"), json!([]));
}
