//! When a provider's binary is needed, which one may run, and what it has to say.

use std::fs;
use std::path::{Path, PathBuf};

use kyku_tests::project::{Plan, Project};
use kyku_tests::services::Terraform;
use serde_json::json;
use snapbox::{assert_data_eq, file};

/// A project whose mirror and cache are its own, and empty.
fn without_binaries(stack: &str) -> Project {
    let mut project = Project::new(stack);
    for (variable, name) in [("KYKU_PROVIDER_MIRROR", "mirror"), ("KYKU_PROVIDER_CACHE", "cache")] {
        let folder = project.path(name);
        fs::create_dir(&folder).unwrap();
        project.set(variable, folder.display().to_string());
    }
    project
}

/// Copies a folder, and returns the files in the copy.
fn copy(from: &Path, to: &Path) -> Vec<PathBuf> {
    fs::create_dir_all(to).unwrap();
    let mut files = Vec::new();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            files.extend(copy(&entry.path(), &target));
        } else {
            fs::copy(entry.path(), &target).unwrap();
            files.push(target);
        }
    }
    files
}

#[test]
fn validate_and_the_sandbox_need_no_binary() {
    let mut project = without_binaries("everyday/site");
    project.run("validate").success();
    project.run("schema LocalFile").success();
    project.run("plan").failure().says("hashicorp/").says("help:");

    project = project.flags("--sandbox");
    assert_eq!(project.converge().summary.create, 5);
    assert_eq!(project.stage("stronger").converge().actions(), [("password", "update")]);
    project.destroy();
    assert!(project.files().keys().all(|path| path.starts_with(".kyku")), "{:?}", project.files());
}

#[test]
fn a_first_plan_needs_no_credentials() {
    let terraform = Terraform::find();
    // Without credentials nothing is sent. The endpoint is there in case that ever changes.
    let project =
        terraform.project("everyday/shown").envs([("AWS_ENDPOINT_URL", "http://127.0.0.1:1")]);
    let plan: Plan = project.plan();
    assert_eq!(plan.summary.create, 5);
    assert!(plan.warnings[0].message.contains("without their provider"), "{plan:#?}");
    project.run("apply --auto-approve").failure().says("credential").says("everyday.rs:");
    assert_eq!(project.state(), None);
}

#[test]
fn a_providers_errors_and_warnings_point_at_the_declaration_and_the_field() {
    let terraform = Terraform::find();
    let mut project = terraform.project("everyday/faults");
    let source = include_str!("../../../src/stacks/terraform/everyday.rs");
    let place = |text: &str| {
        format!("everyday.rs:{}", source.lines().position(|it| it.contains(text)).unwrap() + 1)
    };
    let refused = project.stage("negative").run("plan").failure();
    let refused = refused.says(&place(r#"has("negative")"#)).says("`length`");
    let warned = project.stage("deprecated").run("plan").success();
    let warned = warned.says(&place("sensitive_content")).says("`sensitive_content`");
    let missing = project.stage("missing").run("plan").failure().says(&place(r#"id: "absent""#));
    assert_data_eq!(
        [refused.stderr, warned.stderr, missing.stderr].concat(),
        file!["snapshots/diagnostics.txt"]
    );

    let late = project.stage("late").run("apply --auto-approve").failure();
    late.says(&place(r#"id: "pause""#)).says("`create_duration`");
    assert!(project.records().iter().all(|record| record.id != "pause"));
}

#[test]
fn an_object_of_an_old_schema_is_upgraded_and_one_of_a_newer_is_refused() {
    let terraform = Terraform::find();
    let project = terraform.project("everyday/faults");
    project.apply();
    let text = |project: &Project| project.state_json()["resources"]["text"].clone();
    let current = text(&project);
    // Version 1 of `random_string` had no `numeric`.
    project.edit_state(|state| {
        let text = &mut state["resources"]["text"];
        text["memory"] = json!({ "schemaVersion": 1, "providerVersion": "3.2.0" });
        text["outputs"].as_object_mut().unwrap().remove("numeric").unwrap();
    });
    project.assert_settled();
    project.run("refresh").success();
    for key in ["memory", "outputs"] {
        assert_eq!(text(&project)[key], current[key]);
    }

    project.edit_state(|state| state["resources"]["text"]["memory"]["schemaVersion"] = 9.into());
    let before = project.state();
    project.run("apply --auto-approve").failure().says("from a newer provider");
    assert_eq!(project.state(), before);
}

#[test]
fn code_of_another_version_than_the_lock_is_refused() {
    let terraform = Terraform::find();
    let run = terraform.project("everyday/ahead").run("plan").failure();
    run.says("generated from 99.0.0, but kyku.lock pins").says("kyku provider");
}

#[test]
fn a_changed_binary_is_never_run() {
    let terraform = Terraform::find();
    let project = without_binaries("everyday/faults");
    for name in ["random", "time"] {
        let folder = format!("registry.terraform.io/hashicorp/{name}");
        copy(&terraform.mirror().join(&folder), &project.path("mirror").join(&folder));
    }
    project.apply();

    let marker = project.path("it-ran");
    for path in project.files().into_keys() {
        if path.file_name().unwrap().to_string_lossy().starts_with("terraform-provider-time") {
            fs::write(project.path(path), format!("#!/bin/sh\n: > {marker:?}\n")).unwrap();
        }
    }
    let before = project.state();
    project.run("destroy --auto-approve").failure().says("hashicorp/time").says("kyku.lock");
    assert!(!marker.exists());
    assert_eq!(project.state(), before);
}

/// The provider's own log names each call, and has one line for each start.
#[test]
fn each_provider_is_started_once_and_never_asked_for_its_schema() {
    let terraform = Terraform::find();
    let mut project = terraform.project("everyday/site").envs([("KYKU_PROVIDER_LOG", "1")]);
    project.set("TF_LOG_SDK", "trace").set("TF_LOG_SDK_PROTO", "trace");
    for (stage, command) in [("base", "apply --auto-approve"), ("longer", "plan")] {
        let run = project.stage(stage).run(command).success();
        let run = run.says("PlanResourceChange").never_says("GetProviderSchema");
        assert_eq!(run.stderr.matches("plugin address").count(), 2, "{run}");
    }
}

/// With an empty lock, no binary can be had for it.
#[allow(dead_code)]
mod unlocked {
    kyku_terraform::generated_v1! {
        address "registry.opentofu.org/hashicorp/random";
        version "3.9.0";
        capabilities [];
        lock "";

        provider "random" as RandomProvider in random_provider, version 0 {
        }

        resource "random_password" as RandomPassword in random_password, version 3 {
            length: number required;
            result: string computed sensitive;
        }
    }
}

#[test]
fn a_test_stack_needs_no_binary() -> kyku::Result<()> {
    use kyku_runtime::testing::{Action, TestStack};
    use unlocked::{RandomPassword, RandomProvider};

    let of_length = |length: u32| {
        move |stack: &kyku::Stack| {
            kyku::infra! { stack.provider(kyku_terraform::configure!(RandomProvider {})) =>
                let password = resource RandomPassword { id: "password", length: length };
                stack.output("password", &password.result);
                stack.output("length", &password.length);
            }
        }
    };
    let mut test = TestStack::new(of_length(16))?;
    assert_eq!(test.apply()?.action("password"), Some(Action::Create));
    assert!(!test.output::<String>("password")?.is_empty());
    assert!(test.plan()?.is_empty());

    assert_eq!(test.edit(of_length(32))?.apply()?.action("password"), Some(Action::Update));
    assert_eq!(test.output::<u32>("length")?, 32);
    assert_eq!(test.destroy()?.action("password"), Some(Action::Delete));
    Ok(())
}
