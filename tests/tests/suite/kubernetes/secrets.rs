//! What is hidden, and what stays readable.

use super::site::Site;

const CANARY: &str = "canary-that-was-promoted";

#[test]
fn a_value_that_was_applied_as_a_secret_is_not_printed_as_drift() {
    let site = Site::new();
    let mut project = site.project("kubernetes/promoted").envs([("CANARY", CANARY)]);
    project.apply();
    let before = project.state().unwrap();
    project.stage("secret").apply();
    let after = project.state().unwrap();
    let plans = ["plan", "plan --json", "plan --format markdown", "plan --out saved"];

    // The commit before has the older program and the older state.
    std::fs::write(project.path(".kyku/state.json"), before).unwrap();
    project.stage("base").unset("CANARY");
    for plan in plans {
        project.run(plan).success().says("UPSTREAM");
    }
    project.assert_hidden(CANARY);

    std::fs::write(project.path(".kyku/state.json"), after).unwrap();
    project.converge();
    let revision_with_canary = || {
        let sets = site.get("replicasets");
        let set = sets["items"].as_array()?.iter().find(|set| set.to_string().contains(CANARY))?;
        Some(
            set["metadata"]["annotations"]["deployment.kubernetes.io/revision"]
                .as_str()?
                .to_owned(),
        )
    };
    kyku_tests::eventually("the rollout has a history", || revision_with_canary().is_some());
    let revision = revision_with_canary().unwrap();
    site.kubectl(&format!("rollout undo deployment/web --to-revision {revision}"));
    assert!(site.get("deployment/web").to_string().contains(CANARY));
    for plan in plans {
        project.run(plan).success().says("web");
    }
    project.converge();
    project.assert_hidden(CANARY);
}

#[test]
fn a_plain_value_is_not_hidden_for_sharing_a_word_with_a_secret() {
    let site = Site::new();
    let mut project = site.project("kubernetes/shared_word");
    project.stage("16").converge();
    project.run("output").success().says("shop-postgres");
    project.run("output host").success().says("shop-postgres");
    project.stage("17").run("plan").success().says(r#""postgres:16" -> "postgres:17""#);
}

#[test]
fn a_value_that_is_marked_plain_is_readable_wherever_it_is_given() {
    let site = Site::new();
    let mut project = site.project("kubernetes/lookalikes");
    project.converge();
    assert_eq!(site.get("configmap/listed")["data"]["SORT_KEY"], "quoted-base");
    let (state, plan) = (project.state().unwrap(), project.stage("edited").run("plan").success());
    for place in ["data", "env", "bare", "quoted", "values"] {
        assert!(state.contains(&format!("{place}-base")), "{place}: {state}");
        plan.clone().says(&format!(r#""{place}-base" -> "{place}-edited""#));
    }
    project.assert_hidden("a canary of");
}
