global.fancyFetch = global.fancyFetch || function () {};
