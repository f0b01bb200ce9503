//! Changes that have no good order.

use kyku_tests::project::Plan;

use super::{applied_at, changes_nothing};

const NO_ORDER: &str = "no order";
/// Each new server needs the name of the other's old one, which goes only after its successor.
const SWAPPED: &str = "swapped+reimaged+zoned";

#[test]
fn a_cycle_does_not_stop_a_run_that_leaves_it_out() {
    for flags in ["--target zone", "--exclude a --exclude b"] {
        let (fake, mut project) = applied_at("guarded/firewalled", "base");
        let servers = fake.ids("servers");
        changes_nothing(project.stage(SWAPPED), &fake, "apply --auto-approve", NO_ORDER);
        project.run(&format!("apply --auto-approve {flags}")).success();
        assert_eq!((fake.count("zones"), fake.ids("servers")), (1, servers));
    }
}

#[test]
fn a_cycle_is_got_round_by_way_of_other_names() {
    let (fake, mut project) = applied_at("guarded/firewalled", "base");
    changes_nothing(project.stage(SWAPPED), &fake, "plan --target a", NO_ORDER).says("name");
    project.stage("parked").converge();
    assert_eq!(project.stage(SWAPPED).converge().summary.replace, 2);
}

#[test]
fn an_order_that_the_cloud_may_refuse_is_warned_of() {
    // A firewall with a name of its own must go before its successor comes, and so while it is used.
    let (_fake, project) = applied_at("guarded/firewalled", "named");
    let plan: Plan = project.run("plan --json --replace firewall").success().json();
    let warned = plan.warnings.iter().any(|warning| warning.message.contains("may refuse"));
    assert!(warned, "{plan:#?}");
}

#[test]
fn an_order_that_works_gets_no_warning() {
    let (_fake, project) = applied_at("guarded/firewalled", "base");
    project.run("apply --auto-approve --replace firewall").success().never_says("may refuse");
    project.assert_settled();
}
