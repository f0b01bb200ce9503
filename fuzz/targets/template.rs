#![no_main]

// A crate of macros can export nothing else.
#[path = "../../kyku-macros/src/template/parse.rs"]
mod parse;

// Only a hole or an escape takes text away, and a file saved on Windows reads the same.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let text = text.replace(['\r', '\u{feff}'], "");
    let parsed = parse::parse(&text);
    if parsed.parts.is_empty() && !text.contains("\"{{\"") {
        assert_eq!(parsed.end, text);
    }
    let kept = parsed.parts.iter().map(|(before, _)| before).chain([&parsed.end]);
    assert_eq!(kept.flat_map(|it| it.matches('\n')).count(), text.matches('\n').count());
    assert_eq!(parse::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), parsed);
});
