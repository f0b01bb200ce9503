//! The conformance stacks, on an account of the user's own.
//!
//! It takes the steps of [`conformance`](mod@crate::conformance) that need no second client: create,
//! import, update, replace and destroy, each followed by a plan that must be empty.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use clap::Parser;
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};

use crate::conformance::SUBJECT;
use crate::project::{PASSPHRASE, Plan, Record};

/// Tells the stacks that the cloud is real, and holds the domain that they may use.
pub const DOMAIN_VARIABLE: &str = "KYKU_TEST_LIVE_DOMAIN";

const RESOURCES: [&str; 14] = [
    "vpc",
    "ssh_key",
    "security_group",
    "volume",
    "vm",
    "load_balancer",
    "dns_zone",
    "dns_record",
    "bucket",
    "managed_secret",
    "role",
    "identity",
    "database",
    "kubernetes_cluster",
];
const STAGES: [&str; 3] = ["base", "update", "replace"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Checks Kyku against a real account. It creates objects that the cloud bills for, and deletes them.
///
/// The credentials are those that the provider finds in the environment.
#[derive(Parser)]
struct Args {
    /// The cloud: aws, digitalocean, gcp or hetzner
    #[arg(long, value_name = "CLOUD")]
    live: String,
    /// Only these resources, such as vpc,ssh_key
    #[arg(long, value_delimiter = ',', value_parser = RESOURCES)]
    only: Vec<String>,
    /// A domain of yours that has no zone in this account. Without one, DNS is left out
    #[arg(long)]
    domain: Option<String>,
}

/// Runs the check. `has_stack` tells which stacks the running binary can declare.
pub fn main(has_stack: fn(&str) -> bool) -> ExitCode {
    match check_all(&Args::parse(), has_stack) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn check_all(args: &Args, has_stack: fn(&str) -> bool) -> Result<()> {
    let env = format!("check-{:04x}", fastrand::u16(..));
    let wanted = RESOURCES.into_iter().filter(|name| {
        (args.only.is_empty() || args.only.iter().any(|only| only == name))
            && (args.domain.is_some() || !name.starts_with("dns_"))
    });
    let checks: Vec<_> = wanted
        .map(|name| Check {
            stack: format!("{}/{name}", args.live),
            env: &env,
            domain: args.domain.as_deref().unwrap_or_default(),
            state: format!("kyku-{env}").into(),
        })
        .filter(|check| has_stack(&check.stack))
        .collect();
    if checks.is_empty() {
        return Err("there is nothing to check: build with the cloud's feature, and give `--domain` for DNS".into());
    }

    let mut out = io::stdout();
    writeln!(out, "Each line is created, edited and deleted in turn, as the environment {env}:\n")?;
    for check in &checks {
        writeln!(out, "  {}: {}", check.stack, check.creations()?)?;
    }
    write!(out, "\nThe cloud bills for these while they exist. Type {} to go on: ", args.live)?;
    out.flush()?;
    if io::stdin().lines().next().transpose()?.unwrap_or_default().trim() != args.live {
        return Err("not confirmed, so nothing was created".into());
    }

    // Ctrl-C then ends the step under way, and this process stays to clean up.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _listener = runtime.block_on(async { signal(SignalKind::interrupt()) })?;
    for check in &checks {
        let outcome = check.exercise();
        check.clean_up()?;
        outcome.map_err(|error| format!("{} failed, and was cleaned up: {error}", check.stack))?;
        writeln!(out, "passed {}", check.stack)?;
    }
    Ok(())
}

struct Check<'a> {
    stack: String,
    env: &'a str,
    domain: &'a str,
    state: PathBuf,
}

impl Check<'_> {
    /// The resources of all its stages.
    fn creations(&self) -> Result<String> {
        let mut resources = BTreeSet::new();
        for stage in STAGES {
            let plan: Plan = serde_json::from_slice(&self.run(stage, &["plan", "--json"])?)?;
            resources.extend(plan.changes.into_iter().map(|it| (it.resource_type, it.id)));
        }
        let each = resources.iter().map(|(resource_type, id)| format!("{resource_type} {id}"));
        Ok(each.collect::<Vec<_>>().join(", "))
    }

    fn exercise(&self) -> Result<()> {
        self.converge("base")?;
        self.forget_and_import()?;
        STAGES.into_iter().try_for_each(|stage| self.converge(stage))
    }

    fn converge(&self, stage: &str) -> Result<()> {
        self.run(stage, &["apply", "--auto-approve"])?;
        self.run(stage, &["plan", "--detailed-exitcode"]).map(drop)
    }

    fn forget_and_import(&self) -> Result<()> {
        let records: Vec<Record> =
            serde_json::from_slice(&self.run("base", &["state", "list", "--json"])?)?;
        let subject = records.into_iter().find(|record| record.id == SUBJECT);
        // What exists in state alone has nothing to import.
        let Some(id) = subject.and_then(|it| it.provider_id).filter(|id| !id.starts_with("local-"))
        else {
            return Ok(());
        };
        let file = self.state.join(format!("state.{}.json", self.env));
        let whole = fs::read(&file)?;
        self.run("base", &["state", "rm", SUBJECT])?;
        // The clean-up must know of the subject, even if the import does not find it.
        self.run("base", &["import", SUBJECT, &id]).map(drop).or_else(|error| {
            fs::write(file, whole)?;
            Err(error)
        })
    }

    fn clean_up(&self) -> Result<()> {
        let destroy = || {
            self.run("base", &["destroy", "--auto-approve"])?;
            let left: Value =
                serde_json::from_slice(&self.run("base", &["import", "--strays", "--json"])?)?;
            // A local part, such as Google's SSH key, is in no cloud, and always imports.
            let is_remote =
                |it: &&Value| !it["providerId"].as_str().is_some_and(|id| id.starts_with("local-"));
            match [&left["imported"], &left["strays"]]
                .map(|it| Some(it.as_array()?.iter().filter(is_remote).count()))
            {
                [Some(0), Some(0)] => Ok(fs::remove_dir_all(&self.state)?),
                _ => Result::Err(format!("destroy left objects: {left}").into()),
            }
        };
        destroy().map_err(|error| {
            let command = self.command("base", &["destroy"]);
            format!(
                "the clean-up failed, and objects may be left: {error}\nTry again with: {command:?}"
            )
            .into()
        })
    }

    fn command(&self, stage: &str, args: &[&str]) -> Command {
        let mut command = Command::new(env::current_exe().unwrap_or_default());
        command.args(args).args(["--env", self.env, "--state-dir"]).arg(&self.state).envs([
            ("KYKU_TEST_STACK", self.stack.as_str()),
            ("KYKU_TEST_STAGE", stage),
            ("KYKU_PASSPHRASE", PASSPHRASE),
            (DOMAIN_VARIABLE, self.domain),
        ]);
        command
    }

    /// What the command prints. Its progress goes to the user.
    fn run(&self, stage: &str, args: &[&str]) -> Result<Vec<u8>> {
        let output =
            self.command(stage, args).stdin(Stdio::null()).stderr(Stdio::inherit()).output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let printed = String::from_utf8_lossy(&output.stdout);
        Err(format!(
            "`{}` at the stage {stage} ended with {}\n{printed}",
            args.join(" "),
            output.status
        )
        .into())
    }
}
