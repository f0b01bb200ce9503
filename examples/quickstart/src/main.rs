//! A network, a firewall, a key and two servers on Hetzner.
fn main() {}
