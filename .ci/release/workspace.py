"""What cargo builds of this checkout, and running the programs among it."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# As in .ci/run, so that nothing is built twice.
EVERYTHING = ["--locked", "--workspace", "--all-features"]
PASSPHRASE = "a passphrase for tests only"


class Broken(Exception):
    """A step failed, and what depends on it cannot be checked."""


def cargo(*arguments):
    done = subprocess.run(["cargo", *arguments], stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode != 0:
        raise Broken(f"`cargo {arguments[0]}` failed")
    return done.stdout


class Workspace:
    def __init__(self):
        metadata = json.loads(cargo("metadata", "--locked", "--no-deps", "--format-version=1"))
        self.packages = metadata["packages"]
        self.target = Path(metadata["target_directory"])
        # `--examples` turns on the features that dev-dependencies ask for, as `--all-targets` does.
        as_json = "--message-format=json-render-diagnostics"
        lines = cargo("build", *EVERYTHING, "--bins", "--examples", as_json).splitlines()
        self.artifacts = [it for it in map(json.loads, lines) if it["reason"] == "compiler-artifact"]

    def program(self, name):
        return self.target / "debug" / name

    def library(self, name, requirement):
        """The built library of a package, in a version that a requirement such as `^0.4` allows."""

        def is_wanted(artifact):
            version = artifact["package_id"].rpartition("#")[2].rpartition("@")[2]
            return (
                artifact["target"]["name"] == name.replace("-", "_")
                and artifact["target"]["kind"] in (["lib"], ["proc-macro"])
                and f"{version}.".startswith(f"{requirement.lstrip('^')}.")
            )

        found = list(filter(is_wanted, self.artifacts))
        if not found:
            raise Broken(f"the workspace no longer builds {name} {requirement}")
        # One that is also built for a build script has fewer features there.
        return max(found, key=lambda artifact: len(artifact["features"]))["filenames"][0]

    def requirement(self, name):
        """The version of a package that the workspace has, or asks for."""
        for package in self.packages:
            if package["name"] == name:
                return package["version"]
        for package in self.packages:
            for dependency in package["dependencies"]:
                if dependency["name"] == name:
                    return dependency["req"]
        raise Broken(f"the workspace no longer depends on {name}")

    def docs(self):
        cargo("doc", *EVERYTHING, "--no-deps")
        return self.target / "doc"


class Project:
    """An infra program in a directory of its own. It gets none of the caller's credentials."""

    def __init__(self, program, directory, flags=""):
        directory.mkdir(parents=True, exist_ok=True)
        self.program, self.directory, self.flags = program, directory, flags
        self.variables = {
            "HOME": str(directory),
            "KYKU_PASSPHRASE": PASSPHRASE,
            "KYKU_TIME_SCALE": "0.01",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def attempt(self, line):
        return subprocess.run(
            [self.program, *line.split(), *self.flags.split()],
            cwd=self.directory,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    def run(self, line, code=0):
        """What a command prints, which must exit with `code`."""
        done = self.attempt(line)
        if done.returncode != code:
            command = f"{self.program.name} {line} {self.flags}".strip()
            raise Broken(f"`{command}` exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def json(self, line, code=0):
        try:
            return json.loads(self.run(f"{line} --json", code))
        except json.JSONDecodeError as error:
            raise Broken(f"`{line} --json` did not print one document: {error}") from error
