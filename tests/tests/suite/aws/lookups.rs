//! Networks, zones and keys that Kyku did not make.

use kyku_tests::conformance::Backend;
use kyku_tests::services::account::{Account, Reply};
use serde_json::json;

use super::networked;

const ZONE: &str = "route53.create_hosted_zone(Name='example.com', CallerReference='by hand')";

#[test]
fn what_is_looked_up_is_used_and_left_alone() {
    let account = networked();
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

#[test]
fn a_subnet_or_zone_that_the_owner_adds_moves_nothing() {
    let account = Account::with_managed_policies();
    account.boto(
        "tags = [{'ResourceType': 'vpc', 'Tags': [{'Key': 'Name', 'Value': 'theirs'}]}]
vpc = ec2.create_vpc(CidrBlock='10.0.0.0/16', TagSpecifications=tags)['Vpc']['VpcId']
for n, zone in enumerate('bc'):
    ec2.create_subnet(VpcId=vpc, CidrBlock=f'10.0.{n}.0/24', AvailabilityZone='us-east-1' + zone)",
    );
    let mut project = account.project("aws/tenant");
    project.converge();
    let subnet =
        account.look("ec2.describe_instances()['Reservations'][0]['Instances'][0]['SubnetId']");
    let state = project.state().unwrap();
    assert!(state.contains(&format!("\"SubnetId\": {subnet}")), "{state}");
    project.stage("rezoned").run("plan").success().says(subnet.as_str().unwrap());
    assert_eq!(project.plan().actions(), [("server", "replace")]);

    // moto's ids are random, so the new subnets are shown with ones that sort first.
    project.stage("base");
    let mut added = Vec::new();
    for (n, zone) in [(8, "us-east-1b"), (9, "us-east-1a")] {
        let id = account.boto(&format!(
            "vpc = ec2.describe_vpcs(Filters=[{{'Name': 'tag:Name', 'Values': ['theirs']}}])['Vpcs'][0]['VpcId']
result = ec2.create_subnet(VpcId=vpc, CidrBlock='10.0.{n}.0/24', AvailabilityZone='{zone}')['Subnet']['SubnetId']"
        ));
        added.push((id.as_str().unwrap().to_owned(), format!("subnet-0000000000000000{n}")));
        let added = added.clone();
        account.intercept(move |_, moto| {
            added.iter().fold(moto(), |reply: Reply, (id, low)| reply.replace(id, low))
        });
        project.assert_settled();
    }
}

#[test]
fn a_name_that_is_taken_points_to_the_lookup_before_import() {
    let account = Account::open();
    account.look("ec2.create_key_pair(KeyName='subject')['KeyName']");
    let text = account.project("aws/ssh_key").run("apply --auto-approve").failure().text();
    assert!(text.find("ExistingSshKey").expect(&text) < text.rfind("import").unwrap(), "{text}");
}
