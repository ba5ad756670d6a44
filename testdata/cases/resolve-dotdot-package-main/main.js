require('./test/t');
