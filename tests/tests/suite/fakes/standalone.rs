//! The `fake-cloud` binary, and the routes by which a fake serves without a description.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use kyku_tests::fake::{TOKEN, Vendor};

use super::client::http_client;

#[test]
fn the_binary_serves_at_the_address_that_it_prints() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fake-cloud"));
    let mut child =
        command.arg("hetzner").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    let endpoint = first.trim_start_matches("export HCLOUD_ENDPOINT=");
    let response = http_client().get(format!("{endpoint}/locations")).bearer_auth(TOKEN).send();
    let text = response.and_then(|response| response.text());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(text.unwrap().contains("nbg1"));
}

#[test]
#[ignore = "needs the API descriptions"]
fn the_routes_are_those_of_the_descriptions() {
    let fakes = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/fake");
    let vendors = [
        (Vendor::Hetzner, "hetzner"),
        (Vendor::DigitalOcean, "digitalocean"),
        (Vendor::Gcp, "gcp"),
    ];
    for (vendor, folder) in vendors {
        let routes = snapbox::Data::read_from(&fakes.join(folder).join("routes.txt"), None);
        snapbox::assert_data_eq!(vendor.described_routes().unwrap(), routes.raw());
    }
}
