module.exports = function (kind) {
  if (kind === 'pg') return require('pg');
  if (kind === 'sqlite') return require('sqlite-x/lib/db');
  return 'memory db';
};
