"""Stand-ins for the disks of Windows and macOS, kept in a folder on any system. They follow the makers' documents."""

import hashlib
import ntpath
import os
import unicodedata
from pathlib import Path

from commands import write

from plugsmith.runtime.disk import paths
from plugsmith.runtime.disk.naming import MacNaming
from plugsmith.runtime.disk.windows_naming import WindowsNaming


class Disk:
    """Takes the place of the module (`posix` or `nt`) through which the runtime reads the disk.

    The files lie in the real folder `top`, and `asked` lists each path that the runtime looked up. A subclass says
    how a path splits into names (`names`), and which spellings of a name mean the same file (`is_same`).
    """

    def __init__(self, top, monkeypatch):
        self.top = Path(top)
        self.asked = []
        monkeypatch.setattr(paths, "system", self)
        monkeypatch.setattr(paths, "open", lambda path, mode: self.find(path).open(mode), raising=False)

    def add(self, *files, text="TOKEN=canary-8f3k2j9d7s6h5g4f\n"):
        for file in files:
            write(self.top / file, text)

    def find(self, path):
        """The real file that stands for a path on this disk."""
        self.asked.append(os.fsdecode(path))
        found = self.top
        for name in self.names(os.fsdecode(path)):
            entries = os.listdir(found)
            found /= next((entry for entry in entries if self.is_same(entry, name)), name)
        return found

    def stat(self, path):
        return self.find(path).stat()

    def lstat(self, path):
        return self.find(path).lstat()

    def readlink(self, path):
        return os.readlink(bytes(self.find(path)))

    def listdir(self, path):
        return os.listdir(type(path)(self.find(path)))

    def scandir(self, path):
        return os.scandir(type(path)(self.find(path)))


class MacDisk(Disk):
    def __init__(self, top, monkeypatch):
        super().__init__(top, monkeypatch)
        monkeypatch.setattr(paths, "naming", MacNaming(self))
        for name in "tmp", "var", "etc":
            (self.top / "private" / name).mkdir(parents=True)
            (self.top / name).symlink_to(f"private/{name}")
        (self.top / "System/Volumes/Data").mkdir(parents=True)

    def names(self, path):
        if path.lower().startswith("/system/volumes/data/"):
            path = path[len("/system/volumes/data") :]
        return filter(None, path.split("/"))

    def is_same(self, entry, name):
        return len({unicodedata.normalize("NFD", each).casefold() for each in (entry, name)}) == 1


def short_name(name):
    """A second name of the 8.3 kind, as Windows gives one to a file with a long name."""
    return f"{name.lstrip('.')[:2].upper()}{hashlib.sha256(name.encode()).hexdigest()[:4].upper()}~1"


class WindowsDisk(Disk):
    """A drive is a folder named by its letter, and a share lies in a folder named by its server."""

    def __init__(self, top, monkeypatch, environ):
        super().__init__(top, monkeypatch)
        self.substitutes = {}  # the folder that a drive stands for, as after `subst` or `net use`
        monkeypatch.setattr(paths, "naming", WindowsNaming(self, environ))

    def getcwd(self):
        return "C:\\"

    def _getfinalpathname(self, path):
        self.stat(path)
        return "\\\\?\\" + self.substitutes.get(path[:2], path)

    def names(self, path):
        drive, rest = ntpath.splitdrive(ntpath.normpath(path))
        start = self.substitutes.get(drive, drive or "C:").replace(":", "").removeprefix("UNC")
        return filter(None, (name.rstrip(". ") for name in f"{start}\\{rest}".split("\\")))

    def is_same(self, entry, name):
        return name.lower() in (entry.lower(), short_name(entry).lower())
