set -e; d=$(mktemp -d); trap 'rm -r "$d"' EXIT; mkdir "$d/node_modules"; ln -s "$PWD" "$d/node_modules/pub"; cd "$d"
node -e 'const p=require("pub"),u=require("pub/lib/util");console.log(p(),p.version,Object.keys(u),u.a());u.a=()=>"patched";console.log(p())'
node --input-type=module -e 'import p,{version} from "pub";import u,{a} from "pub/lib/util.js";console.log(p(),version,u.z,a())'
