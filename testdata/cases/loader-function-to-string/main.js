const { Worker } = require('worker_threads');
function job() {
  const { parentPort } = require('worker_threads');
  parentPort.postMessage(require('path').basename('a/b'));
}
new Worker(`(${job.toString()})()`, { eval: true }).on('message', console.log);
