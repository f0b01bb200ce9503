//! What a provider's log may not show, however it is masked later.

use kyku::Json;

/// Where AWS's providers, and those that use the SDK's own transport, log the body of a reply.
const REPLY_BODIES: [&str; 2] = ["http.response.body", "tf_http_res_body"];

/// A reply can hold a secret that this run does not know and so cannot mask, such as the value
/// that a write-only argument once had.
pub fn without_reply_body(line: String) -> String {
    if !REPLY_BODIES.iter().any(|key| line.contains(key)) {
        return line;
    }
    let Ok(Json::Object(mut entry)) = serde_json::from_str(&line) else {
        return "[a line with the body of a reply]".to_owned();
    };
    for key in REPLY_BODIES {
        if let Some(body) = entry.get_mut(key) {
            *body = "[redacted]".into();
        }
    }
    Json::Object(entry).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_body_of_a_reply_is_left_out() {
        for (line, shown) in [
            (
                r#"{"a":1,"http.response.body":"old"}"#,
                r#"{"a":1,"http.response.body":"[redacted]"}"#,
            ),
            (r#"{"tf_http_res_body":"cut o"#, "[a line with the body of a reply]"),
            (r#"{"http.request.body": "sent"}"#, r#"{"http.request.body": "sent"}"#),
        ] {
            assert_eq!(without_reply_body(line.to_owned()), shown);
        }
    }
}
