//! A run that died, and the objects that it left beside those in use.

use std::time::Duration;

use kyku_tests::fake::{Fake, Moment};
use kyku_tests::project::Project;
use serde_json::json;

use super::{applied_at, crash};

const APPLY: &str = "apply --auto-approve";

/// Kills a replace of the server at each moment in turn. State then changes, as by a `git pull`.
fn a_replace_is_finished_over_a_changed_state(stage: &str) {
    let mut adoptions = 0;
    for point in 1.. {
        let (fake, mut project) = applied_at("guarded/server", stage);
        let (old, mut moments) = (project.provider_id("web"), 0);
        project.stage(&format!("{stage}+reimaged"));
        let is_due = move |_, _: &_| {
            moments += 1;
            moments == point
        };
        if !crash(&project, &fake, APPLY, is_due) {
            break;
        }
        fake.finish_operations();
        let new = fake.ids("servers").into_iter().find(|id| *id != old);
        project.edit_state(|state| state["reviewedBy"] = "a colleague".into());

        project.converge();
        let server = project.provider_id("web");
        assert_eq!(fake.ids("servers"), [server.as_str()], "point {point}");
        assert_eq!(fake.objects("volumes")[0]["server"].to_string(), server, "point {point}");
        assert_ne!(server, old, "point {point}");
        if let Some(new) = new {
            assert_eq!(server, new, "point {point}: the new server was thrown away");
            adoptions += 1;
        }
    }
    assert!(adoptions >= 3, "only {adoptions} kills came after the create");
}

#[test]
fn the_new_object_of_a_killed_replace_is_adopted_though_state_has_changed() {
    a_replace_is_finished_over_a_changed_state("base");
}

#[test]
fn the_new_object_beside_the_old_is_adopted_though_state_has_changed() {
    a_replace_is_finished_over_a_changed_state("beside");
}

/// A second volume with the tags of the first, as when a create is carried out twice.
fn with_repeated_create() -> (Fake, Project) {
    let (fake, project) = applied_at("guarded/disk", "base");
    let first = &fake.objects("volumes")[0];
    let (labels, location) = (&first["labels"], &first["location"]["name"]);
    let twin = json!({ "name": "twin", "size": 10, "location": location, "labels": labels });
    assert_eq!(fake.call("POST", "/v1/volumes", twin).status, 201);
    (fake, project)
}

/// Our create died unanswered while a colleague made the same resource, whose state we then pulled.
fn with_colleagues_volume() -> (Fake, Project) {
    let fake = Fake::hetzner();
    let mut project = Project::new("guarded/disk").envs(fake.env());
    project.run("apply --auto-approve --target network").success();
    let mut colleague = project.elsewhere();
    colleague.put_state(&project.state().unwrap());
    fake.lag_lists(Duration::from_secs(3600));
    colleague.stage("theirs").apply();
    assert!(crash(project.stage("ours"), &fake, APPLY, |moment, _| moment == Moment::After));
    fake.catch_up_lists();
    fake.finish_operations();
    project.put_state(&colleague.state().unwrap());
    (fake, project)
}

/// A replace died with the new volume made, and the old one not yet deleted.
fn with_leftover() -> (Fake, Project) {
    let (fake, project) = applied_at("guarded/disk", "beside");
    let replace = format!("{APPLY} --replace disk");
    assert!(crash(&project, &fake, &replace, |_, request| request.method == "DELETE"));
    (fake, project)
}

/// Makes a test of each guard for each way to come by a second volume.
macro_rules! second_volumes {
    ($($name:ident: $setup:ident,)+) => {$(
        mod $name {
            use super::*;

            #[test]
            fn is_deleted_if_nothing_guards_it() {
                it_is_deleted($setup());
            }

            #[test]
            fn is_left_by_protect() {
                it_is_left($setup(), "protected");
            }

            #[test]
            fn is_left_by_on_delete() {
                it_is_left($setup(), "refusing");
            }

            #[test]
            fn is_forgotten_by_retain() {
                it_is_forgotten($setup());
            }
        }
    )+};
}

second_volumes! {
    a_twin_of_a_repeated_create: with_repeated_create,
    a_twin_of_a_colleagues_object: with_colleagues_volume,
    a_leftover_of_a_replace: with_leftover,
}

fn it_is_deleted((fake, mut project): (Fake, Project)) {
    assert_eq!(fake.count("volumes"), 2);
    project.stage("theirs").converge();
    assert_eq!(fake.ids("volumes"), [project.provider_id("disk")]);
}

fn it_is_left((fake, mut project): (Fake, Project), guard: &str) {
    project.stage(&format!("theirs+{guard}"));
    for command in ["plan", APPLY, APPLY] {
        let run = project.run(command).success();
        assert_eq!(fake.count("volumes"), 2, "{run}");
        run.says("is left as it is");
    }
    // Once the guard is lifted, it goes.
    it_is_deleted((fake, project));
}

fn it_is_forgotten((fake, mut project): (Fake, Project)) {
    project.stage("theirs+retained").converge();
    assert_eq!(fake.count("volumes"), 2);
    project.stage("theirs").converge();
    project.destroy();
    assert_eq!(fake.count("volumes"), 1);
}

#[test]
fn a_second_object_is_adopted_if_the_first_is_gone() {
    let (fake, mut project) = with_colleagues_volume();
    let [theirs, ours] = fake.ids("volumes").try_into().unwrap();
    fake.remove("volumes", theirs);
    project.stage("ours").converge();
    assert_eq!((project.provider_id("disk"), fake.count("volumes")), (ours, 1));
}
