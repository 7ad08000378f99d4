"""Write journals as a table, a summary, a report, an archive, training photos or a backup."""

import argparse
import contextlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from leafcam.base.atomic import replacing, require_replaceable, require_writable
from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import printable, warn
from leafcam.journal.exports import Tally
from leafcam.journal.exports.backup import BACKUP_MARK
from leafcam.journal.exports.formats import FORMATS, Format, format_named, part_name
from leafcam.journal.exports.training_photos import write_folder
from leafcam.journal.exports.zipping import zip_comment
from leafcam.journal.merging import combined
from leafcam.journal.opening import reading, writing
from leafcam.journal.publication import PUBLICATION_FACTS, checked_fact, missing_facts
from leafcam.journal.storage import require_outside_journals
from leafcam.journal.store import Journal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "journals", nargs="+", type=Path, metavar="JOURNAL", help="the --data folder of 'field', or a backup"
    )
    parser.add_argument("--format", choices=FORMATS, required=True, help="what to write")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="PATH", help="a file; for photos, a new folder"
    )
    parser.add_argument("--no-places", action="store_true", help="leave the map and exact places out of a report")
    details = parser.add_argument_group("what GBIF asks of a dwca archive, which the first journal then keeps")
    for name, question in PUBLICATION_FACTS.items():
        details.add_argument(f"--{name}", *["--license"] * (name == "licence"), metavar="TEXT", help=question)


def run(options: argparse.Namespace) -> int:
    output, tally = options.output, Tally()
    given = {
        name: checked_fact(name, text) for name in PUBLICATION_FACTS if (text := getattr(options, name)) is not None
    }
    chosen = format_named(options.format, not options.no_places)
    _require_free(output, options.format, options.journals)
    with contextlib.ExitStack() as stack:
        sources = [stack.enter_context(reading(path, output.parent)) for path in options.journals]
        if options.format == "backup":
            _require_same_journal(output, sources[0])
        if options.format == "dwca":
            given |= _asked(sources, given)
        if given:
            _keep(given, options.journals[0], sources[0])
        journal = stack.enter_context(combined(sources, output.parent))
        written = _write(journal, options.format, chosen, output, tally)
    print(printable(f"Wrote {tally.written} records to {', '.join(map(str, written))}."))
    for line in (*(f"Left out {count}: {reason}." for reason, count in tally.left_out.items()), *tally.remarks):
        print(printable(line))
    return 0


def _require_free(output: Path, name: str, sources: Sequence[Path]) -> None:
    require_outside_journals(output)
    if output.resolve() in map(Path.resolve, sources):
        raise LeafcamError(f"{output} is the journal or backup that is being exported", "Choose another place for -o")
    if name == "photos":
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            raise LeafcamError(f"{output} exists and is not empty", "Choose a new folder; 'train' takes several")
        require_writable(output)
    elif output.is_dir():
        raise LeafcamError(f"{output} is a folder", f"Name a file, such as {output / FORMATS[name].file_name}")
    else:
        require_replaceable(output, f"an earlier {name} export", FORMATS[name].is_earlier)


def _require_same_journal(output: Path, journal: Journal) -> None:
    if output.exists() and output.stat().st_size and zip_comment(output) != BACKUP_MARK + journal.facts["id"]:
        raise LeafcamError(f"{output} is the backup of another journal", "Choose another name for -o")


def _asked(sources: Sequence[Journal], given: Mapping[str, str]) -> dict[str, str]:
    """What is still missing, if there is somebody to ask."""
    licences = {source.facts["licence"] for source in sources if "licence" in source.facts}
    if len(licences) > 1 and "licence" not in given:
        raise LeafcamError(
            f"The journals have different licences: {', '.join(sorted(licences))}", "Choose with --licence"
        )
    known = {name: "" for facts in (given, *(source.facts for source in sources)) for name in facts}
    answers: dict[str, str] = {}
    for name in missing_facts(known) if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() else ():
        while name not in answers:
            try:
                answers[name] = checked_fact(name, input(f"{PUBLICATION_FACTS[name]}: "))
            except LeafcamError as error:
                warn(str(error))
            except EOFError:
                return answers
    return answers


def _keep(facts: Mapping[str, str], path: Path, opened: Journal) -> None:
    opened.note_facts(facts)
    if path.is_dir() and opened.folder != path:  # An older format was opened as a copy.
        with writing(path) as journal:
            journal.note_facts(facts)


def _write(journal: Journal, name: str, chosen: Format, output: Path, tally: Tally) -> list[Path]:
    if name == "photos":
        with replacing(output) as scratch:
            write_folder(journal, tally, scratch)
        return [output]
    pieces = chosen.write(journal, tally)
    paths = []
    with contextlib.ExitStack() as files:
        for number, content in enumerate(([piece] for piece in pieces) if chosen.in_parts else [pieces], 1):
            paths.append(part_name(output, number))
            _require_free(paths[-1], name, ())
            with files.enter_context(replacing(paths[-1])).open("wb") as file:
                file.writelines(content)
    if chosen.in_parts and (stale := part_name(output, len(paths) + 1)).exists():
        tally.remarks.append(f"{stale} is not from this export. Uploading it too would double its records.")
    return paths
