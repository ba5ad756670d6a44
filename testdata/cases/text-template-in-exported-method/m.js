module.exports = {
  help() {
    return `usage:
    run
  end`;
  },
  sql: 'a \
    b',
};
