"""The commands, flags, JSON fields and native keys that programs show, a line each."""

import contextlib
import re
import subprocess
import urllib.request

from .workspace import Broken, Project

OPTION = re.compile(r" {2,6}(?:(-\w), )?(--[\w-]+)( <)?")
POSITIONAL = re.compile(r"  [<\[]\w+[>\]](\.\.\.)?")
CHOICES = re.compile(r"\[possible values: (.*?)\]|^ +- ([\w-]+)")
# The keys of these objects are a provider's, or depend on how it lowers a resource.
OPAQUE = {"config", "old", "new"}
CLOUDS = ["aws", "digitalocean", "gcp", "hetzner"]


def flags(program, launcher):
    return set(flags_of(program, "program", [])) | set(flags_of(launcher, "launcher", []))


def flags_of(program, label, command):
    """Reads `--help`, of this command and of those under it."""
    text = subprocess.check_output([program, *command, "--help"], encoding="utf-8", env={})
    name = " ".join([label, *command])
    yield name
    section, argument, positionals = "", "", 0
    for line in text.splitlines():
        if re.fullmatch(r"\w[\w ]*:", line):
            section = line
        elif section == "Commands:":
            if re.match(r"  (?!help\b)\w", line):
                yield from flags_of(program, label, [*command, line.split()[0]])
            continue
        elif option := OPTION.match(line):
            short, argument, takes_value = option.groups()
            yield f"{name} {argument}{' VALUE' if takes_value else ''}"
            if short:
                yield f"{name} {short}"
        elif positional := POSITIONAL.match(line):
            positionals += 1
            argument = f"argument {positionals}"
            yield f"{name}: {argument}"
            if positional[1]:
                yield f"{name}: {argument} repeats"
        if choices := CHOICES.search(line):
            for choice in (choices[1] or choices[2]).split(", "):
                yield f"{name}: {argument} takes {choice}"


def native_keys(programs, scratch):
    """What `custom_config` and `part_config` take. rustdoc shows none of it."""
    projects = [Project(programs["portable"], scratch / "keys", f"--env {it}") for it in CLOUDS]
    projects.append(Project(programs["kubernetes-app"], scratch / "keys"))
    lines = set()
    for project in projects:
        for resource in project.json("schema")["resources"]:
            for schema in project.json(f"schema {resource}"):
                tables = {"custom_config": schema["customConfig"]}
                tables.update({f"part_config.{it}": keys for it, keys in schema["partConfig"].items()})
                for place, table in tables.items():
                    for key in table["keys"] if table else []:
                        name = f"{schema['provider']} {resource} {place}.{key['path']}"
                        lines.add(f"{name}: {key['type']}")
                        lines.update(f"{name} = {choice}" for choice in key["choices"])
    return lines


def fields_of(document, path):
    """Each field's path, and again with its type. A null has none: a value may come to fill it."""
    yield path
    if isinstance(document, dict):
        for key, value in document.items():
            yield from [f"{path}.{key}"] if key in OPAQUE else fields_of(value, f"{path}.{key}")
    elif isinstance(document, list):
        for item in document:
            yield from fields_of(item, f"{path}[]")
    elif document is not None:
        kind = {bool: "boolean", str: "string"}.get(type(document), "number")
        yield f"{path}: {kind}"
        if path.endswith(".action"):
            yield f"{path} = {document}"


@contextlib.contextmanager
def fake_hetzner(fake_cloud):
    """The variables that point a program at a fake on loopback."""
    command = [fake_cloud, "hetzner"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as fake:
        try:
            variables = {}
            while not {"HCLOUD_ENDPOINT", "HCLOUD_TOKEN"} <= variables.keys():
                line = fake.stdout.readline().decode().strip()
                if not line:
                    raise Broken("`fake-cloud hetzner` did not start: is KYKU_SPECS right?")
                name, _, value = line.removeprefix("export ").partition("=")
                variables[name] = value
            yield variables
        finally:
            fake.kill()


def change_by_hand(variables, method, path, body=None):
    headers = {"Authorization": f"Bearer {variables['HCLOUD_TOKEN']}"}
    headers["Content-Type"] = "application/json"
    url = variables["HCLOUD_ENDPOINT"] + path
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(urllib.request.Request(url, body, headers, method=method)).close()


def json_fields(quickstart, fake_cloud, scratch):
    """Takes the quickstart through every command, in an order that fills each document's lists."""
    project = Project(quickstart, scratch / "json")
    lines = set()

    def note(label, line=None, code=0):
        document = project.json(line or label, code)
        lines.update(fields_of(document, f"{label} "))
        return document

    with fake_hetzner(fake_cloud) as variables:
        project.variables.update(variables)
        note("validate")
        note("schema")
        note("schema TYPE", "schema Vm")
        note("plan")
        note("graph")
        note("apply", "apply --auto-approve")
        note("output")
        note("output NAME", "output web-0")
        note("plan", "plan --env other")
        note("plan", "plan --replace web-0")
        note("state show", "state show web-0")
        note("failure", "plan --target nothing", code=1)
        note("force-unlock")
        ids = {record["id"]: record["providerId"] for record in note("state list")}

        passphrase = project.variables.pop("KYKU_PASSPHRASE")
        note("plan")
        project.variables["KYKU_PASSPHRASE"] = passphrase

        change_by_hand(variables, "PUT", f"/networks/{ids['network']}", b'{"name": "renamed"}')
        note("plan")
        note("state rm", "state rm web-1")
        note("refresh")
        note("plan", "plan --exclude web-1")
        note("import", "import --strays")
        change_by_hand(variables, "DELETE", f"/ssh_keys/{ids['admin']}")
        note("refresh")
        note("state mv", "state mv firewall other")
        note("state mv", "state mv other firewall")

        (project.directory / "pulled").write_text(project.run("state pull"))
        note("state push", "state push pulled --state-dir elsewhere")
        note("destroy", "destroy --auto-approve")
        (project.directory / "new").write_text("another passphrase for tests")
        note("state rekey", "state rekey --new-passphrase-file new --state-dir elsewhere")
    return {line.strip() for line in lines}
