"""How many of an IPA front end's token lists align, in each of the forms that TTS models use.

    python benchmarks/tokens.py CORPUS [--language en] [--voice en-US] [--jobs N]

CORPUS is a folder of sentences with their transcripts. eSpeak NG reads each one whole, as Piper's
and VITS's front ends have it do. Target: 90% are ok, and no spoken phone has no frames.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import ALIGNCLI, run

from aligncli.corpus import Recording, read_corpus
from aligncli.text.g2p.espeak import phonemes

NO_SOUND = set(" _^$ˈˌː\u0303\u0329")


def forms(text: str, voice: str) -> dict[str, list[str]]:
    words = [[x for x in word.split("_") if x] for word in phonemes(text, voice).split()]
    characters = list(" ".join(map("".join, words)))
    return {
        "characters": characters,
        "blanks": ["^", "_", *(x for each in characters for x in (each, "_")), "$"],
        "phones": [token for word in words for token in (" ", *word)][1:],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--voice", default="en-US", help="eSpeak NG's name for it")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    utterances = [x.utterances[0] for x in read_corpus(options.corpus) if isinstance(x, Recording)]
    rows = [
        {"id": f"{form}/{x.id}", "audio_filepath": str(x.audio_path.absolute()), "tokens": tokens}
        | {"language": options.language}
        for x in utterances
        for form, tokens in forms(x.text, options.voice).items()
    ]
    with TemporaryDirectory() as scratch:
        manifest, out = Path(scratch, "tokens.jsonl"), Path(scratch, "out")
        manifest.write_text("\n".join(map(json.dumps, rows)))
        run(*ALIGNCLI, "align", manifest, out, *["--jobs", options.jobs] * bool(options.jobs))
        lines = list(map(json.loads, (out / "durations.jsonl").read_text("utf-8").splitlines()))
    for form in ("characters", "blanks", "phones"):
        ok = [x for x in lines if x["id"].startswith(f"{form}/") and x["status"] == "ok"]
        pairs = (pair for x in ok for pair in zip(x["tokens"], x["durations"], strict=True))
        empty = sum(not frames and token not in NO_SOUND for token, frames in pairs)
        print(f"{form}: {len(ok)} of {len(utterances)} ok, with {empty} phones of no frames")


if __name__ == "__main__":
    main()
