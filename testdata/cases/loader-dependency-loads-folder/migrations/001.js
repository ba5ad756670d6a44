module.exports = function up() { return 'one'; };
