#!/bin/sh
# Runs an installed Maven when it is new enough, else the pinned one from Apache's archive.
set -eu
pinned=3.9.16
oldest=3.8.7

if command -v mvn >/dev/null 2>&1; then
  installed=$(mvn --batch-mode --version 2>/dev/null | sed -n 's/.*Apache Maven \([0-9][0-9.]*\).*/\1/p')
  if [ -n "$installed" ] && [ "$(printf '%s\n' "$oldest" "$installed" | sort -V | head -n 1)" = "$oldest" ]; then
    exec mvn "$@"
  fi
fi

home="${XDG_CACHE_HOME:-$HOME/.cache}/orchestrator/apache-maven-$pinned"
if [ ! -x "$home/bin/mvn" ]; then
  url="https://archive.apache.org/dist/maven/maven-3/$pinned/binaries/apache-maven-$pinned-bin.tar.gz"
  echo "Downloading Maven $pinned" >&2
  mkdir -p "$(dirname "$home")"
  scratch=$(mktemp -d "$home.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" "$(dirname "$0")/.mvn/Download.java" "$url" "$scratch/maven.tar.gz"
  tar -xzf "$scratch/maven.tar.gz" -C "$scratch"
  mv "$scratch/apache-maven-$pinned" "$home"
  rm -rf "$scratch"
fi
exec "$home/bin/mvn" "$@"
