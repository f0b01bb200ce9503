//! Paths and queries in which a user's text stays one segment or one value.

use kyku::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A path on the API server, and then its query.
#[derive(Clone, Debug)]
pub(crate) struct Url(String);

impl Url {
    pub(crate) fn fixed(path: &'static str) -> Self {
        Self(path.to_owned())
    }

    /// Where an `apiVersion` is served.
    pub(crate) fn of_version(api_version: &str) -> Result<Self> {
        match api_version.split_once('/') {
            Some((group, version)) => Self::fixed("/apis").segment(group)?.segment(version),
            None => Self::fixed("/api").segment(api_version),
        }
    }

    /// The server decodes a path before routing it, so escaping alone would not do.
    pub(crate) fn segment(self, text: &str) -> Result<Self> {
        if !is_segment(text) {
            return Err(Error::new(format!("{text:?} cannot be a name in Kubernetes"))
                .help("use a name with no `/` or `%`"));
        }
        Ok(Self(format!("{}/{}", self.0, utf8_percent_encode(text, RESERVED))))
    }

    pub(crate) fn query(self, key: &str, value: &str) -> Self {
        let joint = if self.0.contains('?') { '&' } else { '?' };
        Self(format!("{}{joint}{key}={}", self.0, utf8_percent_encode(value, RESERVED)))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether the text can be one segment of a path.
pub(crate) fn is_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let url = Url::of_version("apps/v1").unwrap().segment("a b?c#d:e").unwrap();
        let url = url.query("continue", "x&y=z").query("limit", "1");
        assert_eq!(url.as_str(), "/apis/apps/v1/a%20b%3Fc%23d%3Ae?continue=x%26y%3Dz&limit=1");
        for name in ["", ".", "..", "web/scale", "%2e%2e"] {
            assert!(Url::fixed("/api").segment(name).is_err(), "{name}");
        }
        assert!(Url::of_version("apps/v1/namespaces").is_err());
    }
}
