exports.ok = false;
