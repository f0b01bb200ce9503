//! Paths and queries in which ids and names stay text.

use std::fmt::{self, Display};

use kyku::provider::{ApiError, ApiResult};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// All but the characters that mean nothing in any part of a URL.
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// `@` is plain in a path, where clouds expect it in e-mail addresses and for a zone's apex.
const IN_SEGMENT: &AsciiSet = &IN_QUERY.remove(b'@');

/// A path and query, relative to a client's base address.
///
/// Only `'static` text is taken as URL syntax. Anything else becomes exactly one segment or one
/// query value, whatever it holds.
///
/// ```
/// let path = kyku_http::Path::new("servers").segment("a/b?c").join("actions").query("name", "x&y");
/// assert_eq!(path.to_string(), "/servers/a%2Fb%3Fc/actions?name=x%26y");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Path {
    path: String,
    query: String,
    /// A segment that no escaping can protect: servers resolve `..` even when it is encoded.
    refused: Option<String>,
}

impl Path {
    /// A path of fixed segments, such as `"v2/droplets"`.
    pub fn new(fixed: &'static str) -> Self {
        Self::default().join(fixed)
    }

    /// Adds fixed segments.
    pub fn join(mut self, fixed: &'static str) -> Self {
        for segment in fixed.split('/').filter(|segment| !segment.is_empty()) {
            self.path.push('/');
            self.path.push_str(segment);
        }
        self
    }

    /// Adds one segment. If it is empty, `.` or `..`, sending the request fails.
    pub fn segment(mut self, text: impl Display) -> Self {
        let text = text.to_string();
        self.path.push('/');
        self.path.extend(utf8_percent_encode(&text, IN_SEGMENT));
        if matches!(text.as_str(), "" | "." | "..") {
            self.refused = Some(text);
        }
        self
    }

    /// Adds each `/`-separated piece as a [segment](Self::segment), for ids that are paths.
    pub fn segments(self, text: &str) -> Self {
        text.split('/').fold(self, Self::segment)
    }

    /// Adds `:verb` to the last segment, as Google's custom methods need.
    pub fn verb(mut self, verb: &'static str) -> Self {
        self.path.push(':');
        self.path.push_str(verb);
        self
    }

    /// Adds `key=value` to the query.
    pub fn query(self, key: &'static str, value: impl Display) -> Self {
        let mut path = self.flag(key);
        path.query.push('=');
        path.query.extend(utf8_percent_encode(&value.to_string(), IN_QUERY));
        path
    }

    /// Adds `key=value` to the query, if there is a value.
    pub fn query_opt(self, key: &'static str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.query(key, value),
            None => self,
        }
    }

    /// Adds a query key that has no value.
    pub fn flag(mut self, key: &'static str) -> Self {
        self.query.push(if self.query.is_empty() { '?' } else { '&' });
        self.query.push_str(key);
        self
    }

    /// The whole URL. `base` has no final slash.
    pub(crate) fn under(&self, base: &str) -> ApiResult<String> {
        match &self.refused {
            Some(text) => Err(ApiError::fatal(format!("{text:?} cannot be an id or a name"))
                .help("give the id or name that the cloud shows for the object")),
            None => Ok(format!("{base}{self}")),
        }
    }

    pub(crate) fn without_query(&self) -> &str {
        &self.path
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path, self.query)
    }
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;

    use super::*;

    #[test]
    fn any_text_stays_one_segment_and_one_value() {
        for text in ["a/b", "../x", "a?b=c", "a#b", "%2e%2e", "a\\b", "a b+c", "ü\r\n", "a:b", "&="]
        {
            let path = Path::new("things").segment(text).join("actions").query("name", text);
            let url = url::Url::parse(&path.under("http://127.0.0.1/v1").unwrap()).unwrap();
            let segments = url.path_segments().unwrap();
            let segments: Vec<_> =
                segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
            assert_eq!(segments, ["v1", "things", text, "actions"]);
            assert_eq!(url.query_pairs().collect::<Vec<_>>(), [("name".into(), text.into())]);
        }
    }

    #[test]
    fn segments_that_would_move_the_path_are_refused() {
        for text in ["", ".", ".."] {
            assert!(Path::new("things").segment(text).join("x").under("http://a").is_err());
        }
        assert!(Path::new("").segments("a/../b").under("http://a").is_err());
    }
}
