exports.now = () => 12;
