//! `kyku fmt`. rustfmt skips all that is inside `infra!`, and this formats nothing else.

mod layout;
#[cfg(test)]
mod tests;
mod tokens;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use kyku::{Error, Result};
use tokens::{Kind, Node};

const MAX_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Args)]
pub struct Flags {
    /// Files, or folders to search [default: the crate around the current directory]
    paths: Vec<PathBuf>,
    /// Change nothing: name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let mut open = flags.paths.clone();
    if open.is_empty() {
        let here = std::env::current_dir()?;
        let root = here.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        open.push(root.map(Path::to_owned).ok_or_else(|| {
            Error::new("this directory is not in a crate")
                .help("name the files or folders to format")
        })?);
    }
    let mut code = ExitCode::SUCCESS;
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(sources_in(&path)?);
            continue;
        }
        match file(&path, flags.check) {
            Ok(false) => {}
            Ok(true) => {
                let _ = writeln!(io::stdout(), "{}", path.display().to_string().escape_debug());
                code = if flags.check { ExitCode::FAILURE } else { code };
            }
            Err(error) => {
                let _ = writeln!(io::stderr(), "error: {error}");
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

/// The Rust files and the folders in one, last first. A link may lead out of the crate, or in a circle.
fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
        if !name.starts_with('.')
            && ((kind.is_dir() && name != "target") || (kind.is_file() && name.ends_with(".rs")))
        {
            found.push(entry.path());
        }
    }
    found.sort_by(|a, b| b.cmp(a));
    Ok(found)
}

/// Formats a file, unless `only_checks`. Returns whether it was not formatted before.
pub fn file(path: &Path, only_checks: bool) -> Result<bool> {
    let work = || {
        if fs::metadata(path)?.len() > MAX_BYTES {
            return Err(Error::new("it is over the limit of 64 MiB"));
        }
        let text = fs::read_to_string(path)?;
        let formatted = format(&text)?;
        if formatted != text && !only_checks {
            // Beside it and then renamed, so that a full disk loses no source.
            let real = path.canonicalize()?;
            let mut new = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
            new.write_all(formatted.as_bytes())?;
            new.as_file().set_permissions(fs::metadata(&real)?.permissions())?;
            new.persist(&real)?;
        }
        Ok(formatted != text)
    };
    work().map_err(|error: Error| error.context(format!("cannot format {path:?}")))
}

/// The text with each `infra! { .. }` laid out. Its line ends stay as they are.
fn format(text: &str) -> Result<String> {
    if !text.contains("infra") {
        return Ok(text.to_owned());
    }
    let nodes = tokens::parse(text)?;
    let line_end = if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    };
    let (mut formatted, mut end) = (String::new(), 0);
    for body in bodies(&nodes) {
        formatted += &text[end..body.start];
        layout::write(&mut formatted, body, line_end);
        end = body.end;
    }
    formatted += &text[end..];
    if tokens::flattened(&tokens::parse(&formatted)?) != tokens::flattened(&nodes) {
        return Err(Error::new("formatting would change a token, so it is left as it is")
            .help("this is a bug in Kyku"));
    }
    Ok(formatted)
}

/// The braces of each outermost `infra!`.
fn bodies<'a>(nodes: &'a [Node<'a>]) -> Vec<&'a Node<'a>> {
    let mut found = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        let Kind::Group(inner) = &node.kind else { continue };
        if node.text == "{" && tokens::ends_with_infra(&nodes[..position]) {
            found.push(node);
        } else {
            found.extend(bodies(&inner.nodes));
        }
    }
    found
}
