//! Kyku and OpenTofu, each on a site of its own, taken through the same steps.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::thread;

use kyku_tests::project::Project;
use kyku_tests::services::Terraform;
use serde_json::Value;

use super::objects::{self, Normalizer};
use super::tofu::Tofu;
use super::types_in;

/// Types that are compared together.
pub struct Group {
    pub stack: &'static str,
    pub configuration: &'static str,
    /// The ends of the paths whose values are random, between spaces.
    pub random: &'static str,
    /// The resources whose ids a server chooses, between spaces.
    pub chosen_ids: &'static str,
}

/// Where one tool makes its objects.
pub trait Site: Sync {
    /// The variables that aim the providers at it.
    fn variables(&self) -> Vec<(String, String)>;

    /// The text by which its objects differ from the other site's, if there is any.
    fn name(&self) -> Option<String> {
        None
    }

    /// What a second client sees. The tool runs in `folder`.
    fn inventory(&self, folder: &Path) -> Value;
}

/// What a plan does to one resource.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub type_name: String,
    pub action: String,
    /// The arguments that force a replace.
    pub causes: BTreeSet<String>,
}

pub struct Pair<S> {
    group: Group,
    kyku: Project,
    tofu: Tofu,
    /// Kyku's, then OpenTofu's.
    sites: [S; 2],
    normalizers: [Normalizer; 2],
    created: BTreeSet<String>,
    history: String,
    /// A difference fails the test only at its end, so that one run reports them all.
    has_differed: bool,
}

impl<S: Site> Pair<S> {
    pub fn new(terraform: Terraform, group: Group, sites: [S; 2]) -> Self {
        Self {
            kyku: terraform.project(group.stack).envs(sites[0].variables()),
            tofu: Tofu::init(terraform, group.configuration, &sites[1].variables()),
            normalizers: sites.each_ref().map(|it| Normalizer::new(group.random, it.name())),
            group,
            sites,
            created: BTreeSet::new(),
            history: String::new(),
            has_differed: false,
        }
    }

    /// Does the same at both sites, behind the tools' backs.
    pub fn meddle(&self, action: impl Fn(&S, &Path) + Sync) {
        let folder = self.kyku.path("");
        both(|| action(&self.sites[0], &folder), || action(&self.sites[1], self.tofu.folder()));
    }

    /// Edits both configurations.
    pub fn stage(&mut self, stage: u32) -> &mut Self {
        self.kyku.stage(&stage.to_string());
        self.tofu.stage = stage;
        self
    }

    /// `SITE` in the object's id stands for the site's name.
    pub fn import(&mut self, type_name: &str, name: &str, id: &str) -> &mut Self {
        let ids =
            self.sites.each_ref().map(|it| id.replace("SITE", &it.name().unwrap_or_default()));
        self.kyku.run_args(&["import", name, &ids[0]]).success();
        self.tofu.import(type_name, name, &ids[1]);
        self
    }

    /// Applies with both, and compares the plans, the objects, and the plans that follow.
    #[track_caller]
    pub fn apply(&mut self, title: &str) {
        self.carry_out(title, "");
        let next = self.kyku_plan("");
        // OpenTofu is slow, and need only be asked if Kyku has more to do.
        if !next.is_empty() {
            self.compare_plans(&format!("the plan after {title:?}"), &next, &self.tofu.plan(""));
            self.record("still to do", &next);
        }
    }

    /// Checks that neither has anything to do.
    #[track_caller]
    pub fn assert_settled(&self) {
        let plans = both(|| self.kyku_plan(""), || self.tofu.plan(""));
        assert!(plans.0.is_empty() && plans.1.is_empty(), "{plans:#?}");
    }

    /// Destroys with both, and returns the actions of every step.
    #[track_caller]
    pub fn destroy(mut self) -> String {
        self.carry_out("destroy", "destroy");
        assert!(!self.has_differed, "the tools differ, as printed above");
        assert!(self.kyku.records().is_empty());
        let created: BTreeSet<_> = self.created.iter().map(String::as_str).collect();
        assert_eq!(created, types_in(self.group.configuration));
        self.history
    }

    #[track_caller]
    fn carry_out(&mut self, title: &str, flag: &str) {
        let flag = |dashes| if flag.is_empty() { String::new() } else { format!("{dashes}{flag}") };
        let (ours, theirs) = both(|| self.kyku_plan(&flag("--")), || self.tofu.plan(&flag("-")));
        self.compare_plans(title, &ours, &theirs);
        self.record(title, &ours);

        let folder = self.kyku.path("");
        let held = both(
            || {
                self.kyku.run("apply saved").success();
                (objects::in_state(&self.kyku.state_json()), self.sites[0].inventory(&folder))
            },
            || {
                self.tofu.run("apply saved");
                (self.tofu.objects(), self.sites[1].inventory(self.tofu.folder()))
            },
        );
        let (ours, theirs) = (self.leaves(0, held.0), self.leaves(1, held.1));
        let only = |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).cloned()).join("\n");
        if ours != theirs {
            let (ours, theirs) = (only(&ours, &theirs), only(&theirs, &ours));
            self.differ(format!(
                "after {title:?}, only Kyku has\n{ours}\nand only OpenTofu\n{theirs}"
            ));
        }
    }

    fn leaves(&mut self, side: usize, held: (BTreeMap<String, Value>, Value)) -> BTreeSet<String> {
        let (normalizer, (mut objects, inventory)) = (&mut self.normalizers[side], held);
        for name in self.group.chosen_ids.split_whitespace() {
            if let Some(id) = objects.get(name).and_then(|object| object["id"].as_str()) {
                normalizer.name(id, name);
            }
        }
        objects.insert("seen".to_owned(), inventory);
        normalizer.leaves(&objects)
    }

    fn kyku_plan(&self, flags: &str) -> BTreeMap<String, Step> {
        let plan: Value =
            self.kyku.run(&format!("plan --json --out saved {flags}")).success().json();
        let mut steps = BTreeMap::new();
        for change in plan["changes"].as_array().unwrap() {
            let part = &change["parts"][0];
            let action = match change["action"].as_str().unwrap() {
                // OpenTofu too rewrites state with no action.
                "record" => continue,
                "replace" if part["createBeforeDestroy"] == true => "replace, creating first",
                action => action,
            };
            let fields = part["fields"].as_array().unwrap().iter();
            let paths = fields.filter(|it| it["forcesReplace"] == true).map(|it| &it["path"]);
            let arguments = paths.filter_map(|path| path.as_str()?.split(['.', '[']).next());
            let step = Step {
                type_name: part["kind"].as_str().unwrap().to_owned(),
                action: action.to_owned(),
                causes: arguments.map(str::to_owned).collect(),
            };
            steps.insert(change["id"].as_str().unwrap().to_owned(), step);
        }
        steps
    }

    fn compare_plans(
        &mut self,
        title: &str,
        ours: &BTreeMap<String, Step>,
        theirs: &BTreeMap<String, Step>,
    ) {
        for id in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let (ours, theirs) = (ours.get(id), theirs.get(id));
            if ours != theirs {
                self.differ(format!("{title}: {id}\n  Kyku: {ours:?}\n  OpenTofu: {theirs:?}"));
            }
        }
    }

    #[allow(clippy::print_stdout, reason = "a failure shows every difference, not only the first")]
    fn differ(&mut self, difference: String) {
        println!("{difference}");
        self.has_differed = true;
    }

    fn record(&mut self, title: &str, steps: &BTreeMap<String, Step>) {
        let mut by_action = BTreeMap::<_, Vec<_>>::new();
        for (id, step) in steps {
            by_action.entry(step.action.as_str()).or_default().push(id.as_str());
            if step.action == "create" {
                self.created.insert(step.type_name.clone());
            }
        }
        writeln!(self.history, "{title}").unwrap();
        for (action, ids) in by_action {
            writeln!(self.history, "  {action}: {}", ids.join(" ")).unwrap();
        }
    }
}

/// Runs the two at once.
fn both<A, B: Send>(ours: impl FnOnce() -> A, theirs: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let theirs = scope.spawn(theirs);
        (ours(), theirs.join().unwrap())
    })
}
