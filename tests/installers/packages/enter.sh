#!/bin/sh
# Run a command inside a Debian root, with the caller's environment: enter.sh ROOT COMMAND...
# The root sees this machine's /tmp, and the checkout's .cache/ and dist/ read-only. The mounts end with the command.
set -e
PATH=$PATH:/usr/sbin:/usr/bin

if [ "$1" != --inside ]; then
    exec unshare --mount "$0" --inside "$@"
fi
root=$2
shift 2
checkout=$(cd "$(dirname "$0")/../../.." && pwd)
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount --bind /tmp "$root/tmp"
for folder in "$checkout/.cache" "$checkout/dist"; do
    if [ -d "$folder" ]; then
        mkdir -p "$root$folder"
        mount --bind -o ro "$folder" "$root$folder"
    fi
done
case $PWD in /tmp/*) folder=$PWD ;; *) folder=/ ;; esac
exec chroot "$root" env --chdir="$folder" "$@"
