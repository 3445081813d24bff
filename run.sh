#!/usr/bin/env bash
# Builds the daemon when its sources have changed, and launches it with the given arguments.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

jar=.run/orchestrator.jar
inputs=$(find pom.xml .mvn src/main -type f -print0 | LC_ALL=C sort -z | xargs -0 cksum | cksum)
if [ ! -f "$jar" ] || [ "$inputs" != "$(cat .run/inputs 2>/dev/null)" ]; then
  echo "Building (about a minute the first time)..." >&2
  ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip package >&2
  mkdir -p .run
  cp target/orchestrator.jar "$jar.new"
  mv "$jar.new" "$jar"
  echo "$inputs" >.run/inputs
fi

# Without a UTF-8 locale, Java turns characters outside ASCII in paths and arguments into '?'.
export LC_ALL=C.UTF-8
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xms16m -Xmx256m -jar "$jar" "$@"
