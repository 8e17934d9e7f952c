#!/usr/bin/env bash
# Installs or upgrades Trimtab as a systemd service on Debian. Run it as root from a checkout.
# It keeps an existing configuration and all data. With DESTDIR set it only lays out files there.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
root=${DESTDIR:-}
program=$root/opt/trimtab
settings=$root/etc/trimtab

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

check_machine() {
  [ -n "$root" ] || [ "$(id -u)" = 0 ] || fail 'run it as root.'
  command -v npm >/dev/null || fail 'Node 20.20, 22 or 24 is needed, with npm.'
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
           process.exit(major > 20 || (major === 20 && minor >= 20) ? 0 : 1)' ||
    fail "Node $(node --version) is too old. Install 20.20, 22 or 24."
  case $(readlink -f "$(command -v node)") in
    /home/* | /root/*) fail 'Node is in a home folder, which the service may not read.' ;;
  esac
}

prepare_machine() {
  if ! command -v g++ make python3 | [ "$(wc -l)" = 3 ]; then
    apt-get update
    apt-get install -y --no-install-recommends g++ make python3
  fi
  id trimtab >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/trimtab --shell /usr/sbin/nologin trimtab
  install -d -m 0750 -o trimtab -g trimtab /var/lib/trimtab
}

# Built beside the running version, so that a failed upgrade leaves that one whole.
build_program() {
  (cd "$checkout" && npm run --silent setup)
  rm -rf "$program.new"
  install -d "$program.new"
  tarball=$program.new/$(cd "$checkout" && npm pack --silent --pack-destination "$program.new")
  tar -xzf "$tarball" -C "$program.new" --strip-components=1
  rm "$tarball"
  cp -R "$checkout/package-lock.json" "$checkout/node_modules" "$program.new"
  (cd "$program.new" && npm prune --omit=dev --ignore-scripts --silent)
  chmod -R u=rwX,go=rX "$program.new"
}

lay_out_files() {
  rm -rf "$program"
  mv "$program.new" "$program"
  install -D -m 0644 "$checkout/systemd/trimtab.service" "$root/etc/systemd/system/trimtab.service"
  install -D -m 0755 "$checkout/scripts/trimtab-as-service.sh" "$root/usr/local/bin/trimtab"
  install -d -m 0750 "$settings"
  if [ ! -e "$settings/trimtab.yaml" ]; then
    printf '# Examples are in /opt/trimtab/config.\ngateway: "%s"\ndata: /var/lib/trimtab\n' \
      "$(uname -n)" >"$settings/trimtab.yaml"
    chmod 0640 "$settings/trimtab.yaml"
  fi
  [ -e "$settings/secrets.env" ] || install -m 0640 /dev/null "$settings/secrets.env"
}

check_machine
[ -n "$root" ] || prepare_machine
build_program
lay_out_files
[ -z "$root" ] || exit 0

chgrp -R trimtab "$settings"
systemctl daemon-reload
systemctl enable trimtab
systemctl restart trimtab
echo 'Trimtab is running. Edit /etc/trimtab/trimtab.yaml, then: systemctl reload trimtab'
