const path = require('path');
const hidden = 7;
exports.open = () => path.sep;
