//! Timing commands.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Runs are repeated until there are this many, or until they have taken `ENOUGH`.
const MOST_RUNS: usize = 11;
const FEWEST_RUNS: usize = 3;
const ENOUGH: Duration = Duration::from_secs(5);
/// One run that takes this long is a result by itself.
const LONG: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub time: Duration,
    /// The peak resident size of the largest process.
    pub kibibytes: u64,
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) {
    let output = command.stdin(Stdio::null()).output().expect("the program is installed");
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{:?} failed:\n{stdout}{stderr}", command.get_program());
}

/// The command under GNU `time`, whose report in this format is the last line of its errors.
pub fn under_time(command: &Command, format: &str) -> Command {
    let mut timed = Command::new("time");
    timed.args(["--quiet", "--format", &format!("\n{format}")]);
    timed.arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().expect("each command has its directory"));
    timed.stdin(Stdio::null()).stdout(Stdio::null());
    timed
}

/// Times one run of the command, which must end with `code`.
pub fn once(command: &Command, code: i32) -> Cost {
    let started = Instant::now();
    let output = under_time(command, "%M").output().expect("GNU time is installed");
    let (time, stderr) = (started.elapsed(), String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(code), "{:?}:\n{stderr}", command.get_program());
    Cost { time, kibibytes: stderr.lines().last().unwrap().parse().unwrap() }
}

/// The run with the median time.
pub fn median(mut run: impl FnMut() -> Cost) -> Cost {
    let mut costs = vec![run()];
    let spent = |costs: &[Cost]| costs.iter().map(|cost| cost.time).sum::<Duration>();
    while costs[0].time < LONG
        && costs.len() < MOST_RUNS
        && (costs.len() < FEWEST_RUNS || spent(&costs) < ENOUGH)
    {
        costs.push(run());
    }
    costs.sort();
    costs[costs.len() / 2]
}

impl Cost {
    /// How many times as long as `other` it took.
    pub fn over(self, other: Self) -> f64 {
        self.time.div_duration_f64(other.time)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.time.as_millis() {
            ms @ ..1000 => write!(f, "{ms} ms")?,
            _ => write!(f, "{:.2} s", self.time.as_secs_f64())?,
        }
        match self.kibibytes {
            0 => Ok(()),
            size => write!(f, ", {} MB", size * 1024 / 1_000_000),
        }
    }
}
