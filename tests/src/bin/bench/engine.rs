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
    compare("No-op plan of 1000", &|tool| {
        let site = Site::new(tool, CONFIGURATION, 1000).sandboxed();
        site.apply();
        site.plan()
    });
    // The sandbox has no create to lose, and so would sync nothing.
    compare("Apply of 1000, journal synced", &|tool| {
        median(|| Site::new(tool, CONFIGURATION, 1000).apply())
    });
}

pub fn scale() {
    let tools = contenders(&[]);
    table::header(&["Shape", "Resources", "Apply", "No-op plan"]);
    for (shape, variables, count) in
        [("wide", &[][..], 10_000), ("chain", &["CHAIN"], 10_000), ("wide", &[], 100_000)]
    {
        let mut site = Site::new(&tools[0], CONFIGURATION, count).sandboxed();
        site.set(variables, "1");
        let (apply, plan) = (site.apply(), site.plan());
        table::row(&[shape.to_owned(), count.to_string(), apply.to_string(), plan.to_string()]);
    }
}
