const shape = require('./shape.txt');

module.exports = class Box {
  draw() {
    return shape.trim();
  }
};
