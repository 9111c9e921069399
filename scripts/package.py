"""A whole pipeline around trained weights, as a wheel."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.cli.package import generate_readme, package

from spacy_bicoref.components.models import preset_of, read_weights
from spacy_bicoref.errors import BicorefError

_LICENCE = "CC BY-SA 4.0"
_SOURCES = {
    "bert-base-chinese (Google)": "Apache 2.0",
    "NTREX (Microsoft)": "CC BY-SA 4.0",
    "CMRC 2018 (Cui et al.)": "CC BY-SA 4.0",
    "DRCD (Delta Research Center)": "CC BY-SA 3.0",
    "Lu Xun, and the books of shjwudp/shu": "public domain in China",
    "OntoGUM (Zeldes and the GUM annotators)": "CC BY 4.0 labels on CC BY and CC BY-SA text",
    "LitBank (Bamman et al.)": "CC BY 4.0",
    "GAP (Webster et al.)": "Apache 2.0",
    "bert-base-chinese (Google), pruned and trained further": "Apache 2.0",
    "CC-CEDICT (MDBG and its contributors)": "CC BY-SA 4.0",
}


def assemble(weights: Path, folder: Path, pipeline: str) -> str:
    """Save the pipeline under the terms of its weights, with credit to its base. Returns the package's name."""
    nlp = spacy.load(pipeline)
    resolver = nlp.add_pipe("bilingual_pronoun", config={"preset": preset_of(read_weights(str(weights)))})
    resolver.from_bytes(weights.read_bytes())  # type: ignore[attr-defined]
    base, meta = dict(nlp.meta), nlp.meta
    sources = [{"name": pipeline, "author": base["author"], "license": base["license"]}, *base.get("sources", [])]
    sources += [{"name": name, "license": terms} for name, terms in _SOURCES.items()]
    meta.update(name="bicoref_sm", version=version("spacy_bicoref"), author="spacy_bicoref", email="", url="")
    meta.update(description=f"{pipeline} with bilingual pronoun resolution", license=_LICENCE, sources=sources)
    nlp.to_disk(folder)
    notices = ["\n".join(f"{source['name']}: {source.get('license')}" for source in sources)]
    notices += [f"# {pipeline}\n\n{path.read_text('utf-8')}" for path in sorted(Path(nlp.path or "").glob("LICENSE*"))]
    (folder / "LICENSES_SOURCES").write_text("\n\n".join(notices), encoding="utf-8")
    (folder / "README.md").write_text(generate_readme(meta), encoding="utf-8")
    return f"{nlp.lang}_{meta['name']}-{meta['version']}"


def main(weights: Path, output: Path = Path("packages"), pipeline: str = "zh_core_web_sm") -> None:
    """Build an installable pipeline: a Chinese one with the resolver."""
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        project = output.resolve() / assemble(weights, Path(scratch), pipeline)
        package(Path(scratch), output, create_sdist=False, force=True)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--use-pep517", "--wheel-dir", str(project / "dist")]
    if subprocess.run([*pip, str(project)]).returncode:
        raise BicorefError(f"pip could not build a wheel of {project}. Its messages are above.")
