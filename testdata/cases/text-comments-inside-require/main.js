const /* a */ path /* b */ = /* c */ require( /* d */ 'path' /* e */ ) /* f */; // g
const {
  one, // first
  /* second */ two: deux,
  // three,
} = require(
  // the library
  './lib'
);
const sep = require('path') // the module
  .sep; // the member
console.log(path.sep, one, deux, sep, require(/* webpackIgnore: true */ 'os').EOL.length);
