//! SIGKILL before and after each mutating request of a 20-resource apply, a replace and a destroy.
//!
//! Every point runs on Hetzner, and a seeded sample on the other clouds. `KYKU_CRASH_POINTS=all`
//! runs every point everywhere.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Fake, Flow, Moment, Vendor};
use kyku_tests::project::{Process, Project};
use kyku_tests::services::account::{Account, Reply};

use super::{name, project};

const SEED: u64 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Apply,
    Replace,
    Destroy,
}

/// Hears of each moment of each mutating request, and says whether the client is dead.
type Trap = Box<dyn FnMut(Moment) -> bool + Send>;

trait Target: Backend + Sized {
    fn set_trap(&self, trap: Trap);

    /// The body of each request for a server, with its user data readable.
    fn launches(&self) -> Vec<String>;
}

impl Target for Fake {
    fn set_trap(&self, mut trap: Trap) {
        self.on_mutation(
            move |moment, _| if trap(moment) { Flow::Abandon } else { Flow::Continue },
        );
    }

    fn launches(&self) -> Vec<String> {
        self.mutations()
            .iter()
            .map(|request| request.body.to_string())
            .filter(|body| body.contains("#!/bin/sh"))
            .collect()
    }
}

impl Target for Account {
    fn set_trap(&self, mut trap: Trap) {
        self.intercept(move |call, moto| {
            if call.mutates() && trap(Moment::Before) {
                return Reply::new(500, "");
            }
            let reply = moto();
            let _ = call.mutates() && trap(Moment::After);
            reply
        });
    }

    fn launches(&self) -> Vec<String> {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let decoded =
            |text: &str| String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap();
        self.calls().iter().filter_map(|call| call.param("UserData").map(decoded)).collect()
    }
}

/// A kill can leave one of Kyku's tags on DigitalOcean with nothing on it. It is no object that
/// does or costs anything.
fn objects(target: &impl Target) -> BTreeMap<String, usize> {
    let mut live = target.live();
    live.remove("tags");
    live
}

/// Runs the phase, killing it at the `point`-th moment if there is one. Returns how many moments it reached.
fn run(project: &mut Project, target: &impl Target, phase: Phase, point: Option<usize>) -> usize {
    if phase != Phase::Apply {
        project.apply();
    }
    let shared: Arc<Mutex<(Option<Process>, [usize; 2])>> = Arc::default();
    let seen = Arc::clone(&shared);
    target.set_trap(Box::new(move |moment| {
        let (process, counts) = &mut *seen.lock().unwrap();
        let side = usize::from(moment == Moment::After);
        counts[side] += 1;
        let is_due = point == Some((counts[side] - 1) * 2 + side);
        process.as_ref().filter(|_| is_due).map(Process::kill).is_some()
    }));
    project.stage(if phase == Phase::Replace { "replace" } else { "base" });
    let process = shared.lock().unwrap().0.insert(project.spawn(command(phase))).clone();
    let run = process.wait();
    assert!(matches!(run.code, None | Some(0)), "{run}");
    target.after_mutation(None);
    shared.lock().unwrap().1.iter().sum()
}

fn command(phase: Phase) -> &'static str {
    if phase == Phase::Destroy { "destroy --auto-approve" } else { "apply --auto-approve" }
}

fn survives<T: Target>(cloud: &str, start: impl Fn() -> T, phase: Phase, sample: Option<usize>) {
    let clean = start();
    let mut points: Vec<_> =
        (0..run(&mut project("any/fleet", cloud, &clean), &clean, phase, None)).collect();
    assert!(points.len() >= 16, "{points:?}");
    if let Some(sample) =
        sample.filter(|_| std::env::var("KYKU_CRASH_POINTS").as_deref() != Ok("all"))
    {
        fastrand::Rng::with_seed(SEED).shuffle(&mut points);
        points.truncate(sample);
    }
    for point in points {
        let target = start();
        let mut project = project("any/fleet", cloud, &target);
        run(&mut project, &target, phase, Some(point));
        let recovery = project.run(command(phase));
        assert_eq!(recovery.code, Some(0), "{phase:?}, point {point}: {recovery}");
        assert_eq!(objects(&target), objects(&clean), "{phase:?}, point {point}");
        if phase != Phase::Destroy {
            project.assert_settled();
            let (token, launches) =
                (project.outputs()["token"].as_str().unwrap().to_owned(), target.launches());
            assert!(
                launches.len() >= 6 && launches.iter().all(|body| body.contains(&token)),
                "{phase:?}, point {point}: the secret changed"
            );
        }
        target.assert_valid();
    }
}

macro_rules! phases {
    ($($cloud:ident: $name:expr, $start:expr, $sample:expr;)+) => {$(
        mod $cloud {
            use super::*;

            #[test]
            fn apply() {
                survives($name, $start, Phase::Apply, $sample);
            }

            #[test]
            fn replace() {
                survives($name, $start, Phase::Replace, $sample);
            }

            #[test]
            fn destroy() {
                survives($name, $start, Phase::Destroy, $sample);
            }
        }
    )+};
}

phases! {
    hetzner: &name(Vendor::Hetzner), Fake::hetzner, None;
    digitalocean: &name(Vendor::DigitalOcean), Fake::digitalocean, Some(6);
    gcp: &name(Vendor::Gcp), Fake::gcp, Some(6);
    aws: "aws", Account::open, Some(2);
}
