module.exports = {
  // Models
  User: require('./user'), // the only one
  /** Helpers */
  util: require('./util'),
  fmt: require('./util').up,
  db: { User: require('./user') },
  get lazy() { return require('./util'); },
};
