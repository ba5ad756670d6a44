exports.base = () => 'base';
