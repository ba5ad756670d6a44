set -e; d=$(mktemp -d); trap 'rm -r "$d"' EXIT; mkdir "$d/node_modules"; ln -s "$PWD" "$d/node_modules/pub"; cd "$d"
node -e 'console.log(require("pub").t({v:1}),require("pub/template")({v:2}),require("pub/plain"),require("pub/index.js").p)'
