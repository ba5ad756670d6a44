module.exports = Object.freeze({ RED: 'r', BLUE: 'b' });
