//! The line with which a provider says where it listens: `1|5|unix|PATH|grpc|`.

use std::path::PathBuf;

use kyku::{Error, Result};

use crate::protocol::Version;

#[derive(Debug, PartialEq)]
pub(super) struct Handshake {
    pub version: Version,
    pub socket: PathBuf,
}

pub(super) fn parse(line: &str) -> Result<Handshake> {
    let line = line.trim();
    let parts: Vec<&str> = line.split('|').collect();
    let ["1", version, network, socket, rest @ ..] = parts.as_slice() else {
        return Err(Error::new(format!("it printed `{line:.200}` in place of a handshake"))
            .help("check that this file is a Terraform provider"));
    };
    // A provider that has none of the versions on offer answers with its own.
    let version = match *version {
        "5" => Version::Five,
        "6" => Version::Six,
        other => {
            let message = format!("it speaks plugin protocol {other:.20}, and Kyku speaks 5 and 6");
            return Err(Error::new(message).help("choose another version of the provider"));
        }
    };
    if *network != "unix" || rest.first() != Some(&"grpc") {
        return Err(Error::new(format!("it does not offer gRPC on a Unix socket: `{line:.200}`"))
            .help("choose another version of the provider"));
    }
    Ok(Handshake { version, socket: socket.into() })
}
