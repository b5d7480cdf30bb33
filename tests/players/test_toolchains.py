"""Small real projects, which are built and played with the tools that students use."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from arena.sandbox import launches
from driving import forfeits, log, play, require, require_sandbox, require_tools, submission

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
        project(frog C)
        add_library(reply SHARED reply.c)
        set_target_properties(reply PROPERTIES VERSION 1.0 SOVERSION 1)
        add_executable(frog main.c)
        target_link_libraries(frog reply)
    """,
    "reply.c": """#include <stdio.h>
        void reply(int id, const char *text) { printf("arena %d %s\\n", id, text); fflush(stdout); }
    """,
    "main.c": """#include <stdio.h>
        void reply(int, const char *);
        int main(void) {
            char line[9999], move[99], verb;
            for (int id; fgets(line, sizeof line, stdin);) {
                sscanf(line, "view.legal_moves %98[^\\t\\n]", move);
                if (sscanf(line, "arena %d %c", &id, &verb) == 2)
                    reply(id, verb == 'm' ? move : verb == 's' ? "ready" : "done");
            }
        }
    """,
}
GO = {
    "go.mod": "module frog\n\ngo 1.16\n",
    "lines/lines.go": """package lines
        import ("bufio"; "os"; "strings")
        func Each(handle func([]string)) {
            for input := bufio.NewScanner(os.Stdin); input.Scan(); {
                handle(strings.Split(input.Text() + "\\t", "\\t"))
            }
        }
    """,
    "main.go": """package main
        import ("frog/lines"; "os")
        func main() {
            answers := map[string]string{"start": "ready", "end": "done"}
            lines.Each(func(words []string) {
                switch words[0] {
                case "view.legal_moves": answers["move"] = words[1]
                case "arena":
                    os.Stdout.WriteString("arena " + words[1] + " " + answers[words[2]] + "\\n")
                }
            })
        }
    """,
}
MAVEN = {
    "pom.xml": """<project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>pond</groupId><artifactId>frog</artifactId><version>1</version>
        <properties>
            <maven.compiler.source>8</maven.compiler.source>
            <maven.compiler.target>8</maven.compiler.target>
        </properties>
    </project>""",
    "src/main/java/pond/Frog.java": """package pond;
        public class Frog {
            public static void main(String[] arguments) {
                java.util.Map<String, String> answers = new java.util.HashMap<>();
                for (java.util.Scanner in = new java.util.Scanner(System.in); in.hasNextLine();) {
                    String[] words = (in.nextLine() + "\\t-").split("\\t");
                    if (words[0].equals("view.legal_moves")) answers.put("move", words[1]);
                    if (words[0].equals("arena")) System.out.println(
                        "arena " + words[1] + " " + answers.getOrDefault(words[2], "ready"));
                }
            }
        }
    """,
}
MONO = {
    "Frog.cs": """using System;
        class Frog {
            static void Main() {
                System.IO.File.ReadAllText("bot.toml");
                System.Threading.Tasks.Task.Run(() => GC.Collect()).Wait();
                for (string line, move = null; (line = Console.ReadLine()) != null;) {
                    var words = (line + "\\t").Split('\\t');
                    if (words[0] == "view.legal_moves") move = words[1];
                    if (words[0] == "arena") Console.WriteLine(
                        "arena {0} {1}", words[1], words[2] == "move" ? move : "ready");
                }
            }
        }
    """
}
DEBIANS_PLUGINS = "/usr/share/maven-repo"


@pytest.fixture
def quick_jvm(monkeypatch):
    """Most of Maven's time would go to optimizing code that runs once."""
    monkeypatch.setattr(
        launches, "JAVA_OPTIONS", (*launches.JAVA_OPTIONS, "-XX:TieredStopAtLevel=1")
    )


def assert_plays(files, **bot):
    require_sandbox()
    results = play(submission("team", files, **bot), "scatter", games=1)
    assert "team" in set(results.standings.player), log(results, "team")
    assert forfeits(results) == []


@pytest.mark.parametrize(("generator", "tool"), [("Unix Makefiles", "make"), ("Ninja", "ninja")])
def test_a_cmake_project_with_a_library_of_its_own_plays(generator, tool):
    require_tools("cmake", "cc", tool)
    script = f"cmake -G '{generator}' -B build && cmake --build build"
    assert_plays(CMAKE, build=["sh", "-c", script], command="build/frog")


def test_a_go_project_plays_with_a_go_in_a_folder_of_its_own(monkeypatch, tmp_path_factory):
    require_tools("go")
    root = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip())
    sdk = tmp_path_factory.mktemp("sdk") / "go"
    shutil.copytree(root, sdk, ignore=shutil.ignore_patterns("test", "testdata", "*_test.go"))
    monkeypatch.setenv("PATH", str(sdk / "bin"), prepend=os.pathsep)
    assert_plays(GO, command="go run .")
    shutil.rmtree(sdk)


def test_a_maven_project_is_compiled_offline_and_plays(quick_jvm):
    require_tools("mvn", "javac")
    require(
        not Path(DEBIANS_PLUGINS, "org/junit/junit-bom").exists() and "it needs Maven's plugins"
    )
    build = f"mvn -o -q -Dmaven.repo.local={DEBIANS_PLUGINS} compile"
    assert_plays(MAVEN, build=build, command="java -cp target/classes pond.Frog")


@pytest.mark.parametrize(
    ("option", "status"), [("", "not_run"), ("-Dmaven.repo.local=own", "did_not_start")]
)
def test_mavens_plugins_are_the_machines_to_have_unless_the_build_brings_them(
    option, status, quick_jvm
):
    require_sandbox(), require_tools("mvn", "javac")
    results = play(submission("team", MAVEN, build=f"mvn -o {option} compile"), "scatter", games=1)
    assert results.players.set_index("player").status["team"] == status


def test_a_csharp_program_with_threads_runs_in_its_build_and_plays():
    require_tools("mcs", "mono")
    script = "mcs Frog.cs && mono Frog.exe && echo built"
    assert_plays(MONO, build=["sh", "-c", script], command="mono Frog.exe")
