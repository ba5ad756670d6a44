module.exports = function up() { return 'two'; };
