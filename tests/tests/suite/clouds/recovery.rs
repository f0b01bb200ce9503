//! State is lost, and rebuilt from the cloud.

use kyku_tests::conformance::Backend;
use kyku_tests::fake::Vendor;
use kyku_tests::project::{Project, Record};
use kyku_tests::services::account::Account;

use super::{on, on_each_fake, project};

on_each_fake!(a_whole_stack_is_recovered);

fn a_whole_stack_is_recovered(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/fleet");
    recover(project, &fake);
}

#[test]
fn a_whole_stack_is_recovered_on_aws() {
    let account = Account::open();
    recover(project("any/fleet", "aws", &account), &account);
}

/// Each resource's id, and its object's. What lives in state alone has no object.
fn ids(project: &Project) -> Vec<(String, Option<String>)> {
    let ids =
        |record: Record| (record.id, record.provider_id.filter(|id| !id.starts_with("local-")));
    project.records().into_iter().map(ids).collect()
}

fn recover(mut lost: Project, backend: &impl Backend) {
    let before = backend.live();
    lost.stage("public").apply();
    let (made, records) = (backend.live(), lost.records());

    let project = lost.elsewhere();
    project.run("import --strays").success();
    let found = ids(&project);
    let is_found = |id: &str| found.iter().any(|(other, _)| other == id);
    let mut missing: Vec<_> = records.iter().filter(|record| !is_found(&record.id)).collect();
    // Only what can carry no mark, and is needed by nothing that does, has to be named.
    let in_order = ["DnsZone", "LoadBalancer", "DnsRecord"];
    missing.sort_by_key(|record| in_order.iter().position(|it| *it == record.resource_type));
    for record in missing {
        assert!(in_order.contains(&record.resource_type.as_str()), "{} was not found", record.id);
        project.run_args(&["import", &record.id, record.provider_id.as_ref().unwrap()]).success();
    }

    assert_eq!(ids(&project), ids(&lost));
    project.assert_settled();
    assert_eq!(backend.live(), made);
    project.destroy();
    assert_eq!(backend.live(), before);
    backend.assert_valid();
}
