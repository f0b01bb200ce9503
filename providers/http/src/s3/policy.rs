//! The statement of a bucket's policy that makes it public. Other statements are left as they are.

use kyku::Json;
use serde_json::json;

/// A bucket's policy. A bucket with none has no statements.
pub(super) struct Policy {
    bucket: String,
    document: Json,
}

impl Policy {
    pub fn new(bucket: &str, document: Option<Json>) -> Self {
        let document = document.unwrap_or_else(|| json!({ "Version": "2012-10-17" }));
        Self { bucket: bucket.to_owned(), document }
    }

    /// Whether anyone may read every object.
    pub fn is_public(&self) -> bool {
        items(self.document.get("Statement")).iter().any(|statement| self.opens(statement))
    }

    /// The document that makes the bucket public or not. `None` if no statement is left.
    pub fn with_public(&self, public: bool) -> Option<Json> {
        let mut statements = items(self.document.get("Statement")).to_vec();
        statements.retain(|statement| !self.opens(statement));
        statements.extend(public.then(|| {
            json!({
                "Sid": "KykuPublicRead",
                "Effect": "Allow",
                "Principal": "*",
                "Action": "s3:GetObject",
                "Resource": self.every_object(),
            })
        }));
        let mut document = self.document.as_object().filter(|_| !statements.is_empty())?.clone();
        document.insert("Statement".into(), statements.into());
        Some(document.into())
    }

    fn every_object(&self) -> String {
        format!("arn:aws:s3:::{}/*", self.bucket)
    }

    fn opens(&self, statement: &Json) -> bool {
        let names = |value: Option<&Json>, wanted: &[&str]| {
            let mut texts = items(value).iter().filter_map(Json::as_str);
            texts.any(|text| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(text)))
        };
        let principal = statement.get("Principal").map(|it| it.get("AWS").unwrap_or(it));
        names(statement.get("Effect"), &["Allow"])
            && names(principal, &["*"])
            && names(statement.get("Action"), &["s3:GetObject", "s3:Get*", "s3:*", "*"])
            && names(statement.get("Resource"), &[&self.every_object(), "*"])
            && statement.get("Condition").is_none()
    }
}

/// In a policy, a value means the same as a list of just that value.
fn items(value: Option<&Json>) -> &[Json] {
    match value {
        Some(Json::Array(items)) => items,
        Some(one) => std::slice::from_ref(one),
        None => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_the_statement_is_public_and_others_survive() {
        let open = json!({
            "Effect": "Allow", "Principal": { "AWS": ["*"] },
            "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::assets/*"],
        });
        let mut narrow = open.clone();
        narrow["Resource"] = json!("arn:aws:s3:::assets/logos/*");

        let policy = Policy::new("assets", Some(json!({ "Statement": [open, narrow] })));
        assert!(policy.is_public());
        let closed = policy.with_public(false);
        assert_eq!(closed, Some(json!({ "Statement": [narrow] })));
        assert!(!Policy::new("assets", closed).is_public());

        let opened = Policy::new("assets", Policy::new("assets", None).with_public(true));
        assert!(opened.is_public());
        assert_eq!(opened.with_public(false), None);
    }
}
