use super::*;

/// Every later Kyku must read this file. Its checksums are made up.
const FORMAT_1: &str = include_str!("format-1.lock");

#[track_caller]
fn refusal(text: &str) -> String {
    Lock::parse(text).unwrap_err().to_string()
}

#[test]
fn the_first_format_is_read_and_written_byte_for_byte() {
    let lock = Lock::parse(FORMAT_1).unwrap();
    let tls = lock.get(&"registry.terraform.io/hashicorp/tls".parse().unwrap()).unwrap();
    assert_eq!(tls.version, Version::new(4, 3, 0));
    assert_eq!(tls.checksums["linux_amd64"].len(), 2);
    assert_eq!(lock.to_string(), FORMAT_1);
}

#[test]
fn the_order_of_adding_leaves_no_trace() {
    let pins: Vec<_> = Lock::parse(FORMAT_1).unwrap().pins().cloned().collect();
    let mut lock = Lock::default();
    for pin in pins.into_iter().rev() {
        lock.insert(pin);
    }
    assert_eq!(lock.to_string(), FORMAT_1);
}

#[test]
fn what_an_editor_does_changes_nothing() {
    for text in [
        FORMAT_1.replace('\n', "\r\n"),
        format!("\u{feff}{FORMAT_1}"),
        FORMAT_1.replace('\n', " \n\n"),
        FORMAT_1.replace("hashicorp", "HashiCorp"),
    ] {
        assert_eq!(Lock::parse(&text).unwrap().to_string(), FORMAT_1);
    }
}

#[test]
fn a_bad_lock_says_what_is_wrong() {
    for (from, to, expected) in [
        ("format = 1", "format = 2\nnew = true", "has format 2, and this Kyku reads format 1"),
        ("format = 1", "", "lacks the line `format = 1`"),
        ("version = \"1.26.0\"", "<<<<<<< HEAD", "merge conflict at line 6"),
        ("version = \"1.26.0\"", "version = 1.26.0", "line 6: "),
        ("1.26.0", "../1", "\"../1\" is not a version"),
        ("zh:", "zh:0", "is not a checksum"),
        ("darwin_arm64", "\"../x_y\"", "is not a platform"),
        ("cyrilgdn/postgresql", "other/tls", "two providers named `tls`"),
        ("constraint", "range", "unknown field `range`"),
    ] {
        let message = refusal(&FORMAT_1.replace(from, to));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn constraints_mean_what_they_do_in_terraform() {
    let versions = ["1.0.0", "1.2.0", "1.2.5", "1.3.0", "2.0.0-rc1", "2.0.0"];
    let allowed = |constraint: &Constraint| {
        let is_allowed = |text: &&str| constraint.allows(&parse_version(text).unwrap());
        versions.into_iter().filter(is_allowed).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(allowed(&Constraint::default()), "1.0.0 1.2.0 1.2.5 1.3.0 2.0.0");
    for (text, expected) in [
        ("v1.2", "1.2.0"),
        ("= 2.0.0-rc1", "2.0.0-rc1"),
        ("~> 1", "1.0.0 1.2.0 1.2.5 1.3.0"),
        ("~> 1.2", "1.2.0 1.2.5 1.3.0"),
        ("~>1.2.0", "1.2.0 1.2.5"),
        (">= 1.2, < 2, != 1.2.5", "1.2.0 1.3.0"),
        ("> 1.3,<=2", "2.0.0"),
    ] {
        let constraint: Constraint = text.parse().unwrap();
        assert_eq!(allowed(&constraint), expected, "{text}");
        assert_eq!(allowed(&constraint.to_string().parse().unwrap()), expected, "{constraint}");
    }
    for text in ["", "latest", "^1", "1.x", "1.2.3.4", "1.0.0/..", "1.0.0-a?b", ">= 1 < 2", "1,"] {
        assert!(text.parse::<Constraint>().is_err(), "{text}");
    }
}
