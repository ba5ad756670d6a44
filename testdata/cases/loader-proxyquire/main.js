const proxyquire = require('proxyquire');
const service = proxyquire('./service', { './db': { get: () => 'stub' } });
console.log(service());
