//! What the `.tf` files beside a state say. Any of them may be missing.

mod follow;
mod written;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use follow::Mentions;
use kyku::tfstate::Address;
use kyku::{Error, Result};
use serde::Deserialize;
pub use written::Written;

use super::Notes;
use super::hcl::{self, Block, Term};

const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;
/// Also what ends a module that calls itself.
const MAX_MODULES: usize = 2000;
const MAX_MODULE_DEPTH: usize = 16;
const LOCK: &str = ".terraform.lock.hcl";

#[derive(Default)]
pub struct Configuration {
    pub root: PathBuf,
    /// By the names of the calls that lead to each.
    modules: BTreeMap<Vec<String>, Module>,
    /// The root's variables that a `.tfvars` file or a `TF_VAR_` sets.
    inputs: BTreeMap<String, Term>,
    /// Each provider's version in the lock file, by its address.
    pub versions: BTreeMap<String, String>,
    /// Each file that was passed over, with the reason.
    unread: Vec<(String, String)>,
}

#[derive(Default)]
struct Module {
    /// By how the module refers to each: `aws_vpc.main`, `data.aws_ami.x`, `var.x`, `module.x`, `output.x`.
    blocks: BTreeMap<String, Placed>,
    providers: Vec<Placed>,
    locals: BTreeMap<String, Term>,
    /// The source of each provider that has one, by the name that the module gives it.
    sources: BTreeMap<String, String>,
}

/// A block, and the file that it is in.
pub struct Placed {
    pub file: String,
    pub block: Block,
    /// The block's [`Block::term`].
    pub term: Term,
}

/// `.terraform/modules/modules.json`, which says where `terraform init` put each module.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    key: String,
    dir: PathBuf,
}

impl Configuration {
    /// `variables` are those of the environment.
    pub fn read(root: &Path, variables: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let mut this = Self { root: root.to_owned(), ..Self::default() };
        if root.join(LOCK).exists() {
            let lock = parse(&root.join(LOCK)).map_err(|error| {
                error
                    .context(format!("cannot use {LOCK}"))
                    .help("restore it, or write it again with `terraform providers lock`")
            })?;
            for block in lock.inner("provider") {
                this.versions.extend(
                    block.labels.first().cloned().zip(block.text("version").map(str::to_owned)),
                );
            }
        }
        for (name, value) in variables {
            this.inputs.extend(
                name.strip_prefix("TF_VAR_")
                    .map(|name| (name.to_owned(), Term::Literal(value.into()))),
            );
        }
        let mut inputs = this.files(Path::new(""));
        inputs.retain(|name| name == "terraform.tfvars" || name.ends_with(".auto.tfvars"));
        // Terraform reads that one first, and the others over it.
        inputs.sort_by_key(|name| name != "terraform.tfvars");
        for name in inputs {
            let file = this.parse_or_note(Path::new(&name));
            this.inputs.extend(file.attributes.into_iter().map(|(name, (_, term))| (name, term)));
        }
        let manifest = fs::read(root.join(".terraform/modules/modules.json")).unwrap_or_default();
        let manifest = serde_json::from_slice(&manifest).unwrap_or_default();
        this.read_module(Vec::new(), Path::new(""), &manifest);
        Ok(this)
    }

    fn files(&self, folder: &Path) -> Vec<String> {
        let entries =
            fs::read_dir(self.root.join(folder).join(".")).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names
    }

    fn parse_or_note(&mut self, file: &Path) -> Block {
        parse(&self.root.join(file)).unwrap_or_else(|error| {
            self.unread.push((shown(file), error.message().to_owned()));
            Block::default()
        })
    }

    fn read_module(&mut self, path: Vec<String>, folder: &Path, manifest: &Manifest) {
        let mut module = Module::default();
        let names = self.files(folder);
        for name in &names {
            let file = folder.join(name);
            let Some(stem) = name.strip_suffix(".tf").or(name.strip_suffix(".tofu")) else {
                if name.ends_with(".tf.json") || name.ends_with(".tfvars.json") {
                    self.unread.push((shown(&file), "it is JSON".to_owned()));
                }
                continue;
            };
            if stem == "override" || stem.ends_with("_override") {
                self.unread.push((shown(&file), "it overrides other files".to_owned()));
            } else if name.ends_with(".tofu") || !names.contains(&format!("{stem}.tofu")) {
                let blocks = self.parse_or_note(&file).blocks;
                blocks.into_iter().for_each(|block| module.add(&shown(&file), block));
            }
        }
        let mut calls = Vec::new();
        for (name, call) in &module.blocks {
            let Some(name) = name.strip_prefix("module.") else { continue };
            let inner = [&path[..], &[name.to_owned()]].concat();
            let installed = manifest.modules.iter().find(|it| it.key == inner.join("."));
            let local = call
                .block
                .text("source")
                .filter(|it| it.starts_with("./") || it.starts_with("../"));
            match local.map(|it| folder.join(it)).or(installed.map(|it| it.dir.clone())) {
                Some(folder) => calls.push((inner, folder)),
                None => self.unread.push((
                    format!("module.{}", inner.join(".module.")),
                    "`terraform init` has not fetched it".to_owned(),
                )),
            }
        }
        self.modules.insert(path, module);
        for (inner, folder) in calls {
            if inner.len() <= MAX_MODULE_DEPTH && self.modules.len() < MAX_MODULES {
                self.read_module(inner, &folder, manifest);
            }
        }
    }

    pub fn is_at_hand(&self) -> bool {
        self.modules.values().any(|module| !module.blocks.is_empty())
    }

    /// Whether all of it could be read.
    pub fn is_whole(&self) -> bool {
        self.unread.is_empty()
    }

    /// The block of an object.
    pub fn block_of(&self, address: &Address) -> Option<&Placed> {
        self.block(&module_of(address), &address.local())
    }

    pub fn block(&self, module: &[String], name: &str) -> Option<&Placed> {
        self.modules.get(module)?.blocks.get(name)
    }

    /// The `provider` block for the provider of the type `name`.
    pub fn provider(&self, module: &[String], name: &str, alias: Option<&str>) -> Option<&Placed> {
        let module = self.modules.get(module)?;
        module.providers.iter().find(|placed| {
            let local = placed.block.labels.concat();
            let source = module.sources.get(&local).unwrap_or(&local);
            source.rsplit('/').next().is_some_and(|it| it.eq_ignore_ascii_case(name))
                && placed.block.text("alias") == alias
        })
    }

    /// Each block that should have an object, by its address.
    pub fn single_resources(&self) -> impl Iterator<Item = (String, &Placed)> {
        let is_repeated = |it: &Placed| {
            ["count", "for_each"].iter().any(|name| it.block.attribute(name).is_some())
        };
        let root = self.modules.get(&[][..]).into_iter().flat_map(|module| &module.blocks);
        root.filter(move |(_, it)| it.block.kind == "resource" && !is_repeated(it))
            .map(|(name, it)| (name.clone(), it))
    }

    /// Each piece of text that is written in a resource or a local, and so is in a repository already.
    pub fn texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        for module in self.modules.values() {
            let blocks = module.blocks.values().filter(|it| it.block.kind != "variable");
            for term in blocks.map(|it| &it.term).chain(module.locals.values()) {
                term.walk(&mut |term| {
                    if let Term::Literal(json) = term {
                        texts.extend(json.as_str());
                    }
                });
            }
        }
        texts
    }

    pub(super) fn report(&self, notes: &mut Notes) {
        for (file, reason) in &self.unread {
            notes.todo(
                file,
                None,
                format!(
                    "carry over its settings and `lifecycle` rules: it was not read, as {reason}"
                ),
            );
        }
        if !self.is_at_hand() {
            notes.todo(
                "src/main.rs",
                None,
                "give the providers their settings, and carry over `prevent_destroy` and `ignore_changes`: no `.tf` file was found, and state has none of these",
            );
        }
    }
}

impl Module {
    fn add(&mut self, file: &str, block: Block) {
        let labels = block.labels.join(".");
        let name = match block.kind.as_str() {
            "resource" => labels,
            "variable" => format!("var.{labels}"),
            "data" | "module" | "output" => format!("{}.{labels}", block.kind),
            "locals" => {
                self.locals
                    .extend(block.attributes.into_iter().map(|(name, (_, term))| (name, term)));
                return;
            }
            "provider" => {
                self.providers.push(Placed { file: file.to_owned(), term: block.term(), block });
                return;
            }
            "terraform" => {
                for (name, (_, term)) in
                    block.inner("required_providers").flat_map(|it| &it.attributes)
                {
                    if let Term::Object(entries) = term
                        && let Some(Term::Literal(source)) = entries.get("source")
                    {
                        self.sources
                            .extend(source.as_str().map(|it| (name.clone(), it.to_owned())));
                    }
                }
                return;
            }
            _ => return,
        };
        self.blocks.insert(name, Placed { file: file.to_owned(), term: block.term(), block });
    }
}

/// The names of the modules around an object, with no keys.
pub fn module_of(address: &Address) -> Vec<String> {
    address.modules.iter().map(|(name, _)| name.clone()).collect()
}

fn parse(path: &Path) -> Result<Block> {
    let mut text = String::new();
    fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::new("it is over the limit of 16 MiB"));
    }
    hcl::parse(&text)
}

/// With no `.` among its parts.
fn shown(path: &Path) -> String {
    let parts = path.components().filter(|part| part.as_os_str() != ".");
    parts.collect::<PathBuf>().display().to_string()
}
