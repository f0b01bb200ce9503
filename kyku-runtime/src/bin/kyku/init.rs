//! `kyku init`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use kyku::{Error, Result};

use crate::source::Source;

/// Names that cargo or rustc has a use for.
const RESERVED: [&str; 9] =
    ["build", "core", "deps", "examples", "incremental", "kyku", "self", "std", "test"];

/// Only with a provider, which depends on `ring`: cargo warns of a profile for a crate that is not there.
const QUICK_TLS: &str = "# This shortens each TLS handshake.\nring = { opt-level = 1 }\n";

#[derive(Args)]
pub struct Flags {
    /// The crate's directory, whose last part is its name. It must be new or empty
    name: PathBuf,
    /// The cloud. With none, the stack is empty, and ready for `kyku provider add`
    #[arg(long, value_enum, ignore_case = true)]
    provider: Option<Provider>,
    /// Take the Kyku crates from this git repository [default: where this command came from]
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Take the Kyku crates from this checkout
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Declare and take over the objects of this Terraform state; `-` is stdin
    #[arg(long, value_name = "STATE", conflicts_with = "provider")]
    from_terraform: Option<PathBuf>,
    /// Where that state's `.tf` files and lock file are [default: beside it]
    #[arg(long, value_name = "DIR", requires = "from_terraform")]
    terraform_dir: Option<PathBuf>,
}

/// A crate that is not written yet.
pub struct Skeleton {
    pub directory: PathBuf,
    pub name: String,
    #[cfg_attr(
        not(feature = "providers"),
        allow(dead_code, reason = "only a conversion reads it")
    )]
    pub stack: String,
    files: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    Aws,
    Digitalocean,
    Gcp,
    Hetzner,
    Kubernetes,
}

impl Provider {
    /// Its name, its type and the stack to start from.
    fn template(self) -> (&'static str, &'static str, &'static str) {
        let cloud = include_str!("templates/cloud.rs.txt");
        match self {
            Self::Aws => ("aws", "Aws", cloud),
            Self::Digitalocean => ("digitalocean", "Digitalocean", cloud),
            Self::Gcp => ("gcp", "Gcp", cloud),
            Self::Hetzner => ("hetzner", "Hetzner", cloud),
            Self::Kubernetes => {
                ("kubernetes", "Kubernetes", include_str!("templates/kubernetes.rs.txt"))
            }
        }
    }
}

pub fn run(flags: &Flags) -> Result<()> {
    let source = match (&flags.git, &flags.path) {
        (Some(url), _) => Source::Git(url.clone(), None),
        (None, Some(checkout)) => Source::Checkout(checkout.clone()),
        (None, None) => Source::of_this_program(),
    };
    let mut skeleton = skeleton(flags, &source)?;
    if let Some(state) = &flags.from_terraform {
        // It is built at once, so it starts from the versions that the checkout was tested with.
        if let Source::Checkout(checkout) = &source
            && let Ok(lock) = fs::read_to_string(checkout.join("Cargo.lock"))
        {
            skeleton.files.push(("Cargo.lock", lock));
        }
        return crate::from_terraform::init(&skeleton, state, flags.terraform_dir.as_deref());
    }
    skeleton.write()?;
    let next = match flags.provider {
        Some(_) => "rehearse it with no account:\n\n    kyku apply --sandbox",
        None => "add a Terraform provider, such as:\n\n    kyku provider add hashicorp/tls",
    };
    let Skeleton { name, .. } = skeleton;
    let _ = writeln!(std::io::stdout(), "Made the infra crate `{name}`. In its directory, {next}");
    Ok(())
}

fn skeleton(flags: &Flags, source: &Source) -> Result<Skeleton> {
    let directory = std::path::absolute(&flags.name)?;
    let name = crate_name(&directory)?;
    if directory.exists()
        && fs::read_dir(&directory).map_or(true, |mut entries| {
            entries.any(|entry| entry.is_ok_and(|entry| entry.file_name() != ".git"))
        })
    {
        return Err(Error::new(format!(
            "{:?} has files in it, or is one, and nothing was written",
            flags.name
        ))
        .help("name a new or an empty directory"));
    }
    let (provider, type_name, main) = match flags.provider {
        Some(provider) => provider.template(),
        None => ("", "", include_str!("templates/empty.rs.txt")),
    };
    let mut crates = vec![("kyku".to_owned(), "kyku".to_owned())];
    if flags.provider.is_some() {
        crates.push((format!("kyku-{provider}"), format!("providers/{provider}")));
    }
    crates.push(("kyku-runtime".to_owned(), "kyku-runtime".to_owned()));
    let dependencies = crates
        .iter()
        .map(|(name, folder)| Ok(format!("{name} = {}\n", source.dependency(folder)?)))
        .collect::<Result<String>>()?;
    let stack = stack_name(name)?;
    let files = vec![
        (
            "Cargo.toml",
            include_str!("templates/Cargo.toml.txt")
                .replace("{name}", name)
                .replace("{dependencies}", &dependencies)
                .replace("{tls}", if flags.provider.is_some() { QUICK_TLS } else { "" }),
        ),
        (
            "src/main.rs",
            main.replace("{provider}", provider)
                .replace("{Provider}", type_name)
                .replace("{stack}", &stack),
        ),
        (".gitignore", "/target\n.kyku.lock\n.kyku.*.lock\n".to_owned()),
    ];
    Ok(Skeleton { name: name.to_owned(), directory, stack, files })
}

impl Skeleton {
    pub fn write(&self) -> Result<()> {
        let directory = &self.directory;
        let written = fs::create_dir_all(directory.join("src")).and_then(|()| {
            self.files.iter().try_for_each(|(file, text)| fs::write(directory.join(file), text))
        });
        written.map_err(|error| {
            Error::from(error)
                .context(format!("cannot write in {directory:?}"))
                .help("check the path and its permissions")
        })
    }
}

fn crate_name(directory: &Path) -> Result<&str> {
    let name = directory.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_legal = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_legal && !RESERVED.contains(&name) && name.replace('_', "-") != "kyku-runtime" {
        return Ok(name);
    }
    Err(Error::new(format!("{name:?} cannot be a crate's name"))
        .help("use letters, digits, `-` and `_`, with a letter first, such as `shop-infra`"))
}

/// Many crates are called `infra`, and two stacks of one name would each claim the other's objects.
fn stack_name(crate_name: &str) -> Result<String> {
    Ok(format!("{crate_name}-{:08x}", getrandom::u32()?))
}
