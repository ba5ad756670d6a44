console.log('hook', process.env.FRESH_R);
