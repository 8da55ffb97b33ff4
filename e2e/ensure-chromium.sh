#!/bin/sh
# Makes sure that the browser tests have a Chromium: finds one, or installs it where that needs no password.
set -eu

if [ -n "${KUBESTEP_CHROMIUM:-}" ]; then
  command -v "$KUBESTEP_CHROMIUM" >/dev/null && exit 0
  echo "KUBESTEP_CHROMIUM is $KUBESTEP_CHROMIUM, which is not a program." >&2
  exit 1
fi
while IFS= read -r browser; do
  command -v "$browser" >/dev/null && exit 0
done <"$(dirname "$0")/browsers.txt"

as_root=
[ "$(id -u)" = 0 ] || as_root="sudo -n"
if command -v apt-get >/dev/null && $as_root true 2>/dev/null; then
  # The headless shell draws no window of its own, which makes the tests much faster.
  echo "Installing Chromium for the browser tests."
  $as_root apt-get update -qq &&
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium-headless-shell fonts-inter fonts-noto-cjk >/dev/null &&
    exit 0
fi
echo "The browser tests need Chromium or Chrome: install one, or set KUBESTEP_CHROMIUM to its path." >&2
exit 1
