const { registry } = require('core');
require('plugin');
console.log(registry);
