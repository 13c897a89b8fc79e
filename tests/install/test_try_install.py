"""What scripts/try-install refuses before it touches anything."""

import os
import shutil
import subprocess

from tests.harness.server import ROOT


def test_a_folder_of_other_files_is_not_taken_for_the_base_root(tmp_path):
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(ROOT / "scripts/try-install", tmp_path / "scripts")  # Alone, it can install nothing.
    environment = {**os.environ, "STOA_BASE_ROOT": str(tmp_path)}
    result = subprocess.run([script], env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert "holds other files" in result.stderr
