"""One target under atheris: `python -m fuzz.guided TARGET FOLDER [libFuzzer's options]`.

It goes on after a crash, and keeps one input for each place that raises.
"""

import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["decisis"]):
    from .targets import TARGETS


def main(name, folder, *options):
    target, corpus = TARGETS[name], Path(folder, "corpus", name)
    corpus.mkdir(parents=True, exist_ok=True)
    # Parsers are imported when they are first needed, so the seeds are run under the hook too.
    with atheris.instrument_imports(include=["decisis"]):
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed.encode())
            target.run(seed.encode())

    def run(data):
        # Most mutations would otherwise end at the check of the encoding.
        data = data.decode(errors="ignore").replace("\0", "").encode()
        try:
            target.run(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not (file := Path(folder, "found", f"{name}-{kind}")).exists():
                file.write_bytes(data)
                traceback.print_exc()

    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/found/{name}-", *options], run
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
