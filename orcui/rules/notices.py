"""What is wrong for a whole team, as its effects report it: one attention item for each topic."""

from collections.abc import Iterable, Iterator

from orcui.core.world import World
from orcui.model.effect import Failed
from orcui.model.event import Attention
from orcui.model.job import Job
from orcui.model.team import Team
from orcui.model.work import FollowUser, Notice

FOLLOW_EVERY_S = 10


def take(world: World, team: str, notices: Iterable[Notice]) -> None:
    for notice in notices:
        if notice.text:
            world.team(team).notices[notice.topic] = notice
        else:
            world.team(team).notices.pop(notice.topic, None)


def run(world: World) -> None:
    """The human mends a branch with git, which tells orcui nothing."""
    for team in world.state.teams.values():
        if "branch" in team.notices and world.automatic and world.clock - team.followed_at >= FOLLOW_EVERY_S:
            if FollowUser(team.branch) not in world.state.effects(FollowUser):
                team.followed_at = world.clock
                world.start(FollowUser(team.branch))


def followed(world: World, job: Job, result: tuple[Notice, ...] | Failed) -> None:
    for team in world.state.teams.values():
        if job.effect == FollowUser(team.branch) and not isinstance(result, Failed):
            take(world, team.name, result)


def attention(team: Team) -> Iterator[Attention]:
    for topic, notice in team.notices.items():
        program, *remedy = notice.remedy or ("orcui", "reload")
        yield Attention(f"{topic}:{team.name}", topic, notice.text, tuple(remedy), team=team.name, program=program)
