//! Work that a cloud finishes after it has replied.
//!
//! A job advances when a client reads something that it concerns, so no test waits on a clock. The
//! clock is only a fallback, for jobs that nobody polls.

use std::mem;
use std::time::{Duration, Instant};

use super::cloud::Answer;
use super::json::Id;
use super::world::{Undo, World};

/// The collection and id of something that a job concerns.
pub(super) type Subject = (String, String);

pub(super) fn subject(collection: &str, id: impl Id) -> Subject {
    (collection.to_owned(), id.key())
}

pub(super) struct Jobs {
    /// How many polls a new job takes.
    pub polls: u32,
    /// Whether the jobs of the current request are to fail.
    doomed: bool,
    /// Those begun by the current request, or by a job that is ending.
    starting: Vec<Job>,
    running: Vec<Job>,
}

impl Default for Jobs {
    fn default() -> Self {
        Self { polls: 1, doomed: false, starting: Vec::new(), running: Vec::new() }
    }
}

/// The last step of a job, which is told whether the job succeeded.
type Finish = Box<dyn FnOnce(&mut World, bool) + Send>;

struct Job {
    subjects: Vec<Subject>,
    polls_left: u32,
    deadline: Instant,
    succeeds: bool,
    /// The changes to take back when the job ends.
    undo: Option<Undo>,
    finish: Finish,
}

impl Job {
    fn concerns(&self, subject: &Subject) -> bool {
        self.subjects.contains(subject)
    }
}

impl World {
    /// Runs a handler, and undoes its changes if it refuses.
    pub fn transact(&mut self, doomed: bool, handler: impl FnOnce(&mut Self) -> Answer) -> Answer {
        self.undo = Undo::default();
        self.jobs.doomed = doomed;
        let answer = handler(self);
        self.jobs.doomed = false;
        let undo = mem::take(&mut self.undo);
        let mut started = mem::take(&mut self.jobs.starting);
        if answer.is_err() {
            self.roll_back(undo);
            return answer;
        }
        if let Some(slot) = started.iter_mut().find_map(|job| job.undo.as_mut()) {
            *slot = undo;
        }
        self.jobs.running.append(&mut started);
        answer
    }

    /// Begins a job. If it fails, what the current request changed is undone before `finish` runs.
    pub fn start(
        &mut self,
        subjects: Vec<Subject>,
        finish: impl FnOnce(&mut Self, bool) + Send + 'static,
    ) {
        let undo = self.jobs.doomed.then(Undo::default);
        self.push_job(subjects, undo, Box::new(finish));
    }

    /// Begins a job that leaves its object behind even if it fails.
    pub fn start_lasting(
        &mut self,
        subjects: Vec<Subject>,
        finish: impl FnOnce(&mut Self, bool) + Send + 'static,
    ) {
        self.push_job(subjects, None, Box::new(finish));
    }

    /// Whether an earlier request's job on this object is still running.
    pub fn is_busy(&self, collection: &str, id: impl Id) -> bool {
        let subject = subject(collection, id);
        self.jobs.running.iter().any(|job| job.concerns(&subject))
    }

    /// Advances the jobs that concern this object.
    pub fn poll(&mut self, collection: &str, id: impl Id) {
        let subject = subject(collection, id);
        for job in self.jobs.running.iter_mut().filter(|job| job.concerns(&subject)) {
            job.polls_left = job.polls_left.saturating_sub(1);
        }
        self.finish_jobs(|job| job.polls_left == 0);
    }

    /// Keeps an object in use for a while after its last user has gone.
    pub fn linger(&mut self, collection: &str, id: impl Id) {
        self.start_lasting(vec![subject(&format!("lingering {collection}"), id)], |_, _| {});
    }

    /// Whether the object still [lingers](Self::linger). Asking counts as a poll.
    pub fn lingers(&mut self, collection: &str, id: impl Id) -> bool {
        let collection = format!("lingering {collection}");
        let lingers = self.is_busy(&collection, &id);
        self.poll(&collection, &id);
        lingers
    }

    /// Ends the jobs that need no poll, or have waited too long for one.
    pub fn tick(&mut self) {
        let now = Instant::now();
        self.finish_jobs(|job| job.polls_left == 0 || job.deadline <= now);
    }

    pub fn finish_all_jobs(&mut self) {
        self.finish_jobs(|_| true);
    }

    fn push_job(&mut self, subjects: Vec<Subject>, undo: Option<Undo>, finish: Finish) {
        let polls = self.jobs.polls;
        // A test that asks for several polls wants to see them, even on a slow machine.
        let patience = Duration::from_millis(if polls > 1 { 30_000 } else { 300 });
        self.jobs.starting.push(Job {
            subjects,
            polls_left: polls,
            deadline: Instant::now() + patience,
            succeeds: !self.jobs.doomed,
            undo,
            finish,
        });
    }

    fn finish_jobs(&mut self, due: impl Fn(&Job) -> bool) {
        // A job's ending is no part of the request that polled it, and stays if that is refused.
        let undo = mem::take(&mut self.undo);
        let starting = mem::take(&mut self.jobs.starting);
        let doomed = mem::take(&mut self.jobs.doomed);
        while let Some(index) = self.jobs.running.iter().position(&due) {
            let job = self.jobs.running.remove(index);
            self.roll_back(job.undo.unwrap_or_default());
            (job.finish)(self, job.succeeds);
            self.jobs.running.append(&mut self.jobs.starting);
        }
        (self.undo, self.jobs.starting, self.jobs.doomed) = (undo, starting, doomed);
    }
}
