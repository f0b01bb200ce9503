//! Text from a config or a cloud stays text.

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;

const HOSTILE: &str = "a\u{1b}[2J\u{9b}\r\u{202e}\"]; x --> y </pre><script>@all";

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']), "{text:?}");
}

#[test]
fn no_output_can_be_steered_by_a_value() {
    let fake = Fake::hetzner();
    let project = Project::new("lifecycle/text")
        .envs(fake.env())
        .envs([("ID", "network"), ("TEXT", HOSTILE)]);
    let page = project.run("plan --format markdown").success().stdout;
    assert!(!page.contains("<script>") && page.matches("</pre>").count() == 1, "{page}");
    fake.inject_once(
        |request| request.mutating,
        Fault::Body(
            422,
            serde_json::json!({ "error": { "code": "x", "message": HOSTILE } }).to_string(),
        ),
    );
    assert_inert(&project.run("apply --auto-approve").failure().text());
    for command in
        ["plan", "apply --auto-approve", "output", "state show network", "plan --destroy"]
    {
        assert_inert(&project.run(command).success().text());
    }
    assert_eq!(project.outputs()["text"], HOSTILE);
}

#[test]
fn an_id_cannot_add_to_a_graph() {
    let mut project = Project::new("lifecycle/text").envs([("TEXT", "plain")]);
    project.set("ID", "a\"];x-->y;[\"b");
    for format in ["mermaid", "dot"] {
        let run = project.run(&format!("graph --format {format}"));
        assert!(!run.stdout.contains("a\"];x"), "{run}");
        assert!(run.code == Some(0) || run.stderr.contains("help:"), "{run}");
    }
}

#[test]
fn an_imported_id_cannot_leave_its_path() {
    let fake = Fake::hetzner();
    let project = Project::new("lifecycle/text")
        .envs(fake.env())
        .envs([("ID", "network"), ("TEXT", "plain")]);
    for id in ["../servers/1", "1?x=y", ".."] {
        project.run_args(&["import", "network", id]).failure().says("not a Hetzner id");
    }
    assert!(fake.requests().iter().all(|request| request.path.ends_with("/networks")));
}
