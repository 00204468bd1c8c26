"""The check that the build runs on includes refuses those that go the wrong way."""

import pytest
from dag_samples import make_files

LIBRARY = ["-DROOT=src", "-DFOLDERS=src/model;src/planner"]
APPS = ["-DROOT=.", "-DFOLDERS=common;plan;jobs/processes;jobs"]
HEADERS = ["src/model/a.hpp", "src/planner/b.hpp", "common/c.hpp", "plan/d.hpp", "jobs/e.hpp"]


@pytest.mark.parametrize(
    ("layout", "file", "header", "is_allowed"),
    [
        (LIBRARY, "src/planner/x.cpp", "model/a.hpp", True),
        (LIBRARY, "src/model/x.cpp", "planner/b.hpp", False),
        (LIBRARY, "src/model/x.cpp", "../../../runtime/src/y.hpp", False),
        (LIBRARY, "interface/x.hpp", "model/a.hpp", False),
        (APPS, "jobs/x.cpp", "common/c.hpp", True),
        (APPS, "jobs/x.cpp", "plan/d.hpp", False),
        (APPS, "jobs/processes/x.cpp", "jobs/e.hpp", False),
        (APPS, "common/x.hpp", "plan/d.hpp", False),
    ],
)
def test_a_folder_sees_only_those_before_it(run, root, layout, file, header, is_allowed):
    make_files(dict.fromkeys(HEADERS, "") | {file: f'#include <vector>\n#include "{header}"\n'})
    outcome = run("cmake", *layout, "-P", root / "cmake/CheckIncludes.cmake", code=1 - is_allowed)
    assert (header in outcome.err) != is_allowed
