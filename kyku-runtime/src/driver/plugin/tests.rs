//! Whole commands on a provider that judges its own changes.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use kyku::__private::EnvName;
use kyku::prelude::*;
use kyku::{Value, value};
use serde_json::json;

use crate::context::Context;
use crate::fixture::Site;
use crate::fixture::gadgets::{Fault, Gadget, Gadgets};
use crate::ops::apply::Applied;
use crate::plan::Options;
use crate::program::DefaultNames;
use crate::report::Report;
use crate::state::Status;
use crate::state::store::Store;
use crate::{ops, validate};

type Declare<'a> = &'a dyn Fn(&Stack, &Gadgets);

struct Shop {
    site: Site,
    gadgets: Gadgets,
    has_passphrase: bool,
}

/// A stack of one gadget, `a`.
fn one(config: Value) -> impl Fn(&Stack, &Gadgets) {
    move |stack, gadgets| {
        let scope = stack.provider(gadgets.clone());
        infra! { scope => resource Gadget { id: "a", config: config.clone() } };
    }
}

fn sized(name: &str, size: u32) -> impl Fn(&Stack, &Gadgets) + use<> {
    one(value!({ "name": name, "size": size }))
}

fn none(stack: &Stack, gadgets: &Gadgets) {
    stack.provider(gadgets.clone());
}

/// Each change, with each of its fields.
fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for change in &report.changes {
        lines.push(format!("{} {}", change.action, change.id));
        for field in change.parts.iter().flat_map(|part| &part.fields) {
            let flags = [(field.forces_replace, " replaces"), (field.drift, " drift")];
            let flags: String = flags.iter().filter(|it| it.0).map(|it| it.1).collect();
            lines.push(format!("{}: {} -> {}{flags}", field.name, field.old, field.new));
        }
    }
    lines
}

impl Shop {
    fn with(declare: Declare<'_>) -> Self {
        let shop = Self { site: Site::new(), gadgets: Gadgets::default(), has_passphrase: true };
        shop.apply(declare).unwrap();
        shop.gadgets.workshop().sent.clear();
        shop
    }

    fn run<T>(&self, declare: Declare<'_>, work: impl AsyncFnOnce(&Context<'_>) -> T) -> T {
        let names = DefaultNames { package: "test".to_owned(), binary: "test".to_owned() };
        let program = validate::declare(&names, &EnvName::default(), |stack| {
            declare(stack, &self.gadgets);
            Ok(())
        });
        self.site.run_program(&program, self.has_passphrase, work)
    }

    fn plan(&self, declare: Declare<'_>) -> Result<Report, String> {
        let report = self.run(declare, async |context| {
            ops::plan::preview(context, &Options::default()).await?.report(context).await
        });
        report.map_err(|errors| format!("{errors:?}"))
    }

    fn planned(&self, declare: Declare<'_>) -> Vec<String> {
        lines(&self.plan(declare).unwrap())
    }

    /// An apply whose reply is kept and never returned is killed there.
    fn apply(&self, declare: Declare<'_>) -> Result<(), String> {
        let kept = self.gadgets.workshop().replies.len();
        let outcome = self.run(declare, async |context| {
            let options = Options::default();
            let mut apply = pin!(ops::apply::apply(context, &options, None, async |_| Ok(())));
            let outcome = poll_fn(|waker| match apply.as_mut().poll(waker) {
                Poll::Pending if self.gadgets.workshop().replies.len() > kept => Poll::Ready(None),
                other => other.map(Some),
            });
            let outcome = outcome.await;
            self.site.store.force_unlock().await.unwrap();
            outcome
        });
        match outcome.ok_or("killed")? {
            Ok(Applied::Done(_)) => Ok(()),
            Ok(Applied::Failed(errors, _)) | Err(errors) => Err(format!("{errors:?}")),
        }
    }

    fn fail(&self, fault: Fault, declare: Declare<'_>) -> String {
        self.gadgets.workshop().fault = Some(fault);
        self.apply(declare).unwrap_err()
    }

    fn import(&self, declare: Declare<'_>, id: &str) -> Result<(), String> {
        let outcome =
            self.run(declare, async |context| ops::import::one(context, "a", id, false).await);
        outcome.map(drop).map_err(|errors| format!("{errors:?}"))
    }

    fn sent(&self) -> Vec<String> {
        self.gadgets.workshop().sent.clone()
    }
}

#[test]
fn the_provider_decides_what_updates_and_what_replaces() {
    let shop = Shop::with(&sized("x", 1));
    let before = shop.site.state_text();
    shop.apply(&sized("x", 1)).unwrap();
    assert_eq!(shop.site.state_text(), before, "a read's `[]` for null rewrote state");

    assert_eq!(shop.planned(&sized("x", 2)), ["update a", "size: 1 -> 2"]);
    assert_eq!(shop.planned(&sized("y", 1)), ["replace a", r#"name: "x" -> "y" replaces"#]);
    assert!(shop.plan(&sized("x", 0)).unwrap_err().contains("`size`: must be at least 1"));
    shop.gadgets.workshop().objects.get_mut("g1").unwrap()["size"] = 7.into();
    assert_eq!(shop.planned(&sized("x", 1)), ["update a", "size: 7 -> 1 drift"]);

    for stack in [&sized("x", 2) as Declare<'_>, &sized("y", 2), &none] {
        shop.apply(stack).unwrap();
        assert!(shop.plan(stack).unwrap().is_empty());
    }
    assert_eq!(shop.sent(), ["update x", "delete x", "create y", "delete y"]);
}

#[test]
fn what_the_provider_knows_of_a_new_object_replaces_none_of_its_users() {
    let stack = |name: &'static str| {
        move |stack: &Stack, gadgets: &Gadgets| {
            let scope = stack.provider(gadgets.clone());
            infra! { scope =>
                let a = resource Gadget { id: "a", config: value!({ "name": name, "size": 1 }) };
                resource Gadget { id: "by-size", config: value!({ "name": a.size.map(|it| it.to_string()) }) };
                resource Gadget { id: "by-id", config: value!({ "name": a.provider_id }) };
            };
        }
    };
    let shop = Shop::with(&stack("x"));
    let replaced: Vec<_> =
        shop.plan(&stack("y")).unwrap().changes.into_iter().map(|it| it.id).collect();
    assert_eq!(replaced, ["a", "by-id"]);
    shop.apply(&stack("y")).unwrap();
    assert_eq!(shop.sent(), ["delete g1", "delete x", "create y", "create g4"]);
}

#[test]
fn a_data_source_waits_only_for_what_changes() {
    let stack = |size: u32| {
        move |stack: &Stack, gadgets: &Gadgets| {
            let scope = stack.provider(gadgets.clone());
            infra! { scope =>
                let a = resource Gadget { id: "a", config: value!({ "name": "x", "size": size }) };
                let found = resource Gadget { id: "found", config: value!({ "name": a.name }), is_data_source: true };
                resource Gadget { id: "b", config: value!({ "name": "b", "content": found.provider_id }) };
            };
        }
    };
    let shop = Shop::with(&stack(1));
    assert!(shop.plan(&stack(1)).unwrap().is_empty());
    assert!(
        shop.planned(&stack(2)).contains(&r#"content: "g1" -> "(known after apply)""#.to_owned())
    );
    shop.apply(&stack(2)).unwrap();
    assert_eq!(shop.sent(), ["update x"]);
}

#[test]
fn settings_that_are_unknown_in_the_plan_start_no_second_process() {
    let stack = |stack: &Stack, gadgets: &Gadgets| {
        let outer = stack.provider(gadgets.clone());
        let server =
            infra! { outer => resource Gadget { id: "server", config: value!({ "name": "s" }) } };
        let settings = value!({ "password": server.made_password });
        let inner = stack.provider_as("inner", gadgets.with_settings(settings));
        infra! { inner => resource Gadget { id: "a", config: value!({ "name": "x" }) } };
    };
    let mut shop = Shop::with(&stack);
    assert_eq!(shop.gadgets.workshop().starts, 2);
    shop.has_passphrase = false;
    let report = shop.plan(&stack).unwrap();
    assert!(report.is_empty());
    assert!(report.warnings[0].message.contains("`gadgets.inner` were not refreshed"));
}

#[test]
fn a_create_that_fails_halfway_is_tainted_until_it_is_replaced_or_imported_again() {
    for is_kept in [false, true] {
        let shop = Shop::with(&none);
        assert!(shop.fail(Fault::FailAfter, &sized("x", 1)).contains("the cloud said no"));
        assert_eq!(shop.planned(&sized("x", 1)), ["replace a"]);
        shop.fail(Fault::Refuse, &sized("x", 1));
        assert_eq!(shop.site.state().records.values().next().unwrap().status, Status::Tainted);
        if is_kept {
            shop.import(&sized("x", 1), "g1").unwrap();
        }
        shop.apply(&sized("x", 1)).unwrap();
        assert_eq!(shop.site.records(), [if is_kept { "a=g1" } else { "a=g2" }]);
    }
}

#[test]
fn a_failed_update_is_not_believed_even_where_a_read_cannot_tell() {
    let with = |password: &str| one(value!({ "name": "x", "password": password }));
    let shop = Shop::with(&with("the first one"));
    shop.fail(Fault::Refuse, &with("the second one"));
    assert_eq!(shop.planned(&with("the second one"))[0], "update a");
    shop.apply(&with("the second one")).unwrap();
    assert_eq!(shop.gadgets.workshop().objects["g1"]["password"], "the second one");
}

#[test]
fn a_delete_that_fails_for_what_is_gone_is_done() {
    let shop = Shop::with(&sized("x", 1));
    shop.gadgets.workshop().fault = Some(Fault::FailAfter);
    shop.apply(&none).unwrap();
    assert!(shop.site.records().is_empty());
}

#[test]
fn the_next_run_takes_up_each_reply_that_was_kept() {
    let shop = Shop::with(&none);
    for stack in [&sized("x", 1) as Declare<'_>, &sized("x", 2), &none] {
        assert_eq!(shop.fail(Fault::Hang, stack), "killed");
        let report = shop.plan(stack).unwrap();
        assert!(report.is_empty() && report.warnings.is_empty(), "{report:?}");
        shop.apply(stack).unwrap();
        assert!(!shop.site.state_text().unwrap().contains("openCall"));
    }
    assert_eq!(shop.sent(), ["create x", "update x", "delete x"]);
}

#[test]
fn a_create_with_no_reply_is_named_until_the_user_has_chosen() {
    for fault in [Fault::Crash, Fault::Hang] {
        let shop = Shop::with(&none);
        shop.fail(fault, &sized("x", 1));
        shop.gadgets.workshop().replies.clear();
        assert_eq!(shop.sent(), ["create x"]);
        let warning = shop.plan(&sized("x", 1)).unwrap().warnings.remove(0);
        assert!(warning.message.contains("may have gone through"), "{warning:?}");
        assert!(warning.help.unwrap().contains("`import a ID`"));

        assert!(shop.import(&sized("y", 1), "g1").unwrap_err().contains("only a replace"));
        assert!(shop.import(&sized("x", 1), "g9").unwrap_err().contains("there is no gadget"));
        shop.import(&sized("x", 1), "g1").unwrap();
        let report = shop.plan(&sized("x", 1)).unwrap();
        assert!(report.is_empty() && report.warnings.is_empty(), "{report:?}");
    }
}

#[test]
fn no_secret_nor_its_checksum_is_stored_and_a_write_only_value_not_at_all() {
    let stack = one(value!({
        "name": "x",
        "content": Secret::new("canary-content"),
        "password": "canary-password",
        "token_wo": "canary-token",
        "tags": { "API_KEY": "canary-tag", "team": "web" },
    }));
    let shop = Shop::with(&stack);
    let text = shop.site.state_text().unwrap();
    let checksum = shop.gadgets.workshop().objects["g1"]["checksum"].as_str().unwrap().to_owned();
    for hidden in ["canary", "made-password", "token_wo", &checksum] {
        assert!(!text.contains(hidden), "{hidden} is in {text}");
    }
    assert!(text.contains("web"));
    shop.apply(&stack).unwrap();
    assert_eq!(shop.site.state_text().unwrap(), text);

    shop.gadgets.workshop().objects.get_mut("g1").unwrap()["content"] = "canary-drift".into();
    assert_eq!(
        shop.planned(&stack),
        ["update a", r#"content: "[encrypted]" -> "[encrypted]" drift"#]
    );
}

#[test]
fn without_the_passphrase_a_plan_shows_real_changes_and_no_others() {
    let stack = |size: u32, version: u32| {
        let password = Secret::generate("a").version(version);
        one(
            value!({ "name": "x", "size": size, "password": password, "content": Secret::new("literal") }),
        )
    };
    let mut shop = Shop::with(&stack(1, 1));
    shop.has_passphrase = false;
    let report = shop.plan(&stack(1, 1)).unwrap();
    assert!(report.is_empty(), "{report:?}");
    let uncompared: Vec<_> = report.uncompared_secrets.iter().map(|it| it.path.as_str()).collect();
    assert_eq!(uncompared, ["content", "password"]);

    assert_eq!(shop.planned(&stack(2, 1)), ["update a", "size: 1 -> 2"]);
    assert_eq!(
        shop.planned(&stack(1, 2)),
        ["update a", r#"password: "[encrypted]" -> "[encrypted]""#]
    );
    shop.gadgets.workshop().objects.get_mut("g1").unwrap()["size"] = json!(7);
    assert_eq!(shop.planned(&stack(1, 1)), ["update a", "size: 7 -> 1 drift"]);
    shop.gadgets.workshop().objects.clear();
    assert_eq!(shop.planned(&stack(1, 1))[0], "create a");
}
