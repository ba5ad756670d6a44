const path = require('path');
exports.label = path.basename(module.path) + '/' + path.basename(module.filename);
