//! `COUNT` resources that do nothing, side by side or as one chain.

use kyku::prelude::*;

#[derive(Resource)]
#[resource(custom, outputs = DatumOutputs)]
struct Datum {
    input: Text,
}

#[derive(Clone, Outputs)]
struct DatumOutputs {
    output: Output<String>,
}

impl Handler for Datum {
    async fn create(self, report: &mut Report<Self>) -> Result<String> {
        report.set("output", "made")?;
        Ok("datum".to_owned())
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

fn main() -> std::process::ExitCode {
    kyku_runtime::main(|stack| -> Result<()> {
        let count: usize = std::env::var("COUNT")?.parse()?;
        let is_chain = std::env::var_os("CHAIN").is_some();
        let mut last: Option<Handle<Datum, _>> = None;
        infra! { stack.handler::<Datum>() =>
            for n in 0..count {
                let id = format!("datum-{n}");
                last = Some(match last.filter(|_| is_chain) {
                    Some(previous) => resource Datum { id, input: &previous.output },
                    None => resource Datum { id, input: format!("value-{n}") },
                });
            }
        }
        Ok(())
    })
}
