//! Values with several spellings, and the judgements that providers share.

use kyku::Json;
use kyku::provider::forms::{self, Escapes, PublicKey};
use kyku::provider::{Change, KeyPath, Object, Verdict, decide};
use serde_json::json;

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";

#[test]
fn a_range_has_one_spelling() {
    for (given, canonical) in [
        ("::0/0", "::/0"),
        ("2001:0DB8:0::/48", "2001:db8::/48"),
        ("10.0.0.1", "10.0.0.1/32"),
        ("x", "x"),
    ] {
        assert_eq!(forms::cidr(&json!(given)), canonical);
    }
}

#[test]
fn a_key_is_the_same_however_its_file_was_saved() {
    for text in
        [format!("{KEY} me@host\n"), format!("\u{feff}{KEY}\r\n\r\n"), format!("# mine\n {KEY}")]
    {
        assert_eq!(forms::ssh_key(&json!(text)), KEY);
    }
    assert_eq!(
        PublicKey::parse(KEY).unwrap().fingerprint(),
        "21:0a:b5:14:7f:a9:4d:d7:c5:02:3d:74:d4:de:19:a3"
    );
    assert!(PublicKey::parse(&format!("{KEY}\n{KEY}")).is_err());
}

#[test]
fn names_in_a_record_become_absolute() {
    for (record_type, given, absolute) in [
        ("MX", "010  Mail", "10 mail.example.com."),
        ("MX", "10 mail.example.com", "10 mail.example.com."),
        ("CNAME", "@", "example.com."),
        ("CAA", "0 ISSUE ca.example", "0 issue \"ca.example\""),
        ("AAAA", "2001:0DB8:0::1", "2001:db8::1"),
        ("TXT", " As  It Is ", " As  It Is "),
    ] {
        assert_eq!(forms::record_value(record_type, given, "example.com"), absolute);
    }
}

#[test]
fn txt_survives_quoting_and_splitting() {
    assert_eq!(forms::txt_quote("a \"é\"", Escapes::Decimal), r#""a \"\195\169\"""#);
    assert_eq!(forms::txt_quote("é", Escapes::Octal), r#""\303\251""#);
    assert_eq!(
        forms::txt_quote(&"x".repeat(256), Escapes::Octal),
        format!("\"{}\" \"x\"", "x".repeat(255))
    );
    for escapes in [Escapes::Decimal, Escapes::Octal] {
        for text in [String::new(), "\\123 \" \"\n".to_owned(), "é".repeat(200)] {
            assert_eq!(forms::txt_unquote(&forms::txt_quote(&text, escapes), escapes), text);
        }
    }
}

#[test]
fn a_policy_is_compared_by_meaning() {
    let by_hand =
        r#"{ "Statement": [{ "Action": ["s3:Get"], "Principal": { "AWS": ["b", "a"] } }] }"#;
    let returned = |principals| json!({ "Statement": { "Principal": { "AWS": principals }, "Action": "s3:Get" } });
    let declared = forms::json_policy(&json!(by_hand));
    assert_eq!(declared, forms::json_policy(&returned(json!(["a", "b"]))));
    assert_ne!(declared, forms::json_policy(&returned(json!("a"))));
}

#[test]
fn a_version_matches_by_whole_numbers() {
    for (declared, observed, matches) in [
        ("1.33", "1.33.2-do.1", true),
        ("1.33", "1.330", false),
        ("1.33.1", "v1.33.4-gke.1", true),
        ("1.33.4", "1.33.1", false),
        ("16", "POSTGRES_16", true),
        ("16", "17.1", false),
    ] {
        assert_eq!(
            decide::version_matches(&json!(declared), &json!(observed)),
            matches,
            "{observed}"
        );
    }
}

#[test]
fn versions_and_sizes_never_fall() {
    let refuses = |judge: fn(&Change<'_>) -> Verdict, old: Json, new: Json| {
        let (path, observed) = (KeyPath::default(), Object::default());
        let change = Change::new(&path, [Some(&old), Some(&new)], &Json::Null, &observed);
        matches!(judge(&change), Verdict::Refuse(_))
    };
    assert!(refuses(decide::never_lower, json!("1.10.2"), json!("1.9")));
    assert!(!refuses(decide::never_lower, json!("1.9.2"), json!("1.10")));
    assert!(!refuses(decide::never_lower, json!("1.9.2"), json!("1.9")));
    assert!(refuses(decide::grows_only, json!("100"), json!(20)));
    assert!(!refuses(decide::grows_only, json!("20"), json!(100)));
}
