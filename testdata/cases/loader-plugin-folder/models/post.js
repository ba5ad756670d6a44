module.exports = () => ({ name: 'post' });
