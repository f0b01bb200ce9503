//! Networks, zones and keys that Kyku did not make.

use kyku_tests::conformance::Backend;
use serde_json::json;

use super::networked;

const ZONE: &str = "route53.create_hosted_zone(Name='example.com', CallerReference='by hand')";

#[test]
fn what_is_looked_up_is_used_and_left_alone() {
    let Some(account) = networked() else { return };
    let mut project = account.project("aws/lookups");
    let servers = account.look(&format!("{ZONE}['DelegationSet']['NameServers']"));
    project.run("apply --auto-approve").failure().says("laptop");
    account.look("ec2.create_key_pair(KeyName='laptop', KeyType='ed25519')['KeyName']");
    let before = account.live();

    assert_eq!(project.converge().actions(), [("server", "create"), ("www", "create")]);
    assert_eq!(project.outputs(), json!({ "cidr": "172.31.0.0/16", "name_servers": servers }));
    let server = account.look("ec2.describe_instances()['Reservations'][0]['Instances'][0]");
    assert_eq!(server["KeyName"], "laptop");
    project.stage("private").run("plan").failure().says("no private subnet in zone 0");

    project.stage("base").destroy();
    assert_eq!(account.live(), before);
    account.look(ZONE);
    project.run("apply --auto-approve").failure().says("more than one zone is named example.com");
}
