//! A service account's key file, with a token endpoint of the test's own.

use std::fs;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use kyku_tests::fake::{Fake, GCP_PROJECT};
use kyku_tests::project::Project;
use kyku_tests::services::Loopback;
use serde_json::json;
use tempfile::NamedTempFile;

const TOKENS: [&str; 2] = ["the-first-token", "the-second-token"];

#[test]
#[ignore = "needs openssl"]
fn a_key_file_gives_the_project_and_a_new_token_when_one_expires_during_an_apply() {
    let fake = Arc::new(Fake::gcp());
    let key = Command::new("openssl")
        .args(["genpkey", "-algorithm", "RSA"])
        .output()
        .expect("`openssl` is on PATH");
    let key = String::from_utf8(key.stdout).unwrap();
    fake.set_token(TOKENS[0]);
    fake.expire_token_after(8);
    let issued = Arc::new(AtomicUsize::new(0));
    let (cloud, count) = (Arc::clone(&fake), Arc::clone(&issued));
    let endpoint = Loopback::serve(Router::new().fallback(async move || {
        let token = TOKENS[count.fetch_add(1, Ordering::SeqCst).min(1)];
        if token == TOKENS[1] {
            cloud.set_token(token);
        }
        json!({ "access_token": token, "expires_in": 3600 }).to_string()
    }));
    let account = json!({
        "type": "service_account",
        "project_id": GCP_PROJECT,
        "private_key": key,
        "client_email": format!("deploy@{GCP_PROJECT}.iam.gserviceaccount.com"),
        "token_uri": endpoint.url,
    });
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, account.to_string()).unwrap();
    let mut project = Project::new("gcp/vm").envs(fake.env());
    project.unset("GOOGLE_OAUTH_ACCESS_TOKEN").unset("GOOGLE_PROJECT");
    project.set("GOOGLE_APPLICATION_CREDENTIALS", file.path().display().to_string());

    project.apply();
    assert!(issued.load(Ordering::SeqCst) > 1);
    assert_eq!(fake.count("instances"), 1);
    project.assert_settled();
    TOKENS.iter().for_each(|token| project.assert_hidden(token));
    project.assert_hidden(key.lines().nth(2).unwrap());
}
