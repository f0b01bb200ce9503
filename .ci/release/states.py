"""The states and plan files that the release's examples wrote."""

import json
import shutil

from .workspace import Broken, Project

# Beside each example in the sandbox: its other environments, and runs that only touch local files.
MORE_CASES = {
    "aws-web.prod": "--sandbox --env prod",
    "portable.aws": "--sandbox --env aws",
    "portable.digitalocean": "--sandbox --env digitalocean",
    "portable.gcp": "--sandbox --env gcp",
    "custom-resource.real": "",
    "outside-provider.real": "",
}
# What a user keeps out of git.
TRANSIENT = shutil.ignore_patterns(".gitignore", "*.lock", "*.backup")
EXPECTED = "expected.json"
# A case for plan files, and each file's command. `first` was made before there was a state.
PLANNED = "quickstart"
PLANS = {"first.plan": "plan", "replace.plan": "plan --replace web-0", "destroy.plan": "plan --destroy"}


def program_of(case, programs):
    return programs[case.partition(".")[0]]


def contents(project):
    """What state holds, as the command line tells it. Reading the outputs decrypts them."""
    records = {it["id"]: [it["type"], it["providerId"]] for it in project.json("state list")}
    return {"resources": records, "outputs": project.json("output --show-secrets")}


def record(folder, programs, scratch):
    for case, flags in {**dict.fromkeys(programs, "--sandbox"), **MORE_CASES}.items():
        project = Project(program_of(case, programs), scratch / case, flags)
        if case == PLANNED:
            project.run(f"{PLANS['first.plan']} --out first.plan")
        project.run("apply --auto-approve")
        if case == PLANNED:
            for name in ["replace.plan", "destroy.plan"]:
                project.run(f"{PLANS[name]} --out {name}")
        expected = json.dumps({"flags": flags, **contents(project)}, indent=2, sort_keys=True)
        (project.directory / EXPECTED).write_text(expected + "\n")
        shutil.copytree(project.directory, folder / case, ignore=TRANSIENT)


def check(folder, programs, scratch):
    """Yields each broken promise."""

    def opened(case, copy):
        expected = json.loads((folder / case / EXPECTED).read_text())
        shutil.copytree(folder / case, scratch / copy)
        return Project(program_of(case, programs), scratch / copy, expected.pop("flags")), expected

    for case in sorted(path.name for path in folder.iterdir()):
        try:
            check_state(*opened(case, case))
        except Broken as failure:
            yield f"the state of {case}: {failure}"
    for name in PLANS:
        try:
            check_plan_file(opened(PLANNED, name)[0], name)
        except Broken as failure:
            yield f"{name}: {failure}"


def check_state(project, expected):
    def check_unchanged():
        project.run("plan --detailed-exitcode")
        found = contents(project)
        if found != expected:
            raise Broken(f"it holds {found}, and the release read {expected}")

    check_unchanged()
    # This checkout now writes the state, and must lose nothing by that.
    project.run("refresh")
    check_unchanged()


def check_plan_file(project, name):
    """It is applied, or refused with the advice to plan again and with nothing done."""
    if name == "first.plan":
        shutil.rmtree(project.directory / ".kyku")
    state = project.directory / ".kyku/sandbox/state.json"

    def resources():
        return contents(project)["resources"] if state.exists() else {}

    before = resources()
    done = project.attempt(f"apply {name}")
    if done.returncode == 0:
        if resources() == before:
            raise Broken("`apply` succeeded, and did nothing")
        project.run(f"plan --detailed-exitcode {'--destroy' if name == 'destroy.plan' else ''}")
    elif done.returncode != 1 or "plan --out" not in done.stderr:
        raise Broken(f"it neither applies nor says to run `plan --out` again:\n{done.stderr}")
    elif resources() != before:
        raise Broken("it was refused after state had changed")
