//! Where real AWS is stricter than moto, the proxy refuses as AWS does.

use kyku_tests::conformance::Backend;
use kyku_tests::services::account::Account;
use serde_json::json;

use super::{changes, named, networked, the, with_network};

const APPLY: &str = "apply --auto-approve";

#[test]
fn validate_refuses_the_names_tags_and_values_that_aws_would() {
    let account = Account::open();
    let run = account.project("aws/real").stage("wrong").run("validate").failure();
    for words in [
        "group: the cloud refuses a `name` that starts with `sg-`",
        "front: the cloud refuses a `name` that starts with `internal-`",
        "front: AWS does not take ',' in the tag `team`",
        "role: AWS does not take '&' in the tag `team`",
        "is not the ARN of a policy",
        "Route 53 makes a zone's own NS record",
        r#""eu-west-1a" is not a zone of us-east-1"#,
        "use 10.0.0.4 to 10.0.31.254",
        "`zone` and `public` choose the subnet",
        "set `storage_gb` to 400 or more",
    ] {
        run.clone().says(words);
    }
}

#[test]
fn a_default_name_avoids_what_aws_reserves() {
    let account = networked();
    account.project("aws/real").stage("placed+groups").converge();
    assert_eq!(the(&account.calls(), "CreateSecurityGroup").param("GroupName"), Some("k-sg-web"));
}

#[test]
fn an_address_is_not_gone_because_its_interface_is() {
    let account = Account::open();
    let empty = account.live();
    let project = account.project("aws/public_ip");
    project.apply();
    account.refuse("ReleaseAddress", 1, 400, "InvalidNetworkInterfaceID.NotFound");
    project.destroy();
    assert_eq!(named(&account.calls(), "ReleaseAddress").len(), 2);
    assert_eq!(account.live(), empty);
}

#[test]
fn a_network_with_other_subnets_is_refused_at_import() {
    let account = Account::open();
    let id = account.boto(
        "result = ec2.create_vpc(CidrBlock='10.0.0.0/16')['Vpc']['VpcId']
ec2.create_subnet(VpcId=result, CidrBlock='10.0.1.0/24')",
    );
    let project = account.project("aws/vpc");
    project
        .run_args(&["import", "subject", id.as_str().unwrap()])
        .failure()
        .says("10.0.1.0/24")
        .says("ExistingVpc");
    assert_eq!(changes(&account.calls()), [""; 0]);
    assert_eq!(project.state(), None);
}

#[test]
fn a_cluster_in_a_default_network_gets_nodes_that_can_join_before_its_workloads() {
    let account = with_network(Account::with_managed_policies());
    let limited = account.look("[s['SubnetId'] for s in ec2.describe_subnets()['Subnets'] if s['AvailabilityZoneId'] == 'use1-az3'][0]");
    account.intercept(move |call, moto| {
        if call.mutates() && call.service == "eks" && call.body.contains(limited.as_str().unwrap())
        {
            return call.refusal(400, "UnsupportedAvailabilityZoneException", "not in use1-az3");
        }
        moto()
    });
    let mut project = account.project("aws/real");
    project.stage("placed+cluster").converge();
    let calls = account.calls();
    assert_eq!(
        the(&calls, "POST /clusters").json()["accessConfig"]["authenticationMode"],
        "API_AND_CONFIG_MAP"
    );
    let groups = named(&calls, "POST /clusters/cluster/node-groups");
    let image_of = |name| {
        groups.iter().map(|it| it.json()).find(|it| it["nodegroupName"] == name).unwrap()["amiType"]
            .clone()
    };
    assert_eq!(
        [image_of("arm"), image_of("intel")],
        [json!("AL2023_ARM_64_STANDARD"), json!(null)]
    );

    let mut rehearsal = account.project("aws/real");
    rehearsal.stage("placed+cluster+workload");
    rehearsal.run("apply --sandbox --auto-approve").success();
    let state = std::fs::read_to_string(rehearsal.path(".kyku/sandbox/state.json")).unwrap();
    let needs = &serde_json::from_str::<serde_json::Value>(&state).unwrap()["resources"]["apps"]["dependencies"];
    assert!(
        ["pool-arm", "pool-intel"].iter().all(|pool| needs.to_string().contains(pool)),
        "{state}"
    );
}

#[test]
fn a_database_in_a_default_network_gets_subnets_and_its_storage_grows_as_rds_wants() {
    let account = networked();
    account.intercept(|call, moto| {
        let size = call.param("AllocatedStorage").map(|size| size.parse::<u32>().unwrap());
        match (call.action.as_str(), size) {
            ("CreateDBSubnetGroup", _) if call.param("SubnetIds.SubnetIdentifier.2").is_none() => {
                call.refusal(400, "DBSubnetGroupDoesNotCoverEnoughAZs", "it needs two")
            }
            ("ModifyDBInstance", Some(size))
                if (size >= 400) != (call.param("Iops") == Some("12000")) =>
            {
                call.refusal(400, "InvalidParameterCombination", "Iops goes with 400 GB or more")
            }
            _ => moto(),
        }
    });
    let mut project = account.project("aws/real");
    for stage in ["placed+database", "placed+database+100", "placed+database+500"] {
        project.stage(stage).converge();
    }

    account.intercept(|_, moto| moto().replace(">16.9<", ">16.10<"));
    project.run("plan --detailed-exitcode").success().never_says("warning");
}

const PROOFS: &str = "[r['Name'] for z in route53.list_hosted_zones()['HostedZones'] \
    for r in route53.list_resource_record_sets(HostedZoneId=z['Id'])['ResourceRecordSets'] if r['Type'] == 'CNAME']";

#[test]
fn a_balancer_shares_its_proof_and_its_lists_with_others_and_waits_for_its_target() {
    let account = networked();
    account.boto(
        "zone = route53.create_hosted_zone(Name='example.com', CallerReference='a')['HostedZone']['Id']
arn = acm.request_certificate(DomainName='www.example.com', ValidationMethod='DNS')['CertificateArn']
proof = acm.describe_certificate(CertificateArn=arn)['Certificate']['DomainValidationOptions'][0]['ResourceRecord']
record = {'Name': proof['Name'], 'Type': 'CNAME', 'TTL': 60, 'ResourceRecords': [{'Value': proof['Value']}]}
route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={'Changes': [{'Action': 'CREATE', 'ResourceRecordSet': record}]})",
    );
    let theirs = account.boto(
        "subnet = ec2.describe_subnets()['Subnets'][0]['SubnetId']
result = elbv2.create_load_balancer(Name='theirs', Type='gateway', Subnets=[subnet])['LoadBalancers'][0]['DNSName']",
    );
    let dns_name = format!("<DNSName>{}</DNSName>", theirs.as_str().unwrap());
    let mut is_target_seen = false;
    account.intercept(move |call, moto| match call.action.as_str() {
        "RegisterTargets" if !std::mem::replace(&mut is_target_seen, true) => {
            call.refusal(400, "InvalidTarget", "it is not in a running state")
        }
        // A gateway balancer has no name in DNS.
        "DescribeLoadBalancers" => moto().replace(&dns_name, ""),
        _ => moto(),
    });
    let mut project = account.project("aws/real");
    project.stage("placed+balancer").converge();
    project.destroy();
    assert_eq!(account.look(PROOFS).as_array().unwrap().len(), 1);

    account.boto("for it in acm.list_certificates()['CertificateSummaryList']: acm.delete_certificate(CertificateArn=it['CertificateArn'])");
    project.apply();
    project.destroy();
    assert_eq!(account.look(PROOFS), json!([]));
}

#[test]
fn a_bucket_is_opened_once_its_block_has_lifted() {
    let account = Account::open();
    let mut project = account.project("aws/bucket");
    project.apply();
    account.boto(&format!("s3.delete_bucket_policy(Bucket={:?})", project.provider_id("subject")));
    let mut has_lifted = false;
    account.intercept(move |call, moto| {
        if call.mutates()
            && call.action.ends_with("?policy")
            && !std::mem::replace(&mut has_lifted, true)
        {
            return call.refusal(
                403,
                "AccessDenied",
                "public policies are blocked by the BlockPublicPolicy setting",
            );
        }
        moto()
    });
    assert_eq!(project.stage("base").converge().action("subject"), Some("update"));
}

#[test]
fn a_machine_goes_in_the_subnet_that_it_names() {
    let account = networked();
    let subnet = account.look("ec2.describe_subnets()['Subnets'][3]['SubnetId']");
    let mut project = account.project("aws/real");
    project
        .set("SUBNET", "subnet-0")
        .stage("placed+subnet")
        .run(APPLY)
        .failure()
        .says("has no subnet subnet-0");
    project.set("SUBNET", subnet.as_str().unwrap()).converge();
    assert_eq!(
        account.look("ec2.describe_instances()['Reservations'][0]['Instances'][0]['SubnetId']"),
        subnet
    );
}

#[test]
fn a_role_has_limited_statements_and_managed_policies() {
    let account = Account::open();
    let policy = account.boto(
        "document = {'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': 'sqs:*', 'Resource': '*'}]}
result = iam.create_policy(PolicyName='theirs', PolicyDocument=json.dumps(document))['Policy']['Arn']",
    );
    let before = account.live();
    let mut project = account.project("aws/real");
    project.set("POLICY", policy.as_str().unwrap()).stage("roles").converge();
    let attached = account.look("sorted(p['PolicyName'] for p in iam.list_attached_role_policies(RoleName='app')['AttachedPolicies'])");
    assert_eq!(attached, json!(["borrowed", "limited", "theirs"]));
    let arn = project.provider_id("limited");
    let statements = account.look(&format!("iam.get_policy_version(PolicyArn={arn:?}, VersionId='v1')['PolicyVersion']['Document']['Statement']"));
    let bucket = format!("arn:aws:s3:::{}", project.provider_id("bucket"));
    assert_eq!(
        statements,
        json!([{ "Effect": "Allow", "Action": ["s3:GetBucketTagging"], "Resource": [bucket] }])
    );
    project.destroy();
    assert_eq!(account.live(), before);
}

#[test]
fn state_has_the_region_of_what_lives_in_the_providers() {
    let account = Account::open();
    let mut project = account.project("aws/real");
    project.stage("key").apply();
    assert_eq!(project.state().unwrap().matches(r#""region": "us-east-1""#).count(), 3);
}
