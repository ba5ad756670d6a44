const { format } = require('util');
function parse(s) { return JSON.parse(s); }
module.exports = {
  format(s) { return format('<%s>', s); },
  parse: (s) => parse(s) + 1,
  setTimeout: function (f) { setTimeout(f, 0); },
};
