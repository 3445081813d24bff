#!/usr/bin/env bash
# Runs the daemon from this checkout, building it first when its sources have changed.
# Polling is kept up to date and relaunched. Any other command runs once, as it is.
set -uo pipefail
caller=$PWD
cd "$(dirname "$(readlink -f "$0")")" || exit 1

jar=$PWD/.run/orchestrator.jar
# Without a UTF-8 locale, Java turns characters outside ASCII in paths and arguments into '?'.
export LC_ALL=C.UTF-8
launch=("${JAVA_HOME:+$JAVA_HOME/bin/}java" "@$PWD/src/main/resources/jvm.options" -jar "$jar" "$@")

say() { echo "run.sh: $*" >&2; }

is_polling() {
  [[ $# = 0 || ($# = 1 && $1 = --log-level=*) || ($# = 2 && $1 = --log-level) ]]
}

# As the daemon reads it: from the environment, else the first line of .env that names it.
base_branch() {
  local written=${ORCHESTRATOR_BASE_BRANCH-} skip=${ORCHESTRATOR_SKIP_DOTENV-} branch
  if [[ ! -v ORCHESTRATOR_BASE_BRANCH && -f .env && ! ${skip,,} =~ ^\ *(1|true|on|yes)\ *$ ]]; then
    written=$(sed -nE 's/^\xEF\xBB\xBF//; s/^\s*(export\s+)?ORCHESTRATOR_BASE_BRANCH\s*=//Ip' .env | head -n 1)
  fi
  read -r branch _ <<<"${written//[$'"\'\r']/ }"
  [[ -n $branch && $branch != \#* ]] && echo "$branch" || echo main
}

own_git() {
  GIT_TERMINAL_PROMPT=0 timeout --foreground 120 git -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@" >&2
}

update() {
  local branch
  branch=$(base_branch)
  if [[ ! -e .git ]]; then
    say "not updating: this is no git checkout"
  elif [[ $(git symbolic-ref --quiet --short HEAD) != "$branch" ]]; then
    say "not updating: the checkout is not on $branch"
  else
    # What the daemon has fetched is taken even if the network has gone since.
    own_git fetch --quiet origin "+refs/heads/$branch:refs/remotes/origin/$branch" || say "origin cannot be fetched"
    own_git merge --quiet --ff-only "refs/remotes/origin/$branch" ||
      say "not updating: $branch cannot be fast-forwarded to origin's"
  fi
}

# The jar is replaced only by one that was built to the end. The lock keeps two of us out of one target folder.
rebuild() (
  inputs=$(find pom.xml .mvn src/main -type f -print0 | sort -z | xargs -0 cksum | cksum)
  mkdir -p .run && exec 9>.run/lock && flock 9 || exit 1
  [[ -f $jar && $inputs = "$(cat .run/inputs 2>/dev/null)" ]] && exit 0
  say "building (about a minute the first time)"
  rm -rf target/classes
  ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip package >&2 9>&- &&
    cp target/orchestrator.jar "$jar.new" && mv "$jar.new" "$jar" && echo "$inputs" >.run/inputs
)

build() {
  rebuild && return
  if [[ ! -f $jar ]]; then
    say "the build failed, and there is no earlier jar to run"
    exit 70
  fi
  say "the build failed, so the last good jar runs"
}

if ! command -v "${launch[0]}" >/dev/null; then
  say "Java was not found: install a JDK, version 17 or later"
  exit 1
fi

if ! is_polling "$@"; then
  build
  # A relative path in the settings starts at the checkout. One given to the demo starts where it was typed.
  [[ ${1-} = demo ]] && { cd "$caller" || exit 1; }
  exec "${launch[@]}"
fi

daemon=
# Always as SIGTERM: a terminal has sent Ctrl+C to the daemon itself, and a second one would kill it at once.
stop() {
  trap '' INT TERM
  [[ -n $daemon ]] && kill -TERM "$daemon" 2>/dev/null && wait "$daemon"
  exit "$1"
}
trap 'stop 130' INT
trap 'stop 143' TERM

while true; do
  update
  build
  # A background job would otherwise ignore Ctrl+C.
  env --default-signal=INT "${launch[@]}" &
  daemon=$!
  wait "$daemon"
  status=$?
  daemon=
  case $status in
    0) say "relaunching with the new version" ;;
    1 | 2 | 130 | 143) exit "$status" ;;
    *) say "the daemon ended with status $status; relaunching" ;;
  esac
  sleep 1
done
