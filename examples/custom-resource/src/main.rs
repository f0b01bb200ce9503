//! A custom resource that manages a file on this machine: it holds a fresh token, which only the
//! file's owner can read and which state keeps encrypted.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kyku::prelude::*;

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        infra! { stack.handler::<TokenFile>() =>
            let deploy = resource TokenFile { id: "deploy", path: "deploy.token", user: "deploy" };
            stack.output("deploy", &deploy.token);
        }
    })
}

/// A file with one line, `user:token`.
#[derive(Resource)]
#[resource(custom, outputs = TokenOutputs)]
struct TokenFile {
    /// Where it is. A new path makes a new token.
    #[resource(replace)]
    path: String,
    /// Whose token it is.
    user: String,
}

#[derive(Clone, Outputs)]
struct TokenOutputs {
    /// The token.
    #[resource(fixed)]
    token: Secret<String>,
}

/// The user and the token in the file, if it exists.
fn parse(path: &str) -> Result<Option<(String, String)>> {
    let line = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read?,
    };
    let (user, token) = line
        .trim()
        .rsplit_once(':')
        .ok_or_else(|| Error::new(format!("{path} has no `user:token` line")))?;
    Ok(Some((user.to_owned(), token.to_owned())))
}

impl Handler for TokenFile {
    async fn create(self, report: &mut Report<Self>) -> Result<String> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)?;
        let token = BASE64_URL_SAFE_NO_PAD.encode(bytes);
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        writeln!(options.write(true).create_new(true).open(&self.path)?, "{}:{token}", self.user)?;
        report.set_secret("token", token)?;
        Ok(self.path)
    }

    async fn read(self, id: &str, report: &mut Report<Self>) -> Result<Option<Self>> {
        let Some((user, token)) = parse(id)? else { return Ok(None) };
        report.set_secret("token", token)?;
        Ok(Some(Self { user, ..self }))
    }

    async fn update(self, id: &str, _previous: Self, _: &mut Report<Self>) -> Result<()> {
        let (_, token) = parse(id)?.ok_or_else(|| Error::new(format!("{id} is gone")))?;
        Ok(fs::write(id, format!("{}:{token}\n", self.user))?)
    }

    async fn delete(self, id: &str) -> Result<()> {
        Ok(fs::remove_file(id)?)
    }

    /// With this, Kyku never writes over a file that is not its own, and finds its own after a crash.
    async fn find(self) -> Result<Option<String>> {
        Ok(fs::exists(&self.path)?.then_some(self.path))
    }
}
