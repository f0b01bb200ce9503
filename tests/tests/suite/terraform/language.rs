//! Generated types in the commands that need no binary.

use kyku_tests::project::Project;
use serde_json::{Value, json};

#[test]
fn nested_outputs_are_read_from_what_was_declared() {
    let project = Project::new("terraform/declared-blocks").flags("--sandbox");
    project.run("validate").success();
    project.converge();
    assert_eq!(project.outputs(), json!({ "countries": ["DE"], "metric": "shop" }));
}

#[test]
fn schema_lists_each_providers_types() {
    let project = Project::new("terraform/declared-blocks");
    project
        .run("schema")
        .success()
        .says("terraform-tls\n    TlsCertRequest\n")
        .never_says("custom_config");
    let listed: Value = project.run("schema --provider aws --json").success().json();
    let generated = listed["generated"].as_object().unwrap();
    assert_eq!(generated.keys().collect::<Vec<_>>(), ["terraform-aws"]);
    assert_eq!(generated["terraform-aws"].as_array().unwrap().len(), 20);
    project.run("schema aws_sqs_qeue").failure().says("did you mean `aws_sqs_queue`?");
}

#[test]
fn schema_describes_arguments_outputs_and_blocks() {
    let project = Project::new("terraform/declared-database");
    let described = project.run("schema data.postgresql_schemas").success();
    described.says("Terraform's data source `postgresql_schemas`").never_says("custom_config");

    let project = Project::new("terraform/declared-blocks");
    project.run("schema TlsCertRequest").success().says("Block Subject\n    common_name ");
    let described: Value = project.run("schema tls_cert_request --json").success().json();
    let find = |list: &str, name: &str| {
        let rows = described[0][list].as_array().unwrap();
        rows.iter().find(|row| row["name"] == name).map(|row| json!([row["type"], row["required"]]))
    };
    assert_eq!(find("fields", "private_key_pem").unwrap()[0], "Secret<String>");
    assert_eq!(find("fields", "subject"), Some(json!(["[Subject]", false])));
    assert_eq!(find("outputs", "provider_id"), Some(json!(["String", false])));
    assert_eq!(find("fields", "cert_request_pem"), None);
    assert_eq!(described[0]["customConfig"], Value::Null);
}
