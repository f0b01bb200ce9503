//! Edits `src/providers/mod.rs`, whose other lines are the user's.

pub const NEW_FILE: &str = "//! Terraform providers. `kyku provider` adds and removes their `mod` lines, and leaves the rest.\n";

/// The module that a line declares, whatever its visibility.
fn declared(line: &str) -> Option<&str> {
    let code = line.split("//").next()?.trim().strip_suffix(';')?;
    let mut words = code.split_whitespace().rev();
    let name = words.next()?;
    (words.next() == Some("mod")).then(|| name.trim_start_matches("r#"))
}

/// Each declaration outside a block comment, with the index of its line.
fn declarations<'a>(lines: &[&'a str]) -> Vec<(usize, &'a str)> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    for (index, line) in lines.iter().enumerate() {
        let code = line.split("//").next().unwrap_or_default();
        depth += code.matches("/*").count();
        if depth == 0 {
            found.extend(declared(line).map(|name| (index, name)));
        }
        depth = depth.saturating_sub(code.matches("*/").count());
    }
    found
}

/// Where the attributes and doc comments of the item at `index` begin.
fn start_of(lines: &[&str], index: usize) -> usize {
    let belongs = |line: &&&str| {
        let line = line.trim();
        line.starts_with("///") || (line.starts_with("#[") && line.ends_with(']'))
    };
    index - lines[..index].iter().rev().take_while(belongs).count()
}

pub fn declares(text: &str, module: &str) -> bool {
    declarations(&text.lines().collect::<Vec<_>>()).iter().any(|(_, name)| *name == module)
}

/// The new line goes where rustfmt would put it.
pub fn add(text: &str, module: &str) -> String {
    if declares(text, module) {
        return text.to_owned();
    }
    let mut lines: Vec<&str> = text.lines().collect();
    let declarations = declarations(&lines);
    let place = match (declarations.iter().find(|(_, name)| *name > module), declarations.last()) {
        (Some((next, _)), _) => start_of(&lines, *next),
        (None, Some((last, _))) => last + 1,
        (None, None) => {
            if lines.last().is_some_and(|line| !line.trim().is_empty()) {
                lines.push("");
            }
            lines.len()
        }
    };
    let line = format!("pub mod {module};");
    lines.insert(place, &line);
    lines.join("\n") + "\n"
}

pub fn remove(text: &str, module: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let Some((index, _)) = declarations(&lines).into_iter().find(|(_, name)| *name == module)
    else {
        return text.to_owned();
    };
    lines.drain(start_of(&lines, index)..=index);
    lines.join("\n").trim_end().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    const USERS: &str = "//! Mine.\n\npub mod aws; // big\n/// Keys.\n#[allow(unused)]\npub(crate) mod tls;\n\nconst A: u8 = 1;\n";

    #[test]
    fn a_line_is_added_in_order_and_only_once() {
        assert_eq!(add(USERS, "random"), USERS.replace("/// Keys", "pub mod random;\n/// Keys"));
        assert_eq!(add(USERS, "vault"), USERS.replace("tls;\n", "tls;\npub mod vault;\n"));
        assert_eq!(add(USERS, "aws"), USERS);
        assert_eq!(add(USERS, "tls"), USERS);
    }

    #[test]
    fn a_comment_declares_nothing() {
        for text in ["// pub mod tls;", "/*\npub mod tls;\n*/"] {
            assert_eq!(add(text, "tls"), format!("{text}\n\npub mod tls;\n"));
        }
    }

    #[test]
    fn a_line_goes_with_its_attributes_and_nothing_else() {
        assert_eq!(remove(USERS, "tls"), "//! Mine.\n\npub mod aws; // big\n\nconst A: u8 = 1;\n");
        assert_eq!(remove(&add(NEW_FILE, "tls"), "tls"), NEW_FILE);
    }
}
