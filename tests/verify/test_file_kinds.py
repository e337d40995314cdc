import pytest

from orcui.verify.file_kinds import kind_of

KINDS = {
    "test": "tests/data/a.json test_a.py pkg/a_test.py conftest.py app/tests.py src/a.test.tsx a.spec.mjs test.js "
    "src/__snapshots__/a.snap src/__mocks__/fs.js a_test.go pkg/testdata/x.md tests/cli.rs src/cart/tests.rs "
    "src/test/java/A.java spec/a_spec.rb jest.setup.js tests/fixtures/package.json integration_tests/run.sh",
    "setting": "pytest.ini tox.ini .coveragerc web/jest.config.cjs vitest.config.ts .mocharc.yml .config/nextest.toml "
    ".cargo/config.toml mypy.ini",
    "manifest": "pyproject.toml setup.cfg requirements-dev.txt requirements/dev.in uv.lock web/package.json "
    "package-lock.json pnpm-lock.yaml go.sum Cargo.toml Cargo.lock",
    "doc": "README.md LICENSE LICENSE-MIT CHANGES.rst docs/logo.png src/NOTES.md",
    "source": "app.py contest.py latest.js src/click/testing.py src/attestation/a.go Makefile orcui.toml docs/conf.py "
    "spec/openapi.yaml src/history.py words.txt",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_is_known_by_its_usual_name(kind):
    assert {path: kind_of(path) for path in KINDS[kind].split()} == dict.fromkeys(KINDS[kind].split(), kind)


@pytest.mark.parametrize("glob", ["qa/**", "qa", "qa/", "./qa/*", "/qa", "*.check", "**/*.check", "qa/**/*.check"])
def test_a_glob_adds_tests(glob):
    assert [kind_of(path, [glob]) for path in ("qa/a.check", "qa/b/c.check", "aqa/a.py")] == ["test", "test", "source"]
