#!/usr/bin/env node
'use strict';
const {version} = require('./package.json');
const barrel = require('./index.js');

if (require.main === module) {
	console.log(version, barrel.pad('a'));
}
