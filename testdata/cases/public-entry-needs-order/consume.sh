set -e; d=$(mktemp -d); trap 'rm -r "$d"' EXIT; mkdir "$d/node_modules"; ln -s "$PWD" "$d/node_modules/pub"; cd "$d"
node -e 'require("pub/register");console.log(require("pub").mode)'
