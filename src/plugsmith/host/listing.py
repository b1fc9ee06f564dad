"""The list of skills that the model picks from, and the room that it has."""

from plugsmith.host.plugin import Component

# In characters, for all skills together: with a context window of a million tokens, and with one of 200,000.
LISTING_ROOM, SMALL_LISTING_ROOM = 30_000, 8_000
# About this much of the room goes to the host's own skills, which are never cut.
OWN_SKILLS_ROOM = 6_000
# A longer description, with its `when_to_use`, is cut.
LONGEST_DESCRIPTION = 1_536


def description_of(skill: Component) -> str:
    parts = (skill.fields[key].text.strip() for key in ("description", "when_to_use"))
    return " - ".join(filter(None, parts))


def room_taken(full_name: str, skill: Component) -> int:
    return 0 if skill.is_user_only else len(f"- {full_name}: {description_of(skill)[:LONGEST_DESCRIPTION]}\n")
