const till = require('../..');

beforeEach(function () {
  this.till = till;
});
