//! Every test stack and every example in one infra binary, so that they link once.
//!
//! `KYKU_TEST_STACK` chooses one, and `KYKU_TEST_STAGE` one of its edits. Tests run it through
//! `kyku_tests::project::Project`. With no stack chosen, it is the check of a real account.

#[path = "../stacks/mod.rs"]
mod stacks;

mod examples {
    include!(concat!(env!("OUT_DIR"), "/examples.rs"));
}

use std::env;
use std::process::ExitCode;

/// An example's name, its stage and its `main`.
type Example = (&'static str, &'static str, fn() -> ExitCode);

fn main() -> ExitCode {
    let Ok(name) = env::var("KYKU_TEST_STACK") else {
        return kyku_tests::live::main(|name| stacks::find(name).is_some());
    };
    if env::var_os("KYKU_TEST_WEAK_KEYS").is_some() {
        kyku_runtime::testing::use_weak_keys();
    }
    let stage = env::var("KYKU_TEST_STAGE").unwrap_or_else(|_| "base".to_owned());
    if let Some(example) = name.strip_prefix("examples/") {
        let found =
            examples::EXAMPLES.iter().find(|(name, at, _)| *name == example && *at == stage);
        let (_, _, main) = found.unwrap_or_else(|| panic!("{name} has no stage {stage}"));
        return main();
    }
    let declare = stacks::find(&name).unwrap_or_else(|| panic!("no stack is named {name}"));
    if env::var_os("KYKU_TEST_EMBEDDED").is_some() {
        return embedded(kyku_runtime::Engine::new("stacks", move |stack| declare(stack, &stage)));
    }
    kyku_runtime::main(|stack| declare(stack, &stage))
}

/// Applies through the library, and leaves any error in the file `error`. It prints nothing itself.
#[tokio::main(flavor = "current_thread")]
async fn embedded(mut engine: kyku_runtime::Engine) -> ExitCode {
    let argument = env::args().nth(1).unwrap_or_default();
    #[cfg(feature = "terraform")]
    if argument == "supervise" {
        return kyku_terraform::supervise().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    if argument != "without-passphrase" {
        engine = engine.passphrase(kyku_tests::project::PASSPHRASE);
    }
    if argument != "without-supervisor" {
        engine = engine.supervisor(["supervise"]);
    }
    let applied = async { engine.apply(engine.plan().await?).await };
    let Err(error) = applied.await else { return ExitCode::SUCCESS };
    std::fs::write("error", error.to_string()).unwrap();
    ExitCode::FAILURE
}
