//! Random graphs and edits, on a cloud that refuses any call out of dependency order.

use std::collections::BTreeMap;

use fastrand::Rng;
use kyku_tests::model::{self, Object, Vertex};
use kyku_tests::project::Project;

const SEEDS: u64 = 10;
const APPLIES: usize = 10;

/// Keeps only the edges that lead to an earlier vertex, so that there is no cycle.
fn prune(graph: &mut [Vertex]) {
    let mut earlier = Vec::new();
    for vertex in graph {
        vertex.hard.retain(|label| earlier.contains(label));
        vertex.soft.retain(|label| earlier.contains(label));
        earlier.push(vertex.label.clone());
    }
}

fn edit(graph: &mut Vec<Vertex>, random: &mut Rng) {
    let labels: Vec<_> = graph.iter().map(|vertex| vertex.label.clone()).collect();
    let some = |random: &mut Rng| {
        labels.iter().filter(|_| random.u8(..4) == 0).cloned().collect::<Vec<_>>()
    };
    let (at, label) = (random.usize(..graph.len().max(1)), format!("n{}", random.u8(..14)));
    match random.u8(..8) {
        _ if !labels.contains(&label) => graph.push(Vertex {
            label,
            hard: some(random),
            soft: some(random),
            beside: random.bool(),
            ..Vertex::default()
        }),
        0 => drop(graph.remove(at)),
        1 | 2 => graph[at].generation += 1,
        3 => graph[at].note += 1,
        4 => graph[at].hard = some(random),
        5 => graph[at].soft = some(random),
        6 => graph[at].beside ^= true,
        _ => random.shuffle(graph),
    }
    prune(graph);
}

#[test]
fn after_each_apply_the_cloud_equals_the_declaration() {
    for seed in 0..SEEDS {
        let (mut project, mut graph, mut random) =
            (Project::new("local/model"), Vec::new(), Rng::with_seed(seed));
        for round in 0..APPLIES {
            (0..random.u8(1..8)).for_each(|_| edit(&mut graph, &mut random));
            let declared = serde_json::to_string(&graph).unwrap();
            let run = project.set("GRAPH", &declared).run("apply --auto-approve");
            assert_eq!(run.code, Some(0), "seed {seed}, round {round}: {declared}\n{run}");
            project.unset("KYKU_PASSPHRASE").assert_settled();
            project.set("KYKU_PASSPHRASE", kyku_tests::project::PASSPHRASE);

            let ids: BTreeMap<_, _> =
                project.records().into_iter().map(|it| (it.id, it.provider_id.unwrap())).collect();
            let expected = |vertex: &Vertex| {
                let [hard, soft] = [&vertex.hard, &vertex.soft]
                    .map(|labels| labels.iter().map(|label| ids[label].clone()).collect());
                (
                    ids[&vertex.label].clone(),
                    Object {
                        label: vertex.label.clone(),
                        generation: vertex.generation,
                        note: vertex.note,
                        hard,
                        soft,
                    },
                )
            };
            assert_eq!(
                model::objects(&project.path("")),
                graph.iter().map(expected).collect(),
                "seed {seed}, round {round}"
            );
        }
        project.destroy();
        assert!(model::objects(&project.path("")).is_empty());
    }
}
