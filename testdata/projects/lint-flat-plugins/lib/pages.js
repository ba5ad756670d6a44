'use strict';

exports.first = () => 1;
exports.last = () => 64;
