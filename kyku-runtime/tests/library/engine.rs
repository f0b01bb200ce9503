//! `Engine`.

use std::fs;
use std::sync::{Arc, Mutex};

use kyku::plan::Action;
use kyku::prelude::*;
use kyku_runtime::Engine;
use kyku_runtime::engine::{self, Event, Step};

use crate::note::{At, Note, Site, appears, converge};

fn one(text: &'static str) -> impl Fn(&Stack, At<'_>) + Send + Sync {
    move |stack, at| {
        infra! { stack.handler::<Note>() =>
            resource Note { id: "a", path: at("a"), text: text };
            stack.output("word", text);
            stack.output("pin", Secret::generate("pin"));
        }
    }
}

/// `first`, then `middle` at this path and with this text, then `last`.
fn chain(path: &'static str, text: &'static str) -> impl Fn(&Stack, At<'_>) + Send + Sync {
    move |stack, at| {
        infra! { stack.handler::<Note>() =>
            resource Note { id: "first", path: at("first"), text: "1" };
            let text = Secret::new(text.to_owned());
            resource Note { id: "middle", path: at(path), text: text, depends_on: "first" };
            resource Note { id: "last", path: at("last"), text: "3", depends_on: "middle" };
        }
    }
}

fn addresses(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| step.address.as_str()).collect()
}

#[tokio::test]
async fn a_stack_is_planned_applied_read_and_destroyed_on_a_spawned_task() {
    let site = Site::new();
    let events = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&events);
    let engine = site.engine(one("hello")).on_event(move |event| match event {
        Event::Started(step) => heard.lock().unwrap().push(format!("start {}", step.address)),
        Event::Finished(step, _) => heard.lock().unwrap().push(format!("{:?}", step.verb)),
        _ => {}
    });
    let task = async move {
        assert!(engine.validate().await?.is_empty());
        let plan = engine.plan().await?;
        let [change] = plan.changes() else { panic!("{plan}") };
        assert_eq!((change.id.as_str(), change.action), ("a", Action::Create));
        assert_eq!(serde_json::to_value(&plan)?["summary"]["create"], 1);
        assert_eq!(site.read("a"), None);

        let applied = engine.apply(plan).await?;
        assert_eq!(site.read("a").as_deref(), Some("hello"));
        assert_eq!(applied.outputs, engine.outputs().await?);
        assert_eq!([&applied.outputs["word"], &applied.outputs["pin"]], ["hello", "[redacted]"]);
        let pin: String = engine.output("pin").await?;
        let mistyped = engine.output::<u8>("pin").await.unwrap_err().to_string();
        assert!(pin.len() == 32 && !mistyped.contains(&pin), "{mistyped}");
        assert_eq!(engine.state().await?[0].provider_id, site.path("a").display().to_string());

        assert!(engine.plan_destroy().await?.changes()[0].deletes);
        engine.destroy().await?;
        assert!(site.read("a").is_none() && engine.state().await?.is_empty());
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(())
    };
    tokio::spawn(task).await.unwrap().unwrap();
    assert_eq!(*events.lock().unwrap(), ["start a", "Create", "start a", "Delete"]);
}

#[tokio::test]
async fn only_the_plan_that_was_approved_is_applied() {
    let site = Site::new();
    let engine = site.engine(one("hello"));
    let rehearsal = site.engine(one("hello")).sandbox(true).plan().await.unwrap();
    engine.apply(rehearsal).await.unwrap_err();
    let of_another = site.engine(one("hello")).env("other").plan().await.unwrap();
    engine.apply(of_another).await.unwrap_err();
    assert_eq!(site.read("a"), None);

    converge(&engine).await;
    let approved = site.engine(one("edited")).plan().await.unwrap();
    let error = site.engine(one("unseen")).apply(approved).await.unwrap_err();
    assert!(error.to_string().contains("the plan has changed") && error.done().is_empty());
    assert_eq!(site.read("a").as_deref(), Some("hello"));
}

#[tokio::test]
async fn a_failed_apply_reports_what_it_did_and_masks_its_secrets() {
    for text in ["refuse this canary", "panic with this canary"] {
        let site = Site::new();
        let engine = site.engine(chain("middle", text));
        let error = engine.apply(engine.plan().await.unwrap()).await.unwrap_err();
        let steps = [error.done(), error.failed(), error.skipped()].map(addresses);
        assert_eq!(steps, [["first"], ["middle"], ["last"]]);
        assert_eq!(error.problems()[0].resource.as_deref(), Some("middle"));
        assert!(!format!("{error} {error:?}").contains("canary") && !error.is_cancelled());
        assert!(error.to_string().contains("[encrypted]"), "{error}");
    }
}

#[tokio::test]
async fn a_dropped_apply_saves_and_frees_its_lock() {
    let site = Site::new();
    let engine = site.engine(chain("slow", "2222"));
    let (plan, waiting) = (engine.plan().await.unwrap(), site.path("waiting"));
    tokio::select! {
        outcome = engine.apply(plan) => panic!("{outcome:?}"),
        () = appears(&waiting) => {}
    }
    fs::write(site.path("go"), "").unwrap();

    let saved: Vec<_> = engine.state().await.unwrap().into_iter().map(|it| it.address).collect();
    assert_eq!(saved, ["first", "middle"]);
    assert!(site.read("last").is_none() && site.read("state/journal.jsonl").is_none());
    // Another engine does not wait for a lock.
    site.engine(chain("slow", "2222")).destroy().await.unwrap();
    assert_eq!([site.read("first"), site.read("slow")], [None, None]);
}

#[tokio::test]
async fn a_cancelled_apply_says_so_and_the_next_one_goes_on() {
    let site = Site::new();
    let engine = site.engine(chain("slow", "2222"));
    let plan = engine.plan().await.unwrap();
    let cancel = async {
        appears(&site.path("waiting")).await;
        let rival = site.engine(chain("slow", "2222")).destroy().await.unwrap_err();
        assert!(rival.to_string().contains("locked"), "{rival}");
        tokio::join!(engine.cancel(), async { fs::write(site.path("go"), "").unwrap() });
    };
    let (outcome, ()) = tokio::join!(engine.apply(plan), cancel);
    let error = outcome.unwrap_err();
    assert!(error.is_cancelled(), "{error}");
    assert_eq!(addresses(error.skipped()), ["last"]);
    converge(&engine).await;
}

#[tokio::test]
async fn two_engines_share_no_mask_and_no_key() {
    let (ours, theirs) = (Site::new(), Site::new());
    converge(&ours.engine(chain("middle", "a word that only one tenant hides"))).await;
    // Were it masked here, one tenant could test guesses at another's secrets.
    let open = Engine::new("open", |_| Err(Error::new("a word that only one tenant hides")));
    assert!(open.validate().await.unwrap_err().to_string().contains("only one tenant"));

    let keyless = theirs.keyless(one("hello"));
    let error = keyless.apply(keyless.plan().await.unwrap()).await.unwrap_err();
    assert!(error.to_string().contains("`Engine::passphrase`"), "{error}");
    let wrong = ours.keyless(one("hello")).passphrase("that of another tenant");
    assert!(wrong.plan().await.unwrap_err().to_string().contains("wrong passphrase"));
}

#[tokio::test]
async fn a_mistake_of_the_caller_is_an_error() {
    let site = Site::new();
    let says = |error: engine::Error, text| assert!(error.to_string().contains(text), "{error}");
    says(site.engine(one("a")).env("../up").plan().await.unwrap_err(), "not a plain name");
    says(site.engine(one("a")).passphrase(" ").plan().await.unwrap_err(), "is empty");
    says(site.engine(|_, _| panic!("in the closure")).plan().await.unwrap_err(), "in the closure");

    let engine = site.engine(chain("middle", "2222")).on_event(|_| panic!("in the listener"));
    says(engine.apply(engine.plan().await.unwrap()).await.unwrap_err(), "`on_event` panicked");
    assert_eq!(engine.state().await.unwrap().len(), 1);
}
