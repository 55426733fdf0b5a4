#!/bin/sh
# git bisect run sh bisect.sh GOOD WORKLOAD LIMIT
# It judges the commit that is checked out against one that is known to be good.
bench compare --workload "$2" --vary "git=$1,HEAD" --fail-if-slower "$3" --no-save
case $? in
  0) exit 0 ;;   # good
  3) exit 1 ;;   # slower
  *) exit 125 ;; # it does not build or run, so skip it
esac
