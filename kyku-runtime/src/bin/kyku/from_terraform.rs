//! `kyku init --from-terraform`, and the part of `kyku import --terraform` that needs schemas.
//!
//! The launcher converts, and then pipes the state to the crate's own `import --terraform`. So no
//! secret is in a file, an argument or a variable on the way.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use kyku::tfstate::{File, MAX_BYTES};
use kyku::{Error, Result};
use kyku_terraform::commands::from_terraform::{self, Converted};

use crate::init::Skeleton;

const RETIRE: &str = "\
Terraform's files and state are as they were, and both tools now know these objects.
Once `kyku plan` is empty, retire Terraform:

  1. Commit the crate, with its `.kyku/`, and stop whatever runs `terraform apply`.
  2. Keep a copy of the state: `terraform state pull > backup.tfstate`. It holds secrets.
  3. Have Terraform forget what was taken, with `terraform state rm ADDRESS..`, and delete its blocks.

Never run `terraform destroy`, nor apply with the blocks deleted and the state in place: either deletes the objects.
The way back is `kyku state pull --format terraform`.";

pub fn init(skeleton: &Skeleton, file: &Path, folder: Option<&Path>) -> Result<()> {
    let mut state = read(file)?;
    if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        return Err(Error::new(format!("{folder:?} is not a directory"))
            .help("give `--terraform-dir` the folder with the `.tf` files"));
    }
    let passphrase = passphrase()?;
    let folder = folder.map_or_else(|| folder_of(file), Path::to_owned);
    let converted = from_terraform::run(&mut state, &[], Some(&folder), &skeleton.stack)?;

    let root = &skeleton.directory;
    let run = |args: &[&str]| {
        let mut cargo = crate::cargo_run(&root.join("Cargo.toml"));
        // The state belongs beside the new crate, and a relative passphrase file to this directory.
        cargo
            .args(args)
            .env_remove("KYKU_STATE_DIR")
            .envs(passphrase.clone().map(|it| ("KYKU_PASSPHRASE", it)));
        cargo
    };
    let was_there = root.exists();
    let made = write(skeleton, &converted).and_then(|()| {
        match import(run(&["import", "--terraform", "-"]), &state)? {
            true => Ok(()),
            false => {
                Err(Error::new("the objects could not be taken into state, so no crate was made")
                    .help("see the errors above. Nothing of Terraform's was changed"))
            }
        }
    });
    if made.is_err() {
        unmake(root, was_there);
        return made;
    }

    say(&format!(
        "\nMade the infra crate `{}`. {}\n",
        skeleton.name,
        converted.summary().join("\n")
    ));
    if converted.lacks_settings() {
        say(
            "No plan was made, since a provider lacks a setting. Give it that, and run `kyku plan`.",
        );
    } else {
        say("The first plan:\n");
        if !run(&["plan"]).stdin(Stdio::null()).status()?.success() {
            say(
                "\nThe plan failed, and the crate is whole. Mend what it names, and run `kyku plan`.",
            );
        }
    }
    say(&format!("\n{RETIRE}"));
    Ok(())
}

/// `None` if the arguments are not those of `import --terraform FILE [ADDRESS..]`.
pub fn import_into(manifest: &Path, args: &[OsString]) -> Option<Result<ExitCode>> {
    let at = args
        .iter()
        .position(|arg| arg == "--terraform")
        .filter(|_| args.iter().any(|arg| arg == "import"))?;
    let file = Path::new(
        args.get(at + 1).filter(|it| *it == "-" || !it.as_encoded_bytes().starts_with(b"-"))?,
    );
    let selected =
        args[at + 2..].iter().map_while(|arg| arg.to_str().filter(|it| !it.starts_with('-')));
    let selected: Vec<_> = selected.map(str::to_owned).collect();
    let work = || {
        let mut state = read(file)?;
        let folder = Some(folder_of(file)).filter(|_| file != Path::new("-"));
        let converted = from_terraform::run(&mut state, &selected, folder.as_deref(), "")?;
        let mut cargo = crate::cargo_run(manifest);
        cargo.args(&args[..=at]).arg("-").args(&args[at + 2..]);
        if !import(cargo, &state)? {
            return Ok(ExitCode::FAILURE);
        }
        let commands = converted
            .missing_types()?
            .into_iter()
            .map(|command| format!("The crate lacks some types: {command}"));
        for line in converted.summary().into_iter().skip(1).chain(commands) {
            let _ = writeln!(io::stderr(), "{line}");
        }
        Ok(ExitCode::SUCCESS)
    };
    Some(work())
}

fn read(file: &Path) -> Result<File> {
    let mut bytes = Vec::new();
    let source: io::Result<Box<dyn Read>> = match file == Path::new("-") {
        true => Ok(Box::new(io::stdin())),
        false => fs::File::open(file).map(|file| Box::new(file) as _),
    };
    let read = source.and_then(|source| source.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let read = read.map_err(|error| {
        Error::from(error).help("name the file `terraform.tfstate`, or give `-` and pipe it in")
    });
    read.and_then(|_| File::parse(&bytes))
        .map_err(|error| error.context(format!("cannot use {file:?}")))
}

/// Where the `.tf` files of a state are: beside it, or above its workspace's folder. A pipe comes
/// from the current directory.
fn folder_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(Path::new(""));
    let workspaces = folder.parent().filter(|it| it.ends_with("terraform.tfstate.d"));
    workspaces.and_then(Path::parent).unwrap_or(folder).join(".")
}

/// One that was typed, if the environment has none. It is asked for before the long build.
fn passphrase() -> Result<Option<String>> {
    if ["KYKU_PASSPHRASE", "KYKU_PASSPHRASE_FILE"]
        .iter()
        .any(|name| std::env::var_os(name).is_some())
    {
        return Ok(None);
    }
    if !io::stderr().is_terminal() {
        return Err(Error::new(
            "the new state needs a passphrase, and there is no terminal to ask on",
        )
        .help("set KYKU_PASSPHRASE or KYKU_PASSPHRASE_FILE"));
    }
    let typed = rpassword::prompt_password("New passphrase for the state: ")?;
    if typed.trim().is_empty() || typed != rpassword::prompt_password("Repeat it: ")? {
        return Err(
            Error::new("the passphrase is empty, or the two differ").help("run the command again")
        );
    }
    Ok(Some(typed))
}

fn write(skeleton: &Skeleton, converted: &Converted) -> Result<()> {
    skeleton.write()?;
    let root = &skeleton.directory;
    converted.add_providers(root)?;
    for (path, text) in converted.files() {
        fs::write(root.join(path), text)?;
    }
    // Without rustfmt, long lines outside `infra!` stay long.
    let mut rustfmt = Command::new("rustfmt");
    let _ = rustfmt.args(["--edition", "2024"]).arg(root.join("src/main.rs")).output();
    for path in converted.files().keys() {
        crate::fmt::file(&root.join(path), false)?;
    }
    Ok(())
}

/// Whether the crate's `import` succeeded. It has printed its own errors.
fn import(mut cargo: Command, state: &File) -> Result<bool> {
    let bytes = serde_json::to_vec(state)?;
    let mut child = cargo.stdin(Stdio::piped()).spawn().map_err(crate::without_cargo)?;
    // If it does not build, it never reads this.
    if let Some(mut stdin) = child.stdin.take() {
        let _ = stdin.write_all(&bytes);
    }
    Ok(child.wait()?.success())
}

/// Removes what `init` wrote, and nothing else that may have turned up there.
fn unmake(root: &Path, was_there: bool) {
    for folder in ["src", "target", ".kyku"] {
        let _ = fs::remove_dir_all(root.join(folder));
    }
    for file in ["Cargo.toml", "Cargo.lock", "kyku.lock", ".gitignore"] {
        let _ = fs::remove_file(root.join(file));
    }
    if !was_there {
        let _ = fs::remove_dir(root);
    }
}

fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{text}");
}
