use std::fs;

use tempfile::TempDir;

use super::*;

const PACKAGE: &str = "[package]\nname = \"shop\"\n\n";
const PROFILE: &str = "\n[profile.dev.package]\nsha2 = { opt-level = 3 }\n";

/// A folder with a checkout of Kyku in `kyku`, and the crate `shop`.
fn home(manifest: &str) -> TempDir {
    let home = TempDir::new().unwrap();
    for (folder, text) in [("kyku/providers/terraform", ""), ("shop", manifest)] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
        fs::write(home.path().join(folder).join("Cargo.toml"), text).unwrap();
    }
    home
}

fn add(home: &TempDir) -> Result<(String, Option<String>)> {
    let (folder, mut changes) = (home.path().join("shop"), Changes::default());
    let advice = Manifest::read(&folder)?.unwrap().add_dependency(&mut changes)?;
    changes.commit()?;
    Ok((fs::read_to_string(folder.join("Cargo.toml"))?, advice))
}

#[test]
fn it_comes_from_where_the_runtime_does() {
    for (runtime, expected) in [
        (r#"kyku-runtime = "0.1" # mine"#, r#""0.1""#),
        (
            r#"kyku-runtime = { git = "https://example.com/k", tag = "v1", features = ["a"] }"#,
            r#"{ git = "https://example.com/k", tag = "v1" }"#,
        ),
        (
            r#"engine = { package = "kyku-runtime", path = "../kyku/kyku-runtime/" }"#,
            r#"{ path = "../kyku/providers/terraform" }"#,
        ),
    ] {
        let before = format!("{PACKAGE}[dependencies]\n{runtime}\n");
        let home = home(&before);
        let after = format!("{before}kyku-terraform = {expected}\n{PROFILE}");
        assert_eq!(add(&home).unwrap(), (after.clone(), None));
        assert_eq!(add(&home).unwrap().0, after);
    }
}

#[test]
fn every_way_to_write_a_table_stays_valid() {
    for text in [
        format!(
            "{PACKAGE}[dependencies.kyku-runtime]\nversion = \"1\"\n[profile.dev.package.other]\nopt-level = 2\n"
        ),
        format!(
            "dependencies = {{ kyku-runtime.version = \"1\" }}\nprofile = {{ dev = {{ package.other.opt-level = 2 }} }}\n{PACKAGE}"
        ),
    ] {
        let after: toml::Table = add(&home(&text)).unwrap().0.parse().unwrap();
        assert_eq!(after["dependencies"][TERRAFORM]["version"].as_str(), Some("1"));
        let level = |name: &str| after["profile"]["dev"]["package"][name]["opt-level"].as_integer();
        assert_eq!((level("other"), level("sha2")), (Some(2), Some(3)));
    }
}

#[test]
fn a_profile_that_the_user_chose_stays() {
    let profile = "[profile.dev.package]\nsha2.opt-level = 1\n";
    let home = home(&format!("{PACKAGE}[dependencies]\nkyku-runtime = \"1\"\n{profile}"));
    assert!(add(&home).unwrap().0.ends_with(profile));
}

#[test]
fn a_member_takes_it_from_its_workspace_and_leaves_the_profile_alone() {
    let member = format!("{PACKAGE}[dependencies]\nkyku-runtime.workspace = true\n");
    let home = home(&member);
    let root = "[workspace.dependencies]\nkyku-runtime = { path = \"kyku/kyku-runtime\" }\n";
    fs::write(home.path().join("Cargo.toml"), root).unwrap();
    let (after, advice) = add(&home).unwrap();
    assert_eq!(after, format!("{member}kyku-terraform.workspace = true\n"));
    assert!(advice.unwrap().contains("sha2 = { opt-level = 3 }"));
    assert_eq!(
        fs::read_to_string(home.path().join("Cargo.toml")).unwrap(),
        format!("{root}kyku-terraform = {{ path = \"kyku/providers/terraform\" }}\n")
    );
}

#[test]
fn a_path_that_leads_nowhere_is_not_written() {
    let home = home(&format!("{PACKAGE}[dependencies]\nkyku-runtime.path = \"vendor/runtime\"\n"));
    assert!(add(&home).unwrap_err().message().contains("there is no crate at"));
}
