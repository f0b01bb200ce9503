//! Each vendor's own client creates, reads and deletes every kind of object on its fake.

use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::services::run_python;

fn check(vendor: Vendor, program: &str) {
    let Some(fake) = Fake::start(vendor) else { return };
    fake.operations_take(0);
    // hcloud sends an SSH key's id as a number, which the API takes and its description does not.
    fake.allow_key("ssh_keys");
    let Some(output) = run_python(program, fake.env()) else { return };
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
fn hcloud() {
    check(Vendor::Hetzner, include_str!("vendors/hetzner.py"));
}

#[test]
fn pydo() {
    check(Vendor::DigitalOcean, include_str!("vendors/digitalocean.py"));
}
