"""The effect figures against the real parsers."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def verify(folder, survey):
    command = [sys.executable, ROOT / "scripts/verify_effects.py", folder, survey]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_real_parsers_give_the_same_figures(robocensus, tmp_path):
    folder, survey = ROOT.parent / "shared/corpus/2025-08-30", tmp_path / "survey"
    subprocess.run([robocensus, "import", folder, "--out", survey], check=True)
    result = verify(folder, survey)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_wrong_figure_is_caught(robocensus, tmp_path):
    folder, survey = tmp_path / "files", tmp_path / "survey"
    folder.mkdir()
    (folder / "a.example").write_text("User-agent: AI2Bot\nDisallow: /\n")
    subprocess.run([robocensus, "import", folder, "--out", survey], check=True)
    summary = json.loads((survey / "summary.json").read_text())
    summary["effects"]["cut_lets_in"] = 0
    (survey / "summary.json").write_text(json.dumps(summary))
    result = verify(folder, survey)
    assert result.returncode == 1
    assert result.stdout.startswith("cut_lets_in: the survey says 0, the real parsers 1\n")
