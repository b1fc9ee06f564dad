"""The list of skills that the host shows the model, and how many characters it may take."""

from plugsmith.host.plugin import Component

LISTING_ROOM = 30_000  # for all skills together, with a context window of a million tokens
SMALL_LISTING_ROOM = 8_000  # with a context window of 200,000 tokens
# About this much of the room goes to the host's own skills, which are never cut.
OWN_SKILLS_ROOM = 6_000
# A longer description, with its `when_to_use`, is cut.
LONGEST_DESCRIPTION = 1_536


def description_of(skill: Component) -> str:
    parts = (skill.fields[key].text.strip() for key in ("description", "when_to_use"))
    return " - ".join(filter(None, parts))


def room_taken(full_name: str, skill: Component) -> int:
    if skill.is_user_only:
        return 0
    return len(f"- {full_name}: {description_of(skill)[:LONGEST_DESCRIPTION]}\n")
