"""Install spaCy's pipelines into this Python: by `spacy download` or, where that fails, from conda-forge.

Never from PyPI: the packages of the same names there are not Explosion's.
"""

import argparse
import asyncio
import hashlib
import importlib.util
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

CONDA_BUILD = "3.8.0-pyhd8ed1ab_0"
CONDA_SHA256 = {
    "zh_core_web_sm": "d206b612314bb9d67e0e8a9ce616086f8a34a093979c7ac534b3fa55a8d1d282",
    "en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
}


def from_spacy(name: str) -> bool:
    result = subprocess.run([sys.executable, "-m", "spacy", "download", name], stderr=subprocess.PIPE, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        print(f"`spacy download {name}` failed, so trying conda-forge. {cause}", file=sys.stderr)
    return result.returncode == 0


def from_conda_forge(names: list[str]) -> None:
    """With py-rattler, a conda client on PyPI, kept only as long as it is needed. No conda is required."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "-t", scratch, "py-rattler==0.30.0"], check=True)
        sys.path.insert(0, scratch)
        from rattler import Channel, Client
        from rattler.package_streaming import download_to_path, extract

        for name in names:
            file = f"spacy-model-{name}-{CONDA_BUILD}.conda"
            archive, unpacked = Path(scratch, file), Path(scratch, name)
            url = f"{Channel('conda-forge').base_url.rstrip('/')}/noarch/{file}"
            asyncio.run(download_to_path(Client(), url, archive))
            with archive.open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != CONDA_SHA256[name]:
                    raise ValueError(f"{file} has the wrong sha256")
            extract(archive, unpacked)
            shutil.copytree(unpacked / "site-packages", sysconfig.get_path("purelib"), dirs_exist_ok=True)
            print(f"Installed {name} from conda-forge.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", choices=["any", "conda-forge"], default="any", help="where to look")
    source = parser.parse_args().source
    missing = [name for name in CONDA_SHA256 if importlib.util.find_spec(name) is None]
    while source == "any" and missing and from_spacy(missing[0]):
        missing.pop(0)
    try:
        if missing:
            from_conda_forge(missing)
    except Exception as error:  # the conda client's errors share no narrower class
        raise SystemExit(
            f"Could not get {' and '.join(missing)} from conda-forge: {error}\n"
            "Check the network, or fetch the wheels from spaCy's model releases elsewhere and install them with "
            f"`{sys.executable} -m pip install FILE`."
        ) from None


if __name__ == "__main__":
    main()
