//! Serves a fake cloud on loopback until it is interrupted.

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use clap::Parser;
use kyku_tests::fake::{Fake, Vendor};

/// Serves a fake cloud on loopback, and prints the variables that point Kyku at it.
///
/// Requests, and whatever violates the cloud's API description, are reported on stderr.
#[derive(Parser)]
struct Args {
    /// The cloud to fake
    cloud: Vendor,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// A delay for every request, such as 100ms
    #[arg(long, default_value = "0s", value_parser = humantime::parse_duration)]
    latency: Duration,
}

fn main() -> ExitCode {
    let Err(error) = serve(&Args::parse());
    let _ = writeln!(io::stderr(), "error: cannot serve the fake cloud: {error}");
    ExitCode::FAILURE
}

fn serve(args: &Args) -> io::Result<std::convert::Infallible> {
    let fake = Fake::listen(args.cloud, args.port)?;
    if !args.cloud.is_described() {
        writeln!(io::stderr(), "warning: KYKU_SPECS has no description, so no schema is checked")?;
    }
    fake.set_latency(args.latency);
    fake.inject(|request| {
        let _ = writeln!(io::stderr(), "{} {}", request.method, request.path);
        None
    });
    for (name, value) in fake.env() {
        writeln!(io::stdout(), "export {name}={value}")?;
    }
    loop {
        thread::sleep(Duration::from_millis(200));
        fake.clear_requests();
        for violation in fake.take_violations() {
            writeln!(io::stderr(), "violation: {violation}")?;
        }
    }
}
