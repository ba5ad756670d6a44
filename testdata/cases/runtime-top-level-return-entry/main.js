const { ok } = require('./check');
if (!ok) {
  console.log('skipped');
  return;
}
console.log('ran');
