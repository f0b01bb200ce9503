//! The engine's events, as lines on stderr.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::Shell;
use super::text::{DIM, GREEN, RED, Text};
use crate::crypto::mask::mask;
use crate::event::{Event, Verb};
use crate::record_key::RecordKey;

/// How often it is said that a rate limit holds things up.
const THROTTLE_NOTICE: Duration = Duration::from_secs(30);
/// Without the log, the slowest steps are named only if one took this long.
const SLOW: Duration = Duration::from_secs(10);
const SLOWEST_NAMED: usize = 5;

type Timed = (RecordKey, Verb, Duration);

pub struct Progress<'a> {
    shell: &'a Shell,
    sandbox: bool,
    running: RefCell<BTreeSet<RecordKey>>,
    done: RefCell<Vec<Timed>>,
    last_throttled: Cell<Option<Instant>>,
}

impl<'a> Progress<'a> {
    pub fn new(shell: &'a Shell, sandbox: bool) -> Self {
        Self {
            shell,
            sandbox,
            running: RefCell::default(),
            done: RefCell::default(),
            last_throttled: Cell::new(None),
        }
    }

    /// Says where the time went.
    pub fn finish(self, is_logged: bool) {
        let least = if is_logged { Duration::ZERO } else { SLOW };
        if let Some(line) = slowest(self.done.into_inner(), least).filter(|_| !self.sandbox) {
            self.shell.err(Text::default().styled(DIM, line).end());
        }
    }

    pub fn show(&self, event: Event<'_>) {
        match event {
            Event::Warning(warning) => self.shell.warn(&(&warning).into()),
            Event::Note(note) => self.shell.note(&note),
            Event::Started(address, verb) => {
                self.running.borrow_mut().insert(address.clone());
                if !self.shell.is_live && !self.sandbox {
                    self.shell.err(
                        Text::default()
                            .styled(DIM, format_args!("{:>10} ", words(verb).0))
                            .line(address),
                    );
                }
            }
            Event::Finished(address, verb, took) => {
                self.running.borrow_mut().remove(address);
                self.done.borrow_mut().push((address.clone(), verb, took));
                let detail = if self.sandbox {
                    " (simulated)".to_owned()
                } else {
                    format!(" ({:.1} s)", took.as_secs_f64())
                };
                self.shell.err(
                    Text::default()
                        .styled(GREEN, format_args!("{:>10} ", words(verb).1))
                        .add(address)
                        .styled(DIM, detail)
                        .end(),
                );
            }
            Event::Failed(address) => {
                self.running.borrow_mut().remove(address);
                self.shell.err(
                    Text::default().styled(RED, format_args!("{:>10} ", "failed")).line(address),
                );
            }
            Event::Waiting(address, took, what) => {
                let detail = format!(" ({} s): {}", took.as_secs(), mask(what));
                self.shell.err(
                    Text::default()
                        .styled(DIM, format_args!("{:>10} ", "waiting"))
                        .add(address)
                        .line(detail),
                );
            }
            Event::Throttled(provider) => {
                if self.last_throttled.get().is_none_or(|last| last.elapsed() > THROTTLE_NOTICE) {
                    self.last_throttled.set(Some(Instant::now()));
                    self.shell.note(&format!("waiting on the rate limit of {provider}"));
                }
            }
        }
        let running = self.running.borrow();
        if self.shell.is_live && !running.is_empty() {
            let names: Vec<_> = running.iter().map(ToString::to_string).collect();
            self.shell.status(&format!(
                "{:>5} done; working on {}",
                self.done.borrow().len(),
                names.join(", ")
            ));
        }
    }
}

fn slowest(mut steps: Vec<Timed>, least: Duration) -> Option<String> {
    steps.sort_by_key(|(_, _, took)| Reverse(*took));
    steps.first().filter(|(_, _, took)| *took >= least)?;
    let named = steps.iter().take(SLOWEST_NAMED).map(|(address, verb, took)| {
        format!("{} {address} ({:.1} s)", words(*verb).0, took.as_secs_f64())
    });
    Some(format!("Slowest: {}.", named.collect::<Vec<_>>().join(", ")))
}

fn words(verb: Verb) -> (&'static str, &'static str) {
    match verb {
        Verb::Create => ("creating", "created"),
        Verb::Update => ("updating", "updated"),
        Verb::Delete => ("deleting", "deleted"),
        Verb::Forget => ("forgetting", "forgot"),
        Verb::Await => ("awaiting", "ready"),
    }
}

#[cfg(test)]
mod tests {
    use kyku::__private::Address;

    use super::*;

    #[test]
    fn the_five_slowest_steps_are_named_if_one_is_slow() {
        let step = |seconds: u64| {
            let key = RecordKey::current(&Address::parse(&format!("s{seconds}")).unwrap());
            (key, Verb::Create, Duration::from_secs(seconds))
        };
        let line = slowest([1, 12, 3, 2, 5, 4].map(step).into(), SLOW).unwrap();
        assert!(line.starts_with("Slowest: creating s12 (12.0 s), creating s5 (5.0 s)"), "{line}");
        assert!(line.ends_with("creating s2 (2.0 s)."), "{line}");
        assert_eq!(slowest([1, 9].map(step).into(), SLOW), None);
    }
}
