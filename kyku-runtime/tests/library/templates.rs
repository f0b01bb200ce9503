//! `template!`, and what a plan shows of a text with secrets in it.

use kyku::prelude::*;
use kyku_runtime::Engine;

use crate::note::{Note, Site, converge};

struct Server {
    port: u16,
}

fn script(site: &Site, port: u16, password: &'static str) -> Engine {
    site.engine(move |stack, at| declare(stack, at, port, password))
}

fn declare(stack: &Stack, at: crate::note::At<'_>, port: u16, password: &str) {
    infra! { stack.handler::<Note>() =>
        let other = resource Note { id: "other", path: at("other"), text: "" };
        let source = other.provider_id.map(|_| "a \"b\"".to_owned());
        let password = Secret::new(password.to_owned());
        let text: Secret<String> = template!("script.sh", server = Server { port }, password, source);
        resource Note { id: "script", path: at("script"), text: text };
    }
}

#[tokio::test]
async fn holes_are_filled_and_all_other_braces_pass() {
    let site = Site::new();
    let shown = converge(&script(&site, 80, "it's a canary")).await;
    let expected = r#"#!/bin/sh
cd "${HOME}"
echo '{"port":{"number":80}}' > config.json
export PASSWORD='it'\''s a canary' SOURCE="a \"b\""
echo {{ kept }} 80
"#;
    assert_eq!(site.read("script").unwrap(), expected);
    let state = site.read("state/state.json").unwrap();
    assert!([shown, state].iter().all(|it| !it.contains("canary") && !it.contains("HOME")));
}

#[tokio::test]
async fn a_plan_shows_the_changed_lines_and_no_secret() {
    let site = Site::new();
    converge(&script(&site, 80, "first canary")).await;
    let keyless = site.keyless(|stack, at| declare(stack, at, 81, "second canary"));
    let blind = keyless.plan().await.unwrap().to_string();
    assert!(blind.contains("text: [encrypted] -> [encrypted]"), "{blind}");

    let shown = converge(&script(&site, 81, "second canary")).await;
    let expected = r#"    text:
      - "echo '{\"port\":{\"number\":80}}' > config.json"
      - "echo {{ kept }} 80"
      + "echo '{\"port\":{\"number\":81}}' > config.json"
      + "echo {{ kept }} 81"
"#;
    assert!(shown.contains(expected) && !shown.contains("canary"), "{shown}");

    let rotated = converge(&script(&site, 81, "third canary")).await;
    assert!(rotated.contains("# only a secret in it changes") && !rotated.contains("canary"));
}

/// The plan that takes a note from one text to another.
async fn edit(old: fn() -> Text, new: fn() -> Text) -> String {
    let site = Site::new();
    let with = |text: fn() -> Text| {
        site.engine(move |stack, at| {
            infra! { stack.handler::<Note>() =>
                resource Note { id: "a", path: at("a"), text: text() };
            }
        })
    };
    converge(&with(old)).await;
    converge(&with(new)).await
}

fn key() -> Secret<String> {
    Secret::new("a canary in a hole".to_owned())
}

#[tokio::test]
async fn the_line_of_a_secret_shows_a_cover_in_its_place() {
    let shown = edit(
        || interpolate!("one\nlogin {} --slow", key()).into(),
        || interpolate!("one\n{} --fast", interpolate!("login {}", key())).into(),
    )
    .await;
    let expected = "- \"login [encrypted] --slow\"\n      + \"login [encrypted] --fast\"\n";
    assert!(shown.contains(expected), "{shown}");
}

#[tokio::test]
async fn what_would_be_hidden_anyway_stays_hidden() {
    let cases: [[fn() -> Text; 2]; 5] = [
        // The plain text has become a secret.
        [|| "login a canary in a hole".into(), || interpolate!("login {} now", key()).into()],
        [
            || interpolate!("{} and\nuse old-canary", key()).into(),
            || {
                interpolate!("{} and\nuse {} now", key(), Secret::new("old-canary".to_owned()))
                    .into()
            },
        ],
        // The secret is no longer declared.
        [|| interpolate!("login {}", key()).into(), || "login".into()],
        [
            || interpolate!("db://u:canary-1@h {}", key()).into(),
            || interpolate!("db://u:canary-2@h {}", key()).into(),
        ],
        [
            || interpolate!("canary-1 {}", Output::known(1)).secret().into(),
            || interpolate!("canary-2 {}", Output::known(1)).secret().into(),
        ],
    ];
    for [old, new] in cases {
        let shown = edit(old, new).await;
        assert!(shown.contains("1 to update") && !shown.contains("canary"), "{shown}");
    }
}
