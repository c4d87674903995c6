"""Lists the packages, since four of them live at the top of the repository and install inside `branewalk`."""

from setuptools import find_packages, setup

FOLDERS = ("agents", "analyses", "landscape", "models")

setup(
    packages=[
        *find_packages("src"),
        *(f"branewalk.{folder}" for folder in FOLDERS),
        *(f"branewalk.{folder}.{package}" for folder in FOLDERS for package in find_packages(folder)),
    ],
    package_dir={"branewalk": "src/branewalk"} | {f"branewalk.{folder}": folder for folder in FOLDERS},
)
