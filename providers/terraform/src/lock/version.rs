//! Versions, and Terraform's constraints on them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use kyku::{Error, Result};
pub use semver::Version;

/// A version as Terraform reads it: a `v` may lead, and missing numbers are zero.
pub fn parse_version(text: &str) -> Option<Version> {
    parse_counting(text).map(|(version, _)| version)
}

/// The version, and how many of its numbers were written.
fn parse_counting(text: &str) -> Option<(Version, usize)> {
    let text = text.trim();
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let count = numbers.split('.').count();
    if count > 3 || text.len() > 100 {
        return None;
    }
    let version = Version::parse(&format!("{numbers}{}{rest}", ".0".repeat(3 - count))).ok()?;
    Some((version, count))
}

/// Such as `6.46.0`, `~> 6.0` or `>= 1, < 2`. The default allows every stable version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint(Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Term {
    operator: Operator,
    version: Version,
    written_numbers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Pessimistic,
    AtLeast,
    AtMost,
    Not,
    Above,
    Below,
    Exactly,
}

/// The longer signs come first, so that `>=` is not read as `>`.
const SIGNS: [(&str, Operator); 7] = [
    ("~>", Operator::Pessimistic),
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::Not),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("=", Operator::Exactly),
];

impl Constraint {
    /// The one version that it names, if it does.
    pub fn exact(&self) -> Option<&Version> {
        self.0.iter().find(|term| term.operator == Operator::Exactly).map(|term| &term.version)
    }

    /// A pre-release is allowed only when it is named exactly.
    pub fn allows(&self, version: &Version) -> bool {
        (version.pre.is_empty() || self.exact().is_some())
            && self.0.iter().all(|term| term.allows(version))
    }
}

impl Term {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (operator, rest) = SIGNS
            .iter()
            .find_map(|(sign, operator)| Some((*operator, text.strip_prefix(sign)?)))
            .unwrap_or((Operator::Exactly, text));
        let (version, written_numbers) = parse_counting(rest)?;
        Some(Self { operator, version, written_numbers })
    }

    fn allows(&self, version: &Version) -> bool {
        let order = version.cmp_precedence(&self.version);
        match self.operator {
            Operator::Exactly if !self.version.build.is_empty() => *version == self.version,
            Operator::Exactly => order == Ordering::Equal,
            Operator::Not => order.is_ne(),
            Operator::Above => order.is_gt(),
            Operator::AtLeast => order.is_ge(),
            Operator::Below => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Pessimistic => {
                order.is_ge()
                    && version.major == self.version.major
                    && (self.written_numbers < 3 || version.minor == self.version.minor)
            }
        }
    }
}

impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').map(Term::parse).collect::<Option<_>>().map(Self).ok_or_else(|| {
            Error::new(format!("{text:?} is neither a version nor a constraint"))
                .help("write it as Terraform does: `6.46.0`, `~> 6.0` or `>= 1, < 2`")
        })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Term { operator, version, written_numbers }) in self.0.iter().enumerate() {
            if index > 0 {
                f.write_str(", ")?;
            }
            match SIGNS.iter().find(|(_, each)| each == operator) {
                Some((sign, _)) if *operator != Operator::Exactly => write!(f, "{sign} ")?,
                _ => {}
            }
            // `~> 6.0` and `~> 6.0.0` mean different things.
            if *operator == Operator::Pessimistic && *written_numbers < 3 {
                write!(f, "{}.{}", version.major, version.minor)?;
            } else {
                write!(f, "{version}")?;
            }
        }
        Ok(())
    }
}
