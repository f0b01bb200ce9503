//! Real providers.

use std::collections::HashSet;
use std::sync::Arc;

use rmpv::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::process::fixture::{Script, holds, object, packed};
use crate::process::{Client, fetch_schema};
use crate::protocol::messages::*;
use crate::schema::{Block, Content, Nesting, ProviderSchema, Type};
use crate::testing::binary;

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_schema_is_read_in_protocol_5() {
    let tls = binary("tls");
    let schema = fetch_schema(&tls).await.unwrap();
    assert!(schema.capabilities.is_schema_call_optional && schema.capabilities.plans_deletes);
    assert!(schema.data_sources["tls_public_key"].is_data_source);
    assert!(matches!(schema.settings.block.fields["proxy"].content, Content::Blocks { .. }));

    let key = &schema.resources["tls_private_key"];
    assert_eq!(
        (key.name.as_str(), key.version, key.identity_version),
        ("tls_private_key", 1, None)
    );
    let (algorithm, pem) = (&key.block.fields["algorithm"], &key.block.fields["private_key_pem"]);
    assert!(algorithm.is_required && algorithm.prose.description.contains("RSA"));
    assert!(pem.is_computed && pem.is_sensitive && !pem.is_optional);
    assert_eq!(pem.content, Content::Typed(Type::String));
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_schema_is_read_in_protocol_6() {
    let helm = binary("helm");
    let schema = fetch_schema(&helm).await.unwrap();
    let fields = &schema.resources["helm_release"].block.fields;
    let Content::Attributes(Nesting::List, set) = &fields["set"].content else { panic!() };
    assert!(set.fields["name"].is_required);
    assert!(fields["set_wo"].is_write_only && !fields["set"].is_write_only);
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn an_object_goes_through_every_call_in_protocol_5() {
    let random = binary("random");
    let schema = fetch_schema(&random).await.unwrap();
    let kind = &schema.resources["random_integer"];
    let type_name = || kind.name.clone();
    let client = Client::direct(&random, false).await.unwrap();
    configure(&client, &schema, &[]).await;

    let config = object(&kind.block, &[("min", 7.into())]);
    let request =
        ValidateResourceConfigRequest { type_name: type_name(), config, ..Default::default() };
    let refusal = &client.call(&request).await.unwrap().diagnostics[0];
    assert_eq!(refusal.severity(), Severity::Error);
    let step = &refusal.attribute.as_ref().unwrap().steps[0];
    assert_eq!(step.selector, Some(Selector::AttributeName("max".to_owned())));

    let config = object(&kind.block, &[("min", 77.into()), ("max", 77.into())]);
    let request = PlanResourceChangeRequest {
        type_name: type_name(),
        prior_state: packed(&Value::Nil),
        proposed_new_state: config.clone(),
        config: config.clone(),
        ..Default::default()
    };
    let request = ApplyResourceChangeRequest {
        planned_state: client.call(&request).await.unwrap().planned_state,
        type_name: type_name(),
        prior_state: request.prior_state,
        config,
        ..Default::default()
    };
    let state = client.call(&request).await.unwrap().new_state;
    assert!(holds(&state.as_ref().unwrap().msgpack, "77"));

    let request = ReadResourceRequest {
        type_name: type_name(),
        current_state: state.clone(),
        ..Default::default()
    };
    assert_eq!(client.call(&request).await.unwrap().new_state, state);

    let json = br#"{"id":"77","min":77,"max":77,"result":77}"#.to_vec();
    let raw_state = Some(RawState { json, ..Default::default() });
    let request = UpgradeResourceStateRequest { type_name: type_name(), version: 0, raw_state };
    assert_eq!(client.call(&request).await.unwrap().upgraded_state, state);

    let id = "77,77,77".to_owned();
    let request = ImportResourceStateRequest { type_name: type_name(), id, ..Default::default() };
    assert_eq!(client.call(&request).await.unwrap().imported_resources[0].state, state);
    assert_eq!(client.call(&StopProviderRequest {}).await.unwrap().error, "");
    assert_eq!(client.close().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn both_protocols_know_the_calls_by_our_names() {
    for name in ["time", "helm"] {
        let binary = binary(name);
        let client = Client::direct(&binary, false).await.unwrap();
        macro_rules! refuses_an_unknown_type {
            ($($request:ident),*) => {$(
                let request = $request { type_name: "none".to_owned(), ..Default::default() };
                let diagnostics = client.call(&request).await.unwrap().diagnostics;
                assert!(diagnostics[0].summary.contains("Not Found"), "{diagnostics:?}");
            )*};
        }
        refuses_an_unknown_type!(
            ValidateResourceConfigRequest,
            ValidateDataResourceConfigRequest,
            UpgradeResourceStateRequest,
            UpgradeResourceIdentityRequest,
            ReadResourceRequest,
            PlanResourceChangeRequest,
            ApplyResourceChangeRequest,
            ImportResourceStateRequest,
            ReadDataSourceRequest
        );
        assert_eq!(client.call(&StopProviderRequest {}).await.unwrap().error, "");
    }
}

async fn configure(client: &Client, schema: &ProviderSchema, given: &[(&str, Value)]) {
    let config = object(&schema.settings.block, given);
    let request = ValidateProviderConfigRequest { config: config.clone() };
    assert_eq!(client.call(&request).await.unwrap().diagnostics, []);
    let terraform_version = "1.11.0".to_owned();
    let request = ConfigureProviderRequest { terraform_version, config, ..Default::default() };
    for diagnostic in client.call(&request).await.unwrap().diagnostics {
        assert_eq!(diagnostic.severity(), Severity::Warning, "{diagnostic:?}");
    }
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_panic_is_quoted_and_the_log_is_not() {
    let postgresql = binary("postgresql");
    let schema = fetch_schema(&postgresql).await.unwrap();
    let role = &schema.resources["postgresql_role"];
    let client = Client::direct(&postgresql, true).await.unwrap();
    // It has not been configured, so it has no server to ask.
    let request = ReadResourceRequest {
        type_name: role.name.clone(),
        current_state: object(&role.block, &[("id", "app".into())]),
        ..Default::default()
    };
    for _ in 0..2 {
        let error = client.call(&request).await.unwrap_err();
        let start = "the provider `postgresql` ended before it answered ReadResource \
                     (exit status: 2)\n    panic: ";
        assert!(error.message().starts_with(start), "{error}");
        assert!(error.message().contains(".go:") && !error.message().contains("@level"), "{error}");
    }
    assert!(client.close().await.iter().any(|line| line.contains("@level")));
}

/// How many blocks there are in and under `block`. Each distinct one goes into `distinct`.
fn count(block: &Arc<Block>, distinct: &mut HashSet<*const Block>) -> usize {
    distinct.insert(Arc::as_ptr(block));
    let nested = block.fields.values().map(|field| match &field.content {
        Content::Blocks { block, .. } | Content::Attributes(_, block) => count(block, distinct),
        Content::Typed(_) => 0,
    });
    1 + nested.sum::<usize>()
}

/// Both halves need this schema, which takes seconds to get.
#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn aws_has_its_blocks_shared_and_its_log_silenced() {
    let aws = binary("aws");
    let schema = fetch_schema(&aws).await.unwrap();
    let mut distinct = HashSet::new();
    let all: usize = schema.resources.values().map(|kind| count(&kind.block, &mut distinct)).sum();
    assert!(all > 70_000 && distinct.len() < all / 10, "{} of {all}", distinct.len());
    let parameter = &schema.resources["aws_ssm_parameter"];
    assert!(
        parameter.identity_version.is_some() && parameter.block.fields["value_wo"].is_write_only
    );
    assert!(schema.resources["aws_s3_bucket"].block.fields["acl"].prose.deprecation.is_some());

    let endpoint = serve_parameter("canary").await;
    for keeps_log in [true, false] {
        let script = Script::new(&format!(
            "export AWS_ENDPOINT_URL={endpoint} AWS_EC2_METADATA_DISABLED=true\n\
             export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null\n\
             unset AWS_PROFILE AWS_ENDPOINT_URL_SSM AWS_IGNORE_CONFIGURED_ENDPOINT_URLS\n\
             exec '{}' 2>\"$here/stderr\"",
            aws.display()
        ));
        let client = Client::direct(&script.path(), keeps_log).await.unwrap();
        let settings = [
            ("region", "us-east-1".into()),
            ("access_key", "dummy".into()),
            ("secret_key", "dummy".into()),
            ("skip_credentials_validation", true.into()),
            ("skip_requesting_account_id", true.into()),
        ];
        configure(&client, &schema, &settings).await;
        let kind = &schema.data_sources["aws_ssm_parameter"];
        let config = object(&kind.block, &[("name", "p".into())]);
        let request =
            ReadDataSourceRequest { type_name: kind.name.clone(), config, ..Default::default() };
        let reply = client.call(&request).await.unwrap();
        assert_eq!(reply.diagnostics, []);
        assert!(holds(&reply.state.unwrap().msgpack, "canary"));
        client.close().await;
        assert_eq!(script.read("stderr").contains("canary"), keeps_log);
    }
}

/// Answers every request as SSM's `GetParameter` would. Returns its address.
async fn serve_parameter(value: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let body = format!(r#"{{"Parameter":{{"Name":"p","Type":"SecureString","Value":"{value}"}}}}"#);
    let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            while socket.read_u8().await.unwrap() != b'}' {}
            socket.write_all(reply.as_bytes()).await.unwrap();
        }
    });
    address
}
