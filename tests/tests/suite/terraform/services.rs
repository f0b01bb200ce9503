//! The programs that the other tests here rely on.

use std::fs;
use std::net::TcpStream;

use kyku_tests::services::{Postgres, Terraform};
use tempfile::TempDir;

#[test]
fn postgres_asks_for_a_password_and_stops_with_its_test() {
    let server = Postgres::start();
    server.sql("create role visitor login password 'right'");
    assert_eq!(server.roles(), ["visitor"]);
    let log_in = |password| server.psql("visitor", password, "postgres", "select current_user");
    assert_eq!(log_in("right").unwrap(), "visitor");
    assert!(log_in("wrong").unwrap_err().contains("password authentication failed"));

    let port = server.port();
    drop(server);
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn opentofu_takes_its_providers_from_the_mirror() {
    let terraform = Terraform::find();
    let folder = TempDir::new().unwrap();
    let wanted = r#"random = { source = "registry.terraform.io/hashicorp/random" }"#;
    let text = format!("terraform {{\n required_providers {{\n {wanted}\n }}\n}}\n");
    fs::write(folder.path().join("main.tf"), text).unwrap();
    let output = terraform.tofu(folder.path()).arg("init").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(folder.path().join(".terraform/providers/registry.terraform.io").is_dir());
}
