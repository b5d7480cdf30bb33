"""Gradescope: a folder `submission_9001` each, and one file that says whose they are."""

import re
from collections.abc import Iterator, Sequence

from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, files_named, grouped, text_of
from arena.players.files.hand_in import composed
from arena.players.player import Person
from arena.sandbox.limits import MB

_METADATA = "submission_metadata.yml"
_MAX_METADATA, _MAX_SUBMITTERS = 512 * MB, 5_000
_FOLDER = re.compile(r"submission_(\d+)")
_ENTRY = re.compile(r"(?m)^(submission_\d+):.*\n(?=( {1,8}))")


def read(folder: str, parts: Sequence[Part]) -> Reading:
    folders = [part for part in parts if part.is_folder and _FOLDER.fullmatch(part.name)]
    metadata = [part for part in parts if part.name == _METADATA]
    if not (folders and metadata):
        return Reading(Fit.NO, [])
    submitters = dict(_submitters(text_of(metadata[0], _MAX_METADATA)))
    folders.sort(key=lambda part: (len(part.name), part.name))
    works = [_work(part, _people(submitters.get(part.name, ""))) for part in folders]
    # Two exports may have been unzipped into one folder.
    attempts = grouped(works, lambda work: work.id or work.parts[0].name).values()
    last = [own[-1]._replace(parts=[work.parts[0] for work in own]) for own in attempts]
    return Reading(Fit.SURE if any(work.members for work in works) else Fit.UNCLEAR, last, metadata)


def _work(folder: Part, people: Sequence[Person]) -> Work:
    """The id comes from the submitters, since the folder's number changes with each upload."""
    members = tuple(sorted(people, key=lambda person: (person.id or person.email, person.name)))
    author = " & ".join(person.name or person.email for person in members) or folder.name
    ids = [person.id or person.email for person in members]
    files = files_named([(folder, "")])
    return Work(author, "+".join(ids) if all(ids) else "", [folder], files, members)


def _submitters(text: str) -> Iterator[tuple[str, str]]:
    """Cut out each list of submitters. The rest has students' output, and may be invalid YAML."""
    for entry in _ENTRY.finditer(text):
        name, indent = entry.groups()
        key_or_end = re.compile(rf"(?m)^({indent}:?submitters:)|^\S")
        if (found := key_or_end.search(text, entry.end())) and found[1]:
            lines = text[found.end() : found.end() + _MAX_SUBMITTERS]
            yield name, re.split(rf"\n(?!{indent}[ -])", lines, maxsplit=1)[0]


def _people(text: str) -> list[Person]:
    """Values are taken as they are written, so that the id 00123 does not become a number."""
    import yaml  # Only this platform needs it.

    try:
        submitters = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return []
    people = []
    for submitter in submitters.value if isinstance(submitters, yaml.SequenceNode) else []:
        fields = {
            key.value.lstrip(":"): composed(value.value).strip()
            for key, value in (submitter.value if isinstance(submitter, yaml.MappingNode) else [])
            if key.id == value.id == "scalar" and not value.tag.endswith(":null")
        }
        people.append(Person(*(fields.get(key, "") for key in ("name", "sid", "email"))))
    return [person for person in people if any(person)]
