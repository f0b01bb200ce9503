//! The life cycle on real providers that need no server.

use std::cell::RefCell;

use kyku::Json;
use kyku::data::Data;
use kyku::provider::plugin::{Applied, Held, Planned, Session as _};
use kyku::provider::{KeyPath, Kind};
use serde_json::json;

use crate::process::{Client, fetch_schema};
use crate::schema::{Origin, ProviderSchema, Schema, Table};
use crate::session::Session;
use crate::testing;
use crate::value::samples::given;

struct Provider {
    session: Session,
    schema: ProviderSchema,
}

/// Generated code builds a table in a plain function, which can capture nothing.
fn table(schema: &Schema) -> &'static Table {
    thread_local!(static NEXT: RefCell<Schema> = RefCell::default());
    NEXT.set(schema.clone());
    let table = Box::leak(Box::new(Table::new(|| NEXT.take())));
    assert_eq!(table.schema().name, schema.name);
    table
}

impl Provider {
    async fn start(name: &str) -> Self {
        let provider = Self::unconfigured(name).await;
        provider.session.configure(&Data::default()).await.unwrap();
        provider
    }

    async fn unconfigured(name: &str) -> Self {
        let binary = testing::binary(name);
        let schema = fetch_schema(&binary).await.unwrap();
        let origin = Box::leak(Box::new(Origin {
            address: format!("registry.opentofu.org/hashicorp/{name}").leak(),
            version: "1.0.0",
            capabilities: schema.capabilities,
            settings: table(&schema.settings),
            lock: "",
        }));
        let client = Client::direct(&binary, false).await.unwrap();
        let session = Session::new(client, origin).await.unwrap();
        Self { session, schema }
    }

    fn kind(&self, name: &'static str) -> &'static Kind {
        let schema = match name.strip_prefix("data.") {
            Some(name) => &self.schema.data_sources[name],
            None => &self.schema.resources[name],
        };
        Box::leak(Box::new(Kind::of_plugin(name, table(schema))))
    }

    async fn plan(&self, kind: &'static Kind, prior: Option<&Held>, config: &Json) -> Planned {
        let config = given(config.clone());
        self.session.validate(kind, &config).await.unwrap();
        self.session.plan(kind, prior, &config, &[]).await.unwrap().0
    }

    async fn try_apply(&self, kind: &'static Kind, planned: Planned) -> Applied {
        self.session.apply(kind, planned, &self.session.ticket().await.unwrap()).await
    }

    async fn apply(&self, kind: &'static Kind, planned: Planned) -> Option<Held> {
        match self.try_apply(kind, planned).await {
            Applied::Answered { object, error: None, .. } => object,
            Applied::Answered { error: Some(error), .. } | Applied::Unanswered(error) => {
                panic!("{error}")
            }
        }
    }

    async fn create(&self, kind: &'static Kind, config: &Json) -> Held {
        let planned = self.plan(kind, None, config).await;
        assert!(planned.is_change && planned.prior.is_null() && planned.replacing.is_empty());
        self.apply(kind, planned).await.unwrap()
    }

    /// As a later run does it: upgrade, read, plan.
    async fn plan_again(&self, kind: &'static Kind, stored: &Held, config: &Json) -> Planned {
        let (upgraded, _) = self.session.upgrade(kind, stored).await.unwrap();
        let (read, _) = self.session.read(kind, &upgraded).await.unwrap();
        self.plan(kind, Some(&read.unwrap()), config).await
    }
}

fn text<'a>(object: &'a Data, name: &str) -> &'a str {
    object.get(name).and_then(Data::clear).and_then(Json::as_str).unwrap()
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn an_unchanged_key_plans_nothing() {
    let tls = Provider::start("tls").await;
    let (kind, config) = (tls.kind("tls_private_key"), json!({ "algorithm": "ED25519" }));
    let key = tls.create(kind, &config).await;
    let planned = tls.plan_again(kind, &key, &config).await;
    assert!(!planned.is_change && planned.attributes == key.attributes);
    assert!(!key.attributes.has_secret());

    let refused = tls.session.import(kind, "any").await.unwrap_err();
    assert!(refused.message().starts_with("Resource Import Not Implemented"), "{refused}");
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_legacy_providers_defaults_and_a_write_only_value_are_no_change() {
    // A plan opens no connection, so this stands in for the server.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = json!({ "host": "127.0.0.1", "port": server.local_addr().unwrap().port() });
    let postgresql = Provider::unconfigured("postgresql").await;
    postgresql.session.configure(&given(settings)).await.unwrap();
    let kind = postgresql.kind("postgresql_role");
    let config = |password: &str| json!({ "name": "app", "password_wo": { "secret": password }, "password_wo_version": 1 });
    let mut attributes = postgresql.plan(kind, None, &config("canary")).await.attributes;
    assert_eq!(attributes.get("connection_limit"), Some(&given(json!(-1))));
    assert_eq!(attributes.get("password_wo"), None);

    attributes.set(KeyPath::dotted("id").segments(), Some(given(json!("app"))));
    let role = Held { attributes, memory: given(json!({ "schemaVersion": 0 })) };
    let (role, _) = postgresql.session.upgrade(kind, &role).await.unwrap();
    assert!(!postgresql.plan(kind, Some(&role), &config("another")).await.is_change);

    let (planned, _) = postgresql.session.plan_delete(kind, &role).await.unwrap();
    assert!(planned.is_change && planned.attributes.is_null());
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_new_length_replaces_a_password_unless_it_is_ignored() {
    let random = Provider::start("random").await;
    let kind = random.kind("random_password");
    let password = random.create(kind, &json!({ "length": "9" })).await;
    assert_eq!(text(&password.attributes, "result").len(), 9);

    for length in [json!(12), json!("?")] {
        let planned = random.plan_again(kind, &password, &json!({ "length": length })).await;
        assert_eq!(planned.replacing, [KeyPath::dotted("length")]);
        let outcome = random.try_apply(kind, planned).await;
        assert!(matches!(outcome, Applied::Answered { object: None, error: Some(_), .. }));
    }

    let longer = given(json!({ "length": 12 }));
    for pattern in ["length", "*"] {
        let ignored = [pattern.to_owned()];
        let (planned, _) =
            random.session.plan(kind, Some(&password), &longer, &ignored).await.unwrap();
        assert!(!planned.is_change, "{pattern}");
    }
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn validation_names_the_field_in_errors_and_warnings() {
    let random = Provider::start("random").await;
    let kind = random.kind("random_password");
    let error = random.session.validate(kind, &given(json!({ "length": -1 }))).await.unwrap_err();
    let message = "`length`: Invalid Attribute Value: Attribute length value must be at least 1";
    assert!(error.message().starts_with(message) && error.next_step().is_some(), "{error}");

    let deprecated = given(json!({ "length": "?", "number": true }));
    let ((), warnings) = random.session.validate(kind, &deprecated).await.unwrap();
    assert!(warnings[0].message().starts_with("`number`: Attribute Deprecated"), "{warnings:?}");
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn an_unreadable_secret_on_both_sides_is_no_change() {
    let random = Provider::start("random").await;
    let kind = random.kind("random_pet");
    let mut pet = random.create(kind, &json!({ "prefix": { "secret": "canary" } })).await;
    pet.attributes.set(KeyPath::dotted("prefix").segments(), Some(given(json!("sealed"))));
    assert!(!random.plan_again(kind, &pet, &json!({ "prefix": "sealed" })).await.is_change);
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn big_numbers_and_composed_text_come_back_unchanged() {
    let random = Provider::start("random").await;
    let (kind, big) = (random.kind("random_integer"), (1_i64 << 62) + 1);
    let config = json!({ "min": big, "max": big, "keepers": { "name": "e\u{301}" } });
    let integer = random.create(kind, &config).await;
    assert_eq!(integer.attributes.get("result"), Some(&given(json!(big))));
    assert!(!random.plan_again(kind, &integer, &config).await.is_change);
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn an_older_schema_is_upgraded_and_a_newer_one_refused() {
    let random = Provider::start("random").await;
    let kind = random.kind("random_password");
    let stored = |version| Held {
        attributes: given(json!({
            "id": "none", "length": 4, "result": { "secret": "abcd" }, "number": true,
            "lower": true, "upper": true, "special": true,
            "min_lower": 0, "min_upper": 0, "min_numeric": 0, "min_special": 0,
        })),
        memory: given(json!({ "schemaVersion": version, "providerVersion": "0.1.0" })),
    };
    let (upgraded, _) = random.session.upgrade(kind, &stored(0)).await.unwrap();
    assert_eq!(text(&upgraded.attributes, "result"), "abcd");
    assert!(text(&upgraded.attributes, "bcrypt_hash").starts_with("$2a$"));
    assert_eq!(upgraded.memory, given(json!({ "schemaVersion": 3, "providerVersion": "1.0.0" })));
    assert!(!random.plan_again(kind, &upgraded, &json!({ "length": 4 })).await.is_change);

    // With the provider gone, only what needs no call can be answered.
    random.session.close().await;
    assert_eq!(random.session.upgrade(kind, &upgraded).await.unwrap().0, upgraded);
    let error = random.session.upgrade(kind, &stored(9)).await.unwrap_err();
    assert!(error.message().starts_with("the object in state is from a newer provider"), "{error}");
    assert!(random.session.upgrade(kind, &stored(3)).await.is_err());
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn an_imported_object_is_read_and_then_updated_in_place() {
    let time = Provider::start("time").await;
    let kind = time.kind("time_offset");
    let id = "2020-02-12T06:36:13Z,0,0,1,0,0,0";
    let imported = time.session.import(kind, id).await.unwrap().0.unwrap();
    assert_eq!(text(&imported.attributes, "rfc3339"), "2020-02-13T06:36:13Z");

    // It is imported with empty triggers, which to this provider are not the same as none.
    let planned = time.plan_again(kind, &imported, &json!({ "offset_days": 2 })).await;
    assert_eq!(planned.replacing, [KeyPath::dotted("triggers")]);

    let config = json!({ "offset_days": 2, "triggers": {} });
    let planned = time.plan_again(kind, &imported, &config).await;
    assert!(planned.is_change && planned.replacing.is_empty());
    let updated = time.apply(kind, planned).await.unwrap();
    assert_eq!(text(&updated.attributes, "rfc3339"), "2020-02-14T06:36:13Z");

    let error = time.session.import(kind, "no id").await.unwrap_err();
    assert!(error.next_step().unwrap().contains("by what id"), "{error}");
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn a_file_is_made_looked_up_deleted_and_then_gone() {
    let local = Provider::start("local").await;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("made");
    let (kind, source) = (local.kind("local_file"), local.kind("data.local_file"));
    let config = json!({ "filename": path, "content": "hello" });
    let file = local.create(kind, &config).await;

    let arguments = given(json!({ "filename": path }));
    local.session.validate(source, &arguments).await.unwrap();
    let (found, _) = local.session.look_up(source, &arguments).await.unwrap();
    assert_eq!(text(&found, "content"), "hello");

    let below_a_file = json!({ "filename": path.join("below"), "content": "" });
    let failed = local.try_apply(kind, local.plan(kind, None, &below_a_file).await).await;
    assert!(matches!(failed, Applied::Answered { object: None, error: Some(_), .. }));

    let (planned, _) = local.session.plan_delete(kind, &file).await.unwrap();
    assert!(planned.is_change && planned.attributes.is_null() && planned.prior == file.attributes);
    assert_eq!(local.apply(kind, planned).await, None);
    assert!(!path.exists());
    assert_eq!(local.session.read(kind, &file).await.unwrap().0, None);
    assert!(local.session.look_up(source, &arguments).await.is_err());

    let planned = local.plan(kind, None, &config).await;
    local.session.close().await;
    assert!(matches!(local.try_apply(kind, planned).await, Applied::Unanswered(_)));
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn protocol_6_reads_a_dynamic_value_and_upgrades_an_identity() {
    let kubernetes = Provider::unconfigured("kubernetes").await;
    let kind = kubernetes.kind("kubernetes_manifest");
    let mut manifest = json!({ "apiVersion": "v1", "metadata": { "name": "?", "labels": null } });
    let config = given(json!({ "manifest": manifest }));
    let error = kubernetes.session.validate(kind, &config).await.unwrap_err();
    assert!(error.message().starts_with("`manifest.kind`: "), "{error}");
    manifest["kind"] = json!("ConfigMap");
    kubernetes.session.validate(kind, &given(json!({ "manifest": manifest }))).await.unwrap();

    let kind = kubernetes.kind("kubernetes_config_map_v1");
    let stored = |version| Held {
        attributes: given(json!({ "id": "default/app", "metadata": [{ "name": "app" }] })),
        memory: given(json!({
            "schemaVersion": 0,
            "identity": { "version": version, "value": { "name": "app", "namespace": "default" } },
        })),
    };
    let (upgraded, _) = kubernetes.session.upgrade(kind, &stored(0)).await.unwrap();
    let at = |path| upgraded.memory.at(&KeyPath::dotted(path)).and_then(Data::clear);
    assert_eq!(at("identity.version"), Some(&json!(1)));
    assert_eq!(at("identity.value.name"), Some(&json!("app")));
    let error = kubernetes.session.upgrade(kind, &stored(9)).await.unwrap_err();
    assert!(error.message().contains("version 9 of the identity"), "{error}");
}
