//! Custom resources, driven through the provider interface as the engine drives them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use kyku::__private::Address;
use kyku::Json;
use kyku::prelude::*;
use kyku::provider::{
    Api, ApiError, ApiResult, Connect, Create, Kind, Mark, Object, OnChange, Step, Target, Token,
    Tokens, Update, async_trait,
};
use serde_json::json;

use crate::toy::{attempt, declare};

kyku::choice! {
    enum Plan {
        Free = "free",
        Paid = "paid",
    }
}

#[derive(Resource)]
#[resource(custom, outputs = AccountOutputs)]
struct Account {
    #[resource(replace)]
    login: String,
    #[resource(default = "free")]
    plan: Plan,
    home: Option<PathBuf>,
    password: Secret<String>,
    #[resource(default)]
    notes: BTreeMap<String, Text>,
}

#[derive(Clone, Outputs)]
struct AccountOutputs {
    #[resource(fixed)]
    number: Output<u32>,
    summary: Output<String>,
    key: Secret<String>,
}

impl Handler for Account {
    async fn create(self, report: &mut Report<Self>) -> Result<String> {
        assert!(self.login != "panics", "no such luck");
        report.set_all(AccountOutputs {
            number: Output::known(7),
            summary: Output::known(format!("{} {:?}", self.plan, self.home)),
            key: self.password.map(|password| password + "-key"),
        })?;
        if self.login == "misspells" {
            report.set("numbr", 1)?;
        }
        Ok(format!("id-{}", self.login))
    }

    async fn read(self, id: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        self.password.expose().map_err(|error| error.context("logging in"))?;
        match id {
            "gone" => Ok(None),
            "down" => Err(Error::new("no answer")),
            _ => Ok(Some(Self { plan: Plan::Paid, home: None, ..self })),
        }
    }

    async fn update(self, _: &str, previous: Self, report: &mut Report<Self>) -> Result<()> {
        let note = self.notes["why"].expose()?;
        report.set_secret(
            "summary",
            format!("{} {} to {}: {note}", previous.login, previous.plan, self.plan),
        )
    }

    async fn delete(self, id: &str) -> Result<()> {
        Err(Error::new(format!("deleting {id} of {}", self.login)))
    }
}

struct NoTokens;

#[async_trait]
impl Tokens for NoTokens {
    async fn fetch(&self, _: &kyku::provider::ClusterConnection) -> ApiResult<Token> {
        Err(ApiError::fatal("no clusters"))
    }
}

fn now<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("nothing here waits"),
    }
}

fn connect() -> (Arc<dyn Api>, &'static Kind) {
    let declared = declare(|stack, _| drop(stack.handler::<Account>()));
    let provider = &declared.0.providers[1].provider;
    let api = now(provider.connect(Connect::new(Json::Null, Arc::new(NoTokens)))).unwrap();
    (api, provider.kinds()[0])
}

fn mark() -> Mark {
    Mark::new("stack", &Address::parse("a").unwrap(), "token")
}

fn create(config: &Json) -> Result<Object, String> {
    let (api, kind) = connect();
    match now(api.create(&Create::new(kind, config, config, &mark()))).map(|it| it.step) {
        Ok(Step::Done(Some(object))) => Ok(object),
        Ok(other) => panic!("{other:?}"),
        Err(failure) => Err(failure.error.to_string()),
    }
}

fn read(id: &str, config: &Json) -> Result<Option<Json>, String> {
    let (api, kind) = connect();
    let found = now(api.read(&Target::new(kind, id, config)));
    found.map(|it| it.map(|object| object.config)).map_err(|it| it.error.message().to_owned())
}

#[test]
fn it_is_declared_in_any_scope_and_registers_its_handler_once() {
    let declared = declare(|stack, cloud| {
        stack.handler::<Account>();
        infra! { cloud =>
            let password = Secret::from_env("X");
            let first = resource Account { id: "a", login: "a", password, home: "/a" };
            resource Account { id: "b", login: "b", password: &first.key, notes: { n: &first.summary } };
        }
    });
    let keys: Vec<_> = declared.0.providers.iter().map(|entry| &*entry.key).collect();
    assert_eq!(keys, ["toy", "custom.Account"]);
    let (second, part) = (declared.lowered("b"), &declared.lowered("b").parts[0].1);
    assert_eq!(&*second.provider, "custom.Account");
    assert_eq!(Vec::from_iter(second.outputs.keys()), ["key", "number", "provider_id", "summary"]);
    assert!(format!("{:?}", part.body.get("notes")).contains("<a.summary>"));
    assert!(part.body.get("home").is_none());
}

#[test]
fn the_attributes_say_what_replaces_what_stays_and_what_is_secret() {
    let (_, kind) = connect();
    let replacing = kind.keys.iter().filter(|key| matches!(key.on_change, Some(OnChange::Replace)));
    assert_eq!(Vec::from_iter(replacing.map(|key| key.pattern)), ["login"]);
    let outputs = kind.attributes.iter().map(|it| (it.name, it.secret, it.changes_with.is_empty()));
    let expected = [("number", false, true), ("summary", false, false), ("key", true, false)];
    assert_eq!(Vec::from_iter(outputs), expected);
}

#[test]
fn create_gets_typed_fields_and_gives_typed_outputs() {
    let object = create(&json!({ "login": "a", "password": "pw", "home": "/a" })).unwrap();
    assert_eq!(object.id, "id-a");
    let outputs = json!({ "number": 7, "summary": "free Some(\"/a\")", "key": "pw-key" });
    assert_eq!(json!(object.attributes), outputs);
}

#[test]
fn a_panic_or_a_misspelt_output_is_an_error() {
    let error = |login| create(&json!({ "login": login, "password": "pw" })).unwrap_err();
    assert!(error("panics").starts_with("the handler panicked in `create`: no such luck"));
    assert!(error("misspells").ends_with("did you mean `number`?"));
}

#[test]
fn read_reports_only_what_the_handler_found_changed() {
    let config = json!({ "login": "a", "plan": "free", "home": "/a", "password": "pw" });
    assert_eq!(read("id", &config), Ok(Some(json!({ "plan": "paid", "home": null }))));
    assert_eq!(read("gone", &config), Ok(None));
    assert_eq!(read("down", &config), Err("no answer".to_owned()));
}

#[test]
fn without_its_encrypted_fields_it_is_unchecked_and_never_gone() {
    assert_eq!(read("gone", &json!({ "login": "a" })), Ok(Some(json!({}))));
    assert_eq!(read("gone", &json!({ "password": "pw" })), Ok(Some(json!({}))));
    let retyped = read("id", &json!({ "login": 1, "password": "pw" }));
    assert_eq!(retyped, Err("the stored `login` does not fit the field's type".to_owned()));
}

#[test]
fn update_reads_state_from_before_the_struct_had_its_fields() {
    let (api, kind) = connect();
    let config =
        json!({ "login": "a", "plan": "paid", "password": "pw", "notes": { "why": "more" } });
    let (previous, observed, mark) = (json!({ "dropped": 1 }), Object::default(), mark());
    let target = Target::new(kind, "id", &config);
    let step = now(api.update(&Update::new(target, "update", &[], &previous, &observed, &mark)));
    let Ok(Step::Done(Some(object))) = step else { panic!("{step:?}") };
    assert_eq!(json!(object.attributes), json!({ "summary": "a free to paid: more" }));
    assert!(object.secrets.contains("summary"));
}

#[test]
fn delete_gets_what_was_last_applied() {
    let (api, kind) = connect();
    let delete = |config: Json| {
        now(api.delete(&Target::new(kind, "id", &config), &Object::default())).unwrap_err().error
    };
    assert_eq!(delete(json!({ "login": "a" })).message(), "deleting id of a");
    assert_eq!(delete(json!({})).message(), "state has no `login` for this resource");
}

#[test]
fn two_types_of_one_name_are_refused() {
    mod other {
        use kyku::prelude::*;

        #[derive(Resource)]
        #[resource(custom)]
        pub struct Account;

        impl Handler for Account {
            async fn create(self, _: &mut Report<Self>) -> Result<String> {
                Ok(String::new())
            }
            async fn read(self, _: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
                Ok(None)
            }
            async fn update(self, _: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
                Ok(())
            }
            async fn delete(self, _: &str) -> Result<()> {
                Ok(())
            }
        }
    }
    let declared = attempt(|stack, _| {
        stack.handler::<Account>();
        stack.handler::<other::Account>();
    });
    assert_eq!(declared.errors(), ["two types of custom resource are named `Account`"]);
}
