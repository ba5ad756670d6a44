<!-- hide from old browsers
var path = require('path');
console.log(path.sep); <!-- trailing
--> done hiding
