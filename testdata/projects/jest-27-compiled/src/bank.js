module.exports = class Bank {
  rate() {
    return 0.5;
  }
};
