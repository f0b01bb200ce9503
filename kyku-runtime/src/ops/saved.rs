//! `plan --out`: a plan as a file, which `apply` checks a new plan against.

use std::collections::BTreeMap;
use std::path::Path;

use kyku::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::plan::Options;
use crate::report::{Change, PartChange, Report};
use crate::state::store::read_bounded;

const VERSION: u32 = 1;
/// The most differences that a refusal lists.
const LISTED: usize = 10;

/// It holds what the plan showed, and so no secret.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    kyku_plan: u32,
    stack: String,
    pub environment: String,
    pub sandbox: bool,
    pub options: Options,
    changes: Vec<Change>,
}

impl Saved {
    pub fn write(path: &Path, report: &Report, options: &Options) -> Result<()> {
        let (stack, environment, changes) =
            (report.prefix.clone(), report.environment.clone(), report.changes.clone());
        let saved = Self {
            kyku_plan: VERSION,
            stack,
            environment,
            sandbox: report.sandbox,
            options: options.clone(),
            changes,
        };
        if path.is_file()
            && Self::read(path).is_err()
            && std::fs::metadata(path).is_ok_and(|file| file.len() > 0)
        {
            return Err(Error::new(format!("{} exists, and is not a plan", path.display()))
                .help("give `--out` another file name"));
        }
        std::fs::write(path, serde_json::to_string_pretty(&saved)? + "\n").map_err(|error| {
            Error::from(error)
                .context(format!("cannot write {}", path.display()))
                .help("give `--out` a file in a directory that exists")
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let unusable = |why: &str| {
            Error::new(format!("{} {why}", path.display()))
                .help("make a plan file with `plan --out FILE`")
        };
        let bytes = read_bounded(path)?.ok_or_else(|| unusable("does not exist"))?;
        let saved = serde_json::from_slice::<Self>(
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes),
        )
        .map_err(|_| unusable("is not a plan file"))?;
        if saved.kyku_plan > VERSION {
            return Err(unusable("was written by a newer version of Kyku"));
        }
        Ok(saved)
    }

    /// Refuses a plan that is not the one that was saved.
    pub fn check(&self, report: &Report) -> Result<()> {
        if self.stack != report.prefix {
            return Err(Error::new("the plan file is for another stack or environment")
                .help("run `plan --out` again, here"));
        }
        let (saved, now) = (by_address(&self.changes), by_address(&report.changes));
        let vanished = saved
            .iter()
            .filter(|(address, _)| !now.contains_key(*address))
            .map(|(address, part)| format!("{address}: no longer needs its {}", part.action));
        let changed = now.iter().filter_map(|(address, part)| match saved.get(address) {
            None => Some(format!("{address}: now needs a {}", part.action)),
            Some(old) if old.action != part.action => {
                Some(format!("{address}: was a {}, and is now a {}", old.action, part.action))
            }
            Some(old) if old.provider_id != part.provider_id => {
                Some(format!("{address}: it is another object by now"))
            }
            Some(old) => {
                let mut fields = old.fields.iter().chain(&part.fields);
                let differing = fields.find(|field| {
                    !old.fields.iter().any(|it| it.is_like(field))
                        || !part.fields.iter().any(|it| it.is_like(field))
                })?;
                Some(format!("{address}: `{}` differs", differing.path))
            }
        });
        let differences: Vec<_> = changed.chain(vanished).take(LISTED).collect();
        if differences.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!(
            "the plan has changed since it was saved: {}",
            differences.join("; ")
        ))
        .help("run `plan --out` again, and review it"))
    }
}

fn by_address(changes: &[Change]) -> BTreeMap<&str, &PartChange> {
    changes
        .iter()
        .flat_map(|change| &change.parts)
        .map(|part| (part.address.as_str(), part))
        .collect()
}
