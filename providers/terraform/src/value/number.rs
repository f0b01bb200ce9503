//! Terraform's numbers, which have more digits than JSON's do in practice.

use std::cmp::Ordering;
use std::fmt;

use kyku::Json;

/// How far the point may be moved by an exponent. It keeps `1e999999999` from filling memory.
const MAX_EXPONENT: u32 = 4096;

/// An exact, finite number. Each has one spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    Integer(i64),
    /// Any other: digits with perhaps a minus and a point, and no zero that could be left out.
    Decimal(String),
}

impl Number {
    /// Reads decimal text, with or without an exponent.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(integer) = text.parse() {
            return Some(Self::Integer(integer));
        }
        let (sign, unsigned) = match text.strip_prefix('-') {
            Some(unsigned) => ("-", unsigned),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent = exponent.parse::<i32>().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let are_digits = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if !are_digits || exponent.unsigned_abs() > MAX_EXPONENT {
            return None;
        }

        // With this many zeros on both sides, the point lands among the digits.
        let zeros = "0".repeat(exponent.unsigned_abs() as usize);
        let padded = format!("{zeros}{digits}{zeros}");
        let point = (zeros.len() + whole.len()).checked_add_signed(exponent as isize)?;
        let (whole, fraction) = padded.split_at_checked(point)?;
        let whole = match whole.trim_start_matches('0') {
            "" => "0",
            whole => whole,
        };
        let text = match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        };
        Some(text.parse().map_or(Self::Decimal(text), Self::Integer))
    }

    /// The shortest decimal that names this float. By that, Terraform finds `0.1` equal to "0.1".
    pub fn from_float(float: f64) -> Option<Self> {
        // Between two that are as short, JSON's writer takes the even one, as Go does. `Display` does not.
        Self::from_json(&serde_json::Number::from_f64(float)?)
    }

    pub fn from_json(number: &serde_json::Number) -> Option<Self> {
        match number.as_i64() {
            Some(integer) => Some(Self::Integer(integer)),
            None => Self::parse(&number.to_string()),
        }
    }

    /// A JSON number if that loses nothing, and text otherwise.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Integer(integer) => Json::from(*integer),
            Self::Decimal(text) => match (text.parse::<u64>(), text.parse::<f64>()) {
                (Ok(integer), _) => Json::from(integer),
                (_, Ok(float)) if Self::from_float(float).as_ref() == Some(self) => {
                    Json::from(float)
                }
                _ => Json::from(text.as_str()),
            },
        }
    }

    fn approximate(&self) -> f64 {
        match self {
            Self::Integer(integer) => *integer as f64,
            Self::Decimal(text) => text.parse().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Decimal(text) => f.write_str(text),
        }
    }
}

/// By size, as far as a float can tell. Sets need only that the order is fixed.
impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.approximate().total_cmp(&other.approximate()).then_with(|| match (self, other) {
            (Self::Integer(one), Self::Integer(other)) => one.cmp(other),
            (Self::Decimal(one), Self::Decimal(other)) => one.cmp(other),
            (Self::Integer(_), Self::Decimal(_)) => Ordering::Less,
            (Self::Decimal(_), Self::Integer(_)) => Ordering::Greater,
        })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
