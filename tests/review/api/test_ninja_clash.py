import os
import shutil
import subprocess
import sys
from pathlib import Path

import ninja


def test_the_api_loads_when_the_build_tool_has_replaced_django_ninjas_top_module(tmp_path):
    """Whichever file this installation kept, an empty one offers as few of django-ninja's names."""
    copy = shutil.copytree(Path(ninja.__file__).parent, tmp_path / "ninja")
    (copy / "__init__.py").write_text("")
    program = (
        "import ninja, tests.support.postgres; from review.api.routes import api;"
        "print(ninja.__file__, *api.get_openapi_schema()['paths'])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        text=True,
    ).split()
    assert printed[0] == str(copy / "__init__.py")
    assert "/api/v1/referrals" in printed
