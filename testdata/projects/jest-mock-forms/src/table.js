class Table {
  static named(name) {
    return new this(name);
  }

  rows = [];

  insert(row) {
    return this.rows.push(row);
  }
}

module.exports = Table;
