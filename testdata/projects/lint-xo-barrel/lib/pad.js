'use strict';
module.exports = text => text.padStart(3);
