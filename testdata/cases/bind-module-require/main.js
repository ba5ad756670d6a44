const lib = module.require('./lib');
console.log(lib.a, lib['b-c']);
