//! No-op plans through a Terraform provider, beside OpenTofu with the same binary and server.

use kyku_tests::services::{Moto, Postgres};

use crate::infra_crate::InfraCrate;
use crate::site::{Site, Tool};
use crate::table;
use crate::tree::TreeCost;

const RUNS: usize = 3;

pub fn all(rivals: &[Tool]) {
    let tofu: Vec<_> =
        rivals.iter().filter(|tool| matches!(tool, Tool::OpenTofu)).cloned().collect();
    let aws = InfraCrate::with_provider("hashicorp/aws", "aws_cloudwatch_log_group")
        .contenders(include_str!("../../../bench/log_groups.rs"), &tofu);
    let postgres = InfraCrate::with_provider("cyrilgdn/postgresql", "postgresql_role")
        .contenders(include_str!("../../../bench/roles.rs"), &tofu);

    let names = aws.iter().map(Tool::name);
    table::header(&["No-op plan"].into_iter().chain(names).chain(["Ratio"]).collect::<Vec<_>>());

    let moto = Moto::start();
    let mut on_moto = sites(&aws, include_str!("../../../bench/log_groups.tf"), &moto.env());
    for count in [10, 200] {
        compare(&mut on_moto, count, "log groups on moto");
    }
    let server = Postgres::start();
    let mut on_server = sites(&postgres, include_str!("../../../bench/roles.tf"), &server.env());
    compare(&mut on_server, 200, "PostgreSQL roles");
}

fn sites<'a>(tools: &'a [Tool], configuration: &str, server: &[(String, String)]) -> Vec<Site<'a>> {
    let mut sites: Vec<_> = tools.iter().map(|tool| Site::new(tool, configuration, 0)).collect();
    for site in &mut sites {
        for (name, value) in server {
            site.set(&[name], value);
        }
    }
    sites
}

/// The tools take turns, so that whatever else the machine does falls on both.
fn compare(sites: &mut [Site<'_>], count: usize, objects: &str) {
    for site in sites.iter_mut() {
        site.set_count(count);
        site.apply();
    }
    let mut runs = vec![Vec::new(); sites.len()];
    for _ in 0..RUNS {
        for (site, runs) in sites.iter().zip(&mut runs) {
            runs.push(site.plan_with_descendants());
        }
    }
    let costs: Vec<_> = runs.into_iter().map(median).collect();
    let mut cells = vec![format!("{count} {objects}")];
    cells.extend(costs.iter().map(TreeCost::to_string));
    cells.push(match costs[..] {
        [TreeCost { cost: kyku, .. }, TreeCost { cost: tofu, .. }] => {
            let share = 100 * kyku.kibibytes / tofu.kibibytes;
            format!("{:.1}×, in {share}% of the memory", tofu.over(kyku))
        }
        _ => String::new(),
    });
    table::row(&cells);
}

fn median(mut runs: Vec<TreeCost>) -> TreeCost {
    runs.sort();
    runs[runs.len() / 2]
}
