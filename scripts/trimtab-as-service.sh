#!/bin/sh
# The installed `trimtab`: it uses the service's configuration and secrets, and runs as the
# service's user, so that no file in the data folder ends up out of the daemon's reach.
if [ "$(id -u)" = 0 ]; then exec runuser -u trimtab -g trimtab -G dialout -- "$0" "$@"; fi
secrets=/etc/trimtab/secrets.env
[ -r "$secrets" ] || secrets=/dev/null
exec node --env-file="$secrets" /opt/trimtab/dist/cli/main.js -c /etc/trimtab/trimtab.yaml "$@"
