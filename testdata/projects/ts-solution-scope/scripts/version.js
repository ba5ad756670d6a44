const fs = require('fs');

const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
fs.writeFileSync('src/version.ts', `export const version = '${version}';\n`);
