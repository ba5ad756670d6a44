Object.defineProperty(module, 'exports', { enumerable: true, get: () => ({ red: 31 }) });
