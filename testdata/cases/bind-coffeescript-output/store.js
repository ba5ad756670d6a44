(function() {
  var EventEmitter, Store, path, ref;

  path = require('path');

  ({EventEmitter} = require('events'));

  Store = class Store extends EventEmitter {
    put(k) { return this.emit('put', path.basename(k)); }
  };

  exports.Store = Store;

}).call(this);
