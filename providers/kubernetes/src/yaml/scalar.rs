//! What an unquoted word means to `kubectl` and `helm`, whose parser follows YAML 1.1 in part.

use kyku::Json;

pub(super) fn resolve(text: &str) -> Json {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits)).unwrap_or_else(|| text.into())
        }
        _ => text.into(),
    }
}

/// As Go reads one: `0x1f`, `0b11`, `0o17`, and `017` in octal too.
fn integer(text: &str) -> Option<Json> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') {
        return i64::try_from(-i128::from(size)).ok().map(Json::from);
    }
    Some(size.into())
}

/// `08` is no octal number, and so is read as a float. One that is too large is text, as a commit's
/// `12e45678` is. A whole one reaches the server with no fraction.
fn float(text: &str) -> Option<Json> {
    const EXACT_UP_TO: f64 = 9_007_199_254_740_992.0;
    let is_decimal = text.chars().all(|c| c.is_ascii_digit() || "+-.eE".contains(c));
    let number = text.parse::<f64>().ok().filter(|it| is_decimal && it.is_finite())?;
    let is_whole = number.fract() == 0.0 && number.abs() <= EXACT_UP_TO;
    Some(if is_whole { (number as i64).into() } else { number.into() })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_those_of_gos_parser() {
        for (text, expected) in [
            ("08", json!(8)),
            ("0123456789", json!(123_456_789)),
            ("0644", json!(420)),
            ("-0x1F", json!(-31)),
            ("1_000", json!(1000)),
            ("1e3", json!(1000)),
            ("1.50", json!(1.5)),
            (".5", json!(0.5)),
            ("9007199254740993", json!(9_007_199_254_740_993_u64)),
        ] {
            assert_eq!(resolve(text), expected, "{text}");
        }
        for text in ["12e45678", "1.2.3", "1:30", "0x", "-", "+inf", "1e", "0x+1", "500m", "yEs"] {
            assert_eq!(resolve(text), text);
        }
    }
}
