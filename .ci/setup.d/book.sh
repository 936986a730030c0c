# shellcheck shell=bash
# mdBook builds the manual, and lychee checks its links.
if [ ! -x "$SASTMARK_CI_TOOLS/book/bin/lychee" ]; then
  micromamba create -q -y -p "$SASTMARK_CI_TOOLS/book" -c conda-forge mdbook=0.5.2 lychee=0.23.0
fi
export PATH="$PATH:$SASTMARK_CI_TOOLS/book/bin"
