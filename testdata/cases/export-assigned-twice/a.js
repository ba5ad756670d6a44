module.exports = () => 'plain';
const plain = module.exports;
module.exports = () => plain() + ' wrapped';
