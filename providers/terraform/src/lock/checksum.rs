//! The two checksums that Terraform's locks, registries and mirrors use.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

/// The checksums of each platform's package, by names such as `linux_amd64`.
pub type Checksums = BTreeMap<String, BTreeSet<Checksum>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checksum {
    /// `h1:`, of a package's files and their names.
    Files([u8; 32]),
    /// `zh:`, of the bytes of its zip.
    Zip([u8; 32]),
}

impl Checksum {
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once(':')? {
            ("h1", digest) => Some(Self::Files(STANDARD.decode(digest).ok()?.try_into().ok()?)),
            ("zh", digest) => Self::of_zip_in_hex(digest),
            _ => None,
        }
    }

    pub fn of_zip_in_hex(text: &str) -> Option<Self> {
        if text.len() != 64 || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let mut digest = [0; 32];
        for (index, byte) in digest.iter_mut().enumerate() {
            *byte = u8::from_str_radix(&text[2 * index..2 * index + 2], 16).ok()?;
        }
        Some(Self::Zip(digest))
    }

    /// Go's directory hash, from the SHA-256 of each file by its path.
    pub fn of_files(files: &BTreeMap<String, [u8; 32]>) -> Self {
        let mut hasher = Sha256::new();
        for (path, digest) in files {
            hasher.update(format!("{}  {path}\n", hex(digest)));
        }
        Self::Files(hasher.finalize().into())
    }

    pub fn is_of_zip(&self) -> bool {
        matches!(self, Self::Zip(_))
    }

    /// A spelling that is safe as a file's name, even where letter case is not told apart.
    pub fn file_name(&self) -> String {
        match self {
            Self::Files(digest) => format!("h1-{}", hex(digest)),
            Self::Zip(digest) => format!("zh-{}", hex(digest)),
        }
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Files(digest) => write!(f, "h1:{}", STANDARD.encode(digest)),
            Self::Zip(digest) => write!(f, "zh:{}", hex(digest)),
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// This machine, as Go names it.
pub fn platform() -> String {
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        os => os,
    };
    let arch = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        "powerpc64" if cfg!(target_endian = "little") => "ppc64le",
        "loongarch64" => "loong64",
        arch => arch,
    };
    format!("{os}_{arch}")
}

/// Whether it has the form `OS_ARCH`, and so is safe in a path, a URL and the lock.
pub fn is_platform(text: &str) -> bool {
    let is_word = |word: &str| {
        (1..=20).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    text.split_once('_').is_some_and(|(os, arch)| is_word(os) && is_word(arch))
}
