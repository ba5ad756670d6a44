exports['counts 1'] = { a: 2 };
