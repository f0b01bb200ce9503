//! Asking for a secret on the terminal.

use std::io::IsTerminal;

use kyku::{Error, Result};

/// Whether someone is there to answer. A pipe on stdin says that nobody is, unless the command
/// takes its data from there.
pub fn can_ask(stdin_is_data: bool) -> bool {
    (stdin_is_data || std::io::stdin().is_terminal()) && std::io::stderr().is_terminal()
}

/// One line, which is not shown as it is typed.
pub fn hidden(prompt: &str) -> Result<String> {
    rpassword::prompt_password(prompt)
        .map_err(|error| Error::from(error).context("cannot read from the terminal"))
}
