//! Printing results as they come.

use std::io::{self, Write};

use crate::measure::Cost;
use crate::site::Tool;

pub fn line(text: &str) {
    writeln!(io::stdout(), "{text}").expect("stdout is open");
}

pub fn header(columns: &[&str]) {
    line(&format!("\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len())));
}

pub fn row(cells: &[String]) {
    line(&format!("| {} |", cells.join(" | ")));
}

pub fn comparison(tools: &[Tool]) {
    let names = tools.iter().map(Tool::name);
    header(
        &std::iter::once("Work")
            .chain(names)
            .chain(["Beside the faster rival"])
            .collect::<Vec<_>>(),
    );
}

/// One row of a [`comparison`]. Each result is a cost, and its count of requests if it has one.
pub fn compare(work: &str, results: &[(Cost, Option<usize>)]) {
    let cell = |(cost, requests): &(Cost, Option<usize>)| match requests {
        Some(count) => format!("{cost}, {count} requests"),
        None => cost.to_string(),
    };
    // Kyku comes first.
    let rival = results.iter().skip(1).map(|(cost, _)| *cost).min();
    let ratio = rival.map(|rival| format!("{:.1}×", rival.over(results[0].0))).unwrap_or_default();
    row(&std::iter::once(work.to_owned())
        .chain(results.iter().map(cell))
        .chain([ratio])
        .collect::<Vec<_>>());
}
