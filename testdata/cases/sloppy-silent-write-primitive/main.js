try { throw 'failed'; } catch (err) { err.handled = true; console.log(err, err.handled); }
