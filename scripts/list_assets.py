"""Rewrite the `assets` section, which ends project.yml, from spacy_bicoref/training/upstream.json.

Run it after changing a pin and running `spacy project run fetch`: spaCy wants each file's MD5.
"""

import hashlib
import json
from pathlib import Path

from spacy_bicoref.training.upstream import pins, require_upstream

ROOT = Path(__file__).parent.parent
UPSTREAM = ROOT / "assets" / "upstream"
MIRROR = "${vars.mirror}"


def entry(name: str, file: str) -> dict[str, object]:
    asset: dict[str, object] = {"dest": f"assets/upstream/{name}/{file}"}
    if not file.endswith(".gz"):  # compressors differ; `fetch` checks what it holds
        asset["checksum"] = hashlib.md5((UPSTREAM / name / file).read_bytes()).hexdigest()
    asset["url"] = f"{MIRROR}/{name}/{file}"
    if commit := pins()[name].get("github"):
        return asset | {f"{MIRROR}url": f"${{vars.github}}/{commit}/{file}"}
    return asset | {f"{MIRROR}extra": True}


if __name__ == "__main__":
    require_upstream(UPSTREAM)
    entries = [entry(name, file) for name, source in pins().items() for file in source["files"]]
    project = ROOT / "project.yml"
    head = project.read_text(encoding="utf-8").partition("\nassets:\n")[0]
    listed = "".join(f"  - {json.dumps(asset, ensure_ascii=False)}\n" for asset in entries)
    project.write_text(f"{head}\nassets:\n{listed}", encoding="utf-8")
