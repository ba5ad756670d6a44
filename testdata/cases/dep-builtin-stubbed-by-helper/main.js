const { mock } = require('node:test');
const os = require('node:os');
const host = require('./host');
mock.method(os, 'hostname', () => 'stub');
console.log(host());
