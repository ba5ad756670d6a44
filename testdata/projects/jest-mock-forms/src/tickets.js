const Table = require('./table');

class Tickets extends Table {
  count() {
    return this.rows.length;
  }
}

module.exports = Tickets.named('tickets');
