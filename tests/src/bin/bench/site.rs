//! One tool in a scratch directory, with a state of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use kyku_tests::project::PASSPHRASE;
use kyku_tests::services::Terraform;
use tempfile::TempDir;

use crate::measure::{Cost, median, once, run};
use crate::tree::{self, TreeCost};

const PLAN: &str = "plan --detailed-exitcode --parallelism=10";

#[derive(Clone)]
pub enum Tool {
    /// With its binary.
    Kyku(PathBuf),
    Terraform,
    OpenTofu,
}

pub static RIVALS: [Tool; 2] = [Tool::Terraform, Tool::OpenTofu];

impl Tool {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Kyku(_) => "Kyku",
            Self::Terraform => "Terraform",
            Self::OpenTofu => "OpenTofu",
        }
    }
}

pub struct Site<'a> {
    tool: &'a Tool,
    directory: TempDir,
    variables: Vec<(String, String)>,
    sandbox: bool,
}

impl<'a> Site<'a> {
    /// For `count` objects. The rivals are given `configuration`.
    pub fn new(tool: &'a Tool, configuration: &str, count: usize) -> Self {
        let providers = Terraform::find();
        let mut site = Self {
            tool,
            directory: TempDir::new().unwrap(),
            variables: providers.env(),
            sandbox: false,
        };
        site.set_count(count);
        if !matches!(tool, Tool::Kyku(..)) {
            let mirror = providers.mirror();
            let settings = format!(
                "provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n"
            );
            fs::write(site.directory.path().join("settings.tfrc"), settings).unwrap();
            fs::write(site.directory.path().join("main.tf"), configuration).unwrap();
            run(&mut site.command("init"));
        }
        site
    }

    /// Gives each of these variables the value.
    pub fn set(&mut self, names: &[&str], value: &str) {
        self.variables.extend(names.iter().map(|name| ((*name).to_owned(), value.to_owned())));
    }

    pub fn set_count(&mut self, count: usize) {
        self.set(&["COUNT", "TF_VAR_objects"], &count.to_string());
    }

    /// From now on, Kyku runs in its sandbox.
    pub fn sandboxed(self) -> Self {
        Self { sandbox: matches!(self.tool, Tool::Kyku(..)), ..self }
    }

    fn command(&self, line: &str) -> Command {
        let (mut command, line) = match self.tool {
            Tool::Kyku(binary) => (Command::new(binary), format!("{line} --state-dir .kyku")),
            Tool::Terraform => (Command::new("terraform"), line.replace("--", "-")),
            Tool::OpenTofu => (
                Command::new(kyku_tests::services::dir().join("terraform/bin/tofu")),
                line.replace("--", "-"),
            ),
        };
        command
            .args(line.split(' '))
            .args(self.sandbox.then_some("--sandbox"))
            .current_dir(&self.directory);
        command.envs(self.variables.iter().cloned()).envs([
            ("CHECKPOINT_DISABLE", "1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("TF_CLI_CONFIG_FILE", "settings.tfrc"),
            ("KYKU_PASSPHRASE", PASSPHRASE),
        ]);
        command
    }

    pub fn apply(&self) -> Cost {
        once(&self.command("apply --auto-approve --parallelism=10"), 0)
    }

    /// One plan, which must find nothing to do.
    pub fn plan_once(&self) -> Cost {
        once(&self.command(PLAN), 0)
    }

    /// The same, with the memory of its providers and their supervisors.
    pub fn plan_with_descendants(&self) -> TreeCost {
        tree::once(&self.command(PLAN))
    }

    pub fn plan(&self) -> Cost {
        median(|| self.plan_once())
    }
}
