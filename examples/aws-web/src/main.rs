//! A web application on AWS.
fn main() {}
