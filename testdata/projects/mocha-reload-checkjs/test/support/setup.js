global.assert = require('assert');
