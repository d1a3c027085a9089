"""Finds a project's static meshes. Of each asset it reads only the tables at the start of its file."""

from pathlib import Path

from aimscope.files.limits import PACKAGE_MEGABYTES
from aimscope.files.windows_files import open_to_read
from aimscope.progress import Progress, no_progress
from aimscope.unreal.package.faults import READ_FAULTS
from aimscope.unreal.package.package import Package
from aimscope.unreal.package.summary import read_summary
from aimscope.unreal.project.mounts import Mounts

_MOST_SUMMARY_BYTES = 16_384
_MOST_EXPORT_ROW_BYTES = 160


def _holds_a_static_mesh(file: Path) -> bool:
    """Returns whether a package's own asset is a static mesh. A file that cannot be read holds none."""
    try:
        with open_to_read(file) as stream:
            count, offset = read_summary(stream.read(_MOST_SUMMARY_BYTES)).exports
            size = stream.seek(0, 2)
            stream.seek(0)
            end = min(max(offset + count * _MOST_EXPORT_ROW_BYTES, 0), size, PACKAGE_MEGABYTES.most * 1_000_000)
            package = Package(stream.read(int(end)), "", file_size=size)
        asset = package.find([file.stem])
        return asset is not None and asset.class_name == "StaticMesh"
    except (OSError, ValueError, *READ_FAULTS):
        return False


def static_meshes(mounts: Mounts, progress: Progress = no_progress) -> list[str]:
    """Returns the packages of a project's and its plugins' static meshes. Raises InputError for too many files."""
    files = mounts.content_files(".uasset")
    meshes = []
    for done, file in enumerate(files):
        progress(done / len(files))
        if _holds_a_static_mesh(file):
            meshes.append(mounts.package_of(file))
    return meshes
