use super::*;
use crate::testing;

#[tokio::test]
async fn schemas_come_from_both_protocols() {
    for (name, resource) in [("tls", "tls_private_key"), ("helm", "helm_release")] {
        let Some(binary) = testing::binary(name) else { return };
        assert!(fetch_schema(&binary).await.unwrap().resources.contains_key(resource));
    }
}
