const app = module.exports = { name: 'app' };
/* istanbul ignore next */
if (!module.parent) {
  console.log('listening');
}
