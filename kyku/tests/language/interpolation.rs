//! `interpolate!`, and what outputs and secrets show of themselves.

use kyku::ToValue;
use kyku::prelude::*;

use crate::toy::{declare, network};

#[test]
fn it_reads_a_template_as_format_does() {
    let (host, port, pair) = (Output::known("db".to_owned()), Output::known(5432), (1, 2));
    let text: Output<String> =
        interpolate!("{{{host}}}:{port}/{}/{0}/{last}/{:03}", "é", pair.1, last = pair.0 == 1);
    assert_eq!(text.value().unwrap(), "{db}:5432/é/é/true/002");
}

#[test]
fn plain_values_take_the_debug_format() {
    fn generic<T: std::fmt::Debug + ?Sized>(value: &T) -> Output<String> {
        interpolate!("{value:?}")
    }
    let (names, mut last) = (["a", "b"], None);
    let text = interpolate!("{names:?} {last:?} {:02x?} {:#?} {}", [10], 1.0, generic("q"));
    last = last.or(Some(1));
    assert_eq!(text.value().unwrap(), r#"["a", "b"] None [0a] 1.0 "q""#);
    let inferred_later = |value| interpolate!("{value:?}");
    assert_eq!(inferred_later(last).value().unwrap(), "Some(1)");
}

#[test]
fn a_hole_reaches_into_a_handle() {
    declare(|_, cloud| {
        let vpc = network(cloud);
        let text = interpolate!("range {vpc.cidr}");
        assert!(text.to_value().known().is_none());
        assert_eq!(text.value().unwrap_err().message(), "this output has no value until apply");
    });
}

#[test]
fn what_is_made_from_a_secret_is_one() {
    let password = Secret::new("hunter2".to_owned());
    let url: Secret<String> = interpolate!("postgres://app:{password}@db");
    let loud: Secret<String> = url.map(|url| url.to_uppercase());
    assert_eq!(loud.expose().unwrap(), "POSTGRES://APP:HUNTER2@DB");
    let text = Text::from(&url);
    let either: Text = interpolate!("{text}!");
    assert_eq!(either.as_str(), None);
    let shown = format!("{password:?} {url:?} {loud:?} {either:?} {:?}", either.to_value());
    assert!(!shown.to_lowercase().contains("hunter2"), "{shown}");
}
