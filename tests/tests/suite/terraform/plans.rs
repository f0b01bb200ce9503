//! Whole plans, as a user reads them.

use kyku_tests::services::{Moto, Terraform};
use snapbox::{assert_data_eq, file};

#[test]
fn blocks_sets_json_and_a_replace_read_as_a_native_plan_does() {
    let terraform = Terraform::find();
    let moto = Moto::start();
    let mut project = terraform.project("everyday/shown").envs(moto.env());
    assert_data_eq!(project.run("plan").success().stdout, file!["snapshots/first_plan.txt"]);
    project.apply();
    moto.boto("client('logs').put_retention_policy(logGroupName='/orders', retentionInDays=1)");
    let edited = project.stage("edited").run("plan").success();
    assert_data_eq!(edited.stdout, file!["snapshots/edited_plan.txt"]);
    let destroyed = project.run("plan --destroy").success();
    assert_data_eq!(destroyed.stdout, file!["snapshots/destroy_plan.txt"]);
}
