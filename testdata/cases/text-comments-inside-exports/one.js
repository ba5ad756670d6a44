module.exports = // the function
  /** @returns {number} */
  function one() { return 6; };
