"""`orcui doctor`. It calls no model. Only a rehearsal starts agents and runs the check."""

from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption

TestPhoneOption = Annotated[bool, typer.Option("--test-phone", help="Also send a test to the phone.")]
RehearseOption = Annotated[bool, typer.Option("--rehearse", help="Also start each agent, and run setup and the check.")]


def doctor(
    project: ProjectOption = None,
    json: JsonOption = False,
    test_phone: TestPhoneOption = False,
    rehearse: RehearseOption = False,
) -> None:
    """Check the setup, and say what would stall a night."""
    from orcui.cli.doctor.report import as_json, as_text, examine, exit_status
    from orcui.cli.submit import human_only
    from orcui.host.paths import locate

    paths = locate(project)
    if rehearse:
        human_only(paths)
        typer.echo("Rehearsing. This takes up to a minute, and then as long as setup and the check do.", err=True)
    findings = examine(paths, test_phone=test_phone, rehearse=rehearse)
    typer.echo(as_json(findings) if json else as_text(findings))
    if status := exit_status(findings):
        raise typer.Exit(status)
