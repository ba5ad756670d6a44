switch (process.env.NO_SUCH_MODE) {
  case 'x': module.exports = 'x'; break;
  default: module.exports = 'default';
}
