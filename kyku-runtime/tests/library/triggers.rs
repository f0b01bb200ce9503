//! `replace_on`.

use std::fs;

use kyku::plan::Action;
use kyku::prelude::*;
use kyku_runtime::Engine;

use crate::note::{Note, Site, converge};

#[derive(Clone, Copy)]
struct Edit {
    is_watching: bool,
    config_id: &'static str,
    config_path: &'static str,
    config: &'static str,
    version: u32,
    rotation: u32,
    job: &'static str,
}

const BASE: Edit = Edit {
    is_watching: true,
    config_id: "config",
    config_path: "config",
    config: "one",
    version: 1,
    rotation: 1,
    job: "run",
};

fn engine(site: &Site, edit: Edit) -> Engine {
    site.engine(move |stack, at| {
        infra! { stack.handler::<Note>() =>
            let config = resource Note {
                id: edit.config_id,
                moved_from: Vec::from_iter((edit.config_id != "config").then_some("config")),
                path: at(edit.config_path),
                text: edit.config,
            };
            let key = Secret::generate("key").version(edit.rotation);
            if edit.is_watching {
                resource Note {
                    id: "job",
                    path: at("job"),
                    text: edit.job,
                    replace_on: [&config, edit.version, key, "fixed"],
                };
            } else {
                resource Note { id: "job", path: at("job"), text: edit.job };
            }
        }
    })
}

async fn action(engine: &Engine) -> Option<Action> {
    let plan = engine.plan().await.unwrap();
    plan.changes().iter().find(|change| change.id.as_str() == "job").map(|change| change.action)
}

#[tokio::test]
async fn a_change_of_a_value_or_a_resource_replaces_once() {
    for (edit, note) in [
        (Edit { config: "two", ..BASE }, "`config` changes, which `replace_on` names"),
        (Edit { config_path: "elsewhere", ..BASE }, "`config` changes"),
        (Edit { config_id: "renamed", config: "two", ..BASE }, "`renamed` changes"),
        (Edit { version: 2, ..BASE }, "a value in `replace_on` changes"),
        (Edit { rotation: 2, ..BASE }, "a value in `replace_on` changes"),
    ] {
        let site = Site::new();
        converge(&engine(&site, BASE)).await;
        let shown = converge(&engine(&site, edit)).await;
        assert!(shown.contains("-/+ job") && shown.contains(note), "{shown}");
    }
}

#[tokio::test]
async fn nothing_else_replaces() {
    let site = Site::new();
    let unwatched = Edit { is_watching: false, ..BASE };
    converge(&engine(&site, unwatched)).await;
    // It begins to watch in the very plan that edits the other.
    let watching = Edit { config: "two", ..BASE };
    assert_eq!(action(&engine(&site, watching)).await, None);
    converge(&engine(&site, watching)).await;

    fs::write(site.path("config"), "drifted").unwrap();
    let mended = converge(&engine(&site, watching)).await;
    assert!(mended.contains("1 to update, 0 to replace"), "{mended}");

    let renamed = Edit { config_id: "renamed", ..watching };
    assert_eq!(action(&engine(&site, renamed)).await, None);
    assert_eq!(
        action(&engine(&site, Edit { job: "walk", ..watching })).await,
        Some(Action::Update)
    );
    assert_eq!(action(&engine(&site, unwatched)).await, None);
    assert_eq!(action(&engine(&site, BASE)).await, Some(Action::Replace));
}

#[tokio::test]
async fn a_replace_that_was_never_reached_is_planned_again() {
    let site = Site::new();
    converge(&engine(&site, BASE)).await;
    let edit = Edit { config: "two", ..BASE };
    let stopping = engine(&site, edit).on_event(|event| {
        let kyku_runtime::engine::Event::Started(step) = event else { return };
        assert_ne!(step.address, "config");
    });
    stopping.apply(stopping.plan().await.unwrap()).await.unwrap_err();
    assert_eq!(site.read("config").as_deref(), Some("two"));
    // Whether or not the old one went first, a new one is due.
    let action = action(&engine(&site, edit)).await;
    assert!(matches!(action, Some(Action::Replace | Action::Create)), "{action:?}");
}
