"""Write publishing/shipped.json from git's history: `python -m tests.publishing.shipped`.

Later releases record what they give in each course, so the file is complete.
"""

import json
import subprocess

from course_svm.publishing import shipped

RELEASES = ("070a0e1", "8572e87")
PLACES = {  # in the repository, and in a course
    "lectures/": "lectures/",
    "assignments/source/": "source/",
    "assignments/nbgrader_config.py": "nbgrader_config.py",
    "course_svm/publishing/templates/pages.yml": ".github/workflows/pages.yml",
}


def digests(commit):
    for ours, theirs in PLACES.items():
        listing = ["git", "ls-tree", "-r", "--name-only", commit, ours]
        for name in subprocess.check_output(listing, text=True).splitlines():
            content = subprocess.check_output(["git", "show", f"{commit}:{name}"])
            yield theirs + name.removeprefix(ours), shipped.digest(name, content)


if __name__ == "__main__":
    table = {commit: dict(digests(commit)) for commit in RELEASES}
    shipped._BEFORE_RECORDS.write_text(json.dumps(table, indent=1) + "\n", encoding="utf-8")
