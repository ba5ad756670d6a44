const Module = require('module');
const original = Module.prototype.require;
Module.prototype.require = function (id) { return id === './db' ? { get: () => 'stub' } : original.call(this, id); };
const service = require('./service');
console.log(service());
