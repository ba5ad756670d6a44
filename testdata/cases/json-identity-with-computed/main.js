const en = require('./i18n/en.json');
const load = (l) => require('./i18n/' + l + '.json');
en.hi = 'patched';
console.log(load('en') === en, load('en').hi);
