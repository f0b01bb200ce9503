//! Where the passphrase comes from.

use std::cell::OnceCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kyku::{Error, Result};
use zeroize::Zeroizing;

use super::{mask, prompt};

const ADVISED_CHARS: usize = 16;
const MAX_FILE_BYTES: u64 = 64 * 1024;

#[derive(Clone)]
pub struct Passphrase {
    text: Zeroizing<String>,
    source: String,
    /// The key that it last gave. Copies share it, so that a test's many runs derive it once.
    derived: Arc<Mutex<Option<Derived>>>,
}

struct Derived {
    salt: Vec<u8>,
    iterations: u32,
    key: Zeroizing<[u8; 32]>,
}

impl Passphrase {
    pub fn new(text: String, source: impl Into<String>) -> Result<Self> {
        let passphrase =
            Self { text: Zeroizing::new(text), source: source.into(), derived: Arc::default() };
        if passphrase.text.trim().is_empty() {
            return Err(Error::new(format!("the passphrase from {} is empty", passphrase.source))
                .help("give one of 16 characters or more, or leave this source out"));
        }
        passphrase.mask();
        Ok(passphrase)
    }

    /// Has this run hide it.
    pub fn mask(&self) {
        if self.text.len() >= ADVISED_CHARS {
            mask::remember_strong(&self.text);
        }
    }

    pub fn from_env(name: &str) -> Result<Option<Self>> {
        let Some(text) = std::env::var_os(name) else {
            return Ok(None);
        };
        let text = text
            .into_string()
            .map_err(|_| Error::new(format!("{name} is not UTF-8 text")).help("set it again"))?;
        Self::new(text, name).map(Some)
    }

    /// A byte-order mark and the line ends at the end of the file are not part of it.
    pub fn from_file(path: &Path) -> Result<Self> {
        let source = format!("the file {}", path.display());
        let mut text = Zeroizing::new(String::new());
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text));
        let help = "name a UTF-8 file that holds just the passphrase";
        match read {
            Err(error) => Err(Error::from(error)
                .context(format!("cannot read the passphrase from {source}"))
                .help(help)),
            Ok(bytes) if bytes as u64 > MAX_FILE_BYTES => {
                Err(Error::new(format!("{source} is over 64 KiB, too long for a passphrase"))
                    .help(help))
            }
            Ok(_) => {
                let lines = text.trim_start_matches('\u{feff}').trim_matches(['\r', '\n']);
                Self::new(lines.replace("\r\n", "\n"), source)
            }
        }
    }

    /// Asks on the terminal, twice for a new one.
    pub fn prompt(new: bool) -> Result<Self> {
        let ask = |question| Self::new(prompt::hidden(question)?, "the prompt");
        let first = ask(if new { "New passphrase: " } else { "Passphrase: " })?;
        if new && ask("Repeat it: ")?.text != first.text {
            return Err(Error::new("the two passphrases differ").help("run the command again"));
        }
        Ok(first)
    }

    /// Its key under these parameters.
    pub fn derive_key(&self, salt: &[u8], iterations: u32) -> Zeroizing<[u8; 32]> {
        let mut derived = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = &*derived
            && last.salt == salt
            && last.iterations == iterations
        {
            return last.key.clone();
        }
        let key = kyku_kdf::derive_key(self.text.as_bytes(), salt, iterations);
        *derived = Some(Derived { salt: salt.to_vec(), iterations, key: key.clone() });
        key
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The error for a state that it does not open.
    pub fn wrong(&self) -> Error {
        // White space is easily there by accident.
        let is_padded = self.text.trim().len() != self.text.len();
        Error::new(format!(
            "wrong passphrase: the one from {} does not open this state",
            self.source
        ))
        .help(if is_padded {
            "it starts or ends with white space, which counts: remove that if it is no part of it"
        } else {
            "use the passphrase that this environment was last applied or rekeyed with"
        })
    }

    pub fn weakness(&self) -> Option<Error> {
        (self.text.chars().count() < ADVISED_CHARS).then(|| {
            Error::new("the passphrase has fewer than 16 characters, and anyone with the state file can guess at it offline")
                .help("choose a longer one; `state rekey` changes it")
        })
    }
}

/// The ways to a passphrase or a private key that a command was given.
#[derive(Clone, Default)]
pub struct Sources {
    pub file: Option<PathBuf>,
    pub text: Option<String>,
    /// Comes before all others, the environment included.
    pub fixed: Option<Passphrase>,
    /// A private key's file.
    pub identity: Option<PathBuf>,
    /// Whether the command reads its input from stdin.
    pub stdin_is_data: bool,
    /// Whether the run is a library's, which takes none from a variable and asks nobody.
    pub is_embedded: bool,
}

impl Sources {
    pub fn can_ask(&self) -> bool {
        !self.is_embedded && prompt::can_ask(self.stdin_is_data)
    }

    /// The first source that is set, short of a prompt.
    fn given(&self, warn: &dyn Fn(Error)) -> Result<Option<Passphrase>> {
        if self.fixed.is_some() || self.is_embedded {
            self.fixed.iter().for_each(Passphrase::mask);
            return Ok(self.fixed.clone());
        }
        let file_variable = std::env::var_os("KYKU_PASSPHRASE_FILE");
        let set = [
            ("KYKU_PASSPHRASE", std::env::var_os("KYKU_PASSPHRASE").is_some()),
            ("KYKU_PASSPHRASE_FILE", file_variable.is_some()),
            ("--passphrase-file", self.file.is_some()),
            ("--passphrase", self.text.is_some()),
        ];
        let mut set = set.into_iter().filter_map(|(name, set)| set.then_some(name));
        if let Some(winner) = set.next() {
            for flag in set.filter(|name| name.starts_with("--")) {
                warn(
                    Error::new(format!("{flag} is ignored, because {winner} comes first"))
                        .help("give only one of them"),
                );
            }
        }
        if let Some(passphrase) = Passphrase::from_env("KYKU_PASSPHRASE")? {
            return Ok(Some(passphrase));
        }
        match file_variable.map(PathBuf::from).or_else(|| self.file.clone()) {
            Some(path) => Passphrase::from_file(&path).map(Some),
            None => self.text.clone().map(|text| Passphrase::new(text, "--passphrase")).transpose(),
        }
    }
}

/// One command's passphrase, which is read or asked for once, and only if it is needed.
pub struct Keeper {
    sources: Sources,
    kept: OnceCell<Passphrase>,
}

impl Keeper {
    pub fn new(sources: Sources) -> Self {
        Self { sources, kept: OnceCell::new() }
    }

    pub fn can_ask(&self) -> bool {
        self.sources.can_ask()
    }

    pub fn given(&self, warn: &dyn Fn(Error)) -> Result<Option<&Passphrase>> {
        if self.kept.get().is_none()
            && let Some(given) = self.sources.given(warn)?
        {
            self.keep(given, warn);
        }
        Ok(self.kept.get())
    }

    pub fn required(&self, is_new: bool, warn: &dyn Fn(Error)) -> Result<&Passphrase> {
        if let Some(given) = self.given(warn)? {
            return Ok(given);
        }
        if self.sources.is_embedded {
            return Err(Error::new("this needs the state's passphrase")
                .help("give it with `Engine::passphrase`"));
        }
        if !self.sources.can_ask() {
            return Err(Error::new(
                "this command needs the state's passphrase, and there is no terminal to ask on",
            )
            .help("set KYKU_PASSPHRASE or KYKU_PASSPHRASE_FILE, or give --passphrase-file"));
        }
        Ok(self.keep(Passphrase::prompt(is_new)?, warn))
    }

    fn keep(&self, passphrase: Passphrase, warn: &dyn Fn(Error)) -> &Passphrase {
        if let Some(weakness) = passphrase.weakness() {
            warn(weakness);
        }
        self.kept.get_or_init(|| passphrase)
    }
}
