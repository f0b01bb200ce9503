//! Bounds on what a cloud answers, so that no reply can hang a run, fill its memory or overflow
//! its stack.

use std::collections::HashSet;
use std::fmt;

use xmlparser::{ElementEnd, Token, Tokenizer};

use super::{ApiError, ApiResult};
use crate::{Error, Json, Result};

/// The largest reply that a provider should read from a cloud.
pub const MAX_REPLY_BYTES: usize = 64 * 1024 * 1024;
/// The most values that one reply may hold. A parsed value takes many times the room of its text,
/// so the bound on bytes is not enough.
pub const MAX_REPLY_VALUES: usize = 1_000_000;
const MAX_PAGES: usize = 100_000;
const MAX_XML_DEPTH: usize = 32;

/// The items on every page of a list, for a call that must see all of it, such as
/// [`Api::find`](super::Api::find). `page` gets what the page before it gave as its successor.
pub async fn every_page<T, F>(mut page: impl FnMut(Option<String>) -> F) -> ApiResult<Vec<T>>
where
    F: Future<Output = ApiResult<(Vec<T>, Option<String>)>>,
{
    let (mut all, mut seen, mut next) = (Vec::new(), HashSet::new(), None);
    loop {
        let items;
        (items, next) = page(next).await?;
        all.extend(items);
        let Some(token) = &next else { return Ok(all) };
        if seen.len() >= MAX_PAGES || !seen.insert(token.clone()) {
            return Err(ApiError::fatal("the cloud's list never ends")
                .help("check the provider's endpoint"));
        }
    }
}

/// Why [`parse_json_reply`] refused a reply. It quotes none of it, as a reply may hold secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadJson {
    /// It is not JSON, or it nests too deeply.
    Malformed,
    /// It holds more than [`MAX_REPLY_VALUES`].
    TooManyValues,
}

impl fmt::Display for BadJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => f.write_str("the reply is not JSON"),
            Self::TooManyValues => write!(f, "the reply holds more than {MAX_REPLY_VALUES} values"),
        }
    }
}

impl std::error::Error for BadJson {}

/// Parses a cloud's reply. One with more than [`MAX_REPLY_VALUES`] is refused before any of it is built.
pub fn parse_json_reply(body: &[u8]) -> Result<Json, BadJson> {
    // Each value takes a byte at least, so most replies need no counting.
    if body.len() > MAX_REPLY_VALUES && has_more_values_than(MAX_REPLY_VALUES, body) {
        return Err(BadJson::TooManyValues);
    }
    serde_json::from_slice(body).map_err(|_| BadJson::Malformed)
}

/// Every value but the outermost follows a comma, or is the first in its array or object.
fn has_more_values_than(limit: usize, json: &[u8]) -> bool {
    let (mut values, mut is_in_string, mut has_just_opened) = (1, false, false);
    let mut bytes = json.iter();
    while let Some(&byte) = bytes.next() {
        if is_in_string {
            if byte == b'\\' {
                bytes.next();
            }
            is_in_string = byte != b'"';
        } else if !byte.is_ascii_whitespace() {
            if byte == b',' || (has_just_opened && !matches!(byte, b']' | b'}')) {
                values += 1;
            }
            if values > limit {
                return true;
            }
            has_just_opened = matches!(byte, b'[' | b'{');
            is_in_string = byte == b'"';
        }
    }
    false
}

/// Refuses XML that nests too deeply to be given to a parser that recurses, or that has more than
/// [`MAX_REPLY_VALUES`] nodes.
pub fn check_xml_depth(text: &str) -> Result<()> {
    if is_plainly_small(text) {
        return Ok(());
    }
    let (mut depth, mut nodes) = (0_usize, 0_usize);
    for token in Tokenizer::from(text) {
        match token? {
            Token::ElementEnd { end: ElementEnd::Open, .. } => depth += 1,
            Token::ElementEnd { end: ElementEnd::Close(..), .. } => depth = depth.saturating_sub(1),
            Token::ElementEnd { .. } => {}
            _ => nodes += 1,
        }
        if nodes > MAX_REPLY_VALUES {
            return Err(Error::new(format!("it holds more than {MAX_REPLY_VALUES} nodes")));
        }
        if depth > MAX_XML_DEPTH {
            return Err(Error::new(format!("it nests more than {MAX_XML_DEPTH} deep")));
        }
    }
    Ok(())
}

/// Whether a glance at its tags shows that it is within both limits, so that a cloud's usual reply
/// is tokenized only once. It errs towards too deep, and gives up where a `<` may be no tag.
fn is_plainly_small(text: &str) -> bool {
    // No node takes fewer than two bytes on average.
    if text.len() > 2 * MAX_REPLY_VALUES {
        return false;
    }
    let mut depth = 0_usize;
    for (position, tag) in text.split('<').skip(1).enumerate() {
        let is_empty =
            || tag.split('>').next().is_some_and(|it| it.ends_with('/') && !it.contains('='));
        match tag.as_bytes().first() {
            Some(b'?') if position == 0 => {}
            Some(b'?' | b'!') => return false,
            Some(b'/') => depth = depth.saturating_sub(1),
            _ if is_empty() => {}
            _ if depth == MAX_XML_DEPTH => return false,
            _ => depth += 1,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use super::*;

    fn follow(
        next: impl Fn(Option<&str>) -> Option<&'static str>,
    ) -> ApiResult<Vec<Option<String>>> {
        let pages = every_page(|page| {
            let next = next(page.as_deref()).map(str::to_owned);
            async { Ok((vec![page], next)) }
        });
        match pin!(pages).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(all) => all,
            Poll::Pending => panic!("nothing waits"),
        }
    }

    #[test]
    fn pages_are_followed_to_the_end_and_never_in_a_circle() {
        assert_eq!(follow(|page| page.is_none().then_some("2")).unwrap(), [None, Some("2".into())]);
        let circle = follow(|page| Some(if page == Some("a") { "b" } else { "a" }));
        assert!(circle.unwrap_err().error.message().contains("never ends"));
    }

    #[test]
    fn values_are_counted_and_not_what_looks_like_them_in_a_string() {
        let cases = [
            ("[0, 0]", 3),
            (r#"{ "a": [ ], "b": { }, "c": [[null]] }"#, 6),
            (r#"["a,[{b", "\",,", "\\", 0]"#, 5),
        ];
        for (json, values) in cases {
            assert!(!has_more_values_than(values, json.as_bytes()), "{json}");
            assert!(has_more_values_than(values - 1, json.as_bytes()), "{json}");
        }
    }

    #[test]
    fn a_reply_is_parsed_up_to_the_limit_and_refused_past_it() {
        let zeros =
            |count: usize| parse_json_reply(format!("[{}0]", "0,".repeat(count - 1)).as_bytes());
        assert_eq!(zeros(MAX_REPLY_VALUES - 1).unwrap()[MAX_REPLY_VALUES - 2], 0);
        assert_eq!(zeros(MAX_REPLY_VALUES), Err(BadJson::TooManyValues));
        for body in ["", "<html>", "[0,", "\"\\", &"[".repeat(100_000)] {
            assert_eq!(parse_json_reply(body.as_bytes()), Err(BadJson::Malformed));
        }
    }

    #[test]
    fn xml_with_too_many_nodes_is_refused() {
        let wide = format!("<a>{}</a>", "<b/>".repeat(MAX_REPLY_VALUES));
        assert!(check_xml_depth(&wide).unwrap_err().message().contains("1000000 nodes"));
    }

    #[test]
    fn depth_counts_elements_and_not_what_looks_like_their_ends() {
        for open in [
            "<a>",
            "<a b='/>'>",
            "<a><!-- </a> -->",
            "<a><![CDATA[</a>]]>",
            "<a><b/>",
            "<a><?b </a> ?>",
        ] {
            let nested = |depth| check_xml_depth(&(open.repeat(depth) + &"</a>".repeat(depth)));
            assert_eq!(nested(32), Ok(()), "{open}");
            assert!(nested(33).unwrap_err().message().contains("32 deep"), "{open}");
        }
    }
}
