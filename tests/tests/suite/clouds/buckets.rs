//! A bucket's expiry and CORS rules.

use kyku_tests::fake::Vendor;
use kyku_tests::project::Project;
use kyku_tests::services::WithStorage;
use kyku_tests::services::account::Account;
use serde_json::json;

use super::{on, project};

fn on_s3(mut project: Project, storage: &Account) {
    project.stage("7+site").converge();
    let bucket = project.provider_id("subject");
    let rules = || {
        storage.look(&format!("s3.get_bucket_lifecycle_configuration(Bucket={bucket:?})['Rules']"))
    };
    let cors = format!("s3.get_bucket_cors(Bucket={bucket:?})['CORSRules']");
    assert_eq!(rules()[0]["Expiration"]["Days"], 7);
    assert_eq!(storage.look(&cors)[0]["AllowedOrigins"][1], "https://a&b.example");

    storage.boto(&format!(
        "theirs = {{'ID': 'theirs', 'Status': 'Enabled', 'Filter': {{'Prefix': 'tmp/'}}, 'Expiration': {{'Days': 1}}}}
s3.put_bucket_lifecycle_configuration(Bucket={bucket:?}, LifecycleConfiguration={{'Rules': [theirs]}})"
    ));
    let theirs = rules()[0].clone();
    assert!(project.plan().fields("subject").iter().any(|field| field.drift));
    project.stage("30+site+uploads").converge();
    assert_eq!((&rules()[0], &rules()[1]["Expiration"]["Days"]), (&theirs, &json!(30)));
    assert_eq!(storage.look(&cors)[1]["MaxAgeSeconds"], 600);

    project.stage("base").converge();
    assert_eq!(rules(), json!([theirs]));
    let is_gone = format!(
        "try:\n    {cors}\nexcept Exception as error:\n    result = 'NoSuchCORS' in str(error)"
    );
    assert_eq!(storage.boto(&is_gone), true);
}

#[test]
fn on_aws_rules_come_and_go_and_those_of_others_stay() {
    let account = Account::open();
    on_s3(project("any/bucket_rules", "aws", &account), &account);
}

#[test]
fn on_compatible_storage_rules_come_and_go_and_those_of_others_stay() {
    let backend = WithStorage::start(Vendor::DigitalOcean);
    on_s3(project("any/bucket_rules", "digitalocean", &backend), &backend.storage);
}

#[test]
fn on_google_cloud_rules_come_and_go() {
    let (fake, mut project) = on(Vendor::Gcp, "any/bucket_rules");
    project.stage("wrong").run("validate").failure().says("no final slash").says("in capitals");
    project.stage("7+site").converge();
    project.stage("30+site+uploads").converge();
    let bucket = &fake.objects("buckets")[0];
    assert_eq!(bucket["lifecycle"]["rule"][0]["condition"], json!({ "age": 30, "isLive": true }));
    assert_eq!(bucket["cors"][1]["responseHeader"], json!(["content-type"]));

    project.stage("base").converge();
    let bucket = &fake.objects("buckets")[0];
    assert_eq!([&bucket["lifecycle"]["rule"], &bucket["cors"]], [&json!(null); 2]);
    fake.assert_valid();
}

#[test]
fn a_new_bucket_that_later_calls_do_not_see_yet_is_waited_for() {
    let backend = WithStorage::start(Vendor::Hetzner);
    let mut seen = Vec::new();
    backend.storage.intercept(move |call, moto| {
        let is_made = seen.iter().any(|it: &String| it.starts_with("PUT "));
        let is_first = !seen.contains(&call.action);
        seen.push(call.action.clone());
        if is_made && is_first { call.refusal(404, "NoSuchBucket", "not yet") } else { moto() }
    });
    let mut project = project("any/bucket_rules", "hetzner", &backend);
    project.set("KYKU_TIME_SCALE", "0.5").stage("7+site").converge();
}
