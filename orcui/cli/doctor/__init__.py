"""`orcui doctor`. It calls no model, starts no agent and runs no check."""

from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption

TestPhoneOption = Annotated[bool, typer.Option("--test-phone", help="Also send a test to the phone.")]


def doctor(project: ProjectOption = None, json: JsonOption = False, test_phone: TestPhoneOption = False) -> None:
    """Check the setup, and say what would stall a night."""
    from orcui.cli.doctor.report import as_json, as_text, examine, exit_status
    from orcui.host.paths import locate

    findings = examine(locate(project), test_phone=test_phone)
    typer.echo(as_json(findings) if json else as_text(findings))
    if status := exit_status(findings):
        raise typer.Exit(status)
