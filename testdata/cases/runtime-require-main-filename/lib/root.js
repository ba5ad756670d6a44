const path = require('path');
module.exports = [path.parse(require.main.filename).name, require.main.require('./settings').a];
