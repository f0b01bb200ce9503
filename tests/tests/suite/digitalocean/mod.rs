//! The DigitalOcean provider, on its fake.

mod conformance;
