//! SIGKILL at each system call that changes a file. `strace` sends it as the call begins.

use std::collections::BTreeSet;

use kyku_tests::project::{Project, stacks_binary};
use kyku_tests::services::KeyTools;

use super::{TOKEN, applied, holders, only, team, token};

const CALLS: [&str; 5] = ["write", "fsync", "/^rename", "/^unlink", "ftruncate"];

/// Runs `line` from the same state again and again, killed one call later each time. `look` checks
/// the state that is left, and says whether the command has taken effect.
fn kill_at_each_step(
    tools: &KeyTools,
    project: &mut Project,
    line: &str,
    look: impl Fn(&Project) -> bool,
) {
    let (start, mut seen) = (project.state().unwrap(), BTreeSet::new());
    for call in CALLS {
        for nth in 1.. {
            project.put_state(&start);
            let inject = format!("-e trace={call} -e inject={call}:signal=KILL:when={nth}");
            let traced = format!("-o /dev/null {inject} {} {line}", stacks_binary().display());
            let run = project.binary(tools.program("strace")).feed(&traced, "a second token");
            project.binary(stacks_binary());
            if run.code.is_some() {
                run.success();
                assert!(look(project));
                break;
            }
            seen.insert(look(project));
            assert_eq!(project.outputs()["login"], format!("user:{TOKEN}"), "{call} {nth}");
        }
    }
    assert_eq!(seen.len(), 2, "no kill fell on one side of the change");
}

#[test]
fn the_first_add() {
    let tools = KeyTools::find();
    let mut project = applied();
    tools.age_key(&project.path("desk"), &[]);
    project.set("KYKU_IDENTITY", "desk");
    kill_at_each_step(&tools, &mut project, "keys add desk --age desk.pub", |project| {
        holders(project, "") == ["desk", "passphrase"]
    });
}

#[test]
fn remove_and_set() {
    let (tools, mut project) = team();
    only(&mut project, "desk");
    kill_at_each_step(&tools, &mut project, "keys remove laptop passphrase", |project| {
        let holders = holders(project, "");
        assert!(holders == ["desk"] || holders.len() == 3);
        holders == ["desk"]
    });
    kill_at_each_step(&tools, &mut project, "secret set token", |project| {
        let value = token(project);
        assert!([TOKEN, "a second token"].contains(&&*value));
        value != TOKEN
    });
}
