exports.z = 1;
exports.a = () => 'a';
