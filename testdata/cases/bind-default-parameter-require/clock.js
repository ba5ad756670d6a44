exports.now = () => 100;
