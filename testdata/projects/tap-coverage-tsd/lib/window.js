'use strict'

module.exports = class Window {
  constructor (limit) {
    this.left = limit
  }

  take () {
    /* istanbul ignore else */
    if (Number.isFinite(this.left)) {
      this.left -= 1
    } else {
      throw new TypeError('no limit')
    }
    return this.left >= 0
  }

  // istanbul ignore next
  toString () {
    return `${this.left} left`
  }
}
