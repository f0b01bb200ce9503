//! Stacks of custom resources, which need no cloud.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use kyku::prelude::*;
use kyku_tests::model::{self, Vertex};

use super::{Entry, variable};

pub const STACKS: &[Entry] = &[
    ("local/model", graph),
    ("local/witness", witness),
    ("local/vault", vault),
    ("local/team", team),
    ("local/reader", reader),
    ("local/terraform-reader", terraform_reader),
    ("local/settings", settings),
    ("local/lookalike", lookalike),
];

/// A vertex of the model, as a file that stands for a cloud's object.
#[derive(Resource)]
#[resource(custom)]
struct Node {
    #[resource(replace)]
    label: String,
    #[resource(replace)]
    generation: u32,
    note: u32,
    #[resource(replace)]
    hard: Vec<Text>,
    soft: Vec<Text>,
}

impl Node {
    fn object(&self) -> Result<model::Object> {
        let ids = |list: &[Text]| list.iter().map(Text::expose).collect::<Result<Vec<_>>>();
        Ok(model::Object {
            label: self.label.clone(),
            generation: self.generation,
            note: self.note,
            hard: ids(&self.hard)?,
            soft: ids(&self.soft)?,
        })
    }
}

impl Handler for Node {
    async fn create(self, _: &mut Report<Self>) -> Result<String> {
        let id = format!("{}-{}", self.label, fastrand::u64(..));
        model::put(Path::new("."), &id, &self.object()?).map_err(Error::new)?;
        Ok(id)
    }

    async fn read(self, id: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        Ok(model::objects(Path::new(".")).get(id).map(|found| Self { note: found.note, ..self }))
    }

    async fn update(self, id: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
        model::put(Path::new("."), id, &self.object()?).map_err(Error::new)
    }

    async fn delete(self, id: &str) -> Result<()> {
        model::delete(Path::new("."), id).map_err(Error::new)
    }
}

/// The vertices in `GRAPH`, each after those that it names.
fn graph(stack: &Stack, _: &str) -> Result<()> {
    let (scope, mut ids) = (stack.handler::<Node>(), BTreeMap::<String, Output<String>>::new());
    for Vertex { label, generation, note, hard, soft, beside } in
        serde_json::from_str::<Vec<Vertex>>(&variable("GRAPH"))?
    {
        let [hard, soft] = [hard, soft]
            .map(|labels| labels.iter().map(|label| Text::from(&ids[label])).collect::<Vec<_>>());
        let node = infra! { scope => resource Node { id: &label, label: &label, generation, note, hard, soft, create_before_destroy: beside } };
        ids.insert(label, node.provider_id.clone());
    }
    Ok(())
}

/// Each change logs its start and its end, and lasts for as long as the file `hold` exists.
#[derive(Resource)]
#[resource(custom)]
struct Witness {
    turn: String,
}

impl Witness {
    fn testify(&self) -> Result<()> {
        use std::io::Write;
        let mut log = fs::File::options().create(true).append(true).open("log")?;
        log.write_all(format!("start {}\n", self.turn).as_bytes())?;
        thread::sleep(Duration::from_millis(20));
        while fs::exists("hold")? {
            thread::sleep(Duration::from_millis(10));
        }
        Ok(log.write_all(format!("end {}\n", self.turn).as_bytes())?)
    }
}

impl Handler for Witness {
    async fn create(self, _: &mut Report<Self>) -> Result<String> {
        self.testify().map(|()| "witness".to_owned())
    }

    async fn read(self, _: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
        self.testify()
    }

    async fn delete(self, _: &str) -> Result<()> {
        self.testify()
    }
}

fn witness(stack: &Stack, stage: &str) -> Result<()> {
    infra! { stack.handler::<Witness>() => resource Witness { id: "witness", turn: stage }; }
    Ok(())
}

/// It does with its secret what `mood` says.
#[derive(Resource)]
#[resource(custom, outputs = SafeOutputs)]
struct Safe {
    content: Secret<String>,
    mood: String,
}

#[derive(Clone, Outputs)]
struct SafeOutputs {
    copy: Output<String>,
}

impl Handler for Safe {
    async fn create(self, report: &mut Report<Self>) -> Result<String> {
        let content = self.content.expose()?;
        match self.mood.as_str() {
            "panics" => panic!("cannot keep {content}"),
            "fails" => Err(Error::new(format!("cannot keep {content:?}"))),
            _ => report.set("copy", content).map(|()| self.mood),
        }
    }

    async fn read(self, _: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: &str, _: Self, report: &mut Report<Self>) -> Result<()> {
        report.set("copy", self.content.expose()?)
    }

    async fn delete(self, _: &str) -> Result<()> {
        Ok(())
    }
}

fn vault(stack: &Stack, stage: &str) -> Result<()> {
    if stage == "unregistered" {
        return Ok(());
    }
    let (scope, content) = (stack.handler::<Safe>(), Secret::from_env("CANARY"));
    infra! { scope =>
        if stage != "emptied" {
            let calm = resource Safe { id: "calm", content: &content, mood: "calm" };
            stack.output("copy", &calm.copy);
            stack.output("login", interpolate!("user:{content}"));
            stack.output("generated", Secret::generate("generated").version(if stage == "rotated" { 2 } else { 1 }));
            stack.output("plain", "hello");
        }
        if stage == "doubled" {
            resource Safe { id: "second", content: &content, mood: "second" };
        }
        if matches!(stage, "panics" | "fails") {
            resource Safe { id: "moody", content: &content, mood: stage };
        }
    }
    Ok(())
}

/// A stored secret, by each way that it can reach a resource, and a resource that it does not reach.
/// The stage's other words each add a resource of that id.
fn team(stack: &Stack, stage: &str) -> Result<()> {
    stack.name(if stage == "renamed" { "renamed" } else { "team" });
    #[cfg(feature = "aws")]
    stack.key_wrapper(kyku_aws::Kms::from_env());
    let (scope, token) = (stack.handler::<Safe>(), Secret::stored("token"));
    let generated = Secret::generate("own");
    let listed = Secret::new(vec![token.clone()]);
    let listed = Secret::<Vec<String>>::from_value(kyku::ToValue::to_value(&listed));
    infra! { scope =>
        resource Safe { id: "direct", content: &token, mood: "direct" };
        resource Safe { id: "in-text", content: interpolate!("Bearer {token}"), mood: "in-text" };
        resource Safe { id: "mapped", content: listed.map(|all| all.concat()), mood: "mapped" };
        resource Safe { id: "unreached", content: &generated, mood: "unreached" };
        for id in stage.split('+').filter(|word| !["base", "renamed"].contains(word)) {
            resource Safe { id, content: &token, mood: id };
        }
    }
    stack.output("login", interpolate!("user:{token}"));
    stack.output("plain", "hello");
    Ok(())
}

/// Reads the outputs of the `local/vault` whose state is in `OTHER`.
fn reader(stack: &Stack, stage: &str) -> Result<()> {
    let other = stack.other(variable("OTHER"));
    stack.output(
        "theirs",
        other.output::<String>(if stage == "misspelt" { "plan" } else { "plain" }),
    );
    stack.output("their_login", other.output::<String>("login"));
    Ok(())
}

/// The same, from the Terraform state in `OTHER`.
fn terraform_reader(stack: &Stack, stage: &str) -> Result<()> {
    let other = stack.terraform_state(variable("OTHER"));
    stack.output(
        "theirs",
        other.output::<String>(if stage == "misspelt" { "plan" } else { "plain" }),
    );
    stack.output("their_login", other.output::<String>("login"));
    Ok(())
}

/// Values under names, which only state holds.
#[derive(Resource)]
#[resource(custom)]
struct Settings {
    values: BTreeMap<String, Text>,
}

/// Another kind, with the same fields.
#[derive(Resource)]
#[resource(custom)]
struct Defaults {
    values: BTreeMap<String, Text>,
}

macro_rules! idle_handlers {
    ($($resource:ty),+) => {$(
        impl Handler for $resource {
            async fn create(self, _: &mut Report<Self>) -> Result<String> {
                Ok("idle".to_owned())
            }

            async fn read(self, _: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
                Ok(Some(self))
            }

            async fn update(self, _: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
                Ok(())
            }

            async fn delete(self, _: &str) -> Result<()> {
                Ok(())
            }
        }
    )+};
}

idle_handlers!(Settings, Defaults);

/// Each entry of the JSON object in `VALUES`, as a setting and as an output. The stage says how the
/// values are marked.
fn settings(stack: &Stack, stage: &str) -> Result<()> {
    let mut values = BTreeMap::new();
    for (name, text) in serde_json::from_str::<BTreeMap<String, String>>(&variable("VALUES"))? {
        let value = match stage {
            "plain" => Text::from(plain(text)),
            "plain-output" => Text::from(Output::known(text).plain()),
            "plain-secret" => Text::from(plain(Secret::new(text))),
            _ => Text::from(text),
        };
        stack.output(name.clone(), value.clone());
        values.insert(name, value);
    }
    infra! { stack.handler::<Settings>() => resource Settings { id: "settings", values }; }
    Ok(())
}

/// One id and one set of values, as either of two kinds.
fn lookalike(stack: &Stack, stage: &str) -> Result<()> {
    let (settings, defaults) = (stack.handler::<Settings>(), stack.handler::<Defaults>());
    if stage == "other-kind" {
        infra! { defaults => resource Defaults { id: "subject", values: { "colour": "red" } }; }
    } else {
        infra! { settings => resource Settings { id: "subject", values: { "colour": "red" } }; }
    }
    Ok(())
}
