class Reminder {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

module.exports = Reminder;
