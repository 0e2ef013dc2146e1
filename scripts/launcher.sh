# Shared by ./demo, ./bench and ./soak, which set $root to the top of the project before they source this file.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "$*" >&2
  exit 1
}

# Whether the last build of module $1 was made here, is newer than every source, and still has all its files.
is_built() {
  local target=$root/$1/target list entry entries
  [[ -f $target/launcher.stamp && $(<"$target/launcher.stamp") == "$root" && -d $target/classes ]] || return 1
  for list in "$target"/*.classpath; do
    [[ -f $list ]] || return 1
    IFS=: read -ra entries <<<"$(<"$list")"
    for entry in "${entries[@]}"; do
      [[ -e $entry ]] || return 1
    done
  done
  [[ -z $(cd "$root" && find pom.xml {"$1",local-broker,millrace-streams,millrace-test-utils,millrace-json,millrace-console}/{pom.xml,src/main} \
    -newer "$target/launcher.stamp" -print -quit) ]]
}

# Compiles module $1 and what it needs, unless that is done, and leaves its class paths in $1/target/*.classpath.
build() {
  local target=$root/$1/target
  command -v "$java" >/dev/null || fail "Cannot find $java. Install a JDK, version 17 or later, or correct JAVA_HOME."
  is_built "$1" && return
  command -v mvn >/dev/null || fail "Cannot find mvn. Install Apache Maven 3.8 or later."
  echo "Building $1. The first build downloads its libraries." >&2
  mkdir -p "$target"
  rm -f "$target/launcher.stamp"
  # The stamp bears the time before the build, so that an edit during the build is noticed.
  echo "$root" >"$target/launcher.pending"
  (cd "$root" && mvn -B -q -Dquick -Plauncher -pl "$1" -am compile) >"$target/launcher.log" 2>&1 </dev/null || {
    cat "$target/launcher.log" >&2
    fail "The build failed, as Maven reports above. It needs a JDK, version 17 or later, and access to a Maven repository."
  }
  mv "$target/launcher.pending" "$target/launcher.stamp"
}
