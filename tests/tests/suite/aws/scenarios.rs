//! Values that AWS spells in its own way, and things that change while Kyku is not looking.

use std::fs;
use std::time::{Duration, SystemTime};

use kyku_tests::services::account::{Account, Call, Reply};
use serde_json::{Value, json};

use super::{changes, named, networked, the, with_network};

#[test]
fn respelt_ranges_are_no_change_and_a_server_moves_before_its_group_goes() {
    let account = networked();
    let mut project = account.project("aws/firewalls");
    project.apply();
    let rules = account.look(&format!(
        "sorted([it['IpProtocol'], peer.get('CidrIp') or peer['CidrIpv6']]
    for it in ec2.describe_security_groups(GroupIds=['{}'])['SecurityGroups'][0]['IpPermissions']
    for peer in it['IpRanges'] + it['Ipv6Ranges'])",
        project.provider_id("first")
    ));
    let expected = json!([
        ["icmp", "0.0.0.0/0"],
        ["icmpv6", "::/0"],
        ["tcp", "10.0.0.0/8"],
        ["tcp", "2001:db8::/48"],
        ["tcp", "::/0"],
    ]);
    assert_eq!(rules, expected);
    account
        .intercept(|_, moto| moto().replace("2001:db8::", "2001:0DB8:0::").replace("icmpv6", "58"));
    project.assert_settled();
    project.stage("host_bits").run("validate").failure().says("10.0.0.0/8").says("10.0.0.1/32");

    account.calls();
    project.stage("moved").converge();
    let calls = account.calls();
    let mut order = changes(&calls);
    order.retain(|action| !action.starts_with("Authorize"));
    assert_eq!(order, ["CreateSecurityGroup", "ModifyInstanceAttribute", "DeleteSecurityGroup"]);
}

#[test]
fn a_key_file_s_comment_and_line_end_replace_nothing() {
    let account = networked();
    let mut project = account.project("aws/key_file");
    project.converge();
    // AWS returns the key with its own name as the comment.
    account.intercept(|_, moto| moto().replace("</publicKey>", " key\n</publicKey>"));
    project.stage("saved_again").assert_settled();
}

#[test]
fn records_hold_what_was_meant() {
    let account = Account::open();
    let project = account.project("aws/records");
    project.converge();
    let records = account.look(&format!(
        "{{it['Name']: it['ResourceRecords'][0]['Value']
    for it in route53.list_resource_record_sets(HostedZoneId='{}')['ResourceRecordSets']
    if it['Type'] not in ['NS', 'SOA']}}",
        project.provider_id("zone")
    ));
    let expected = json!({
        "example.com.": "10 mail.example.com.",
        "docs.example.com.": "example.com.",
        "long.example.com.": format!("\"{}\" \"{}\"", "k".repeat(255), "k".repeat(145)),
        "quoted.example.com.": r#""say \"a\" <b> \303\251""#,
    });
    assert_eq!(records, expected);
    account.intercept(|_, moto| moto().replace("example.com.</Value>", "EXAMPLE.com</Value>"));
    project.assert_settled();
}

#[test]
fn a_record_is_found_on_the_last_page_of_a_large_zone() {
    let account = Account::open();
    let project = account.project("aws/dns_record");
    project.apply();
    account.boto(&format!(
        "sets = [{{'Name': f'a{{n}}.example.com', 'Type': 'A', 'TTL': 60, 'ResourceRecords': [{{'Value': '192.0.2.1'}}]}}
    for n in range(450)]
changes = [{{'Action': 'CREATE', 'ResourceRecordSet': it}} for it in sets]
route53.change_resource_record_sets(HostedZoneId='{}', ChangeBatch={{'Changes': changes}})",
        project.provider_id("zone")
    ));
    account.calls();
    project.assert_settled();
    let calls = account.calls();
    let pages: Vec<_> = calls.iter().filter(|call| call.action.ends_with("/rrset")).collect();
    assert_eq!(
        pages.iter().map(|page| page.param("maxitems")).collect::<Vec<_>>(),
        [Some("300"); 2]
    );
    project.run("destroy --auto-approve").failure().says("HostedZoneNotEmpty").says("retain");
}

#[test]
fn a_policy_that_iam_rewrote_is_no_change_and_one_principal_is_one_change() {
    let account = Account::open();
    let mut project = account.project("aws/trust");
    project.apply();
    account.boto(
        "principals = ['arn:aws:iam::222222222222:role/b', 'arn:aws:iam::111111111111:root', 'arn:aws:iam::333333333333:role/c']
statement = {'Principal': {'AWS': principals}, 'Action': 'sts:AssumeRole', 'Effect': 'Allow'}
document = json.dumps({'Statement': [statement], 'Version': '2012-10-17'}, separators=(',', ':'))
iam.update_assume_role_policy(RoleName='shared', PolicyDocument=document)",
    );
    project.assert_settled();

    let shown = project.stage("fewer").run("plan").success().says("222222222222").text();
    assert!(!shown.contains("333333333333"), "{shown}");
    project.converge();
    let trusted = "iam.get_role(RoleName='shared')['Role']['AssumeRolePolicyDocument']";
    assert_eq!(account.look(&format!("len({trusted}['Statement'][0]['Principal']['AWS'])")), 2);
}

/// moto cannot upgrade, so the test accepts the update and shows the new version from then on.
#[test]
fn a_cluster_rises_in_place_and_never_falls() {
    let account = with_network(Account::with_managed_policies());
    let mut project = account.project("aws/cluster_version");
    project.stage("1.33").converge();
    assert_eq!(project.outputs()["connection"]["cluster"], "us-east-1/cluster");
    project.stage("1.32").run("plan").failure().says("cannot be lowered");
    project.stage("1.35").run("plan").failure().says("apply \"1.34\" first");

    let (mut upgraded, mut polls) = (Vec::new(), 0);
    account.intercept(move |call, moto| match call.action.split_once(' ') {
        Some(("POST", path)) => {
            upgraded.extend(path.rsplit_once('/').map(|(object, _)| object.to_owned()));
            Reply::new(200, json!({ "update": { "id": "u", "status": "InProgress" } }))
        }
        Some((_, path)) if path.ends_with("/updates/u") => {
            polls += 1;
            let status = if polls % 2 == 1 { "InProgress" } else { "Successful" };
            Reply::new(200, json!({ "update": { "id": "u", "status": status } }))
        }
        Some((_, path)) if upgraded.iter().any(|it| it == path) => moto().replace("1.33", "1.34"),
        _ => moto(),
    });
    account.calls();
    assert_eq!(project.stage("1.34").converge().actions(), [("cluster", "update")]);
    let calls = account.calls();
    let upgrades = [
        "POST /clusters/cluster/updates",
        "POST /clusters/cluster/node-groups/main/update-version",
    ];
    assert_eq!(changes(&calls), upgrades);
    for action in upgrades {
        assert_eq!(the(&calls, action).json()["version"], "1.34");
    }
    assert_eq!(named(&calls, "GET /clusters/cluster/updates/u").len(), 4);
}

#[test]
fn a_secret_that_awaits_deletion_is_restored_only_if_it_is_ours() {
    let account = Account::open();
    let mut project = account.project("aws/managed_secret");
    project.apply();
    project.destroy();
    assert_eq!(
        account.look("'DeletedDate' in secretsmanager.describe_secret(SecretId='one')"),
        true
    );
    project.stage("update").converge();
    let current = account.look("secretsmanager.get_secret_value(SecretId='one')");
    assert_eq!(current["SecretString"], "the second canary");
    assert_eq!(
        project.run("state show subject --json").json::<Value>()[0]["outputs"]["version"],
        current["VersionId"]
    );

    project.destroy();
    account.boto(
        "secretsmanager.create_secret(Name='other', SecretString='theirs')
secretsmanager.delete_secret(SecretId='other')",
    );
    account.calls();
    project.stage("replace").run("apply --auto-approve").failure().says("awaits deletion");
    assert_eq!(changes(&account.calls()), [""; 0]);
    project.assert_hidden("the second canary");
}

#[test]
fn credentials_that_expire_during_an_apply_are_renewed() {
    let account = Account::open();
    let mut project = account.project("aws/identity");
    let (config, source) = (project.path("aws-config"), project.path("issued"));
    fs::write(
        &config,
        format!("[profile short]\ncredential_process = /bin/cat {}\n", source.display()),
    )
    .unwrap();
    project.unset("AWS_ACCESS_KEY_ID").unset("AWS_SECRET_ACCESS_KEY").set("AWS_PROFILE", "short");
    project.set("AWS_CONFIG_FILE", config.display().to_string());
    let issue = move |path: &std::path::Path, key: &str, lifetime| {
        let expiry = humantime::format_rfc3339(SystemTime::now() + Duration::from_secs(lifetime));
        let credentials = json!({
            "Version": 1,
            "AccessKeyId": key,
            "SecretAccessKey": "dummy-secret-key",
            "SessionToken": format!("a-canary-of-{key}"),
            "Expiration": expiry.to_string(),
        });
        // The source may be read at any moment.
        let draft = path.with_extension("draft");
        fs::write(&draft, credentials.to_string()).unwrap();
        fs::rename(draft, path).unwrap();
    };
    issue(&source, "first", 3600);
    project.run("plan --out saved").success();
    account.calls();
    // Until the role is made, the source always has credentials that are about to expire.
    issue(&source, "first", 4);
    let (renewed, mut is_renewed) = (source.clone(), false);
    account.intercept(move |call, moto| {
        let reply = moto();
        is_renewed |= call.action == "CreateRole";
        let (key, lifetime) = if is_renewed { ("second", 3600) } else { ("first", 4) };
        issue(&renewed, key, lifetime);
        reply
    });

    project.run("apply saved").success();
    let calls = account.calls();
    let signer = |call: &Call| call.access_key.clone();
    assert_eq!(
        [signer(&calls[0]), signer(the(&calls, "AddRoleToInstanceProfile"))],
        ["first", "second"]
    );
    project.assert_settled();
    fs::remove_file(source).unwrap();
    project.assert_hidden("a-canary-of");
}
