//! How policies are run. What they see of real resources is tested with the example's.

use kyku::plan::Plan;
use kyku::policy::{Declaration, Findings, Policy};
use kyku::prelude::*;
use kyku_runtime::testing::TestStack;

use crate::note::{Note, Site, converge};

/// Warns of what is not protected, and refuses a plan that changes a text to `"bad"`.
struct Careful;

impl Policy for Careful {
    fn name(&self) -> &str {
        "careful"
    }

    fn check_resource(&self, resource: &Declaration<'_>, findings: &mut Findings) {
        let note: &Note = resource.get().unwrap();
        assert!(note.text.as_str() != Some("panic early"), "too early");
        if !resource.is_protected() {
            findings.warn(Error::new(format!("{} is not protected", resource.id())));
        }
    }

    fn check_plan(&self, plan: &Plan, findings: &mut Findings) {
        for change in &plan.changes {
            let sets = |text| change.fields.iter().any(|field| field.new == text);
            assert!(!sets("panic late"), "too late");
            if sets("bad") {
                findings.refuse(change.error("it turns bad"));
            }
            findings.warn(Error::new("something changes"));
        }
    }
}

fn declare(stack: &Stack, path: String, text: &str) {
    stack.enforce(Careful);
    infra! { stack.handler::<Note>() =>
        resource Note { id: "a", path: path, text: text };
    }
}

#[tokio::test]
async fn a_warning_stops_nothing_and_a_refusal_stops_the_plan() {
    let site = Site::new();
    let engine = site.engine(|stack, at| declare(stack, at("a"), "good"));
    let plan = engine.plan().await.unwrap();
    let warnings: Vec<_> = plan.warnings().iter().map(|it| it.message.as_str()).collect();
    let expected = ["a is not protected", "something changes"];
    assert_eq!(warnings, expected.map(|it| format!("against the policy `careful`: {it}")));
    converge(&engine).await;

    let bad = site.engine(|stack, at| declare(stack, at("a"), "bad"));
    let error = bad.plan().await.unwrap_err().to_string();
    assert!(error.starts_with("a: against the policy `careful`: it turns bad\n  --> "), "{error}");
}

#[test]
fn a_policy_that_panics_fails_and_is_named() {
    let early = TestStack::new(|stack| declare(stack, "a".into(), "panic early")).unwrap_err();
    assert_eq!(early.message(), "the policy `careful` panicked: too early");

    let mut late = TestStack::new(|stack| declare(stack, "a".into(), "panic late")).unwrap();
    for error in [late.plan().unwrap_err(), late.apply().unwrap_err()] {
        assert_eq!(error.message(), "the policy `careful` panicked: too late");
    }

    let typed = TestStack::new(|stack| {
        stack.policy(|_: &Note| panic!("of a type"));
        declare(stack, "a".into(), "good");
    });
    let expected = format!("the policy at {}:{} panicked: of a type", file!(), line!() - 3);
    assert_eq!(typed.unwrap_err().message(), expected);
}

#[test]
fn a_policy_sees_a_declarations_options() {
    struct Telling;

    impl Policy for Telling {
        fn name(&self) -> &str {
            "telling"
        }

        fn check_resource(&self, resource: &Declaration<'_>, findings: &mut Findings) {
            let options = (resource.is_retained(), resource.creates_before_destroy());
            findings.refuse(Error::new(format!("{options:?}")));
        }
    }

    for (retain, create_before_destroy) in [(true, false), (false, true)] {
        let refused = TestStack::new(|stack| {
            stack.enforce(Telling);
            infra! { stack.handler::<Note>() =>
                resource Note { id: "a", path: "a", text: "", retain, create_before_destroy };
            }
        });
        let expected = format!("({retain}, {create_before_destroy})");
        assert!(refused.unwrap_err().message().ends_with(&expected));
    }
}
