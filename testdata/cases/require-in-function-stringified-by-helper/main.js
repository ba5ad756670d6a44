const { Worker } = require('worker_threads');
function job() { const os = require('os'); console.log(typeof os.cpus); }
function runIn(fn) { new Worker(`(${fn})()`, { eval: true }); }
runIn(job);
