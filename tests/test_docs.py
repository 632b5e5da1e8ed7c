import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, blocks, run_examples

import marjapussi_env as mp
import marjapussi_training
from marjapussi_env.game.spec import all_specs
from marjapussi_training import Config
from marjapussi_training.config import LossConfig

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "models" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUN_ELSEWHERE = ("recipes.md", "frameworks.md")  # by test_recipes.py and in integrations/
PAGES_OF_COMMANDS = [
    pytest.param(ROOT / "README.md", marks=pytest.mark.slow),  # it trains, and plays a tournament
    ROOT / "docs" / "records.md",
    *sorted(ROOT.glob("docs/games/*.md")),
]
SHORT = {
    "replay": "",
    "analyze": "--worlds 1 --seat 0",
    "train": "--steps 600 --cores 1 --set report.matches=2",
}


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def page_id(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page.name not in RUN_ELSEWHERE], ids=page_id
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


@pytest.mark.parametrize("page", PAGES_OF_COMMANDS, ids=page_id)
def test_commands_run(page, marjapussi):
    """With a smaller budget: the last of two equal flags counts."""
    commands = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("marjapussi ")]
    commands = [line for line in commands if line.split()[1] not in ("serve", "play")]  # these wait for a person
    assert commands
    for command in commands:
        name, *arguments = shlex.split(command, comments=True)[1:]
        shorter = SHORT.get(name, "--matches 2")
        assert marjapussi(name, *arguments, *shorter.split()).status == 0, command


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="it needs a shell")
def test_the_ablation_runs(marjapussi):
    """The shell expands the page's lines, and the commands then run in this process with a smaller budget."""
    (script,) = [block for block in blocks(ROOT / "docs" / "evaluation.md", "sh") if "ablation.csv" in block]
    assert len(script.splitlines()) < 10
    echo = 'marjapussi() { printf "%s\\t" "$@"; echo; }'
    for line in subprocess.check_output(["bash", "-ec", f"{echo}\n{script}"], encoding="utf-8").splitlines():
        name, *arguments = line.rstrip("\t").split("\t")
        result = marjapussi(name, *arguments, *SHORT.get(name, "--matches 2").split())
        assert result.status == 0, line
    assert ("bonus less no bonus" in result.out, "decisions" in result.out) == (True, True)
    assert Path("ablation.csv").read_text(encoding="utf-8").count("\nmodel,") == 6
    assert Path("ablation.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_pictures_exist(page):
    for source in re.findall(r'<img src="(.*?)"', page.read_text(encoding="utf-8")):
        assert (page.parent / source).exists(), source


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page for page in map(page_id, PAGES) if f"]({page})" not in readme] == ["README.md"]


def test_the_generated_parts_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for page, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["generated_pages"]().items():
        assert page.read_text(encoding="utf-8").splitlines() == text.splitlines(), "run `python docs/generate.py`"


def test_the_api_reference_has_every_export_and_no_internal_type():
    page = text_of("api.md")
    for name in (*mp.__all__, *marjapussi_training.__all__):
        assert f"### `{name}`" in page
    assert re.findall(r"\b(?:engine|kernels|Rows?|GameSpec|GameRules|AgentSpec|UserCodeError)\b", page) == []


def test_the_citation_names_this_version():
    assert f"\nversion: {mp.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


@pytest.mark.parametrize("spec", all_specs(), ids=lambda spec: spec.name)
def test_a_games_page_has_its_sizes_and_phases(spec):
    page = text_of(f"games/{spec.name}.md")
    spaces = f"`Discrete({spec.actions})`, observation `Box({spec.observation_size})`, state `Box({spec.state_size})`"
    assert f"{spaces} and history ({spec.max_moves}, 2)" in page
    assert [phase for phase in spec.phases if f"`{phase}`" not in page] == []


def config_keys():
    for key, value in {**Config().model_dump(), "loss": dict.fromkeys(LossConfig.model_fields)}.items():
        if isinstance(value, dict) and key != "rules":
            yield from ((f"{key}.{name}", default) for name, default in value.items())
        else:
            yield key, value


def test_every_config_key_is_documented_with_its_default():
    cells = dict(re.findall(r"^\| `([\w.]+)` \|(.*?)\|", text_of("training.md").split("###")[0], re.MULTILINE))
    defaults = dict(config_keys())
    assert cells.keys() == defaults.keys()
    for key in defaults.keys() - {"minutes", "cores", "processes", "rules"}:  # the page has these in words
        default, cell = defaults[key], cells[key].strip()
        if isinstance(default, str):
            assert cell == f'`"{default}"`', key
        elif isinstance(default, int | float):
            assert float(cell) == default, key
        else:
            assert cell == ", ".join(f"`{each}`" for each in default or ()), key


def test_the_example_agent_beats_random(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert mp.evaluate("my_agent:make", "random", matches=60, workers=1).ci_low > 0.5
