const rewire = require('rewire');
const m = rewire(require.resolve('./secret'));
console.log(m.__get__('hidden'), m.open());
