# The first process of a sandbox. It starts the bridge to the proxy, waits until that listens, and runs the program.
# It stays, so that bubblewrap ends only once every other process inside has.
here=${0%/*}
(
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  trap '' TERM
  # Not called java, so that an agent that ends every java keeps its network.
  "$here/bridge" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xmx32m -Xss256k -Xlog:disable \
    -cp "$here" orchestrator.sandbox.Bridge "$here/proxy.sock" "$here/ports" </dev/null &
) | {
  read -r word && [ "$word" = listening ]
} || {
  echo "The sandbox's network did not start." >&2
  exit 125
}
"$@"
exit $?
