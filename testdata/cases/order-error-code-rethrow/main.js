let color;
try {
  color = require('not-installed-color');
} catch (err) {
  if (err.code !== 'MODULE_NOT_FOUND') throw err;
  color = (s) => s;
}
console.log(color('ok'));
