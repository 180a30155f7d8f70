#!/bin/sh
# Installs Recall for one user, without root.
set -eu

usage="Usage: install.sh [--prefix FOLDER] [--from FOLDER] [--uninstall]

  --prefix FOLDER   Where bin/ and share/ go [default: ~/.local]
  --from FOLDER     The unpacked release [default: the folder of this script]
  --uninstall       Disconnect your agents and remove the programs. Your chats and notes stay"

fail() {
    echo "error: $2" >&2
    exit "$1"
}

prefix=$HOME/.local from=$(dirname "$0") action=install
while [ $# -gt 0 ]; do
    case $1 in
        --prefix | --from)
            [ -n "${2:-}" ] || fail 2 "$1 needs a folder"
            if [ "$1" = --prefix ]; then prefix=$2; else from=$2; fi
            shift
            ;;
        --uninstall) action=uninstall ;;
        -h | --help) echo "$usage" && exit ;;
        *) fail 2 "unknown argument $1; see install.sh --help" ;;
    esac
    shift
done
case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac
prefix=${prefix%/}
list=$prefix/share/recall/installed-files

remove() {
    while IFS= read -r file; do rm -f "$prefix/$file"; done
}

# The desktop's PATH may lack the prefix.
name_the_app_in_full() {
    APP=$prefix/bin/recall-app awk '/^Exec=/ { $0 = "Exec=\"" ENVIRON["APP"] "\"" } { print }'
}

if [ $action = uninstall ]; then
    [ -f "$list" ] || fail 1 "this script has installed nothing in $prefix; name the folder with --prefix"
    [ -x "$prefix/bin/recall" ] || fail 1 "$prefix/bin/recall is gone, and only it can disconnect your agents; install again first"
    "$prefix/bin/recall" uninstall || fail 1 "the programs stay, since an agent may still call them; correct the above and run this again"
    remove <"$list"
    rm -r "$prefix/share/recall"
    echo "Removed Recall from $prefix. Your chats and notes are kept."
    exit
fi

[ -f "$from/bin/recall" ] || fail 1 "$from holds no bin/recall; run this from an unpacked release, or run \`make install\`"
version=$("$from/bin/recall" --version) || fail 1 "this build does not run here; get the one for $(uname -sm)"

mkdir -p "$prefix/share/recall"
(cd "$from" && find bin share -type f | sort) >"$list.new"
while IFS= read -r file; do
    mkdir -p "$(dirname "$prefix/$file")"
    # A hook may start at any moment, so each file is replaced in one step.
    case $file in
        *.desktop) name_the_app_in_full <"$from/$file" >"$prefix/$file.new" ;;
        *) cp "$from/$file" "$prefix/$file.new" ;;
    esac
    mv -f "$prefix/$file.new" "$prefix/$file"
done <"$list.new"
[ ! -f "$list" ] || sort "$list" | comm -23 - "$list.new" | remove
mv -f "$list.new" "$list"

echo "Installed $version in $prefix."
case :$PATH: in
    *:"$prefix/bin":*) echo "Next: recall setup" ;;
    *) echo "Next: add $prefix/bin to your PATH, and run recall setup" ;;
esac
