with (Math) console.log(max(1, global.base || 0));
