"""Save a whole pipeline around trained weights, ready for `spacy package`."""

from pathlib import Path

import spacy
import typer

from ..archive import Archive


def main(weights: Path, output: Path, pipeline: str = "zh_core_web_sm") -> None:
    nlp = spacy.load(pipeline)
    resolver = nlp.add_pipe("bilingual_pronoun", config={"preset": Archive.load(weights).values["preset"]})
    resolver.from_bytes(weights.read_bytes())  # type: ignore[attr-defined]
    nlp.meta["description"] = f"{pipeline} with bilingual pronoun resolution"
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


if __name__ == "__main__":
    typer.run(main)
