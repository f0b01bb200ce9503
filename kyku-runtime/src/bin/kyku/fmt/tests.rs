use super::*;

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(format(before).unwrap(), after);
    assert_eq!(format(after).unwrap(), after);
    let crlf = |text: &str| format!("\u{feff}//\n{text}").replace('\n', "\r\n");
    assert_eq!(format(&crlf(before)).unwrap(), crlf(after));
}

#[test]
fn spacing_and_indentation_are_mended_inside_the_macro_alone() {
    check(
        "fn  f() {\n    infra! {cloud=>\nlet a=resource Vpc{id :\"a\",tags:{x:1 , y: [ 1,2 ]}};\n\n\n\t\tif a==b {\n  c( 1 );}\n}\n}\n",
        "fn  f() {\n    infra! { cloud =>\n        let a = resource Vpc { id: \"a\", tags: { x: 1, y: [1, 2] } };\n\n        if a==b {\n            c(1);\n        }\n    }\n}\n",
    );
}

#[test]
fn what_is_too_long_or_was_broken_gets_a_line_for_each_field() {
    let long = "x".repeat(70);
    check(
        &format!(
            "infra! {{ s => resource A {{ id: \"{long}\", map: |a, b| c::<D, E>(a), rule: [{{ to: 1 }}] }}; }}"
        ),
        &format!(
            "infra! {{ s =>\n    resource A {{\n        id: \"{long}\",\n        map: |a, b| c::<D, E>(a),\n        rule: [{{ to: 1 }}]\n    }};\n}}"
        ),
    );
    check(
        "infra! { s =>\nresource A { id, rule: [{\nto: 1, from: a\n.b(),\n}], text: json!({ \"a\": 1,\n}) };\n}",
        "infra! { s =>\n    resource A {\n        id,\n        rule: [{\n            to: 1,\n            from: a\n                .b(),\n        }],\n        text: json!({\n            \"a\": 1,\n        })\n    };\n}",
    );
}

#[test]
fn comments_and_literals_are_kept_as_they_are() {
    check(
        "infra! { s => // scope {\n// First.\nresource A { /* a /* b */ } */ id: '{',// why\nc: '\\'', l: f::<'a>(), text: r#\"\n  \"{ x:1\n\"#,\n// Last.\n};\n}\n// infra! {x}\nconst A: &str = \"infra! {x}\";",
        "infra! { s => // scope {\n    // First.\n    resource A { /* a /* b */ } */ id: '{', // why\n        c: '\\'',\n        l: f::<'a>(),\n        text: r#\"\n  \"{ x:1\n\"#,\n        // Last.\n    };\n}\n// infra! {x}\nconst A: &str = \"infra! {x}\";",
    );
}

#[test]
fn what_does_not_parse_is_refused_by_its_line() {
    for (text, cause) in [
        ("infra! {\n(]}", "line 2, `(` is not closed"),
        ("infra! {}\n}", "line 2, `}` closes nothing"),
        ("infra! { \" }", "never ends"),
        (&format!("infra! {}", "{".repeat(200)), "nest more than"),
    ] {
        assert!(format(text).unwrap_err().message().contains(cause), "{text}");
    }
}

#[test]
fn any_white_space_between_any_tokens_settles_in_one_pass() {
    let pieces = [
        "a",
        "\"long text that takes up some room\"",
        ",",
        ";",
        ":",
        "=>",
        "=",
        ".",
        "&",
        "// c\n",
        "/* d */",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let (mut text, mut open) = ("infra! {".to_owned(), vec!['}']);
        while !open.is_empty() {
            text += random.choice(["", " ", " ", "\n", "\n\n"]).unwrap();
            match random.u8(..10) {
                0 if open.len() < 4 => {
                    let (opening, closing) =
                        random.choice([('(', ')'), ('[', ']'), ('{', '}')]).unwrap();
                    text.push(opening);
                    open.push(closing);
                }
                1 => text.extend(open.pop()),
                _ => text += random.choice(pieces).unwrap(),
            }
        }
        let formatted = format(&text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert_eq!(format(&formatted).unwrap(), formatted, "{text}");
    }
}
