import pytest


def offered(box, line):
    """What bash offers at the end of that line."""
    script = box.orcui("--show-completion", "bash", env={"_TYPER_COMPLETE_TEST_DISABLE_SHELL_DETECTION": "1"}).stdout
    words = " ".join(f"'{word}'" for word in line.split(" "))
    ask = f'COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}; _orcui_completion orcui; echo "${{COMPREPLY[@]}}"'
    return box.run("bash", "-c", f"{script}\n{ask}").stdout.split()


@pytest.mark.slow
def test_bash_completes_commands_options_agents_and_tasks(sandbox):
    assert offered(sandbox, "orcui kill ") == []
    (sandbox.project / "orcui.toml").write_text("[agents.ann]\n[agents.bob]\n")
    sandbox.orcui("task", "add", "Fix the cart")
    assert offered(sandbox, "orcui me") == ["merge"] and offered(sandbox, "orcui merge --k") == ["--kept"]
    assert offered(sandbox, "orcui kill a") == ["ann"] and offered(sandbox, "orcui task show t") == ["t1"]
