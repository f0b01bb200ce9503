//! The engine alone, on resources that do nothing.

use crate::infra_crate::InfraCrate;
use crate::measure::{Cost, median};
use crate::site::{Site, Tool};
use crate::table;

const CONFIGURATION: &str = include_str!("../../../bench/engine.tf");

fn contenders(rivals: &[Tool]) -> Vec<Tool> {
    InfraCrate::new("hetzner").contenders(include_str!("../../../bench/engine.rs"), rivals)
}

pub fn beside(rivals: &[Tool]) {
    let tools = contenders(rivals);
    table::comparison(&tools);
    let compare = |work: &str, cost: &dyn Fn(&Tool) -> Cost| {
        table::compare(work, &tools.iter().map(|tool| (cost(tool), None)).collect::<Vec<_>>());
    };
    for count in [1000, 5000] {
        compare(&format!("No-op plan of {count}"), &|tool| {
            let site = Site::new(tool, CONFIGURATION, count).sandboxed();
            site.apply();
            site.plan()
        });
    }
    // The sandbox has no create to lose, and so would sync nothing.
    compare("Apply of 1000, journal synced", &|tool| {
        median(|| Site::new(tool, CONFIGURATION, 1000).apply())
    });
}

pub fn scale() {
    let tools = contenders(&[]);
    table::header(&["Shape", "Resources", "Apply", "No-op plan", "No-op plan, debug"]);
    for (shape, variables) in [("wide", &[][..]), ("chain", &["CHAIN"])] {
        for count in [1000, 10_000, 100_000] {
            let site = |tool| {
                let mut site = Site::new(tool, CONFIGURATION, count).sandboxed();
                site.set(variables, "1");
                site
            };
            let apply = median(|| site(&tools[0]).apply());
            let plans = tools.iter().map(site).map(|site| {
                site.apply();
                site.plan().to_string()
            });
            let first = [shape.to_owned(), count.to_string(), apply.to_string()];
            table::row(&first.into_iter().chain(plans).collect::<Vec<_>>());
        }
    }
}
