set -e; d=$(mktemp -d); trap 'rm -r "$d"' EXIT; mkdir "$d/node_modules"; ln -s "$PWD" "$d/node_modules/pub"; cd "$d"
node -e 'const p=require("pub");console.log(p,p.__esModule,new (require("pub/x"))().k)'
node --input-type=module -e 'import {a} from "pub";import X from "pub/x";console.log(a,X.name)'
