"""The ways in which the widgets could end up covering the targets."""

from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.space import Space, spots_of

Cover = tuple[int | None, ...]  # By widget, its place, or None if the others suffice.

_MOST_TRIES = 200_000


def find_covers(space: Space, budget: Budget) -> list[Cover]:
    """Return covers such that every solved state fits one. With none, the level is unsolvable.

    Where there are too many to list, the one cover that asks nothing stands for them all.
    """
    over: list[list[tuple[int, int, int]]] = [[] for _ in space.cells]
    for widget, track in enumerate(space.tracks):
        for place, mask in enumerate(track.masks):
            for spot in spots_of(mask & space.targets):
                over[spot].append((widget, place, mask))
    anywhere: Cover = (None,) * len(space.tracks)
    covers: list[Cover] = []
    # Partial covers, with the spots that they fill and the cells of the widgets still unplaced.
    stack = [(anywhere, 0, sum(track.size for track in space.tracks))]
    tries = 0
    while stack:
        cover, filled, spare = stack.pop()
        bare = space.targets & ~filled
        if not bare:
            covers.append(cover)
            continue
        for widget, place, mask in over[next(spots_of(bare))]:
            left = spare - space.tracks[widget].size
            if cover[widget] is None and not mask & filled and (bare & ~mask).bit_count() <= left:
                stack.append(((*cover[:widget], place, *cover[widget + 1 :]), filled | mask, left))
                tries += 1
        if tries > _MOST_TRIES:
            return [anywhere]
        budget.check()
    return covers
