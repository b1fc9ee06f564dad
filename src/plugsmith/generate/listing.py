"""Keeps a plugin's entry in marketplace.json in line with the plugin's manifest."""

from plugsmith import jsontext
from plugsmith.generate.project import Project
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.plugin import MANIFEST
from plugsmith.sync.files import PlannedChange, json_text, read
from plugsmith.sync.lock import Lock
from plugsmith.team.listing import follow_manifest


def with_listing(project: Project, changes: list[PlannedChange], lock: Lock) -> tuple[list[PlannedChange], Lock]:
    """Add the update of the plugin's entry to the changes and to the lock."""
    if not project.is_in_marketplace and CATALOG in lock.managed:  # A template writes the file.
        return changes, lock
    written = {change.path: change.after for change in changes if change.is_write}
    catalog_path = project.workspace / CATALOG
    catalog = written.get(catalog_path) or read(catalog_path)
    manifest = project.plugin.manifest.value
    new_manifest = written.get(project.root / MANIFEST)
    if new_manifest:
        manifest = jsontext.parse(json_text(new_manifest, project.root / MANIFEST)).value
    if catalog is None or not isinstance(manifest, dict):
        return changes, lock
    after, listing = follow_manifest(catalog, manifest, lock.listing, project.workspace, project.root)
    if after != catalog:
        changes = [change for change in changes if change.path != catalog_path]
        changes.append(PlannedChange(catalog_path, read(catalog_path), after))
    return changes, lock.model_copy(update={"listing": listing})
