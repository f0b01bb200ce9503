//! Bounds on what a cloud answers, so that no reply can hang a run or overflow its stack.

use std::collections::HashSet;

use xmlparser::{ElementEnd, Token, Tokenizer};

use super::{ApiError, ApiResult};
use crate::{Error, Result};

/// The largest reply that a provider should read from a cloud.
pub const MAX_REPLY_BYTES: usize = 64 * 1024 * 1024;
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

/// Refuses XML that nests too deeply to be given to a parser that recurses.
pub fn check_xml_depth(text: &str) -> Result<()> {
    let mut depth = 0_usize;
    for token in Tokenizer::from(text) {
        match token? {
            Token::ElementEnd { end: ElementEnd::Open, .. } => depth += 1,
            Token::ElementEnd { end: ElementEnd::Close(..), .. } => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_XML_DEPTH {
            return Err(Error::new(format!("it nests more than {MAX_XML_DEPTH} deep")));
        }
    }
    Ok(())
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
    fn depth_counts_elements_and_not_what_looks_like_their_ends() {
        for open in ["<a>", "<a b='/>'>", "<a><!-- </a> -->", "<a><![CDATA[</a>]]>", "<a><b/>"] {
            let nested = |depth| check_xml_depth(&(open.repeat(depth) + &"</a>".repeat(depth)));
            assert_eq!(nested(32), Ok(()), "{open}");
            assert!(nested(33).unwrap_err().message().contains("32 deep"), "{open}");
        }
    }
}
