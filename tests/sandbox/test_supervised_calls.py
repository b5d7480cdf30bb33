"""A build may change modes and dates and make links, but only among its own files."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.players.resolve import resolve
from arena.tournament.config.settings import parse_player
from driving import require_sandbox, require_tools, submission
from sandbox.surroundings import bystanders

pytestmark = pytest.mark.slow


def built(command, files=None):
    require_sandbox()
    folder = submission("team", files, build=command)
    player = resolve(parse_player(folder), Path.cwd())
    assert player.exclusion is None, player.exclusion.output
    return Path(player.source.home)


def test_the_usual_steps_of_a_script_work():
    require_tools("gcc")
    script = """
        gcc -o generate generate.c; ./generate
        echo true > $TMPDIR/step; chmod +x $TMPDIR/step; $TMPDIR/step
        touch -d 2001-01-01 old; touch new; cp -p old copy; test new -nt copy
        install -D -m 755 generate out/tool; ln -s out/tool link; ./link
        tar cf all.tar out; rm -r out; tar xf all.tar; out/tool
        seq 99999 | grep 1 > /dev/null
    """
    assert (built(["sh", "-ec", script], {"generate.c": "int main() {}"}) / "link").is_file()


def test_no_file_outside_is_changed():
    victim = Path("victim").resolve()
    victim.write_text("")
    before = victim.stat()
    script = f"""ln -s {victim} link; ln -s {victim.parent} folder
        for path in {victim} link folder/victim; do
            chmod 777 $path; touch -c $path; chown 1:1 $path; tar cf $path bot.sh; ln $path hard
        done
        ln -s bot.sh {victim}-link; true
    """
    built(["sh", "-c", script])
    assert victim.stat().st_ctime_ns == before.st_ctime_ns
    assert not os.path.lexists(f"{victim}-link")


def test_a_mode_can_neither_shut_arena_out_nor_let_others_write():
    script = (
        "mkdir d; touch f g; chmod 0 d f; chmod 6777 g $TMPDIR; stat -c %a d f g $TMPDIR > modes"
    )
    assert (built(["sh", "-c", script]) / "modes").read_text().split() == [
        "700",
        "600",
        "755",
        "700",
    ]


def test_only_the_links_that_stay_inside_outlast_the_build():
    Path("secret").write_text("")
    script = f"""ln -s {Path.cwd()}/secret out; ln -s out by-way; ln -s .. up; ln -s loop loop
        mkdir d; ln -s {Path.cwd()} d/out; ln -s $PWD/bot.sh d/inside"""
    home = built(["sh", "-c", script])
    links = {path.name: str(path.readlink()) for path in home.rglob("*") if path.is_symlink()}
    assert links == {"inside": "../bot.sh"}


def test_a_new_process_gets_its_own_maps_and_nothing_else_from_the_supervisor():
    """Each path is put at every place in a page, since the filter goes by that."""
    require_tools("gcc")
    code = """#include <fcntl.h>
        #include <string.h>
        int main(int count, char **words) {
            static char room[9999];
            for (int i = 0; i < 4096; i++)
                if (open(strcpy(room + i, words[1]), O_RDONLY) >= 0) return 0;
            return 1;
        }
    """
    others = ["/proc/self/environ", f"/proc/{os.getpid()}/maps", "/proc/self/maps/../environ"]
    script = f"""gcc -o opens opens.c
        for path in /proc/self/maps {" ".join(others)}; do
            if ./opens $path; then echo $path; fi
        done > out"""
    home = built(["sh", "-c", script], {"opens.c": code})
    assert (home / "out").read_text() == "/proc/self/maps\n"


def test_without_a_supervisor_chmod_answers_done_and_changes_nothing():
    require_sandbox()
    code = """import os
from arena.sandbox import confinement, syscalls
confinement.prepare()
confinement.restrict_calls(syscalls.done_filter(os.uname().machine))
confinement.confine([], [], profile=syscalls.Profile.BUILD)
os.chmod("file", 0o777)"""
    Path("file").touch(0o600)
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Path("file").stat().st_mode & 0o777 == 0o600


@pytest.mark.usefixtures("few_tools")
def test_the_calls_that_answer_done_change_nothing(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with bystanders() as (other, *_):
        code = f"""import os
os.sched_setscheduler({other}, os.SCHED_BATCH, os.sched_param(0))
group = os.getpgrp(); os.setpgid(0, 0); assert os.getpgrp() == group"""
        built([Path(sys.executable).name, "-S", "-c", code])
        assert os.sched_getscheduler(other) == os.SCHED_OTHER
