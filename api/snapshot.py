"""Compares what Lustra promises to keep with the lists beside this file, which hold one fact a line.

    python3 api/snapshot.py [--add]

It reads what `cargo doc -p lustra --all-features --no-deps` and `cargo build -p lustra-cli` have made. `--add` puts
new facts on the lists. A fact that no longer holds is a break: take it off by hand, with a step in CHANGELOG.md.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

API = Path(__file__).resolve().parent
CRATES = API.parent / "crates"
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", API.parent / "target")).resolve()
# The other auto traits, and so their lists, differ between versions of Rust.
AUTO_TRAITS = re.compile(r"impl(<.*>)? (Send|Sync) for ")


def text_of(markup: str) -> str:
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
    text = re.sub(r" ⓘ| \{ /\* private fields \*/ }|\(/\* private fields \*/\);", "", text)
    return text.replace("( ", "(").replace(", )", ")")


def library() -> Iterator[str]:
    docs = BUILT / "doc" / "lustra"
    for link in re.findall(r'<li><a href="([^"#]+\.html)">', (docs / "all.html").read_text()):
        *modules, file = link.split("/")
        kind, name, _ = file.split(".")
        path = "::".join([*modules, name])
        own, _, implied = (docs / link).read_text().partition('<h2 id="synthetic-implementations"')
        declaration = text_of(re.findall(r'(?s)<pre class="rust item-decl">(.*?)</pre>', own)[0])
        yield f"{path}: {declaration.partition(' {')[0] if kind == 'enum' else declaration}"
        inherent, _, traits = own.partition('<h2 id="trait-implementations"')
        for member in re.findall(r'(?s)<h[34] class="code-header">(.*?)</h[34]>', inherent):
            if not text_of(member).startswith("impl"):
                # rustdoc shows discriminants only where the source spells one out.
                yield f"{path}: {re.sub(r' = [0-9]+$', '', text_of(member))}"
        header = r'(?s)<h3 class="code-header">(.*?)</h3>'
        written = map(text_of, re.findall(header, traits))
        yield from (f"{path}: {it}" for it in written if "StructuralPartialEq" not in it)
        yield from (f"{path}: {it}" for it in map(text_of, re.findall(header, implied)) if AUTO_TRAITS.match(it))


def lustra(*words: str, folder: str | None = None) -> str:
    """Its stdout, or else its stderr."""
    command = [str(BUILT / "debug" / "lustra"), *words]
    wide = {**os.environ, "COLUMNS": "10000"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=wide, check=False)
    return done.stdout or done.stderr


def flags() -> Iterator[str]:
    for command in re.findall(r"(?m)^  ([a-z]+)  ", lustra("-h")):
        yield command
        for line in lustra(command, "-h").splitlines():
            if found := re.match(r" +(?:(-\w), )?(--[\w-]+)( <)?", line):
                short, long, takes_value = found.groups()
                flag = f"{command} {long}"
                yield flag + (" VALUE" if takes_value else "")
                yield from [f"{flag} is also {short}"] if short else []
                # A default in words is a description, which may be put better.
                yield from (
                    f"{flag} defaults to {it}" for it in re.findall(r"\[default: (?!here|detected)([^] ]+)]", line)
                )
                for choices in re.findall(r"\[possible values: (.*?)]", line):
                    yield from (f"{flag} takes {choice}" for choice in choices.split(", "))
    for flag in ["--allow=?", "--limit=?=1", "--set=*.?=1"]:
        known = re.findall(r"(?:one of|there are) (.*)", lustra("render", "model.obj", flag))[0]
        yield from (f"render {flag.partition('=')[0]} knows {name}" for name in known.split(", "))


def fields_of(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields_of(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields_of(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {({bool: 'boolean', str: 'string'}).get(type(value), 'number')}"


def json_fields() -> Iterator[str]:
    models = [str(API / "every_field.gltf"), "m.obj", "absent.obj"]
    channels = "color,depth,normal,base-color,roughness,metallic,object-id,material-id"
    drawing = ["--size=8", "--backend=cpu", "--json"]
    commands = [
        ["inspect", *models, "--json"],
        ["render", *models, *drawing, "--variants", "--animate", "--views=1", f"--channel={channels}"],
        ["compare", "m.obj", "m.obj", *drawing],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.obj").write_text("mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        Path(folder, "m.mtl").write_text("newmtl a\nNs many\n")
        for command in commands:
            for line in lustra(*command, folder=folder).splitlines():
                yield from fields_of(json.loads(line), f"{command[0]} ")
        for file in Path(folder).rglob("transforms.json"):
            yield from fields_of(json.loads(file.read_text()), "transforms.json ")


def shader_contract() -> Iterator[str]:
    source = (CRATES / "lustra-gpu/src/shader/custom/contract.wgsl").read_text()
    for name, body in re.findall(r"(?s)struct (\w+) \{(.*?)}", source):
        yield from (f"{name}.{field}" for field in re.findall(r"\w+: \w+", body))


def element() -> Iterator[str]:
    source = (CRATES / "lustra-viewer/web/site/lustra-viewer.js").read_text()
    lists = re.findall(r"(?s)(?:SWITCHES|URLS|observedAttributes) = \[(.*?)]", source)
    for name in " ".join(re.findall(r'"(.*?)"', "".join(lists))).split():
        yield from (f"attribute {name}", f"property {re.sub('-(.)', lambda it: it[1].upper(), name)}")
    yield from (f"method {name}" for name in re.findall(r"(?m)^  (\w+(?<!Callback)(?<!constructor))\(\) \{", source))
    yield from (f"property {name}" for name in re.findall(r"(?m)^  get (\w+)\(", source))
    for event, detail in re.findall(r'CustomEvent\("(\w+)", \{ detail: \{ (.*?) }', source):
        yield from (f"event {event} has {name}" for name in detail.split(", "))


LISTS: dict[str, Callable[[], Iterator[str]]] = {
    "library.txt": library,
    "flags.txt": flags,
    "json.txt": json_fields,
    "shader.txt": shader_contract,
    "element.txt": element,
}


def main() -> int:
    faults: list[str] = []
    for name, find in LISTS.items():
        listed, found = set((API / name).read_text().splitlines()), set(find())
        faults += (f"api/{name}: promised, and no longer so: {fact}" for fact in sorted(listed - found))
        if sys.argv[1:] == ["--add"]:
            (API / name).write_text("".join(f"{fact}\n" for fact in sorted(listed | found)))
        else:
            faults += (f"api/{name}: new; hide it, or promise it with --add: {fact}" for fact in sorted(found - listed))
    print(*faults or ["The public surface is as listed."], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
