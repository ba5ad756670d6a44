try { require('./local-overrides'); } catch (e) { console.log(e.code, e.message.split('\n')[0]); }
