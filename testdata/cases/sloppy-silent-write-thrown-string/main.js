function fail(err) { err.status = 500; console.log('handled', err); }
try { throw 'boom'; } catch (e) { fail(e); }
