//! Resource names, and the links that stand for them.

use kyku::Json;

/// What follows the last `/`.
pub(crate) fn last(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The first `count` segments: four of a zonal name are `projects/P/zones/Z`.
pub(crate) fn leading(name: &str, count: usize) -> String {
    name.split('/').take(count).collect::<Vec<_>>().join("/")
}

/// A link from `projects/` on. Any other text is unchanged.
pub(crate) fn relative(link: &str) -> &str {
    let is_link = link.starts_with("https://") || link.starts_with("http://");
    let name = || link.get(link.find("/projects/")? + 1..);
    name().filter(|_| is_link).unwrap_or(link)
}

/// Shortens every link to a Compute object: requests take resource names, and replies give links.
pub(crate) fn shorten_links(json: &mut Json) {
    match json {
        Json::String(text) if text.contains("/compute/v1/projects/") => {
            *text = relative(text).to_owned();
        }
        Json::Array(items) => items.iter_mut().for_each(shorten_links),
        Json::Object(entries) => entries.values_mut().for_each(shorten_links),
        _ => {}
    }
}

/// Whether the cloud's spelling of a value means what was declared: a 64-bit number comes back
/// as text, and a link or a partial name as a whole name.
pub(crate) fn same_meaning(declared: &Json, observed: &Json) -> bool {
    match (declared, observed) {
        (Json::Number(declared), Json::Number(observed)) => declared.as_f64() == observed.as_f64(),
        (Json::Number(number), Json::String(text)) | (Json::String(text), Json::Number(number)) => {
            number.to_string() == *text
        }
        (Json::String(declared), Json::String(observed)) if observed.starts_with("projects/") => {
            let declared = relative(declared).trim_start_matches('/');
            observed == declared || observed.ends_with(&format!("/{declared}"))
        }
        _ => declared == observed,
    }
}

/// A whole number, whether it is written as one or as text.
pub(crate) fn whole(json: &Json) -> Option<u64> {
    json.as_u64().or_else(|| json.as_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const LINK: &str = "https://www.googleapis.com/compute/v1/projects/p/global/networks/n";

    #[test]
    fn only_compute_links_are_shortened() {
        let page = "https://example.com/projects/x";
        let mut reply = json!({ "a": [LINK], "description": page });
        shorten_links(&mut reply);
        assert_eq!(reply, json!({ "a": ["projects/p/global/networks/n"], "description": page }));
    }

    #[test]
    fn spellings_of_one_value_agree_and_others_do_not() {
        let name = json!("projects/p/global/networks/n");
        for declared in [LINK, "global/networks/n", "n"] {
            assert!(same_meaning(&json!(declared), &name), "{declared}");
        }
        assert!(!same_meaning(&json!("projects/q/global/networks/n"), &name));
        assert!(!same_meaning(&json!("b"), &json!("a/b")));
        assert!(same_meaning(&json!(20), &json!("20")) && same_meaning(&json!(1), &json!(1.0)));
        assert!(!same_meaning(&json!(20), &json!("21")));
    }
}
