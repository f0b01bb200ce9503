//! How many requests a plan with no changes makes.

use std::collections::BTreeMap;

use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;
use snapbox::assert_data_eq;

use super::{name, on, on_each_fake, project, snapshot};

on_each_fake!(a_no_op_plan_asks_as_much_for_thirty_servers_as_for_two, twenty_resources_take_these);

fn a_no_op_plan_asks_as_much_for_thirty_servers_as_for_two(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/server");
    let requests = |fake: &Fake, project: &mut Project, count: &str| {
        project.set("COUNT", count).apply();
        fake.clear_requests();
        project.assert_settled();
        fake.requests().len()
    };
    let counts = ["2", "30"].map(|count| requests(&fake, &mut project, count));
    assert!(counts[0] == counts[1] && counts[0] <= 6, "{counts:?}");
}

fn assert_pinned(cloud: &str, operations: impl IntoIterator<Item = String>) {
    let mut counts = BTreeMap::<_, usize>::new();
    operations.into_iter().for_each(|operation| *counts.entry(operation).or_default() += 1);
    let lines: String =
        counts.iter().map(|(operation, count)| format!("{count} {operation}\n")).collect();
    assert_data_eq!(lines, snapshot("requests", cloud));
}

fn twenty_resources_take_these(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/fleet");
    project.apply();
    fake.clear_requests();
    project.assert_settled();
    assert_pinned(&name(vendor), fake.requests().into_iter().map(|request| request.operation));
}

#[test]
fn twenty_resources_take_these_on_aws() {
    let account = Account::open();
    let project = project("any/fleet", "aws", &account);
    project.apply();
    account.calls();
    project.assert_settled();
    assert_pinned(
        "aws",
        account.calls().into_iter().map(|call| match call.service.as_str() {
            // Its paths hold ids.
            "route53" => call.service,
            _ => call.action,
        }),
    );
}
