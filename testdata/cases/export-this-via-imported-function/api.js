const describe = require('./describe');
const wrap = (f) => function () { return f.apply(this, arguments); };
module.exports = { label: 'api', describe, wrapped: wrap(describe) };
