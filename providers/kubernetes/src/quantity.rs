//! Quantities, which the server respells: `0.5` comes back as `500m`, and `1024Mi` as `1Gi`.

use kyku::Json;

const DECIMAL: [&str; 7] = ["", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// One spelling for each amount. Anything that is not a quantity is left as it is.
pub(crate) fn canonical(value: &Json) -> Json {
    let amount = match value {
        Json::String(text) => thousandths(text),
        Json::Number(number) => thousandths(&number.to_string()),
        _ => None,
    };
    amount.map_or_else(|| value.clone(), |amount| spell(amount).into())
}

/// The amount in thousandths, rounded up as the server does. Negative amounts are not read.
pub(crate) fn thousandths(text: &str) -> Option<u128> {
    let text = text.trim();
    let text = text.strip_prefix('+').unwrap_or(text);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, suffix) = text.split_at_checked(end)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;

    let (factor, exponent) = scale(suffix)?;
    let amount = digits.checked_mul(factor)?;
    let exponent = exponent.checked_add(3)?.checked_sub(i32::try_from(fraction.len()).ok()?)?;
    let power = 10_u128.checked_pow(exponent.unsigned_abs())?;
    if exponent < 0 { Some(amount.div_ceil(power)) } else { amount.checked_mul(power) }
}

/// What a suffix multiplies by: a factor, and a power of ten.
fn scale(suffix: &str) -> Option<(u128, i32)> {
    let decimal = ["n", "u", "m"].into_iter().chain(DECIMAL).zip((-9..).step_by(3));
    let decimal = decimal.map(|(name, exponent)| (name, (1, exponent)));
    let binary = BINARY.into_iter().zip(0..).map(|(name, rank)| (name, (1024_u128.pow(rank), 0)));
    match decimal.chain(binary).find(|(name, _)| *name == suffix) {
        Some((_, scale)) => Some(scale),
        None => Some((1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

fn spell(thousandths: u128) -> String {
    if !thousandths.is_multiple_of(1000) {
        return format!("{thousandths}m");
    }
    let whole = thousandths / 1000;
    let in_units = |base: u128, names: [&'static str; 7]| {
        let units = names.into_iter().zip(0..).map(move |(name, rank)| (base.pow(rank), name));
        units.filter(move |(unit, _)| whole.is_multiple_of(*unit))
    };
    let spellings = in_units(1000, DECIMAL).chain(in_units(1024, BINARY));
    let shortest = spellings.map(|(unit, name)| (whole / unit, name)).min();
    shortest.map_or_else(|| whole.to_string(), |(count, name)| format!("{count}{name}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_one_amount_agree() {
        let amounts = [
            ("500m", json!([0.5, "0.5", ".5", "+500m", "5e-1", "500000u"])),
            ("2", json!([2, 2.0, "2000m", "2."])),
            ("1Gi", json!(["1024Mi", 1_073_741_824, "1Gi"])),
            ("1536Mi", json!(["1.5Gi"])),
            ("129M", json!(["129e6", "129E6", "129000k"])),
            ("1E", json!(["1e18"])),
            ("107374182400m", json!(["0.1Gi"])),
            ("1m", json!(["0.0001", "1n"])),
            ("0", json!([0, "0Gi"])),
        ];
        for (expected, spellings) in amounts {
            for spelling in spellings.as_array().unwrap() {
                assert_eq!(canonical(spelling), expected, "{spelling}");
            }
        }
    }

    #[test]
    fn anything_else_is_left_alone() {
        let others =
            json!(["", "1GB", "1.2.3", "Mi", "-1", "1e999", "1e-2147483648", "é", true, {}]);
        for other in others.as_array().unwrap() {
            assert_eq!(&canonical(other), other);
        }
    }
}
