module.exports = () => 'shared';
