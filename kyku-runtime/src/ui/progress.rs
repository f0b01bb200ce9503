//! The engine's events, as lines on stderr.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::Shell;
use super::text::{DIM, GREEN, RED, Text};
use crate::crypto::mask::mask;
use crate::event::{Event, Verb};
use crate::record_key::RecordKey;

/// How often it is said that a rate limit holds things up.
const THROTTLE_NOTICE: Duration = Duration::from_secs(30);

pub struct Progress<'a> {
    shell: &'a Shell,
    sandbox: bool,
    running: RefCell<BTreeSet<RecordKey>>,
    done: Cell<usize>,
    last_throttled: Cell<Option<Instant>>,
}

impl<'a> Progress<'a> {
    pub fn new(shell: &'a Shell, sandbox: bool) -> Self {
        Self {
            shell,
            sandbox,
            running: RefCell::default(),
            done: Cell::new(0),
            last_throttled: Cell::new(None),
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
                self.done.set(self.done.get() + 1);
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
                self.done.get(),
                names.join(", ")
            ));
        }
    }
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
