//! Each vendor's own client creates, reads and deletes every kind of object on its fake.

use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::services::run_python;

fn check(vendor: Vendor, program: &str) {
    let fake = Fake::start(vendor);
    fake.operations_take(0);
    // hcloud sends an SSH key's id as a number, which the API takes and its description does not.
    fake.allow_key("ssh_keys");
    let output = run_python(program, fake.env());
    assert!(
        output.status.success(),
        "{}\n{:#?}",
        String::from_utf8_lossy(&output.stderr),
        fake.violations()
    );
    assert!(fake.is_empty(), "{:?}", fake.counts());
    fake.assert_valid();
}

#[test]
#[ignore = "needs hcloud"]
fn hcloud() {
    check(Vendor::Hetzner, include_str!("vendors/hetzner.py"));
}

#[test]
#[ignore = "needs pydo"]
fn pydo() {
    check(Vendor::DigitalOcean, include_str!("vendors/digitalocean.py"));
}
