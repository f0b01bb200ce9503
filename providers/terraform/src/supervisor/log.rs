//! The file in which one supervisor keeps replies. It holds a lock on it for as long as it writes.
//!
//! The lines are `sent N` before a call, `reply N CIPHERTEXT` after it, and `end`. Only `end` waits
//! for the disk: it vouches that no line before it is missing, and without it nothing is concluded
//! from a line that is not there.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use kyku::provider::plugin::Ticket;
use kyku::{Error, Result};

use super::ticket::{LogId, Place, Seal};
use crate::process::os;
use crate::protocol::decode_reply;
use crate::protocol::messages::{ApplyResourceChangeRequest, ApplyResourceChangeResponse};

pub(super) struct Log {
    id: LogId,
    path: PathBuf,
    file: File,
    sent: BTreeSet<u64>,
    /// A write failed, so the last line may have no end.
    is_torn: bool,
}

impl Log {
    pub fn create(folder: &Path) -> Result<Self> {
        let id = LogId::random()?;
        let path = folder.join(id.file_name());
        let create = || -> io::Result<File> {
            os::create_private_folder(folder)?;
            fs::write(folder.join(".gitignore"), "*\n")?;
            let file = File::options().append(true).create_new(true).open(&path)?;
            file.lock()?;
            Ok(file)
        };
        let file = create().map_err(|error| cannot_write(&path, error))?;
        Ok(Self { id, path, file, sent: BTreeSet::new(), is_torn: false })
    }

    pub fn id(&self) -> LogId {
        self.id
    }

    /// Unless this succeeds, the call must not be made.
    pub fn record_sent(&mut self, place: Place) -> Result<()> {
        if place.log != self.id || !self.sent.insert(place.number) {
            return Err(Error::new(format!("the ticket {place} is used, or is another run's")));
        }
        self.append(&format!("sent {}\n", place.number))
    }

    pub fn record_reply(&mut self, place: Place, ciphertext: &str) -> Result<()> {
        self.append(&format!("reply {} {ciphertext}\n", place.number))
    }

    pub fn end(&mut self) -> Result<()> {
        self.file.sync_data().map_err(|error| cannot_write(&self.path, error))?;
        self.append("end\n")
    }

    fn append(&mut self, line: &str) -> Result<()> {
        let line = if self.is_torn { &format!("\n{line}") } else { line };
        let written = self.file.write_all(line.as_bytes());
        self.is_torn = written.is_err();
        written.map_err(|error| cannot_write(&self.path, error))
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::from(error).context(format_args!("cannot write {}", path.display())).help(
        "Kyku keeps a provider's replies there in case it is killed: make the folder writable",
    )
}

/// What became of a call of an earlier run.
#[derive(Debug, PartialEq)]
pub(crate) enum Fate {
    /// Its supervisor is alive, and has no reply to it yet.
    Running,
    NeverSent,
    Reply(ApplyResourceChangeResponse),
    /// It may or may not have taken effect. The error says why that is not known.
    Unknown(Error),
}

/// Looks in the folder `calls` for the call that was made with `ticket`.
pub(crate) fn collect(calls: &Path, ticket: &Ticket) -> Fate {
    look_up(calls, ticket).unwrap_or_else(Fate::Unknown)
}

fn look_up(calls: &Path, ticket: &Ticket) -> Result<Fate> {
    let place = Place::parse(&ticket.place)?;
    let path = calls.join(place.log.file_name());
    let shown = path.display();
    let found = read(&path, place.number).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            Error::new(format!("the record of the call, {shown}, is not here"))
        }
        _ => Error::from(error).context(format_args!("cannot read {shown}")),
    })?;
    match found {
        Found { reply: Some(ciphertext), .. } => {
            let reply = Seal::new(place, &ticket.key)?.decrypt(&ciphertext).ok_or_else(|| {
                Error::new(format!("the reply in {shown} is damaged, or has another key"))
            })?;
            Ok(Fate::Reply(decode_reply::<ApplyResourceChangeRequest>(reply.into())?))
        }
        Found { is_locked: true, .. } => Ok(Fate::Running),
        Found { has_ended: false, .. } => {
            Err(Error::new("the provider's supervisor was killed before it had kept a reply"))
        }
        Found { was_sent: true, .. } => Err(Error::new("the provider never answered the call")),
        Found { is_damaged: true, .. } => Err(Error::new(format!("{shown} is damaged"))),
        Found { .. } => Ok(Fate::NeverSent),
    }
}

/// What a log says of one call.
#[derive(Default)]
struct Found {
    is_locked: bool,
    was_sent: bool,
    reply: Option<Vec<u8>>,
    has_ended: bool,
    is_damaged: bool,
}

fn read(path: &Path, wanted: u64) -> io::Result<Found> {
    let file = File::open(path)?;
    // The lock comes first: if it is free, then what is read next is all there will ever be.
    let is_locked = match file.try_lock_shared() {
        Ok(()) => false,
        Err(TryLockError::WouldBlock) => true,
        Err(TryLockError::Error(error)) => return Err(error),
    };
    let mut found = Found { is_locked, ..Found::default() };
    let mut file = BufReader::new(file);
    let mut line = Vec::new();
    // A last line with no end is being written, or was when the supervisor died.
    while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let mut words = line.trim_ascii_end().splitn(3, |byte| *byte == b' ');
        let (verb, number) = (words.next(), words.next());
        let number = number.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u64>().ok());
        match (verb, number, words.next()) {
            (Some(b"sent"), Some(number), None) => found.was_sent |= number == wanted,
            (Some(b"reply"), Some(number), Some(ciphertext)) if number == wanted => {
                found.reply = Some(ciphertext.to_vec());
            }
            (Some(b"reply"), Some(_), Some(_)) => {}
            (Some(b"end"), None, None) => found.has_ended = true,
            _ => found.is_damaged = true,
        }
        line.clear();
    }
    Ok(found)
}

#[cfg(all(test, unix))]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn nothing_is_concluded_from_a_log_that_cannot_be_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let place = Place { log: LogId(1), number: 4 };
        let ticket = place.ticket().unwrap();
        let fate = |text: &str| {
            fs::write(folder.path().join(place.log.file_name()), text).unwrap();
            collect(folder.path(), &ticket)
        };
        let reply = ApplyResourceChangeResponse { private: vec![1], ..Default::default() };
        let sealed =
            |place, key| Seal::new(place, key).unwrap().encrypt(&reply.encode_to_vec()).unwrap();

        let whole = format!("sent 4\nreply 4 {}\n", sealed(place, &ticket.key));
        assert_eq!(fate(&whole), Fate::Reply(reply.clone()));
        assert_eq!(fate(&format!("se\n{whole}").replace('\n', "\r\n")), Fate::Reply(reply.clone()));
        assert_eq!(fate("sent 44\nreply 44 x\nend\n"), Fate::NeverSent);
        for length in 0..whole.len() {
            assert!(matches!(fate(&whole[..length]), Fate::Unknown(_)), "{length}");
        }
        let other_key = place.ticket().unwrap().key;
        let other_place = Place { number: 5, ..place };
        for (text, why) in [
            ("sent 3\n".to_owned(), "was killed before"),
            ("sent 4\nend\n".to_owned(), "never answered"),
            ("sen\nend\n".to_owned(), "is damaged"),
            (format!("reply 4 {}\n", sealed(place, &other_key)), "has another key"),
            (format!("reply 4 {}\n", sealed(other_place, &ticket.key)), "has another key"),
        ] {
            let Fate::Unknown(error) = fate(&text) else { panic!("{text}") };
            assert!(error.message().contains(why), "{error}");
        }
    }

    #[test]
    fn a_ticket_names_no_file_outside_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("1.log"), "end\n").unwrap();
        let calls = folder.path().join("calls");
        fs::create_dir(&calls).unwrap();
        let why =
            |place: &str| match collect(&calls, &Ticket { place: place.into(), key: "".into() }) {
                Fate::Unknown(error) => error.message().to_owned(),
                other => panic!("{other:?}"),
            };
        for place in ["../1.log:0", &format!("{}/1.log:0", folder.path().display()), "1.log:", ""] {
            assert!(why(place).ends_with("is not the place of a call"), "{place}");
        }
        assert!(why("1.log:0").ends_with("is not here"));
    }
}
