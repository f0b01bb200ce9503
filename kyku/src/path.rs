//! Where a value sits in a request, and the patterns that lifecycle tables use.

use std::fmt;

use crate::Json;

/// One step of a [`KeyPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    /// A key of an object.
    Key(String),
    /// A position in a list.
    Index(usize),
}

/// The place of a value in a request: `public_net.enable_ipv6`, `rules[2].port`.
///
/// A *pattern* is dotted text, in which `*` is any one key or position and `**` any number of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyPath(Vec<Segment>);

impl KeyPath {
    /// The path of these dotted keys.
    pub fn dotted(keys: &str) -> Self {
        Self(
            keys.split('.')
                .filter(|key| !key.is_empty())
                .map(|key| Segment::Key(key.to_owned()))
                .collect(),
        )
    }

    /// The steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// This path, one key deeper.
    #[must_use]
    pub fn key(&self, key: &str) -> Self {
        self.join(Segment::Key(key.to_owned()))
    }

    /// This path, one list position deeper.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.join(Segment::Index(index))
    }

    fn join(&self, segment: Segment) -> Self {
        let mut segments = Vec::with_capacity(self.0.len() + 1);
        segments.extend_from_slice(&self.0);
        segments.push(segment);
        Self(segments)
    }

    /// Whether the whole path matches `pattern`.
    pub fn matches(&self, pattern: &str) -> bool {
        matches(&self.0, pattern, false)
    }

    /// Whether the path matches `pattern`, or lies inside something that does.
    pub fn is_within(&self, pattern: &str) -> bool {
        matches(&self.0, pattern, true)
    }

    /// The value at this path.
    pub fn find<'a>(&self, root: &'a Json) -> Option<&'a Json> {
        self.0.iter().try_fold(root, |json, segment| match segment {
            Segment::Key(key) => json.get(key),
            Segment::Index(index) => json.get(index),
        })
    }
}

fn matches(path: &[Segment], pattern: &str, allow_deeper: bool) -> bool {
    if pattern.is_empty() {
        return allow_deeper || path.is_empty();
    }
    let (word, rest) = pattern.split_once('.').unwrap_or((pattern, ""));
    if word == "**" && matches(path, rest, allow_deeper) {
        return true;
    }
    let Some((first, inner)) = path.split_first() else {
        return false;
    };
    match (word, first) {
        ("**", _) => matches(inner, pattern, allow_deeper),
        ("*", _) => matches(inner, rest, allow_deeper),
        (_, Segment::Key(key)) => key == word && matches(inner, rest, allow_deeper),
        (_, Segment::Index(index)) => {
            word.parse() == Ok(*index) && matches(inner, rest, allow_deeper)
        }
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if key.is_empty() || key.contains(['.', '[', ' ']) => {
                    write!(f, "[{key:?}]")?
                }
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_paths_or_their_insides() {
        let path = KeyPath::dotted("spec.containers").index(1).key("limits").key("nvidia.com/gpu");
        assert_eq!(path.to_string(), r#"spec.containers[1].limits["nvidia.com/gpu"]"#);
        for pattern in
            ["spec.containers.*.limits.*", "**.limits.*", "spec.**", "spec.containers.1.**"]
        {
            assert!(path.matches(pattern), "{pattern}");
        }
        for pattern in ["", "spec", "**.containers", "spec.*.*"] {
            assert!(!path.matches(pattern) && path.is_within(pattern), "{pattern}");
        }
        for pattern in ["spe", "containers", "spec.containers.0", "**.requests"] {
            assert!(!path.is_within(pattern), "{pattern}");
        }
    }
}
