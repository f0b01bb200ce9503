"""The release's examples, built against this checkout.

rustc is given the libraries that the workspace has built. A workspace of their own would choose
other features, and so build the AWS SDK a second time.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from .workspace import ROOT, Broken

# Stands in for the manifests, which cargo would find when a user depends on this repository.
INDEX = "crates.json"


def record(folder, workspace):
    crates = {}
    for package in workspace.packages:
        source = Path(package["manifest_path"]).parent
        if ROOT / "examples" not in source.parents:
            continue
        # Each program is run as a stack's command line, which a server that embeds Kyku is not.
        main = source / "src/main.rs"
        if main.exists() and "kyku_runtime::main" not in main.read_text():
            continue
        shutil.copytree(source / "src", folder / package["name"] / "src")
        crates[package["name"]] = {
            "edition": package["edition"],
            "dependencies": [it["name"] for it in package["dependencies"] if it["kind"] is None],
        }
    (folder / INDEX).write_text(json.dumps(crates, indent=2, sort_keys=True) + "\n")


def build(folder, workspace, scratch):
    """The path of each example's program, by its name."""
    crates = json.loads((folder / INDEX).read_text())
    out = scratch / "programs"
    out.mkdir()
    libraries, programs = {}, {}

    def compile_crate(name, source, output, kind):
        command = ["rustc", folder / name / source, "-o", output, "--crate-type", kind]
        command += ["--crate-name", name.replace("-", "_"), "--edition", crates[name]["edition"]]
        # A new warning, such as a deprecation, breaks no program.
        command += ["--cap-lints", "allow", "-L", out, "-L", workspace.target / "debug/deps"]
        for dependency in crates[name]["dependencies"]:
            path = libraries.get(dependency)
            path = path or workspace.library(dependency, workspace.requirement(dependency))
            command += ["--extern", f"{dependency.replace('-', '_')}={path}"]
        variables = {**os.environ, "CARGO_MANIFEST_DIR": str(folder / name)}
        if subprocess.run(command, env=variables).returncode != 0:
            raise Broken(f"the release's example `{name}` no longer builds")
        return output

    for name in crates:
        if (folder / name / "src/lib.rs").exists():
            output = out / f"lib{name.replace('-', '_')}.rlib"
            libraries[name] = compile_crate(name, "src/lib.rs", output, "lib")
    for name in crates:
        if (folder / name / "src/main.rs").exists():
            programs[name] = compile_crate(name, "src/main.rs", out / name, "bin")
    return programs
