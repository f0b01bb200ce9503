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
