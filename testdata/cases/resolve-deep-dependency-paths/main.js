console.log(require('kit/fp'), require('kit/lib/one'), require('kit/sub'), require('kit/package').version, require('punycode/').mine, require('@s/p/x'));
