"""The public items of the published crates, a line each, read from rustdoc's pages.

rustdoc's JSON would need a nightly toolchain. A line is `owner | fact`, and a release's lines must
all stay. A fact that starts with `users write` is a member that they cannot leave out, such as a
required method, or a variant in a `match`. Of those, an owner may lose some and must gain none.
"""

import html
import re

from .workspace import Broken

DUTY = "users write "
# In page order: a section's heading, and each kind of declaration.
PARTS = re.compile(
    r'<h2 id="(?P<section>[\w-]+)[^"]*"'
    r'|<pre class="rust item-decl">(?P<declaration>.*?)</pre>'
    r'|<section id="(?!main-)(?P<role>[a-z]+)[.-](?P<name>[^"]*)".*?class="code-header">(?P<member>.*?)</h[34]>'
    r'|<span id="(?:structfield|variant\.(?P<variant>\w+)\.field)\.(?P<key>\w+)".*?<code>(?P<field>.*?)</code>'
    r'|<dt id="reexport\.(?P<reexport>\w+)"',
    re.DOTALL,
)
# These repeat what other types and traits give.
SKIPPED_SECTIONS = ("blanket-implementations", "deref-methods")
# No promise: a trait that a type lacks, one that is unstable, and one that is hidden.
INCIDENTAL_IMPL = re.compile(
    r" !| (Freeze|StructuralPartialEq|UnsafeUnpin|AliasOf|Checked|Choice|Spelled)(<.*>)? for "
)
# The derive repeats a bound for each field, which always holds. So a new output would change it.
DERIVED_BOUNDS = re.compile(r"(impl Outputs for \w+) where for<'a> Self: Clone.*")
# The fields of a generated struct have hidden types. keys.txt lists them as users write them.
GENERATED_FIELD = re.compile(r"kyku_\w+::\w+CustomConfig \| field ")


def listing(workspace):
    return read(workspace.docs(), workspace.packages)


def read(docs, packages):
    lines = set()
    for package in packages:
        if package["publish"] == []:
            continue
        crate = package["name"].replace("-", "_")
        lines.update(f"{crate} | feature {feature}" for feature in package["features"])
        pages = list((docs / crate).rglob("*.html"))
        if not pages:
            raise Broken(f"rustdoc wrote no pages for {crate}")
        for page in pages:
            text = page.read_text(encoding="utf-8")
            # The other pages redirect from private modules, or list the items again.
            if "<main" in text and page.name != "all.html":
                kind, _, name = page.stem.partition(".")
                path = page.parent.relative_to(docs).parts
                owner = "::".join([*path, name] if name else path)
                lines.update(f"{owner} | {fact}" for fact in facts(kind, text))
    return {line for line in lines if not GENERATED_FIELD.match(line)}


def breaks(released, current):
    """Yields each difference that would stop a program of the release from building."""
    released, current = ({DERIVED_BOUNDS.sub(r"\1", it) for it in lines} for lines in (released, current))
    owners = {line.partition(" | ")[0] for line in released}
    for line in sorted(released ^ current):
        owner, _, fact = line.partition(" | ")
        if line in released and not fact.startswith(DUTY):
            yield f"a public item is gone or changed: {line}"
        elif line in current and fact.startswith(DUTY) and owner in owners:
            yield f"programs of the release lack this: {line}"


def facts(kind, page):
    section, block = "", ""
    # Whether users can build or match the item, and each of its variants, only with every member.
    is_closed, closed_variants = False, set()
    for part in PARTS.finditer(page, page.index("<main")):
        if part["section"]:
            section = part["section"]
        elif section.startswith(SKIPPED_SECTIONS):
            continue
        elif part["reexport"]:
            yield f"pub use {part['reexport']}"
        elif part["declaration"]:
            head, is_closed = declared(kind, plain(part["declaration"]))
            yield head
        elif part["field"]:
            name = ".".join(filter(None, [part["variant"], part["key"]]))
            yield f"field {name}: {plain(part['field']).split(': ', 1)[-1]}"
            if part["variant"] in closed_variants or (is_closed and not part["variant"]):
                yield f"{DUTY}{name}"
        elif part["role"] == "variant":
            variant = plain(part["member"])
            yield f"variant {variant}"
            if "non_exhaustive" not in variant:
                closed_variants.add(part["name"])
            if is_closed:
                yield f"{DUTY}{part['name']}"
        elif part["role"] == "impl":
            block = plain(part["member"])
            if section != "implementations" and not INCIDENTAL_IMPL.search(block):
                yield block
        elif section == "implementations":
            yield f"{block}: {signature(part['member'])}"
        elif section.startswith(("required-", "provided-")):
            yield signature(part["member"])
            if section.startswith("required-"):
                yield f"{DUTY}{part['name']}"
        elif part["role"] == "associatedtype" and not INCIDENTAL_IMPL.search(block):
            yield f"{block}: {plain(part['member'])}"


def declared(kind, text):
    """An item's declaration without its members, and whether it has no room for more of them."""
    if kind == "macro":
        return "macro", False
    if kind == "fn":
        return without_parameter_names(text), False
    if kind == "constant":
        return text.partition(" = ")[0], False
    if kind not in ("struct", "enum", "trait"):
        return text, False
    head = text.partition("{")[0].strip()
    is_closed = kind != "trait" and "non_exhaustive" not in head
    is_closed = is_closed and not re.search(r"/\* private fields|variants omitted", text)
    return f"{head} (exhaustive)" if is_closed else head, is_closed


def signature(markup):
    return without_parameter_names(plain(markup))


def without_parameter_names(text):
    """A caller never writes them."""
    return re.sub(r"(?<=[( ])(?<!const )(?!self\b)[a-z_][a-z_0-9]*: ", "", text)


def plain(markup):
    """The text on one line, however rustdoc wrapped it."""
    markup = re.sub(r'<a href="#" class="tooltip".*?</a>|<summary.*?</summary>', "", markup)
    text = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?div[^>]*>", " ", markup)))
    text = " ".join(text.split())
    return text.replace("( ", "(").replace(", )", ")").removesuffix(",")
