"""wheel_licences.py FOLDER: adds to an unpacked wheel the licences of all that it holds.

The texts come from the Debian packages that it was built with. A library that is not listed here
stops the build, so that somebody reads its licence first.
"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

# Each stays a file of its own, which a user can replace, as the LGPL asks.
SHARED = {
    "libbz2": "bzip2-1.0.6",
    "libcsv": "LGPL-2.1-or-later",
    "libdw": "LGPL-3.0-or-later",
    "libelf": "LGPL-3.0-or-later",
    "libfmt": "MIT",
    "libisal": "BSD-3-Clause",
    "liblzma": "public domain",
    "libsqlite3": "public domain",
    "libunistring": "LGPL-3.0-or-later",
    "libzstd": "BSD-3-Clause",
}
# By a header of each.
COMPILED_IN = {
    "boost/version.hpp": ("Boost", "BSL-1.0"),
    "CLI/CLI.hpp": ("CLI11", "BSD-3-Clause"),
    "eigen3/Eigen/Core": ("Eigen", "MPL-2.0"),
    "nlohmann/json.hpp": ("nlohmann-json", "MIT"),
    "protozero/pbf_reader.hpp": ("protozero", "BSD-2-Clause"),
    "rapidjson/encodedstream.h": ("RapidJSON", "MIT"),
}
COMMON = Path("/usr/share/common-licenses")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def add_from_debian(name: str, licence: str, file: str, to: Path) -> str:
    """Copies the licence of the package that has the file. Returns its line of the list."""
    package = output_of("dpkg-query", "--search", file).partition(":")[0]
    notice = Path("/usr/share/doc", package, "copyright")
    shutil.copy(notice, to / f"{name}.txt")
    for common in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text(encoding="utf-8")):
        if (COMMON / common).is_file():
            shutil.copy(COMMON / common, to)
    fields = "${source:Package}=${source:Version}\n"
    source = output_of("dpkg-query", "--show", "--showformat", fields, package).split()[0]
    return f"{name}: {licence}. For its source, run: apt-get source {source}"


def main(wheel: Path) -> None:
    (metadata,) = wheel.glob("*.dist-info")
    to = metadata / "licenses"
    to.mkdir(exist_ok=True)
    lines = ["Shared libraries, in stepbench.libs. You may replace them with builds of your own."]
    for library in sorted((wheel / "stepbench.libs").iterdir()):
        name = re.split(r"[-.]", library.name)[0]
        if name not in SHARED:
            sys.exit(f"{library.name} is new in the wheel: read its licence, and add it to SHARED")
        lines.append(add_from_debian(name, SHARED[name], f"*/{name}.so.*", to))
    lines += ["", "Compiled in."]
    for header, (name, licence) in COMPILED_IN.items():
        lines.append(add_from_debian(name, licence, f"/usr/include/{header}", to))
    nanobind = importlib.metadata.distribution("nanobind")
    texts = [file.read_text() for file in nanobind.files or [] if file.name == "LICENSE"]
    (robin_map,) = (file for file in nanobind.files or [] if file.name == "robin_map.h")
    texts.append(robin_map.read_text().partition("*/")[0])
    (to / "nanobind.txt").write_text("\n".join(texts), encoding="utf-8")
    lines.append("nanobind: BSD-3-Clause, with robin_map: MIT.")
    (to / "THIRD-PARTY.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    for common in ("GPL-3", "LGPL-3", "MPL-2.0"):  # the LGPL-3 builds on the GPL-3
        shutil.copy(COMMON / common, to)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
