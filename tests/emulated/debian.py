"""Debian trees for the emulators, kept in build/ between runs."""

import shutil

from cards import tool
from helpers import REPOSITORY


def debian_tree(name, suite, packages, *options):
    tree = REPOSITORY / "build" / name
    if not (tree / "ready").exists():
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir(parents=True)
        sources = tool("apt-get", "indextargets", "--format", "$(REPO_URI)", text=True).split()
        mirror = next(source for source in sources if source.endswith("/debian/"))
        tool("mmdebstrap", *options, f"--include={packages}", suite, tree, f"deb {mirror} {suite} main")
        (tree / "ready").touch()
    return tree
