//! Key files, as people save them. No error here quotes what a file holds.

use std::io::Read;
use std::path::Path;

use kyku::sensitive::is_private_key;
use kyku::{Error, Result};
use zeroize::Zeroizing;

const MAX_BYTES: u64 = 64 * 1024;
/// A path that is longer is more likely a key that has lost its first line.
const LONGEST_QUOTED_PATH: usize = 255;

pub(super) fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let name = path.to_string_lossy();
    if is_private_key(&name) || name.contains('\n') {
        return Err(Error::new("a key itself was given, where its file is wanted")
            .help("write the key to a file, and give that file's path"));
    }
    let shown = if name.len() > LONGEST_QUOTED_PATH { "that was named" } else { &name };
    let mut bytes = Zeroizing::new(Vec::new());
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            Error::from(error)
                .context(format!("cannot read the key file {shown}"))
                .help("check the path and its permissions")
        })?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new(format!("{shown} is over 64 KiB, too long for a key file"))
            .help("check the path"));
    }
    Ok(bytes)
}

/// The lines that count: not blank, not a comment, and with no white space around them.
pub(super) fn lines(bytes: &[u8]) -> Result<Vec<&str>> {
    let text = std::str::from_utf8(bytes)
        .map_err(|_| Error::new("it is not UTF-8 text").help("save it as UTF-8"))?;
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect())
}
