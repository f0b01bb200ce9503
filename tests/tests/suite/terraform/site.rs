//! A project whose provider reaches its server through a gate.

use kyku_tests::eventually;
use kyku_tests::project::{Descendant, Process, Project};
use kyku_tests::services::{Gate, Moto, Postgres, Terraform};
use rustix::process::Signal;

pub const APPLY: &str = "apply --auto-approve";
pub const DESTROY: &str = "destroy --auto-approve";
pub const WAITING: &str = "that another run began";

pub struct Site<Server> {
    pub project: Project,
    pub gate: Gate,
    pub server: Server,
}

impl Site<Postgres> {
    pub fn on_postgres(stack: &str) -> Self {
        let terraform = Terraform::find();
        let server = Postgres::start();
        let gate = Gate::to(server.port());
        let mut project = terraform.project(stack).envs(server.env());
        project.set("PGPORT", gate.port().to_string());
        Self { project, gate, server }
    }
}

impl Site<Moto> {
    pub fn on_moto(stack: &str) -> Self {
        let terraform = Terraform::find();
        let server = Moto::start();
        let gate = Gate::to(server.url().rsplit_once(':').unwrap().1.parse().unwrap());
        let mut project = terraform.project(stack).envs(server.env());
        project.set("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", gate.port()));
        Self { project, gate, server }
    }
}

/// A run whose provider waits for the reply that the gate holds.
pub struct Held {
    pub run: Process,
    /// Its supervisors, and what they have started.
    pub below: Vec<Descendant>,
}

impl<Server> Site<Server> {
    /// Runs `line` up to its `nth` request that matches. `None` if it succeeds with fewer.
    #[track_caller]
    pub fn try_hold(&self, line: &str, pattern: &str, nth: usize) -> Option<Held> {
        self.gate.hold(pattern, nth);
        let run = self.project.spawn_job(line);
        eventually("the run was held or ended", || self.gate.is_holding() || !run.is_running());
        if !self.gate.is_holding() {
            self.gate.release();
            run.wait().success();
            return None;
        }
        let below = run.descendants();
        assert!(below.iter().any(is_provider), "{below:?}");
        Some(Held { run, below })
    }

    /// Runs `line` up to its first request that matches.
    #[track_caller]
    pub fn hold(&self, line: &str, pattern: &str) -> Held {
        self.try_hold(line, pattern, 1).expect("the run sends such a request")
    }
}

impl Held {
    /// Kills Kyku's whole process group.
    pub fn kill(&self) {
        self.run.signal_job(Signal::KILL);
        assert_eq!(self.run.wait().code, None);
    }

    #[track_caller]
    pub fn assert_no_process_stays(&self) {
        assert_all_end(&self.below);
    }
}

#[track_caller]
pub fn assert_all_end(processes: &[Descendant]) {
    eventually(&format!("these ended: {processes:?}"), || {
        !processes.iter().any(Descendant::is_running)
    });
}

pub fn is_provider(process: &Descendant) -> bool {
    process.command.contains("/terraform-provider-")
}

#[track_caller]
pub fn wait_until_it_says(run: &Process, text: &str) {
    eventually(text, || run.so_far().text().contains(text) || !run.is_running());
    run.so_far().says(text);
}
