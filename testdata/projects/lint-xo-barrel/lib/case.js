'use strict';
exports.upper = text => text.toUpperCase();
