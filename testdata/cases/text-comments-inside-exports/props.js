exports.f = /* istanbul ignore next */ function /* anon */ () { return 4; }; // end f
exports.g = // why
  5;
