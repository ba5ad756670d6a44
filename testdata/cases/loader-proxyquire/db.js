exports.get = () => 'real';
