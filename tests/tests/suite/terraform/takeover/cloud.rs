//! Sixty AWS objects on moto, in nested modules and two regions.

use kyku_tests::services::Moto;
use regex_lite::Regex;

use super::Move;

const LEFT: &str = r#"
result = [it["VpcId"] for region in ["us-east-1", "us-west-2"]
          for it in client("ec2", region_name=region).describe_vpcs()["Vpcs"] if not it["IsDefault"]]
result += [it["RoleName"] for it in client("iam").list_roles()["Roles"]]
result += [it["Name"] for it in client("ssm").describe_parameters()["Parameters"]]
result += client("dynamodb").list_tables()["TableNames"] + client("sns").list_topics()["Topics"]
"#;

#[test]
fn it_moves_over_is_edited_moves_back_and_is_destroyed() {
    let moto = Moto::start();
    let it = Move::new("cloud", moto.env());
    it.tofu("apply -auto-approve").success();
    let init = it.init("cloud").says("Declared 60 objects and 4 data sources");

    let source = it.source("cloud");
    let spelt_out =
        Regex::new(r"(vpc|subnet|sg|igw|rtb)-[0-9a-f]{8}|arn:aws|123456789012|depends_on").unwrap();
    assert_eq!(spelt_out.find(&source).map(|it| it.as_str()), None, "{source}");
    it.assert_source_has(
        "cloud",
        &[
            "stack.provider_as(",
            "name_prefix: \"balancer-\"",
            "policy: kyku::json!({",
            "/index/*\")",
            "for (key, ",
        ],
    );
    let files: Vec<_> =
        it.files("cloud/src").map(|it| it.file_stem().unwrap().to_owned()).collect();
    assert_eq!(files, ["east", "east_tier", "main", "root", "service", "west", "west_tier"]);
    let session = moto.boto("import json\nresult = json.loads(client('ssm').get_parameter(Name='/shop/session', WithDecryption=True)['Parameter']['Value'])['signing']");
    it.assert_hidden("cloud", &init, session.as_str().unwrap());

    it.edit("cloud/src/service.rs", "retention_in_days: 14", "retention_in_days: 30");
    it.edit("terraform/service/main.tf", "retention_in_days = 14", "retention_in_days = 30");
    it.kyku("cloud", "apply --auto-approve")
        .success()
        .says("0 to create, 3 to update, 0 to replace");
    it.assert_way_back("cloud");

    it.kyku("cloud", "destroy --auto-approve").success();
    assert_eq!(moto.boto(LEFT), serde_json::json!([]));
}
