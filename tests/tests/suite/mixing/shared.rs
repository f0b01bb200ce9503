//! What holds on every cloud.

use kyku_tests::project::Project;
use serde_json::Value;

/// Applies a stack of lookups whose queries are unknown in its first plan.
pub fn looks_up_by_outputs(project: &mut Project) {
    project.run("plan").success().says("known after apply");
    project.converge();
    let outputs = project.outputs();
    assert_eq!([&outputs["cidr"], &outputs["domain"]], ["10.0.0.0/16", "example.com"]);
    assert_eq!(outputs["fingerprint"].as_str().unwrap().split(':').count(), 16);

    project.stage("empty").run("plan").failure().says("`provider_id` is given is empty");
    let refused = project.stage("private").run("plan").failure();
    refused.says("`public_key`: this is a private key").never_says("the-canary-of-a-key");
    project.stage("base");
}

/// The outputs of a stack whose state was written without them, and without the attributes that
/// the first release did not store.
pub fn outputs_over_older_state(project: &mut Project, newer: &[(&str, &str)]) -> Value {
    project.stage("bare").apply();
    project.edit_state(|state| {
        for (id, attribute) in newer {
            let stored = state["resources"][id]["outputs"].as_object_mut().unwrap();
            stored.remove(*attribute).unwrap();
        }
    });
    project.assert_settled();
    assert_eq!(project.stage("base").plan().actions(), []);
    project.run("refresh").success();
    project.run("plan --detailed-exitcode").success();
    let outputs = project.outputs();

    let rehearsal = project.elsewhere().flags("--sandbox");
    rehearsal.converge();
    let simulated = rehearsal.outputs();
    for name in outputs.as_object().unwrap().keys() {
        assert!(!outputs[name].is_null() && !simulated[name].is_null(), "{name}");
    }
    outputs
}
