#!/usr/bin/env bash
# check_includes.sh ROOT LAYER=ALLOWED,ALLOWED,... ...
#
# Checks the includes of the sources in each LAYER, a folder below ROOT. It fails where
#   - a file includes a header of another layer that is not among the ALLOWED ones, or
#   - the parts of one folder include each other in a cycle. A part is a subfolder, or a source file
#     with its header.
set -euo pipefail
cd "$1"
shift

# Prints "order FILE:LINE ..." for each include of a layer that is not allowed. For each other
# include between two parts, it prints "edge FROM TO FILE:LINE HEADER".
read_includes='
function normalised(path,    count, names, kept, depth, i, joined) {
  count = split(path, names, "/")
  for (i = 1; i <= count; i++) {
    if (names[i] == ".." && depth > 0 && kept[depth] != "..") depth--
    else if (names[i] != "." && names[i] != "") kept[++depth] = names[i]
  }
  for (i = 1; i <= depth; i++) joined = joined (i > 1 ? "/" : "") kept[i]
  return joined
}
function exists(path,    line, found) {
  found = (getline line < path) >= 0
  close(path)
  return found
}
function layer_of(path) {
  while (sub("/[^/]*$", "", path)) if (path in allowed) return path
  return "a folder that is no layer"
}
function header_named(name,    beside) {
  beside = FILENAME
  sub("[^/]*$", "", beside)
  if (exists(beside name)) return normalised(beside name)
  if (name !~ "^stepbench/") return ""
  return normalised(exists("include/" name) ? "include/" name : substr(name, length("stepbench/")))
}
BEGIN {
  count = split(layers, entries, " ")
  for (i = 1; i <= count; i++) {
    split(entries[i], entry, "=")
    allowed[entry[1]] = "," entry[1] "," entry[2] ","
  }
}
/^[ \t]*#[ \t]*include[ \t]*[<"]/ {
  split($0, quoted, /[<">]/)
  if (quoted[2] !~ /[.\/]/) next
  header = header_named(quoted[2])
  if (header == "") next
  layer = layer_of(FILENAME)
  if (!index(allowed[layer], "," layer_of(header) ",")) {
    print "order", FILENAME ":" FNR ": error:", layer, "may not use", layer_of(header) ":", header
    next
  }
  # The two parts are where the two paths first differ.
  depth = split(FILENAME, from, "/")
  split(header, to, "/")
  folder = ""
  for (i = 1; i < depth && from[i] == to[i]; i++) folder = folder from[i] "/"
  sub(/\..*/, "", from[i])
  sub(/\..*/, "", to[i])
  if (from[i] != to[i]) print "edge", folder from[i], folder to[i], FILENAME ":" FNR, header
}'

includes=$(find "${@%%=*}" -name '*.[ch]pp' -o -name '*.cu' -o -name '*.def' | sort -u |
  xargs -d '\n' awk -v layers="$*" "$read_includes")
status=0
if grep '^order ' <<<"$includes" | cut -d' ' -f2- >&2; then status=1; fi

# tsort names the members of each cycle, one on a line.
if ! cycles=$(awk '$1 == "edge" { print $2, $3 }' <<<"$includes" | tsort 2>&1 >/dev/null); then
  status=1
  awk -v members=" $(awk 'NF == 2 { printf "%s ", $2 }' <<<"$cycles")" '
    $1 == "edge" && index(members, " " $2 " ") && index(members, " " $3 " ") && !seen[$2, $3]++ {
      print $4 ": error: include cycle: " $2 " uses " $3 ": " $5
    }' <<<"$includes" >&2
fi
exit "$status"
