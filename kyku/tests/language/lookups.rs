//! Fields of plain text that take an output too.

use std::borrow::Cow;

use kyku::prelude::*;
use kyku::resources::Lookup;

use crate::toy::{attempt, declare, network};

#[test]
fn plain_text_in_any_form_is_read_as_before() {
    let stack = declare(|_, cloud| {
        infra! { cloud =>
            resource ExistingSshKey { id: "literal", name: "a", provider_id: None };
            resource ExistingSshKey { id: "cow", name: Cow::from("a"), provider_id: None::<String> };
            resource ExistingSshKey { id: "optional", name: &Some("a".to_owned()) };
            resource ExistingSshKey { id: "known", name: Output::known("a".to_owned()) };
        }
    });
    for id in stack.ids() {
        let key: &ExistingSshKey = stack.get(id);
        assert_eq!((&key.name, &key.provider_id), (&Some("a".to_owned()), &None));
        assert_eq!(key.lookup().unwrap(), Lookup::Name("a"));
    }
}

#[test]
fn a_provider_that_reads_only_plain_text_refuses_an_output() {
    let stack = declare(|_, cloud| {
        let made = network(cloud);
        infra! { cloud =>
            resource ExistingVpc { id: "found", provider_id: &made.provider_id, region: "a" };
            resource SshKey { id: "key", public_key: Text::from(&made.arn) };
        }
    });
    let found: &ExistingVpc = stack.get("found");
    assert_eq!(found.provider_id, None);
    assert!(found.lookup().unwrap_err().message().contains("by an output"));
    assert_eq!(found.query("id", "name").unwrap().get("id").unwrap().sources().len(), 1);
    assert!(stack.get::<SshKey>("key").key().unwrap_err().message().contains("is an output"));
}

#[test]
fn a_name_and_an_id_exclude_each_other_in_either_form() {
    let stack = attempt(|_, cloud| {
        let made = network(cloud);
        infra! { cloud =>
            resource ExistingSshKey { id: "a", name: "a", provider_id: &made.provider_id };
            resource ExistingSshKey { id: "b", name: &made.arn, provider_id: "1" };
            resource ExistingSshKey { id: "c", name: &made.arn, provider_id: &made.provider_id };
        }
    });
    assert_eq!(stack.errors().iter().filter(|error| error.contains("has both")).count(), 3);
}
